//! Links the function at a fixed address. A spike starts it a thousand times over, and relocating
//! it is a tenth of each start. Its heap, stack and libraries still lie at random addresses.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
