//! Routines: a task's acts, kept as steps that can be run again without a model.
//!
//! `distil` makes the steps from the journal, `library` keeps them, and `replay` runs them. A step
//! names its control by a `pattern`, and each of its inputs passes the gate as any other does.

mod fitting;
mod library;
mod pattern;
mod routine;

pub(crate) use fitting::fitting;
pub(crate) use library::Routines;
pub(super) use pattern::{fingerprint, has_twin, is_dialog};
pub(crate) use routine::{Parameter, Routine};

/// How far a run has got. It lets the repeat of a call that did not finish go on, and not start over.
pub(super) struct Progress {
    /// The task, the routine, its arguments and the step that the call asked to start from.
    call: String,
    /// The index of the step to do next.
    next: usize,
    /// That step was under way when the call was cut off, so its input may have been sent.
    in_flight: bool,
}
