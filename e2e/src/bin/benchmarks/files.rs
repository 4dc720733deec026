//! Benchmarks of files.

pub(crate) fn run() {}
