//! The owner's view of the memory. Names travel in queries and bodies, since they may hold slashes.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Query, State};
use axum::routing::{get, post};
use huahua_protocol::failure::NOT_FOUND;
use huahua_protocol::tools::memory::{Entity, Relation};
use huahua_protocol::{Failure, say};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::daemon::Daemon;
use crate::http::respond::{Answer, Json};
use crate::memory::{self, GraphEditor, limits, read, search};

const PAGE: u32 = 50;
/// Every page of a search ranks this many, so that the pages fit together.
const MAX_HITS: usize = 1_000;

pub(super) fn routes() -> Router<Arc<Daemon>> {
    Router::new()
        .route("/memory", get(list))
        .route("/memory/entity", get(entity).post(create).patch(change).delete(forget))
        .route("/memory/relation", post(link).delete(unlink))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct MemoryQuery {
    query: String,
    folder: String,
    offset: u32,
}

#[derive(Deserialize)]
struct NameQuery {
    name: String,
}

async fn list(
    State(daemon): State<Arc<Daemon>>,
    Query(filter): Query<MemoryQuery>,
) -> Answer<Json<Value>> {
    let query =
        (!filter.query.trim().is_empty()).then(|| search::Query::new(&filter.query)).transpose()?;
    let folder = Some(filter.folder.as_str()).filter(|folder| !folder.is_empty());
    let listing = daemon.store.read(|db| {
        let mut is_cut = false;
        let (entities, total) = match query {
            Some(query) => {
                let hits = query.run(db, folder, MAX_HITS)?;
                let total = hits.len() as u32;
                is_cut = hits.len() == MAX_HITS;
                (hits.into_iter().skip(filter.offset as usize).take(PAGE as usize).collect(), total)
            }
            None => read::page(db, (folder, None), filter.offset, PAGE)?,
        };
        let next = Some(filter.offset.saturating_add(PAGE)).filter(|&next| next < total);
        Ok(json!({
            "entities": entities, "next_offset": next, "total": total, "is_cut": is_cut,
            "counts": read::counts(db)?,
        }))
    });
    Ok(Json(listing?))
}

async fn entity(
    State(daemon): State<Arc<Daemon>>,
    Query(NameQuery { name }): Query<NameQuery>,
) -> Answer<Json<Value>> {
    let opened = daemon.store.read(|db| {
        // A relation may name an entity that does not exist, and the owner can walk there too.
        let named = [Entity { name: name.clone(), ..Entity::default() }];
        Ok(json!({
            "entity": read::named(db, &name)?, "authors": read::authors(db, &name)?,
            "relations": read::relations_of(db, &named)?,
        }))
    });
    Ok(Json(opened?))
}

async fn create(
    State(daemon): State<Arc<Daemon>>,
    Json(entity): Json<Entity>,
) -> Answer<Json<EditReceipt>> {
    limits::check_entity(&entity)?;
    edit(&daemon, &entity.name, |editor| match read::id_of(editor.db, &entity.name)? {
        Some(_) => Ok(Err(name_is_taken(&entity.name))),
        None => editor.merge_entity(&entity, &[]).map(|_| Ok(())),
    })
}

/// Only what the owner changed, so that what an agent did meanwhile stays.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct EntityChange {
    name: Option<String>,
    #[serde(rename = "entityType")]
    kind: Option<String>,
    folder: Option<String>,
    /// An observation. With `remove`, it takes that one's place.
    add: Option<String>,
    remove: Option<String>,
}

