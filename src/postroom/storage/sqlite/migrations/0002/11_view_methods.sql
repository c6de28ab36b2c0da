-- Scheduling a rebuild of each view
ALTER TABLE postroom_read_model_events ADD COLUMN methods INTEGER NOT NULL DEFAULT 1;
ALTER TABLE postroom_read_model_events ADD COLUMN base TEXT;
ALTER TABLE postroom_read_model_events ADD COLUMN has_changed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE postroom_read_model_workers ADD COLUMN methods TEXT NOT NULL DEFAULT '{}';

-- A view of format 1 may have gained a method after its events, and nothing records that.
UPDATE postroom_read_model_checkpoints SET state = 'restarting' WHERE kind = 'view' AND state = 'building';
INSERT OR IGNORE INTO postroom_read_model_checkpoints (model, version, kind)
SELECT DISTINCT model, version, kind FROM postroom_read_model_checkpoints
WHERE kind = 'view' AND state IN ('restarting', 'serving');
UPDATE postroom_read_model_checkpoints SET state = 'retired' WHERE state = 'restarting';
