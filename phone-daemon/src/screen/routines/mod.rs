//! Routines: a task's acts, kept as steps that can be run again without a model.
//!
//! `from_task` makes the steps from the journal, `library` keeps them, and `replay` runs them. A step
//! names its control by a `pattern`, and each of its inputs passes the gate as any other does.

mod arguments;
mod finder;
mod from_task;
mod invocation;
mod library;
mod parameters;
mod pattern;
mod ranking;
mod receipt;
mod replay;
mod routine;
mod step;
mod step_action;

pub(crate) use invocation::Invocation;
pub(crate) use library::Routines;
pub(super) use pattern::{fingerprint, has_twin, is_dialog};
pub(super) use replay::Progress;
pub(crate) use routine::{Parameter, Routine};
