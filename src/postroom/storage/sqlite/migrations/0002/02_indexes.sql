-- Rebuilding the indexes of renamed tables
--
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
