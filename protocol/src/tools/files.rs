//! The `file.read` and `file.write` packs.

pub fn listings() -> Vec<super::Listing> {
    Vec::new()
}
