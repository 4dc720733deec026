//! HuAHua's daemon: all policy and all tools.
//!
//! The modules are layers, and each uses only those that stand after it:
//! `cli`, `http`, `tools`, `backup`, `daemon`, the services (`access`, `screen`, …), `gate`, then `store`,
//! `bridge` and `platform`.

mod access;
mod announce;
mod backup;
mod bridge;
mod browser;
mod changes;
pub mod cli;
mod daemon;
mod files;
#[cfg(any(fuzzing, test))]
pub mod fuzzing;
mod gate;
mod http;
mod memory;
mod packs;
mod platform;
pub mod screen;
mod shell;
mod stats;
mod store;
mod terminal;
mod text;
mod tools;
