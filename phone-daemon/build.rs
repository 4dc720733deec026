//! Tells Cargo of the cfg that cargo-fuzz sets, and of the folders that the binary embeds.

fn main() {
    println!("cargo::rustc-check-cfg=cfg(fuzzing)");
    println!("cargo::rerun-if-changed=console");
    println!("cargo::rerun-if-changed=migrations");
}
