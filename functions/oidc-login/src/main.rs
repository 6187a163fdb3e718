fn main() -> Result<(), runtime::Error> {
    runtime::run_http::<oidc_login::OidcLogin>()
}
