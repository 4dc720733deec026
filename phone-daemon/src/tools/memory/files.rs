//! The memory to and from a file. Each needs the file's pack and permission too.

use std::sync::Arc;

use huahua_protocol::tools::Arguments;
use huahua_protocol::tools::files::{ReadFile, WriteFile};
use huahua_protocol::tools::memory::{MemoryExport, MemoryImport, Mode};
use huahua_protocol::{Failure, Reply, packs};
use serde_json::json;

use super::EFFECT;
use crate::files::Access;
use crate::gate::Intent;
use crate::memory::CHANGED;
use crate::memory::file::{Graph, MAX_FILE_BYTES};
use crate::platform::blocking;
use crate::text::decode_text;
use crate::tools::{Call, Plan, Tool, catalog};

pub(super) fn tools() -> Vec<Arc<Tool>> {
    vec![Tool::new(export), Tool::new(import)]
}

async fn export(call: Call, args: MemoryExport) -> Result<Plan, Failure> {
    catalog::require_grant(&call.daemon, &call.caller, WriteFile::NAME, packs::FILE_WRITE)?;
    let file = call.locate(args.path, Access::Write).await?;
    let daemon = call.daemon;
    let intent = Intent::new(format!("Write the memory to {file}"), [EFFECT, file.effect()]);
    Plan::new(intent, move |permit| {
        blocking(move || {
            let json = serde_json::to_vec(&daemon.store.read(Graph::export)?)
                .map_err(Failure::internal)?;
            daemon.files.write(&permit, &file, &json)?;
            Ok(Reply::json(&json!({ "path": file.path(), "bytes": json.len() })))
        })
    })
}

async fn import(call: Call, args: MemoryImport) -> Result<Plan, Failure> {
    catalog::require_grant(&call.daemon, &call.caller, ReadFile::NAME, packs::FILE_READ)?;
    let file = call.locate(args.path, Access::Read).await?;
    let daemon = call.daemon;
    let verb = if args.mode == Mode::Replace {
        "Replace the whole memory with"
    } else {
        "Add to the memory from"
    };
    let intent = Intent::new(format!("{verb} {file}"), [EFFECT, file.effect()]);
    Plan::new(intent, move |permit| {
        blocking(move || {
            let graph =
                Graph::parse(&decode_text(&daemon.files.read(&permit, &file, MAX_FILE_BYTES)?))?;
            let imported = daemon.store.write(|db| graph.import(db, args.mode))?;
            daemon.store.changes.announce(CHANGED);
            Ok(Reply::json(&json!(imported)))
        })
    })
}
