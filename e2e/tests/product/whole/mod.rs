//! Tests that span every part.

mod catalogue;
mod limits;
mod reference;
mod snapshot;
