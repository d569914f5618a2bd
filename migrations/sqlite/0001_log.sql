-- One row for each group commit, until its events are packed. Having no index, it costs one page write a commit.
CREATE TABLE journal (
    id      INTEGER PRIMARY KEY,
    entries BLOB NOT NULL
) STRICT;

-- The log: runs of consecutive events, as compressed JSON lines. `private` never reaches a client.
CREATE TABLE packs (
    owner        TEXT    NOT NULL,
    conversation TEXT    NOT NULL,
    last_seq     INTEGER NOT NULL,
    events       BLOB    NOT NULL,
    private      BLOB,
    PRIMARY KEY (owner, conversation, last_seq)
) STRICT;

-- The projection: the fold of a conversation's packs, as its head here and its turns below.
CREATE TABLE conversations (
    owner       TEXT    NOT NULL,
    id          TEXT    NOT NULL,
    title       TEXT    NOT NULL,
    updated_at  INTEGER NOT NULL,
    seq         INTEGER NOT NULL DEFAULT 0,
    head        TEXT    NOT NULL DEFAULT '{}',
    window_from INTEGER NOT NULL DEFAULT 0,
    at_work     INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (owner, id)
) STRICT;
CREATE INDEX conversations_by_time ON conversations (owner, updated_at, id);
CREATE INDEX conversations_at_work ON conversations (owner, id) WHERE at_work = 1;

CREATE TABLE turns (
    owner        TEXT    NOT NULL,
    conversation TEXT    NOT NULL,
    id           INTEGER NOT NULL,
    parent       INTEGER,
    turn         BLOB    NOT NULL,
    private      BLOB,
    PRIMARY KEY (owner, conversation, id)
) STRICT;

-- The first outcome of each command that carried a request id.
CREATE TABLE requests (
    owner        TEXT NOT NULL,
    conversation TEXT NOT NULL,
    id           TEXT NOT NULL,
    accepted     TEXT NOT NULL,
    PRIMARY KEY (owner, conversation, id)
) STRICT, WITHOUT ROWID;

-- Content that events name by its SHA-256: system prompts and tool schemas.
CREATE TABLE files (
    owner      TEXT NOT NULL,
    hash       TEXT NOT NULL,
    media_type TEXT NOT NULL,
    content    BLOB NOT NULL,
    PRIMARY KEY (owner, hash)
) STRICT;
