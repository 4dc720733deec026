//! The screen: observe, then act.
//!
//! A driver yields a [`tree::Capture`], [`view`] turns that into the rows that an agent reads, and
//! the engine acts only when `target` finds on the live screen what the agent saw.
//!
//! A new action is a variant and an arm in `perform::action`. The arm plans its strokes and leaves
//! the risk, the gate, the journal and the receipt to `Run::send_last`. No driver changes for it.

mod access;
pub(crate) mod apps;
pub(crate) mod driver;
pub mod dump;
mod engine;
pub mod observation;
mod perform;
pub(crate) mod picture;
mod report;
pub(crate) mod risk;
pub(crate) mod routines;
mod screenshot;
mod selector;
mod target;
pub mod tree;
mod turn;
pub mod view;
mod wait;

pub(crate) use engine::Screen;
pub(crate) use perform::action;
pub(crate) use report::Report;
pub(crate) use selector::Selector;
pub(crate) use wait::{Condition, Wait};
