-- `tip` is the newest turn of the branch on show. A deleted conversation is erased a while after `deleted_at`.
ALTER TABLE conversations ADD COLUMN tip INTEGER;
ALTER TABLE conversations ADD COLUMN pinned INTEGER NOT NULL DEFAULT 0;
ALTER TABLE conversations ADD COLUMN archived INTEGER NOT NULL DEFAULT 0;
ALTER TABLE conversations ADD COLUMN deleted_at INTEGER;
UPDATE conversations
SET tip = (SELECT max(id) FROM turns WHERE turns.owner = conversations.owner AND conversation = conversations.id);

DROP INDEX conversations_by_time;
CREATE INDEX conversations_in_order ON conversations (owner, archived, pinned, updated_at, id);
CREATE INDEX conversations_deleted ON conversations (deleted_at) WHERE deleted_at IS NOT NULL;
CREATE INDEX turns_by_parent ON turns (owner, conversation, parent);

-- Which conversations hold a file, so that it goes with the last of them.
CREATE TABLE file_uses (
    owner        TEXT NOT NULL,
    conversation TEXT NOT NULL,
    hash         TEXT NOT NULL,
    PRIMARY KEY (owner, conversation, hash)
) STRICT, WITHOUT ROWID;
CREATE INDEX file_uses_by_hash ON file_uses (owner, hash);

-- Each finished turn's search terms, under its number here. A deleted row leaves no term behind.
CREATE TABLE indexed_turns (
    number       INTEGER PRIMARY KEY,
    owner        TEXT    NOT NULL,
    conversation TEXT    NOT NULL,
    turn         INTEGER NOT NULL,
    UNIQUE (owner, conversation, turn)
) STRICT;
CREATE VIRTUAL TABLE turn_terms USING fts5 (terms, detail = none, columnsize = 0, tokenize = 'ascii');
INSERT INTO turn_terms (turn_terms, rank) VALUES ('secure-delete', 1);
