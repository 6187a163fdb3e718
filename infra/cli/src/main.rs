fn main() -> std::process::ExitCode {
    flashsale::run()
}
