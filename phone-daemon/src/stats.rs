//! Statistics.

use std::sync::Arc;

use crate::store::Store;

pub(crate) struct Stats;

impl Stats {
    pub(crate) fn new(_: Arc<Store>) -> Self {
        Self
    }

    /// The daemon has begun to serve.
    pub(crate) fn start(&self) {}

    pub(crate) fn shut_down(&self) {}
}
