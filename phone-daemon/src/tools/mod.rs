//! The tools, and the one way that a call to any of them travels.
//!
//! A tool is a function from its typed arguments to a [`Plan`]: what it will do, and a closure
//! that does it. The closure needs a permit, and only the gate has those.

mod browser;
pub(crate) mod catalog;
mod device;
pub(crate) mod dispatch;
mod files;
mod memory;
mod pack_control;
mod shell;
mod shortcuts;
mod system;
mod tool;
mod ui;

pub(crate) use tool::{Call, Plan, Tool};
