//! Saving and running routines.
