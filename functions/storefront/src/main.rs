fn main() -> Result<(), runtime::Error> {
    runtime::run_http::<storefront::Storefront>()
}
