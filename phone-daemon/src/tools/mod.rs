//! The tools, and the one way that a call to any of them travels.
//!
//! A tool is a function from its typed arguments to a [`Plan`]: the operations that it will carry
//! out, and a closure that does so. Until the gate hands that closure a permit, the tool can only
//! read: see [`Call`].

mod apps;
mod browser;
pub(crate) mod catalog;
mod clipboard;
mod device;
pub(crate) mod dispatch;
mod files;
mod memory;
mod notifications;
mod pack_control;
mod routines;
mod shell;
mod shortcuts;
mod system;
mod tool;
mod ui;

pub(crate) use dispatch::Call;
pub(crate) use tool::{Plan, Tool};