async fn change(
    State(daemon): State<Arc<Daemon>>,
    Query(NameQuery { name }): Query<NameQuery>,
    Json(change): Json<EntityChange>,
) -> Answer<Json<EditReceipt>> {
    edit(&daemon, &name, |editor| {
        let (Some(id), Some(now)) =
            (read::id_of(editor.db, &name)?, read::named(editor.db, &name)?)
        else {
            let detail =
                say!("No entity is called {name:?} any more.", "实体“{name}”已经不存在了。");
            return Ok(Err(Failure::new(NOT_FOUND, detail)));
        };
        let entity = match change.applied_to(now) {
            Ok(entity) => entity,
            Err(failure) => return Ok(Err(failure)),
        };
        if read::id_of(editor.db, &entity.name)?.is_some_and(|other| other != id) {
            return Ok(Err(name_is_taken(&entity.name)));
        }
        // Where one observation comes or goes, only that is noted, so only that is undone.
        match change {
            EntityChange {
                name: None,
                kind: None,
                folder: None,
                add: Some(text),
                remove: None,
            } => editor.add_observations(&name, &[text]).map(|_| Ok(())),
            EntityChange {
                name: None,
                kind: None,
                folder: None,
                add: None,
                remove: Some(text),
            } => editor.delete_observations(&name, &[text]).map(|_| Ok(())),
            _ => editor.rewrite_entity(id, &entity).map(Ok),
        }
    })
}

impl EntityChange {
    fn applied_to(&self, mut entity: Entity) -> Result<Entity, Failure> {
        entity.name = self.name.clone().unwrap_or(entity.name);
        entity.kind = self.kind.clone().unwrap_or(entity.kind);
        entity.folder = self.folder.clone().unwrap_or(entity.folder);
        let texts = &mut entity.observations;
        let mut replaced = texts.len()..texts.len();
        if let Some(old) = &self.remove {
            let at = texts.iter().position(|text| text == old).ok_or_else(|| {
                let detail = say!(
                    "That observation was changed or deleted meanwhile. Nothing was saved.",
                    "这条观察已被修改或删除，本次没有保存。"
                );
                Failure::new(NOT_FOUND, detail)
            })?;
            replaced = at..at + 1;
        }
        texts.splice(replaced, self.add.clone());
        limits::check_entity(&entity).map(|()| entity)
    }
}

fn name_is_taken(name: &str) -> Failure {
    Failure::invalid(say!(
        "An entity is called {name:?} already. Open that one, or choose another name.",
        "已有名为“{name}”的实体。请打开它，或换一个名称。"
    ))
}

async fn forget(
    State(daemon): State<Arc<Daemon>>,
    Query(NameQuery { name }): Query<NameQuery>,
) -> Answer<Json<EditReceipt>> {
    edit(&daemon, &name, |editor| editor.delete_entity(&name).map(|_| Ok(())))
}

async fn link(
    State(daemon): State<Arc<Daemon>>,
    Json(relation): Json<Relation>,
) -> Answer<Json<EditReceipt>> {
    limits::check_relation(&relation)?;
    edit(&daemon, &relation.from, |editor| editor.add_relation(&relation).map(|_| Ok(())))
}

async fn unlink(
    State(daemon): State<Arc<Daemon>>,
    Query(relation): Query<Relation>,
) -> Answer<Json<EditReceipt>> {
    edit(&daemon, &relation.from, |editor| editor.delete_relation(&relation).map(|_| Ok(())))
}

#[derive(Serialize)]
struct EditReceipt {
    /// The journal's entry, by which the edit can be undone.
    entry: i64,
}

/// `change` refuses before it has changed anything.
fn edit(
    daemon: &Daemon,
    name: &str,
    change: impl FnOnce(GraphEditor) -> rusqlite::Result<Result<(), Failure>>,
) -> Answer<Json<EditReceipt>> {
    let summary = say!("Edited the memory of {name}", "编辑了记忆：{name}");
    let record = daemon.journal.begin_for_owner("edit_memory", summary);
    let entry = record.enter()?;
    let outcome = memory::edit(&daemon.store, &record, "owner", change).flatten();
    record.finish(outcome.as_ref().err().map(|failure| &failure.code));
    Ok(Json(outcome.map(|()| EditReceipt { entry })?))
}
