//! What the daemon and the host must agree on. Nothing here does I/O.

pub mod card;
pub mod clients;
pub mod failure;
pub mod keys;
pub mod observation;
pub mod packs;
pub mod reply;
pub mod rpc;
pub mod secret;
mod text;
pub mod tools;
pub mod wire;

pub use failure::{Code, Failure};
pub use reply::Reply;
pub use text::{Language, Text, printable_json};

/// Milliseconds since the Unix epoch. For display and storage; deadlines use a monotonic clock.
pub fn now_ms() -> i64 {
    let elapsed = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
    i64::try_from(elapsed.as_millis()).unwrap_or(i64::MAX)
}
