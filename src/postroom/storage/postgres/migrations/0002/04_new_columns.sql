-- Adding columns and indexes for messages, sagas and workers

CREATE INDEX messages_with_priority ON postroom.messages (name, seq) WHERE ancestry::text LIKE '%"priority":%';

CREATE INDEX unnumbered_messages_by_name ON postroom.unnumbered_messages (name, seq);

ALTER TABLE postroom.server_epoch ADD COLUMN server text;

ALTER TABLE postroom.outcomes ADD COLUMN early_error text;
CREATE INDEX outcomes_early ON postroom.outcomes ((keys[1])) WHERE early_error IS NOT NULL;

ALTER TABLE postroom.worker_leases ADD COLUMN limits jsonb NOT NULL DEFAULT '[]';

ALTER TABLE postroom.worker_capabilities
    ADD COLUMN handles integer,
    ADD COLUMN keyed boolean NOT NULL DEFAULT true,
    ADD COLUMN handler_name text COLLATE "C";
CREATE INDEX worker_capabilities_by_handler ON postroom.worker_capabilities (handler_name, worker) WHERE handler_name IS NOT NULL;

ALTER TABLE postroom.read_model_checkpoints ADD COLUMN revision bigint NOT NULL DEFAULT 0;

ALTER TABLE postroom.read_model_events
    ADD COLUMN methods integer NOT NULL DEFAULT 1,
    ADD COLUMN base text,
    ADD COLUMN has_changed boolean NOT NULL DEFAULT false;

ALTER TABLE postroom.read_model_workers ADD COLUMN methods text NOT NULL DEFAULT '{}';

ALTER TABLE postroom.process_states ADD COLUMN assignee text COLLATE "C" GENERATED ALWAYS AS
    (CASE WHEN collection = 'work_item' AND status = 'open' THEN data->>'assignee' END) STORED;
CREATE INDEX process_states_by_assignee ON postroom.process_states (assignee, id) WHERE assignee IS NOT NULL;
