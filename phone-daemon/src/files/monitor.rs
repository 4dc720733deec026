//! Lets long work say how far it is, and stops it when its caller has gone.

use std::io::{self, Read, Write};
use std::sync::atomic::{AtomicU64, Ordering};

use huahua_protocol::Failure;
use huahua_protocol::failure::CANCELLED;
use huahua_protocol::reply::Progress;
use tokio_util::sync::CancellationToken;

use crate::text::size;

const STRIDE_BYTES: u64 = 8 << 20;

#[derive(Default)]
pub(crate) struct Monitor {
    ended: CancellationToken,
    report: Option<Box<dyn Fn(Progress) + Send + Sync>>,
    bytes: AtomicU64,
}

impl Monitor {
    pub(crate) fn new(
        ended: CancellationToken,
        report: impl Fn(Progress) + Send + Sync + 'static,
    ) -> Self {
        Self { ended, report: Some(Box::new(report)), bytes: AtomicU64::new(0) }
    }

    pub(crate) fn check(&self) -> Result<(), Failure> {
        if self.ended.is_cancelled() {
            return Err(Failure::new(CANCELLED, "The call was cancelled."));
        }
        Ok(())
    }

    /// Says that `done` of `total` entries are dealt with, and fails if the work is to stop.
    pub(crate) fn step(&self, done: usize, total: usize) -> Result<(), Failure> {
        if let Some(report) = self.report.as_ref().filter(|_| done % 100 == 99) {
            let fraction = Some((done as u64, total as u64));
            report(Progress { message: format!("{done} of {total}"), fraction });
        }
        self.check()
    }

    /// Between two files, the kernel does the copying.
    pub(crate) fn copy(&self, from: &mut impl Read, to: &mut impl Write) -> io::Result<u64> {
        let mut copied = 0;
        loop {
            self.check().map_err(io::Error::other)?;
            let stride = io::copy(&mut from.by_ref().take(STRIDE_BYTES), to)?;
            copied += stride;
            let before = self.bytes.fetch_add(stride, Ordering::Relaxed);
            if let Some(report) = &self.report
                && before / STRIDE_BYTES != (before + stride) / STRIDE_BYTES
            {
                report(Progress {
                    message: format!("{} so far", size(before + stride)),
                    fraction: None,
                });
            }
            if stride < STRIDE_BYTES {
                return Ok(copied);
            }
        }
    }
}
