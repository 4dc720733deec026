//! The agents' long-term memory: entities with observations, and relations between them.
//!
//! The functions take a connection or a transaction, so that a caller can put several of them, or
//! a whole restore, into one.

pub(crate) mod change;
pub(crate) mod file;
mod index;
pub(crate) mod limits;
pub(crate) mod read;
pub(crate) mod search;

use crate::changes::Topic;

pub(crate) const CHANGED: Topic = Topic("memory");
