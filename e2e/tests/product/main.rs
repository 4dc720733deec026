//! Black-box tests of the real binaries. They need nothing but Rust.

mod access;
mod app;
mod console;
mod files;
mod host;
mod mcp;
mod memory;
mod packs;
mod policy;
mod screen;
mod shell;
mod whole;
