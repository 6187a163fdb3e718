//! The buyer's pages and their assets: the same for everyone, so a CDN can serve the whole crowd.

mod address;
mod assets;
mod documents;
mod listing;
mod markdown;
mod page;
mod palette;
mod script;
mod shell;
mod trouble;

use std::{sync::Arc, time::Duration};

use api::Status;
use assets::Assets;
use challenge::Widget;
use documents::Documents;
use domain::{
    ids::SaleId,
    language::Language,
    sale::{Phase, Sale},
};
use futures::{StreamExt, TryStreamExt, future::ready, stream};
use listing::{Listed, Listing};
use page::SalePage;
use runtime::{
    Clock, Environment, ExpiringCache, Function, HttpFunction, Problem, SettingError,
    http::{Reply, Request, StatusCode, cache_control},
    settings,
};
use sales::{Lists, Pages, Sales, sale_id};
use shell::{Rendered, Shell};
use store::Store;

/// Short of the time in which every request is answered, so that a slow table gives a page too.
const RENDER_WITHIN: Duration = Duration::from_millis(2500);

const MOST_LISTED: usize = 50;
const TEN_SECONDS: &str = "public, max-age=10";

pub struct Storefront {
    store: Store,
    sales: Sales,
    pages: Pages,
    lists: Lists,
    /// Each sale's page, and under `None` the list of sales.
    rendered: ExpiringCache<Option<SaleId>, Rendered, Problem>,
    assets: Assets,
    login_url: String,
    widget: Option<Widget>,
    clock: Clock,
}

impl Function for Storefront {
    fn start(environment: &Environment) -> Result<Self, SettingError> {
        let (store, clock) = (environment.store()?, environment.clock.clone());
        Ok(Self {
            sales: Sales::new(store.clone(), clock.clone()),
            pages: Pages::new(store.clone()),
            lists: Lists::new(store.clone()),
            rendered: ExpiringCache::new(clock.clone()),
            assets: Assets::new(),
            login_url: environment.settings.link(settings::LOGIN_URL)?,
            widget: Widget::new(&environment.settings)?,
            store,
            clock,
        })
    }
}

impl HttpFunction for Storefront {
    async fn handle(&self, request: &Request) -> Result<Reply, Problem> {
        let path = request.path();
        if let ["assets", version, name] = path[..] {
            return self.asset(version, name).await;
        }
        let page = tokio::time::timeout(RENDER_WITHIN, self.page(&path)).await;
        Ok(match page.unwrap_or(Err(Problem::BUSY)) {
            Ok(page) => page.reply(StatusCode::OK).cached(TEN_SECONDS),
            Err(problem) => trouble::reply(&problem, &self.assets),
        })
    }
}

impl Storefront {
    async fn page(&self, path: &[&str]) -> Result<Arc<Rendered>, Problem> {
        let ["s", rest @ ..] = path else { return self.rendered.get(&None, self.listing()).await };
        let id = address::sale_in(&rest.join("/")).ok_or(Problem::UnknownSale)?;
        self.rendered.get(&Some(id.clone()), self.sale_page(&id)).await
    }

    /// Takes the snapshot as it finds it, which lets this function do without the right to write.
    /// `sweep-sales` keeps it fresh for as long as anything can change.
    async fn sale_page(&self, id: &SaleId) -> Result<Rendered, Problem> {
        let (sale, stored) = self.store.sale_and_snapshot(id).await?.ok_or(Problem::UnknownSale)?;
        let (sale, page) = (&sale, &self.pages.of(&sale).await?);
        let now = self.clock.now();
        let snapshot = stored.and_then(|stored| stored.snapshot);
        let status = snapshot.as_ref().map(|seen| Status::new(sale, page, seen, now));
        let documents = match snapshot.as_ref().zip(status.as_ref()) {
            Some((snapshot, status)) => {
                documents::worth_bringing(&self.lists, sale, snapshot, status, now).await?
            }
            None => Documents::default(),
        };
        let items = status.iter().flat_map(|status| &status.items);
        let ordered = items.map(|item| item.stock - item.left).sum();
        let widget = self.widget.as_ref().filter(|_| sale.terms.eligibility.challenge);
        let (shell, login_url) = (&Shell::of_sale(&self.assets, id, page), &self.login_url);
        Ok(shell
            .finish(&SalePage { shell, sale, page, ordered, documents, login_url, widget }, widget))
    }

    /// It takes its look from the first sale.
    async fn listing(&self) -> Result<Rendered, Problem> {
        let now = self.clock.now();
        let mut sales = self.store.sales(false).await?.readable;
        sales.retain(|sale| sale.phase(now) != Phase::Ended);
        let with_page =
            async |sale: Sale| self.pages.of(&sale).await.map(|page| Listed { sale, page });
        let pages = stream::iter(Vec::from_iter(sales.into_iter().map(with_page)));
        let listed = pages.buffered(MOST_LISTED).try_filter(|it| ready(!it.page.is_unlisted));
        let sales: Vec<_> = listed.take(MOST_LISTED).try_collect().await?;
        let look = sales.first().map(|listed| listed.page.clone()).unwrap_or_default();
        let shell = &Shell::plain(&self.assets, &look);
        Ok(shell.finish(&Listing { shell, sales: &sales, now }, None))
    }

    async fn asset(&self, version: &str, name: &str) -> Result<Reply, Problem> {
        if version != self.assets.version {
            return Err(Problem::NotFound);
        }
        let (script, lifetime) = match name.split('.').collect::<Vec<_>>()[..] {
            [sale, tag, "js"] => (Some(self.description(sale, tag).await?), TEN_SECONDS),
            _ => (assets::script(name), cache_control::FOREVER),
        };
        let script = script.ok_or(Problem::NotFound)?;
        Ok(Reply::new(StatusCode::OK, "text/javascript; charset=utf-8", script).cached(lifetime))
    }

    /// A script with the sale's description in this language.
    async fn description(&self, sale: &str, tag: &str) -> Result<String, Problem> {
        let reader: Language = tag.parse().map_err(|_| Problem::NotFound)?;
        let sale = self.sales.sale(&sale_id(sale)?).await?;
        let page = self.pages.of(&sale).await?;
        let description = page.translation(&reader).and_then(|text| text.description.as_deref());
        let html = serde_json::json!(description.map(markdown::to_html));
        Ok(format!("export const description = {html};\n"))
    }
}
