-- Preparing to route past a backlog

CREATE TABLE postroom.routed_ahead (
    seq bigint NOT NULL,
    subscriber text COLLATE "C" NOT NULL,
    name text COLLATE "C" NOT NULL,
    PRIMARY KEY (seq, subscriber)
);
CREATE INDEX messages_with_priority ON postroom.messages (name, seq) WHERE ancestry::text LIKE '%"priority":%';
CREATE INDEX unnumbered_messages_by_name ON postroom.unnumbered_messages (name, seq);
ALTER TABLE postroom.worker_capabilities ADD COLUMN keyed boolean NOT NULL DEFAULT true;
