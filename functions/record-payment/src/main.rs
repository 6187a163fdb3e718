fn main() -> Result<(), runtime::Error> {
    runtime::run_http::<record_payment::RecordPayment>()
}
