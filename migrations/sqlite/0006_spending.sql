-- The tokens that each owner has used on their latest day, counted from 1970 in UTC. Kept only under a limit.
CREATE TABLE spending (
    owner  TEXT PRIMARY KEY,
    day    INTEGER NOT NULL,
    tokens INTEGER NOT NULL
) STRICT;
