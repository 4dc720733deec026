//! Installed packages, the log, notifications and the clipboard.

use super::State;

#[derive(Default)]
pub struct Packs {}

/// The exit code, stdout and stderr of a command that is played here.
pub(super) fn command(_: &mut State, _: &[&str]) -> Option<(u8, String, String)> {
    None
}
