CREATE TABLE spending (
    owner  TEXT PRIMARY KEY,
    day    BIGINT NOT NULL,
    tokens BIGINT NOT NULL
);
