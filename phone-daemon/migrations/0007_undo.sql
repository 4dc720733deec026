-- What an entry of the journal did to files. A row is written before its change is made.
CREATE TABLE file_changes (
    id         INTEGER PRIMARY KEY,
    entry_id   INTEGER NOT NULL REFERENCES journal ON DELETE CASCADE,
    path       BLOB NOT NULL,
    source     BLOB,             -- where it was moved from
    detail     TEXT NOT NULL,    -- JSON: the action, and the path's state before and after
    reversible INTEGER NOT NULL,
    undone     INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE INDEX file_changes_by_entry ON file_changes (entry_id, undone);

ALTER TABLE memory_changes ADD COLUMN undone INTEGER NOT NULL DEFAULT 0;

-- The entries that reversed others.
CREATE TABLE undos (
    entry_id INTEGER PRIMARY KEY REFERENCES journal ON DELETE CASCADE,
    task_id  INTEGER,         -- the task that first made the changes
    is_redo  INTEGER NOT NULL -- whether it reversed an undo, and so made those changes again
) STRICT;

-- Every delete checks the quota, which must not take a pass over the whole trash.
CREATE TABLE trash_totals (
    items INTEGER NOT NULL,
    bytes INTEGER NOT NULL
) STRICT;

INSERT INTO trash_totals SELECT count(*), ifnull(sum(bytes), 0) FROM trash;

CREATE TRIGGER count_trashed AFTER INSERT ON trash BEGIN
    UPDATE trash_totals SET items = items + 1, bytes = bytes + new.bytes;
END;

CREATE TRIGGER count_untrashed AFTER DELETE ON trash BEGIN
    UPDATE trash_totals SET items = items - 1, bytes = bytes - old.bytes;
END;
