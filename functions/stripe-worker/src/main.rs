fn main() -> Result<(), runtime::Error> {
    runtime::run_events::<stripe_worker::StripeWorker>()
}
