//! The `memory` pack: a knowledge graph. The aliases are the names that the reference server,
//! `@modelcontextprotocol/server-memory`, and MCPBox's files use.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

super::tools! {
    /// Remember entities. An existing name gains the new observations.
    CreateEntities("create_entities", MEMORY, Adds) {
        entities: Vec<Entity>,
    }

    /// Link entities.
    CreateRelations("create_relations", MEMORY, Adds) {
        relations: Vec<Relation>,
    }

    /// Add facts to entities.
    AddObservations("add_observations", MEMORY, Adds) {
        observations: Vec<Facts>,
    }

    /// Forget entities and their relations.
    DeleteEntities("delete_entities", MEMORY, Alters) {
        names: Vec<String>,
    }

    /// Unlink entities. No type means every type.
    DeleteRelations("delete_relations", MEMORY, Alters) {
        relations: Vec<Relation>,
    }

    /// Forget facts, by exact text.
    DeleteObservations("delete_observations", MEMORY, Alters) {
        deletions: Vec<Facts>,
    }

    /// List the memory.
    ReadGraph("read_graph", MEMORY, Reads) {
        folder: Option<String>,
        #[serde(rename = "type")]
        kind: Option<String>,
        #[schemars(range(min = 1, max = 500))]
        limit: u32 = 50,
        offset: Option<u32>,
    }

    /// Search the memory. Returns the best matches and their neighbours.
    SearchNodes("search_nodes", MEMORY, Reads) {
        query: String,
        #[schemars(range(min = 1, max = 200))]
        limit: u32 = 20,
    }

    /// Read entities by name.
    OpenNodes("open_nodes", MEMORY, Reads) {
        names: Vec<String>,
        /// Observations to skip
        offset: Option<u32>,
        #[serde(rename = "skipChars")]
        skip_chars: Option<u32>,
    }

    /// Count what the memory holds.
    MemoryStats("memory_stats", MEMORY, Reads) {}

    /// Write the memory to a JSON file.
    MemoryExport("memory_export", MEMORY, Alters) {
        path: String,
    }

    /// Read a memory file: JSON or JSONL.
    MemoryImport("memory_import", MEMORY, Alters) {
        path: String,
        mode: Mode = "merge",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Entity {
    pub name: String,
    #[serde(
        rename = "entityType",
        alias = "type",
        default,
        skip_serializing_if = "String::is_empty"
    )]
    pub kind: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub folder: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub observations: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Relation {
    pub from: String,
    pub to: String,
    #[serde(
        rename = "relationType",
        alias = "type",
        default,
        skip_serializing_if = "String::is_empty"
    )]
    pub kind: String,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Facts {
    #[serde(rename = "entityName")]
    pub entity: String,
    pub contents: Vec<String>,
}

// How an import treats what is already there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    #[default]
    Merge,
    Replace,
}
