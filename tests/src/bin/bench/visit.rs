//! What a buyer's page asks of the CDN, after `pacing.js` and `watcher.js`.

use std::sync::Arc;

use domain::terms::{Admission, Terms};
use flashsale_tests::{client::Site, simulation::World};
use jiff::{SignedDuration, Timestamp};

const STAYS_OPEN: SignedDuration = SignedDuration::from_mins(2);
const LONGEST_WAIT_SECONDS: f64 = 57.0;
const CROWD_READS_PER_SECOND: f64 = 5000.0;

/// A status that comes in the page is taken to be as old as the caches can make it.
const AGE_IN_PAGE: SignedDuration = SignedDuration::from_secs(12);

/// The share of devices whose clock is so far off that a draw's page asks for the time.
const WRONG_CLOCKS: f64 = 0.1;

pub struct Visitors {
    pub world: Arc<World>,
    pub site: Site,
    pub terms: Terms,
    pub count: usize,
}

pub struct OpenPage {
    pub html: String,
    status_read_at: Timestamp,
}

impl Visitors {
    pub async fn load_page(&self) -> OpenPage {
        let page = self.world.cached(&self.site, &format!("/s/{}", self.site.sale)).await;
        let html = page.body.as_str().unwrap_or_default().to_owned();
        let status_read_at = if html.contains("data-status=") {
            self.world.now() - AGE_IN_PAGE
        } else {
            self.world.cached_status(&self.site).await;
            self.world.now()
        };
        let asks_time = !self.is_draw() || fastrand::f64() < WRONG_CLOCKS;
        self.world.usage().edge_answers += u64::from(asks_time);
        OpenPage { html, status_read_at }
    }

    /// It comes with one language's words, and the browser keeps it.
    pub async fn load_script(&self, page: &OpenPage) {
        let script = page.html.split('"').find(|text| text.ends_with("/page-en.js")).unwrap();
        self.world.cached(&self.site, script).await;
    }

    /// Polls the status for two minutes. A page that is open after the draw also needs the record.
    pub async fn keep_open(&self, OpenPage { html, mut status_read_at }: OpenPage) {
        let (closes_at, place) = (self.world.now() + STAYS_OPEN, fastrand::usize(..self.count));
        let mut has_record = html.contains("data-record=");
        drop(html);
        loop {
            if self.is_draw() && !has_record && status_read_at > self.terms.starts_at {
                self.world.cached(&self.site, &format!("/api/sales/{}/draw", self.site.sale)).await;
                has_record = true;
            }
            let due = self.status_due(status_read_at, place);
            if due > closes_at {
                return;
            }
            self.world.sleep_until(due).await;
            self.world.cached_status(&self.site).await;
            status_read_at = self.world.now();
        }
    }

    fn status_due(&self, read_at: Timestamp, place: usize) -> Timestamp {
        let (luck, seconds) = (fastrand::f64(), SignedDuration::from_secs_f64);
        let after =
            |wait: f64| read_at + seconds(wait.min(LONGEST_WAIT_SECONDS) * (1.0 - luck / 10.0));
        if !self.is_draw() {
            return after(LONGEST_WAIT_SECONDS);
        }
        if read_at < self.terms.starts_at {
            let spread = (self.count as f64 / CROWD_READS_PER_SECOND).clamp(1.0, 60.0);
            return after(LONGEST_WAIT_SECONDS).min(self.terms.starts_at + seconds(spread * luck));
        }
        // All units are held, and a tenth of them may come back.
        let stock = f64::from(self.terms.items[0].stock);
        after((2.0 * (place as f64 - stock) / (stock / 10.0)).max(2.0))
    }

    fn is_draw(&self) -> bool {
        self.terms.admission == Admission::Draw
    }
}
