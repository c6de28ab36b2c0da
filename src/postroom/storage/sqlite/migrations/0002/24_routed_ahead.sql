-- Preparing to route past a backlog

CREATE TABLE postroom_routed_ahead (
    seq INTEGER NOT NULL,
    subscriber TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (seq, subscriber)
) WITHOUT ROWID;
CREATE INDEX postroom_messages_with_priority ON postroom_messages (name) WHERE instr(ancestry, '"priority":');
ALTER TABLE postroom_worker_capabilities ADD COLUMN keyed INTEGER NOT NULL DEFAULT 1;
