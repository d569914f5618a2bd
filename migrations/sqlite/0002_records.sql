-- What apps keep, as JSON. `number` orders records by when they were first stored.
CREATE TABLE records (
    number     INTEGER PRIMARY KEY,
    owner      TEXT NOT NULL,
    collection TEXT NOT NULL,
    id         TEXT NOT NULL,
    value      TEXT NOT NULL,
    UNIQUE (owner, collection, id)
) STRICT;
CREATE INDEX records_in_order ON records (owner, collection, number);

-- Each record's search terms, under its number.
CREATE VIRTUAL TABLE record_terms USING fts5 (terms, content = '', contentless_delete = 1, tokenize = 'porter unicode61');

CREATE TRIGGER records_deleted AFTER DELETE ON records BEGIN
    DELETE FROM record_terms WHERE rowid = old.number;
END;
