-- The servers that share this database. Each commit updates its node's row, so a node without one can't write.
CREATE TABLE nodes (
    id         BIGINT PRIMARY KEY,
    expires_at TIMESTAMPTZ NOT NULL,
    commits    BIGINT NOT NULL
);

-- Which node writes each conversation. A hold without a node waits to be taken over.
CREATE TABLE holds (
    owner        TEXT COLLATE "C" NOT NULL,
    conversation TEXT COLLATE "C" NOT NULL,
    node         BIGINT REFERENCES nodes ON DELETE SET NULL,
    PRIMARY KEY (owner, conversation)
);
CREATE INDEX holds_by_node ON holds (node);

-- Commands on their way to the node that holds their conversation, and its replies.
CREATE UNLOGGED TABLE mail (
    id           BIGINT PRIMARY KEY,
    sender       BIGINT NOT NULL REFERENCES nodes ON DELETE CASCADE,
    owner        TEXT COLLATE "C" NOT NULL,
    conversation TEXT COLLATE "C" NOT NULL,
    letter       TEXT NOT NULL,
    taken_by     BIGINT,
    reply        TEXT
);

-- What each node has under way for each subject of a limit.
CREATE UNLOGGED TABLE slots (
    id      BIGINT PRIMARY KEY,
    node    BIGINT NOT NULL REFERENCES nodes ON DELETE CASCADE,
    subject TEXT COLLATE "C" NOT NULL
);
CREATE INDEX slots_by_subject ON slots (subject);

-- A function, so that the count is read after the lock is taken. The `freed` slots are about to be removed.
CREATE FUNCTION take_slot(slot BIGINT, taker BIGINT, wanted TEXT, size BIGINT, freed BIGINT[]) RETURNS BIGINT
LANGUAGE sql AS $$
    SELECT pg_advisory_xact_lock(hashtextextended(wanted, 0));
    SET LOCAL synchronous_commit = off;
    INSERT INTO slots SELECT slot, taker, wanted
    WHERE (SELECT count(*) FROM slots WHERE subject = wanted AND id != ALL (freed)) < size
    RETURNING id;
$$;

-- When each subject of a rate has its whole allowance back.
CREATE UNLOGGED TABLE rates (
    subject TEXT COLLATE "C" PRIMARY KEY,
    full_at TIMESTAMPTZ NOT NULL
);
