fn main() -> Result<(), runtime::Error> {
    runtime::run_http::<join_line::JoinLine>()
}
