//! Routines: a task's steps, saved so that they can be run again with no model.
