-- Adding columns and indexes for messages, sagas and workers

CREATE INDEX postroom_messages_with_priority ON postroom_messages (name) WHERE instr(ancestry, '"priority":');

ALTER TABLE postroom_outcomes ADD COLUMN early_error TEXT;
CREATE INDEX postroom_outcomes_early ON postroom_outcomes (json_extract(keys, '$[0]')) WHERE early_error IS NOT NULL;

ALTER TABLE postroom_worker_leases ADD COLUMN limits TEXT NOT NULL DEFAULT '[]';

ALTER TABLE postroom_worker_capabilities ADD COLUMN handles INTEGER;
ALTER TABLE postroom_worker_capabilities ADD COLUMN keyed INTEGER NOT NULL DEFAULT 1;
ALTER TABLE postroom_worker_capabilities ADD COLUMN handler_name TEXT;
CREATE INDEX postroom_worker_capabilities_by_handler ON postroom_worker_capabilities (handler_name, worker) WHERE handler_name IS NOT NULL;

ALTER TABLE postroom_read_model_checkpoints ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;

ALTER TABLE postroom_read_model_events ADD COLUMN methods INTEGER NOT NULL DEFAULT 1;
ALTER TABLE postroom_read_model_events ADD COLUMN base TEXT;
ALTER TABLE postroom_read_model_events ADD COLUMN has_changed INTEGER NOT NULL DEFAULT 0;

ALTER TABLE postroom_read_model_workers ADD COLUMN methods TEXT NOT NULL DEFAULT '{}';

CREATE INDEX postroom_process_states_by_assignee ON postroom_process_states (json_extract(data, '$.assignee'), id)
WHERE collection = 'work_item' AND status = 'open';
