-- Paths are bytes, as the system has them.
CREATE TABLE trash (
    id        TEXT PRIMARY KEY, -- also the item's name in its bin
    bin       BLOB NOT NULL,    -- the folder that has the bin
    path      BLOB NOT NULL,    -- where it was
    is_folder INTEGER NOT NULL,
    bytes     INTEGER NOT NULL,
    reason    TEXT NOT NULL,    -- deleted or replaced; replacing until its successor is in place
    at_ms     INTEGER NOT NULL
) STRICT;

-- Work in progress, which the next start removes if the daemon is killed.
CREATE TABLE drafts (
    path BLOB PRIMARY KEY
) STRICT;
