//! Reads and writes files that are small enough to hold in memory.

use std::io::{Read, Write};
use std::sync::Arc;

use huahua_protocol::Failure;
use huahua_protocol::tools::files::TOO_LARGE;

use super::scope::existing;
use super::{At, Facts, Files, Located, Node, Scope};
use crate::gate::Permit;
use crate::text::{shown, size};

impl Files {
    /// Writes a whole file, as [`Self::create`] does.
    pub(crate) fn write(
        self: &Arc<Self>,
        permit: &Permit,
        located: &Located,
        bytes: &[u8],
    ) -> Result<(), Failure> {
        let mut draft = self.create(permit, located)?;
        draft.write_all(bytes).at(located.path())?;
        draft.commit().map(drop)
    }

    /// The whole file, which must not be larger than `max_bytes`.
    pub(crate) fn read(
        &self,
        permit: &Permit,
        located: &Located,
        max_bytes: u64,
    ) -> Result<Vec<u8>, Failure> {
        Ok(self.read_version(&self.scope(permit)?, located, max_bytes)?.0)
    }

    /// Reads a file without a permit. For the owner's prompt, never for the agent.
    pub(super) fn preview(&self, located: &Located, max_bytes: u64) -> Result<Vec<u8>, Failure> {
        Ok(read_whole(&existing(located)?, max_bytes)?.0)
    }

    /// The content and the facts of one version, for a change that must replace only that version.
    pub(crate) fn read_version(
        &self,
        scope: &Scope,
        located: &Located,
        max_bytes: u64,
    ) -> Result<(Vec<u8>, Facts), Failure> {
        read_whole(&scope.open(located)?, max_bytes)
    }
}

fn read_whole(node: &Node, max_bytes: u64) -> Result<(Vec<u8>, Facts), Failure> {
    let (file, facts) = node.open().at(node.path())?;
    let mut bytes = Vec::new();
    if facts.bytes <= max_bytes {
        bytes.reserve_exact(facts.bytes as usize);
        file.take(max_bytes.saturating_add(1)).read_to_end(&mut bytes).at(node.path())?;
    }
    if facts.bytes.max(bytes.len() as u64) > max_bytes {
        let (path, limit) = (shown(node.path()), size(max_bytes));
        let detail = format!("{path} is larger than {limit}. Use /download and /upload for it.");
        return Err(Failure::new(TOO_LARGE, detail));
    }
    Ok((bytes, facts))
}
