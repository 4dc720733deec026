//! Everything that stands in for a phone or a user: the virtual phone, and a harness that runs the
//! real binaries. None of it is shipped.

pub mod harness;
pub mod phone;
pub mod webview;
