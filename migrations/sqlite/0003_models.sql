-- The models that were added on the Models page. They are the server's, like those in its settings file.
CREATE TABLE models (
    number     INTEGER PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE,
    settings   TEXT NOT NULL,
    sealed_key BLOB
) STRICT;

-- Which of them is the default, and which the fallback.
CREATE TABLE model_roles (
    role  TEXT PRIMARY KEY,
    model TEXT NOT NULL REFERENCES models (id) ON DELETE CASCADE
) STRICT;
