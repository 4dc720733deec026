//! The memory to and from a file. Each needs the file's pack and permission too.

use std::sync::Arc;

use huahua_protocol::tools::Arguments;
use huahua_protocol::tools::files::{ReadFile, WriteFile};
use huahua_protocol::tools::memory::{MemoryExport, MemoryImport, Mode};
use huahua_protocol::{Failure, Reply, packs, say};
use serde_json::json;

use crate::files::Access;
use crate::gate::{Feature, Intent};
use crate::memory;
use crate::memory::file::{Graph, MAX_FILE_BYTES};
use crate::platform::blocking;
use crate::text::decode_text;
use crate::tools::{Call, Plan, Tool};

pub(super) fn tools() -> Vec<Arc<Tool>> {
    vec![Tool::new(export), Tool::new(import)]
}

async fn export(call: Call, args: MemoryExport) -> Result<Plan, Failure> {
    call.require_grant(WriteFile::NAME, packs::FILE_WRITE)?;
    let file = call.locate(args.path, Access::Write).await?;
    let summary = say!("Write the memory to {file}", "把记忆导出到 {file}", file = file.label());
    let intent = Intent::new(summary, [Feature::Recall.into(), file.operation()]);
    Plan::new(intent, move |permit| {
        blocking(move || {
            let daemon = call.daemon(&permit);
            let json = serde_json::to_vec(&daemon.store.read(Graph::export)?)
                .map_err(Failure::internal)?;
            daemon.files.write(&permit, &file, &json)?;
            Ok(Reply::json(&json!({ "path": file.to_string(), "bytes": json.len() })))
        })
    })
}

async fn import(call: Call, args: MemoryImport) -> Result<Plan, Failure> {
    call.require_grant(ReadFile::NAME, packs::FILE_READ)?;
    let file = call.locate(args.path, Access::Read).await?;
    let (summary, feature) = match args.mode {
        Mode::Replace => (
            say!(
                "Replace the whole memory with {file}",
                "用 {file} 替换全部记忆",
                file = file.label()
            ),
            Feature::ReplaceMemory,
        ),
        Mode::Merge => (
            say!("Add to the memory from {file}", "从 {file} 添加记忆", file = file.label()),
            Feature::Remember,
        ),
    };
    let intent = Intent::new(summary, [feature.into(), file.operation()]);
    Plan::new(intent, move |permit| {
        blocking(move || {
            let daemon = call.daemon(&permit);
            let graph =
                Graph::parse(&decode_text(&daemon.files.read(&permit, &file, MAX_FILE_BYTES)?))?;
            let (graph, author) = (graph.without_authors(), &call.caller.client.name);
            let imported = memory::edit(&daemon.store, permit.record(), author, |editor| {
                graph.import(editor, args.mode, || call.ended.is_cancelled())
            })?;
            Ok(Reply::json(&json!(imported)))
        })
    })
}
