//! The owner's view of the memory. Names travel in queries and bodies, since they may hold slashes.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Query, State};
use axum::routing::{get, post};
use huahua_protocol::failure::NOT_FOUND;
use huahua_protocol::tools::memory::{Entity, Relation};
use huahua_protocol::{Failure, say};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::daemon::Daemon;
use crate::http::respond::{Answer, Json};
use crate::memory::{self, Editor, limits, read, search};

const PAGE: u32 = 50;

pub(super) fn routes() -> Router<Arc<Daemon>> {
    Router::new()
        .route("/memory", get(list))
        .route("/memory/entity", get(entity).post(create).put(rewrite).delete(forget))
        .route("/memory/relation", post(link).delete(unlink))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Filter {
    query: String,
    folder: String,
    offset: u32,
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

async fn list(
    State(daemon): State<Arc<Daemon>>,
    Query(filter): Query<Filter>,
) -> Answer<Json<Value>> {
    let query =
        (!filter.query.trim().is_empty()).then(|| search::Query::new(&filter.query)).transpose()?;
    let folder = Some(filter.folder.as_str()).filter(|folder| !folder.is_empty());
    let listing = daemon.store.read(|db| {
        let (entities, total) = match query {
            Some(query) => query.run(db, folder, PAGE as usize).map(|hits| (hits, 0))?,
            None => read::page(db, (folder, None), filter.offset, PAGE)?,
        };
        let next = Some(filter.offset.saturating_add(PAGE)).filter(|&next| next < total);
        Ok(json!({ "entities": entities, "next_offset": next, "counts": read::counts(db)? }))
    });
    Ok(Json(listing?))
}

async fn entity(
    State(daemon): State<Arc<Daemon>>,
    Query(Named { name }): Query<Named>,
) -> Answer<Json<Value>> {
    let opened = daemon.store.read(|db| {
        // A relation may name an entity that does not exist, and the owner can walk there too.
        let named = [Entity { name: name.clone(), ..Entity::default() }];
        Ok(json!({ "entity": read::named(db, &name)?, "authors": read::authors(db, &name)?, "relations": read::relations_of(db, &named)? }))
    });
    Ok(Json(opened?))
}

async fn create(State(daemon): State<Arc<Daemon>>, Json(entity): Json<Entity>) -> Answer<Json<()>> {
    limits::check_entity(&entity)?;
    edit(&daemon, &entity.name, |editor| editor.merge_entity(&entity, &[]).map(|_| Ok(())))
}

async fn rewrite(
    State(daemon): State<Arc<Daemon>>,
    Query(Named { name }): Query<Named>,
    Json(entity): Json<Entity>,
) -> Answer<Json<()>> {
    limits::check_entity(&entity)?;
    edit(&daemon, &name, |editor| {
        match (read::id_of(editor.db, &name)?, read::id_of(editor.db, &entity.name)?) {
            (None, _) => Ok(Err(Failure::new(NOT_FOUND, format!("No entity is called {name:?}.")))),
            (Some(id), Some(other)) if id != other => Ok(Err(Failure::invalid(format!(
                "Another entity is called {:?}. Choose another name.",
                entity.name
            )))),
            (Some(id), _) => editor.rewrite_entity(id, &entity).map(Ok),
        }
    })
}

async fn forget(
    State(daemon): State<Arc<Daemon>>,
    Query(Named { name }): Query<Named>,
) -> Answer<Json<()>> {
    edit(&daemon, &name, |editor| editor.delete_entity(&name).map(|_| Ok(())))
}

async fn link(
    State(daemon): State<Arc<Daemon>>,
    Json(relation): Json<Relation>,
) -> Answer<Json<()>> {
    limits::check_relation(&relation)?;
    edit(&daemon, &relation.from, |editor| editor.add_relation(&relation).map(|_| Ok(())))
}

async fn unlink(
    State(daemon): State<Arc<Daemon>>,
    Query(relation): Query<Relation>,
) -> Answer<Json<()>> {
    edit(&daemon, &relation.from, |editor| editor.delete_relation(&relation).map(|_| Ok(())))
}

/// `change` refuses before it has changed anything.
fn edit(
    daemon: &Daemon,
    name: &str,
    change: impl FnOnce(Editor) -> rusqlite::Result<Result<(), Failure>>,
) -> Answer<Json<()>> {
    let summary = say!("Edited the memory of {name}", "编辑了记忆：{name}");
    let record = daemon.journal.begin_for_owner("edit_memory", summary);
    let outcome = memory::edit(&daemon.store, &record, "owner", change).flatten();
    record.finish(outcome.as_ref().err().map(|failure| &failure.code));
    Ok(Json(outcome?))
}
