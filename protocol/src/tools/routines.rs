//! Routines, in the `device.extra` pack.

pub(super) fn listings() -> Vec<super::Listing> {
    Vec::new()
}
