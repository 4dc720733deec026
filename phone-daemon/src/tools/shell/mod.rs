//! The `shell` pack.

use std::sync::Arc;

use super::Tool;

pub(super) fn tools() -> Vec<Arc<Tool>> {
    Vec::new()
}

/// The enabled custom tools.
pub(super) fn custom_tools(
    _: &crate::daemon::Daemon,
) -> Result<Vec<Arc<Tool>>, huahua_protocol::Failure> {
    Ok(Vec::new())
}
