-- name: live_workers
SELECT host, pid FROM postroom.worker_leases WHERE expires_at > {real_now} ORDER BY host, pid;

-- name: is_used
SELECT EXISTS (SELECT 1 FROM postroom.messages) OR EXISTS (SELECT 1 FROM postroom.process_states);

-- name: reset_projections
-- Their tables did not come along, so the first worker resets them and applies the whole log.
UPDATE postroom.read_model_checkpoints SET state = 'new', position = 0, owner = NULL, error = NULL
WHERE kind = 'projection' AND state <> 'retired' RETURNING model;

-- name: review_batches
-- As when a worker leaves: a batch may be waiting to fill on the terms of one that did not come along.
UPDATE postroom.limits SET closed_until = 0, due_at = 0 WHERE lacks IS NOT NULL;
