//! A build may start the command once for each shader, and loading takes longer than most shaders do.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is = |key: &str, value: &str| std::env::var(format!("CARGO_CFG_TARGET_{key}")).is_ok_and(|it| it == value);
    if is("OS", "linux") && is("ENV", "gnu") {
        // With its own unwinder, the command needs no library but the C runtime.
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
}
