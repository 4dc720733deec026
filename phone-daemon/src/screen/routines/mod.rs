//! Routines: a task's acts, kept as steps that can be run again without a model.
//!
//! `distil` makes the steps from the journal, `library` keeps them, and `replay` runs them. A step
//! names its control by a `pattern`, and each of its inputs passes the gate as any other does.

mod distil;
mod finder;
mod library;
mod parameters;
mod pattern;
mod ranking;
mod replay;
mod routine;

pub(crate) use library::Routines;
pub(super) use pattern::{fingerprint, has_twin, is_dialog};
pub(crate) use replay::Errand;
pub(super) use replay::Progress;
pub(crate) use routine::{Parameter, Routine};
