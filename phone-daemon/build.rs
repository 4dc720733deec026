//! Cargo does not know that these folders are embedded in the binary.

fn main() {
    println!("cargo::rerun-if-changed=console");
    println!("cargo::rerun-if-changed=migrations");
}
