//! Benchmarks of memory.

pub(crate) fn run() {}
