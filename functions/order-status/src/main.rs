fn main() -> Result<(), runtime::Error> {
    runtime::run_http::<order_status::OrderStatus>()
}
