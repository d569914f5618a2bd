-- `id` is the owner of a user's rows. A host app's users have no `login`: they are here for their name and role.
CREATE TABLE users (
    id               TEXT PRIMARY KEY,
    name             TEXT NOT NULL,
    is_administrator BIGINT NOT NULL,
    login            TEXT UNIQUE,
    is_disabled      BIGINT NOT NULL DEFAULT 0,
    password         TEXT,
    issuer           TEXT,
    subject          TEXT,
    UNIQUE (issuer, subject)
);

-- Sessions, one-time links and API tokens, by their SHA-256. Only tokens have names.
CREATE TABLE credentials (
    hash       BYTEA PRIMARY KEY,
    kind       TEXT NOT NULL,
    owner      TEXT NOT NULL,
    name       TEXT,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    UNIQUE (owner, name)
);
CREATE INDEX credentials_by_expiry ON credentials (expires_at);

-- Who added a shared record. The requirement app's records and counters become shared.
ALTER TABLE records ADD COLUMN author TEXT NOT NULL DEFAULT '';
UPDATE records SET collection = '*' || collection, author = owner
WHERE owner = 'local' AND (collection IN ('/requirements', '/requirement_analyses', '/requirement_stories')
                           OR collection = '' AND id LIKE 'REQ-%');
