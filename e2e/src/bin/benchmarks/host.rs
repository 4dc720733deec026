//! Benchmarks of host.

pub(crate) fn run() {}
