//! Counts and hashes the bytes that pass.

use fast_md5::Md5;
use huahua_protocol::reply::Progress;

use crate::link::Reporter;

/// MD5 is the hash that the phone's routes give. It guards against a file that changes on the
/// way; TLS is what guards against an attacker.
pub(super) struct Meter {
    hash: Md5,
    pub(super) bytes: u64,
    total: u64,
    label: &'static str,
    progress: Reporter,
}

impl Meter {
    pub(super) fn new(label: &'static str, total: u64, progress: &Reporter) -> Self {
        Self { hash: Md5::new(), bytes: 0, total, label, progress: progress.clone() }
    }

    pub(super) fn add(&mut self, chunk: &[u8]) {
        self.hash.update(chunk);
        self.count(chunk);
    }

    /// For bytes whose hash is known already.
    pub(super) fn count(&mut self, chunk: &[u8]) {
        self.bytes += chunk.len() as u64;
        let fraction = (self.total > 0).then_some((self.bytes, self.total));
        self.progress.send_replace(Some(Progress { message: self.label.into(), fraction }));
    }

    pub(super) fn md5(self) -> String {
        self.hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
    }
}
