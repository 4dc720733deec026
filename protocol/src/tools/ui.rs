//! The `ui` pack.

pub fn listings() -> Vec<super::Listing> {
    Vec::new()
}
