//! HuAHua's daemon: all policy and all tools.
//!
//! The modules are layers, as `docs/architecture.md` lays them out, and none imports in a circle.

mod access;
mod announce;
mod apps;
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
mod journal;
mod memory;
mod notifications;
mod packs;
mod platform;
pub mod screen;
mod shell;
mod stats;
mod store;
mod tasks;
mod terminal;
mod text;
mod tools;
