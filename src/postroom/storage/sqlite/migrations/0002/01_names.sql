-- Renaming tables and columns
--
-- A process of format 1 never looks at the format again. The new names are also what makes its writes fail.
-- A rename rewrites the views and triggers that use the name. The pragma makes it pass over a broken one.
PRAGMA writable_schema = ON;
ALTER TABLE postroom_turns RENAME TO postroom_key_queue;
ALTER TABLE postroom_vacancies RENAME TO postroom_released_keys;
ALTER TABLE postroom_abilities RENAME TO postroom_worker_capabilities;
ALTER TABLE postroom_workers RENAME TO postroom_worker_leases;
ALTER TABLE postroom_pauses RENAME TO postroom_paused_handlers;
ALTER TABLE postroom_checkpoints RENAME TO postroom_read_model_checkpoints;
ALTER TABLE postroom_followed RENAME TO postroom_read_model_events;
ALTER TABLE postroom_followers RENAME TO postroom_read_model_workers;
ALTER TABLE postroom_snapshots RENAME TO postroom_aggregate_snapshots;
ALTER TABLE postroom_manifest RENAME TO postroom_store_manifest;
ALTER TABLE postroom_timers RENAME TO postroom_delayed_messages;
ALTER TABLE postroom_cursors RENAME TO postroom_routing_cursors;
ALTER TABLE postroom_process_documents RENAME TO postroom_process_states;
ALTER TABLE postroom_view_documents RENAME TO postroom_read_model_documents;
ALTER TABLE postroom_messages RENAME COLUMN sagas TO ancestry;
ALTER TABLE postroom_deliveries RENAME COLUMN in_line TO holds_keys;
ALTER TABLE postroom_deliveries RENAME COLUMN worker TO claimed_by;
ALTER TABLE postroom_deliveries RENAME COLUMN due_at TO resumes_at;
PRAGMA writable_schema = OFF;

-- SQLite cannot rename an index.
DROP INDEX postroom_checkpoints_building;
CREATE UNIQUE INDEX postroom_read_model_checkpoints_building ON postroom_read_model_checkpoints (model, version)
WHERE state IN ('new', 'building');
DROP INDEX postroom_followed_by_name;
CREATE INDEX postroom_read_model_events_by_name ON postroom_read_model_events (name);
DROP INDEX postroom_timers_by_time;
CREATE INDEX postroom_delayed_messages_by_time ON postroom_delayed_messages (due_at);
DROP INDEX postroom_process_documents_by_status;
CREATE INDEX postroom_process_states_by_status ON postroom_process_states (collection, status, id);
