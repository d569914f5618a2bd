-- A turn jumps if its parent isn't the turn stored before it. Between two jumps, a branch is a plain range of ids.
ALTER TABLE turns ADD COLUMN jumps INTEGER NOT NULL DEFAULT 0;
UPDATE turns SET jumps = 1 WHERE parent IS DISTINCT FROM (
    SELECT id FROM turns earlier
    WHERE earlier.owner = turns.owner AND earlier.conversation = turns.conversation AND earlier.id < turns.id
    ORDER BY id DESC LIMIT 1
);
CREATE INDEX turns_that_jump ON turns (owner, conversation, id, parent) WHERE jumps = 1;

-- Erasing a term rewrites its page of the index, which takes a third of the time with smaller pages.
INSERT INTO turn_terms (turn_terms, rank) VALUES ('pgsz', 1000);
