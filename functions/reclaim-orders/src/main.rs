fn main() -> Result<(), runtime::Error> {
    runtime::run_events::<reclaim_orders::ReclaimOrders>()
}
