fn main() -> Result<(), runtime::Error> {
    runtime::run_events::<write_orders::WriteOrders>()
}
