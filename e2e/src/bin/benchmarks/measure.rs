//! Timing, and the rows of the table.

use std::path::PathBuf;
use std::time::Instant;

use huahua_e2e::harness::repository;

/// The median time of the work, in milliseconds.
pub(crate) fn median_ms(rounds: usize, mut work: impl FnMut()) -> f64 {
    median((0..rounds).map(|_| elapsed_ms(&mut work)).collect())
}

pub(crate) fn elapsed_ms(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64() * 1000.0
}

pub(crate) fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// A program that npm installed for the benchmarks.
pub(crate) fn npm_peer(name: &str) -> PathBuf {
    repository().join("node_modules/.bin").join(name)
}

/// Prints one row. `figure` is what the target is judged by, such as a ratio.
pub(crate) fn row(work: &str, ours: &str, peer: &str, target: &str, figure: &str, met: bool) {
    println!(
        "| {work} | {ours} | {peer} | {target} | {figure}, {} |",
        if met { "met" } else { "**missed**" }
    );
}
