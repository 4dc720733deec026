CREATE TABLE entities (
    id            INTEGER PRIMARY KEY,
    name          TEXT NOT NULL UNIQUE,
    type          TEXT NOT NULL,
    folder        TEXT NOT NULL, -- empty for none
    created_at_ms INTEGER NOT NULL,
    updated_at_ms INTEGER NOT NULL
) STRICT;

CREATE INDEX entities_by_folder ON entities (folder);

CREATE TABLE observations (
    id        INTEGER PRIMARY KEY,
    entity_id INTEGER NOT NULL REFERENCES entities ON DELETE CASCADE,
    text      TEXT NOT NULL,
    UNIQUE (entity_id, text)
) STRICT;

-- The ends are names, not ids: a relation may be made before its entities are.
CREATE TABLE relations (
    id            INTEGER PRIMARY KEY,
    source        TEXT NOT NULL,
    target        TEXT NOT NULL,
    type          TEXT NOT NULL,
    created_at_ms INTEGER NOT NULL,
    UNIQUE (source, target, type)
) STRICT;

CREATE INDEX relations_by_target ON relations (target);

-- Trigrams of each entity's text, by entity id. `memory/index.rs` makes the tokens.
CREATE VIRTUAL TABLE entity_index USING fts5 (
    tokens, content = '', contentless_delete = 1, detail = none, tokenize = 'ascii'
);
