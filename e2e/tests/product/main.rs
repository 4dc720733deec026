//! Black-box tests of the real binaries. They need nothing but Rust.

mod access;
mod screen;
