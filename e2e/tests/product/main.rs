//! Black-box tests of the real binaries. They need nothing but Rust.

mod access;
mod app;
mod apps;
mod console;
mod files;
mod host;
mod mcp;
mod memory;
mod packs;
mod phone;
mod policy;
mod risk;
mod routines;
mod screen;
mod shell;
mod whole;
