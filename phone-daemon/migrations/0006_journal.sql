-- The audit log becomes the journal. A Chinese column is NULL where it would equal the English one.
ALTER TABLE audit RENAME TO journal;
ALTER TABLE journal ADD COLUMN task_id INTEGER;
ALTER TABLE journal ADD COLUMN summary_zh TEXT;
ALTER TABLE journal ADD COLUMN decision_zh TEXT;
ALTER TABLE journal ADD COLUMN note TEXT NOT NULL DEFAULT ''; -- the agent's own words
ALTER TABLE journal ADD COLUMN changes INTEGER NOT NULL DEFAULT 0; -- whether it was let change anything

CREATE INDEX journal_by_task ON journal (task_id) WHERE task_id IS NOT NULL;

-- Each step has a row of the log as well, but nothing links the two. So the steps get a kind of
-- their own, which tasks show and the log leaves out.
INSERT INTO journal
    (at_ms, kind, client_id, client, name, summary, decision, outcome, duration_ms, task_id)
SELECT at_ms, 'step', '', client, action, steps.summary, '', outcome, 0, task_id
FROM steps JOIN tasks ON tasks.id = task_id ORDER BY steps.id;

DROP TABLE steps;

ALTER TABLE tasks ADD COLUMN client_id TEXT NOT NULL DEFAULT '';

CREATE TABLE operations (
    entry_id  INTEGER NOT NULL REFERENCES journal ON DELETE CASCADE,
    position  INTEGER NOT NULL,
    operation TEXT NOT NULL, -- JSON
    ruling    TEXT NOT NULL, -- JSON: what the gate decided, and on what ground
    outcome   TEXT,          -- NULL where it is that of the entry
    PRIMARY KEY (entry_id, position)
) STRICT, WITHOUT ROWID;

ALTER TABLE observations ADD COLUMN author TEXT NOT NULL DEFAULT ''; -- empty where it is not known

-- What an entry added to the memory or removed from it, so that it can be reversed.
CREATE TABLE memory_changes (
    id       INTEGER PRIMARY KEY,
    entry_id INTEGER NOT NULL REFERENCES journal ON DELETE CASCADE,
    added    INTEGER NOT NULL,
    kind     TEXT NOT NULL, -- the next three columns are, for an
    name     TEXT NOT NULL, --   entity:      its name,   its type,   its folder
    value    TEXT NOT NULL, --   observation: its entity, its text,   its author
    extra    TEXT NOT NULL  --   relation:    its source, its target, its type
) STRICT;

CREATE INDEX memory_changes_by_entry ON memory_changes (entry_id);

-- A paired computer used the screen unasked. That is now a rule, which the owner can remove.
INSERT OR IGNORE INTO settings
SELECT 'policy', '{}' FROM clients WHERE host_id IS NOT NULL AND revoked_at_ms IS NULL;

WITH stored (rule) AS (
    SELECT rules.value FROM settings, json_each(settings.value, '$.rules') AS rules
    WHERE settings.key = 'policy'
),
paired (rule) AS (
    SELECT json_object(
        'id', lower(hex(randomblob(6))), 'type', 'screen', 'action', 'allow',
        'client_id', id, 'client', name, 'origin', 'pairing'
    )
    FROM clients
    WHERE host_id IS NOT NULL AND revoked_at_ms IS NULL
      AND id NOT IN (SELECT ifnull(rule ->> 'client_id', '') FROM stored)
)
UPDATE settings
SET value = json_set(value, '$.rules', json((
    SELECT json_group_array(json(rule)) FROM (SELECT rule FROM stored UNION ALL SELECT rule FROM paired)
)))
WHERE key = 'policy';
