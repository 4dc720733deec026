//! The `device.extra` pack.

pub fn listings() -> Vec<super::Listing> {
    Vec::new()
}
