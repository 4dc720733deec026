//! Packs and profiles.

use std::sync::Arc;

use crate::store::Store;

pub(crate) struct Packs;

impl Packs {
    pub(crate) fn new(_: Arc<Store>) -> Self {
        Self
    }
}
