//! The `memory` pack.

mod excerpt;
mod files;
mod reading;
mod writing;

use std::sync::Arc;

use super::Tool;

pub(super) fn tools() -> Vec<Arc<Tool>> {
    [writing::tools(), reading::tools(), files::tools()].concat()
}
