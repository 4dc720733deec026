//! Buffers that one transfer uses again and again. A fresh one may be newly mapped memory, whose
//! page faults would halve a transfer's speed.

use std::sync::Arc;

use axum::body::Bytes;
use parking_lot::Mutex;

#[derive(Clone, Default)]
pub(super) struct Buffers(Arc<Mutex<Vec<Vec<u8>>>>);

impl Buffers {
    /// An empty buffer.
    pub(super) fn take(&self) -> Vec<u8> {
        self.0.lock().pop().unwrap_or_default()
    }

    /// The buffer comes back when the last copy of these bytes is dropped.
    pub(super) fn lend(&self, buffer: Vec<u8>) -> Bytes {
        Bytes::from_owner(Loan(buffer, self.clone()))
    }
}

struct Loan(Vec<u8>, Buffers);

impl AsRef<[u8]> for Loan {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        let Self(buffer, Buffers(idle)) = self;
        buffer.clear();
        idle.lock().push(std::mem::take(buffer));
    }
}
