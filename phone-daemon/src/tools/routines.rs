//! Saving, listing and running routines.

use std::sync::Arc;

use super::Tool;

pub(super) fn tools() -> Vec<Arc<Tool>> {
    Vec::new()
}
