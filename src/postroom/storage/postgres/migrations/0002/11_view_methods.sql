-- Scheduling a rebuild of each view
ALTER TABLE postroom.read_model_events ADD COLUMN methods integer NOT NULL DEFAULT 1;
ALTER TABLE postroom.read_model_events ADD COLUMN base text;
ALTER TABLE postroom.read_model_events ADD COLUMN has_changed boolean NOT NULL DEFAULT false;
ALTER TABLE postroom.read_model_workers ADD COLUMN methods text NOT NULL DEFAULT '{}';

-- A view of format 1 may have gained a method after its events, and nothing records that.
UPDATE postroom.read_model_checkpoints SET state = 'restarting' WHERE kind = 'view' AND state = 'building';
INSERT INTO postroom.read_model_checkpoints (model, version, kind)
SELECT DISTINCT model, version, kind FROM postroom.read_model_checkpoints
WHERE kind = 'view' AND state IN ('restarting', 'serving') ON CONFLICT DO NOTHING;
UPDATE postroom.read_model_checkpoints SET state = 'retired' WHERE state = 'restarting';
