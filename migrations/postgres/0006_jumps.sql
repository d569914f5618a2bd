ALTER TABLE turns ADD COLUMN jumps BIGINT NOT NULL DEFAULT 0;
UPDATE turns SET jumps = 1 WHERE parent IS DISTINCT FROM (
    SELECT id FROM turns earlier
    WHERE earlier.owner = turns.owner AND earlier.conversation = turns.conversation AND earlier.id < turns.id
    ORDER BY id DESC LIMIT 1
);
CREATE INDEX turns_that_jump ON turns (owner, conversation, id, parent) WHERE jumps = 1;
