//! The tools that read the memory.

use std::collections::HashSet;
use std::sync::Arc;

use huahua_protocol::tools::memory::{Entity, MemoryStats, OpenNodes, ReadGraph, SearchNodes};
use huahua_protocol::{Failure, Reply, Text, say};
use rusqlite::Connection;
use serde_json::{Value, json};

use super::excerpt::Excerpt;
use crate::gate::{Feature, Intent};
use crate::memory::read;
use crate::memory::search::Query;
use crate::platform::blocking;
use crate::text::shortened;
use crate::tools::{Call, Plan, Tool};

/// The most neighbours that a search returns whole. Its relations name the others.
const MAX_NEIGHBOURS: usize = 100;

pub(super) fn tools() -> Vec<Arc<Tool>> {
    vec![
        Tool::new(read_graph),
        Tool::new(search_nodes),
        Tool::new(open_nodes),
        Tool::new(memory_stats),
    ]
}

async fn read_graph(call: Call, args: ReadGraph) -> Result<Plan, Failure> {
    read(call, say!("List the memory", "列出记忆"), move |db, mut excerpt| {
        let [folder, kind] = [&args.folder, &args.kind]
            .map(|filter| filter.as_deref().filter(|text| !text.is_empty()));
        let offset = args.offset.unwrap_or(0);
        let (mut entities, total) = read::page(db, (folder, kind), offset, args.limit)?;
        entities.truncate(excerpt.add_entities("entities", &entities, 0)?);
        let names = names(&entities);
        let mut relations = read::relations_of(db, &entities)?;
        relations.retain(|relation| names.contains(&relation.from) && names.contains(&relation.to));
        let mut result = excerpt.with_relations(&relations);
        result["total"] = json!(total);
        let next = offset.saturating_add(entities.len() as u32);
        if next < total {
            result["more"] = json!(format!("Call again with offset {next}."));
        }
        Ok(result)
    })
}

async fn search_nodes(call: Call, args: SearchNodes) -> Result<Plan, Failure> {
    let query = Query::new(&args.query)?;
    let words = shortened(&args.query, 100);
    let summary = say!("Search the memory for {words:?}", "在记忆中搜索 {words:?}");
    read(call, summary, move |db, mut excerpt| {
        let mut hits = query.run(db, None, args.limit as usize)?;
        hits.truncate(excerpt.add_entities("entities", &hits, 0)?);
        let (relations, mut known) = (read::relations_of(db, &hits)?, names(&hits));
        let others = relations
            .iter()
            .flat_map(|relation| [&relation.from, &relation.to])
            .filter(|&name| known.insert(name));
        let neighbours =
            others.filter_map(|name| read::named(db, name).transpose()).take(MAX_NEIGHBOURS);
        excerpt.add_entities("neighbours", &neighbours.collect::<Result<Vec<_>, _>>()?, 0)?;
        Ok(excerpt.with_relations(&relations))
    })
}

async fn open_nodes(call: Call, args: OpenNodes) -> Result<Plan, Failure> {
    let names = shortened(&args.names.join(", "), 200);
    read(call, say!("Recall {names}", "读取记忆：{names}"), move |db, mut excerpt| {
        excerpt.skipped_chars = args.skip_chars.unwrap_or(0) as usize;
        let mut asked = HashSet::new();
        let found = args
            .names
            .iter()
            .filter(|&name| asked.insert(name))
            .filter_map(|name| read::named(db, name).transpose());
        let mut entities = found.collect::<Result<Vec<_>, _>>()?;
        entities.truncate(excerpt.add_entities(
            "entities",
            &entities,
            args.offset.unwrap_or(0) as usize,
        )?);
        Ok(excerpt.with_relations(&read::relations_of(db, &entities)?))
    })
}

async fn memory_stats(call: Call, _: MemoryStats) -> Result<Plan, Failure> {
    read(call, say!("Count the memory", "统计记忆"), |db, _| Ok(json!(read::counts(db)?)))
}

fn read(
    call: Call,
    summary: Text,
    query: impl FnOnce(&Connection, Excerpt) -> rusqlite::Result<Value> + Send + 'static,
) -> Result<Plan, Failure> {
    Plan::new(Intent::new(summary, [Feature::Recall.into()]), move |permit| {
        blocking(move || {
            let (store, reader) = (&call.daemon(&permit).store, &call.caller.client.name);
            Ok(Reply::json(
                &store.read(|db| query(db, Excerpt::new(db, reader, call.max_text_bytes)))?,
            ))
        })
    })
}

fn names(entities: &[Entity]) -> HashSet<&String> {
    entities.iter().map(|entity| &entity.name).collect()
}
