fn main() -> Result<(), runtime::Error> {
    runtime::run_http::<submit_order::SubmitOrder>()
}
