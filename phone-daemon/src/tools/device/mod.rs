//! The `device` pack.

mod actions;
mod status;

use std::sync::Arc;

use super::Tool;
pub(super) use actions::{act, looking, reply, waiting};

pub(super) fn tools() -> Vec<Arc<Tool>> {
    [status::tools(), actions::tools()].concat()
}
