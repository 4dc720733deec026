//! The tools that show, hide and define packs.

pub fn listings() -> Vec<super::Listing> {
    Vec::new()
}
