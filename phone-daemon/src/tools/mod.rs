//! The tools, and the one way that a call to any of them travels.
//!
//! A tool is a function from its typed arguments to a [`Plan`]: what it will do, and a closure
//! that does it. The closure needs a permit, and only the gate has those.

pub(crate) mod catalog;
mod device;
pub(crate) mod dispatch;
mod tool;

pub(crate) use tool::{Call, Plan, Tool};
