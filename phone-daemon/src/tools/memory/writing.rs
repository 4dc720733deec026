//! The tools that change the memory. Each call is one transaction.

use std::sync::Arc;

use huahua_protocol::tools::memory::{
    AddObservations, CreateEntities, CreateRelations, DeleteEntities, DeleteObservations,
    DeleteRelations, Facts, Relation,
};
use huahua_protocol::{Failure, Reply, Text, say};
use serde_json::{Value, json};

use crate::gate::{Feature, Intent};
use crate::memory::change::Merged;
use crate::memory::{self, GraphEditor, limits, read};
use crate::platform::blocking;
use crate::text::shortened;
use crate::tools::{Call, Plan, Tool};

/// How many names a result's warning lists.
const MAX_NAMED: usize = 20;

pub(super) fn tools() -> Vec<Arc<Tool>> {
    vec![
        Tool::new(create_entities),
        Tool::new(create_relations),
        Tool::new(add_observations),
        Tool::new(delete_entities),
        Tool::new(delete_relations),
        Tool::new(delete_observations),
    ]
}

async fn create_entities(
    call: Call,
    CreateEntities { entities }: CreateEntities,
) -> Result<Plan, Failure> {
    entities.iter().try_for_each(limits::check_entity)?;
    let items = entities
        .iter()
        .map(|entity| (entity.name.clone(), entity.observations.join("; ")))
        .collect();
    write(call, (Feature::Remember, say!("Remember", "记住")), items, move |editor| {
        let merged = entities
            .iter()
            .map(|entity| editor.merge_entity(entity, &[]))
            .collect::<Result<Vec<_>, _>>()?;
        let count = |kind| merged.iter().filter(|&&outcome| outcome == kind).count();
        Ok(
            json!({ "created": count(Merged::Created), "extended": count(Merged::Extended), "unchanged": count(Merged::Unchanged) }),
        )
    })
}

async fn create_relations(
    call: Call,
    CreateRelations { relations }: CreateRelations,
) -> Result<Plan, Failure> {
    relations.iter().try_for_each(limits::check_relation)?;
    write(
        call,
        (Feature::Remember, say!("Link", "关联")),
        relation_items(&relations),
        move |editor| {
            let add = |relation| editor.add_relation(relation).map(|id| usize::from(id.is_some()));
            let created: usize = relations.iter().map(add).sum::<Result<_, _>>()?;
            let mut unknown = Vec::new();
            for name in relations.iter().flat_map(|relation| [&relation.from, &relation.to]) {
                if unknown.len() < MAX_NAMED
                    && !unknown.contains(&name)
                    && read::id_of(editor.db, name)?.is_none()
                {
                    unknown.push(name);
                }
            }
            Ok(warned(
                json!({ "created": created }),
                "Linked, but no entity has these names yet",
                &unknown,
            ))
        },
    )
}

async fn add_observations(
    call: Call,
    AddObservations { observations }: AddObservations,
) -> Result<Plan, Failure> {
    observations.iter().try_for_each(|facts| limits::check_observations(&facts.contents))?;
    write(
        call,
        (Feature::Remember, say!("Remember facts about", "添加记忆：")),
        fact_items(&observations),
        move |editor| {
            let (mut added, mut unknown) = (0, Vec::new());
            for Facts { entity, contents } in &observations {
                match editor.add_observations(entity, contents)? {
                    Some(count) => added += count,
                    None => unknown.push(entity),
                }
            }
            Ok(warned(
                json!({ "added": added }),
                "Skipped, until create_entities makes them",
                &unknown,
            ))
        },
    )
}

async fn delete_entities(
    call: Call,
    DeleteEntities { names }: DeleteEntities,
) -> Result<Plan, Failure> {
    let items = names.iter().map(|name| (name.clone(), "*".into())).collect();
    write(call, (Feature::Forget, say!("Forget", "忘记")), items, move |editor| {
        deleted(names.iter().map(|name| editor.delete_entity(name)))
    })
}

async fn delete_relations(
    call: Call,
    DeleteRelations { relations }: DeleteRelations,
) -> Result<Plan, Failure> {
    write(
        call,
        (Feature::Forget, say!("Unlink", "取消关联")),
        relation_items(&relations),
        move |editor| deleted(relations.iter().map(|relation| editor.delete_relation(relation))),
    )
}

async fn delete_observations(
    call: Call,
    DeleteObservations { deletions }: DeleteObservations,
) -> Result<Plan, Failure> {
    write(
        call,
        (Feature::Forget, say!("Forget facts about", "删除部分记忆：")),
        fact_items(&deletions),
        move |editor| {
            deleted(
                deletions
                    .iter()
                    .map(|facts| editor.delete_observations(&facts.entity, &facts.contents)),
            )
        },
    )
}

/// Each item is a name, which is logged, and what happens to it, which only a prompt shows.
fn write(
    call: Call,
    (feature, verb): (Feature, Text),
    items: Vec<(String, String)>,
    change: impl FnOnce(GraphEditor) -> rusqlite::Result<Value> + Send + 'static,
) -> Result<Plan, Failure> {
    let names: Vec<_> = items.iter().map(|(name, _)| name.as_str()).collect();
    let names = shortened(&names.join(", "), 200);
    let summary = say!("{verb} {names}", "{verb} {names}", verb = verb);
    let detail: String = items.iter().map(|(name, what)| format!("{name}: {what}\n")).collect();
    let intent = Intent::new(summary, [feature.into()]).showing(shortened(&detail, 20_000));
    Plan::new(intent, move |permit| {
        blocking(move || {
            let (store, author) = (&call.daemon(&permit).store, &call.caller.client.name);
            Ok(Reply::json(&memory::edit(store, permit.record(), author, change)?))
        })
    })
}

fn relation_items(relations: &[Relation]) -> Vec<(String, String)> {
    relations
        .iter()
        .map(|relation| (format!("{} → {}", relation.from, relation.to), relation.kind.clone()))
        .collect()
}

fn fact_items(facts: &[Facts]) -> Vec<(String, String)> {
    facts.iter().map(|facts| (facts.entity.clone(), facts.contents.join("; "))).collect()
}

fn deleted(counts: impl Iterator<Item = rusqlite::Result<usize>>) -> rusqlite::Result<Value> {
    Ok(json!({ "deleted": counts.sum::<rusqlite::Result<usize>>()? }))
}

fn warned(mut result: Value, warning: &str, names: &[&String]) -> Value {
    if !names.is_empty() {
        let names: Vec<_> = names.iter().take(MAX_NAMED).map(|name| shortened(name, 100)).collect();
        result["warning"] = json!(format!("{warning}: {}", names.join(", ")));
    }
    result
}
