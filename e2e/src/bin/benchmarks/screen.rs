//! Benchmarks of screen.

pub(crate) fn run() {}
