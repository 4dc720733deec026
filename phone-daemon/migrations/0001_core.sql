CREATE TABLE settings (
    key   TEXT PRIMARY KEY,
    value TEXT NOT NULL -- JSON
) STRICT;

CREATE TABLE device (
    id          TEXT NOT NULL,
    private_key BLOB NOT NULL -- PKCS#8
) STRICT;

CREATE TABLE clients (
    id            TEXT PRIMARY KEY,
    name          TEXT NOT NULL,
    packs         TEXT NOT NULL, -- comma-separated
    token_hash    TEXT UNIQUE,   -- a token client has this
    host_id       TEXT UNIQUE,   -- a paired host has these two
    host_key      TEXT,
    created_at_ms INTEGER NOT NULL,
    revoked_at_ms INTEGER
) STRICT;

CREATE TABLE cards (
    id            TEXT PRIMARY KEY,
    token_hash    TEXT NOT NULL,
    packs         TEXT NOT NULL,
    expires_at_ms INTEGER NOT NULL,
    state         TEXT NOT NULL, -- open, claimed, approved, denied or unanswered
    claimed_by    TEXT           -- the fingerprint of the host's key
) STRICT;

CREATE TABLE audit (
    id          INTEGER PRIMARY KEY,
    at_ms       INTEGER NOT NULL,
    kind        TEXT NOT NULL, -- call, access or owner
    client_id   TEXT NOT NULL,
    client      TEXT NOT NULL,
    name        TEXT NOT NULL,
    summary     TEXT NOT NULL,
    decision    TEXT NOT NULL,
    outcome     TEXT NOT NULL, -- ok, or a failure code
    duration_ms INTEGER NOT NULL
) STRICT;

CREATE TABLE tasks (
    id            INTEGER PRIMARY KEY,
    client        TEXT NOT NULL,
    command       TEXT NOT NULL,
    state         TEXT NOT NULL, -- running, completed, stopped or abandoned
    summary       TEXT NOT NULL DEFAULT '',
    started_at_ms INTEGER NOT NULL,
    ended_at_ms   INTEGER
) STRICT;

CREATE TABLE steps (
    id      INTEGER PRIMARY KEY,
    task_id INTEGER NOT NULL REFERENCES tasks ON DELETE CASCADE,
    at_ms   INTEGER NOT NULL,
    action  TEXT NOT NULL,
    summary TEXT NOT NULL,
    outcome TEXT NOT NULL
) STRICT;

CREATE INDEX steps_by_task ON steps (task_id);
