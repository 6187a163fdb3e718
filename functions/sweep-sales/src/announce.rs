//! The events of a sale itself.

use api::Status;
use domain::{
    event::{SALE_DRAWN, SALE_ENDED},
    ids::SaleId,
    sale::Phase,
};
use sales::LiveSale;
use store::Announcement;

use crate::SweepSales;

impl SweepSales {
    pub(crate) async fn announce(
        &self,
        LiveSale { sale, snapshot, .. }: &LiveSale,
    ) -> store::Result<()> {
        let now = self.clock.now();
        let happenings =
            [(SALE_DRAWN, sale.is_drawn()), (SALE_ENDED, sale.phase(now) == Phase::Ended)];
        for (name, has_happened) in happenings {
            let key = (sale.id().clone(), name);
            if has_happened && self.announced.get(&key).is_none() {
                let page = self.store.page(sale.id()).await?;
                let status = Status::new(sale, &page, snapshot, now);
                let status = serde_json::to_string(&status).expect("a status is plain data");
                self.store
                    .announce(&Announcement { sale: key.0.clone(), name: name.into(), status })
                    .await?;
                self.announced.put(key, ());
            }
        }
        Ok(())
    }

    pub(crate) fn has_announced_end(&self, sale: &SaleId) -> bool {
        self.announced.get(&(sale.clone(), SALE_ENDED)).is_some()
    }
}
