fn main() -> Result<(), runtime::Error> {
    runtime::run_http::<stripe_api::StripeApi>()
}
