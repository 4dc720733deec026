//! HuAHua's daemon: all policy and all tools.
//!
//! The modules are layers, and each uses only those that stand after it:
//! `cli`, `http`, `tools`, `daemon`, the services (`access`, `screen`, …), `gate`, then `store`,
//! `bridge` and `platform`.

mod access;
mod announce;
mod bridge;
mod changes;
pub mod cli;
mod daemon;
mod gate;
mod http;
mod platform;
pub mod screen;
mod store;
mod text;
mod tools;
