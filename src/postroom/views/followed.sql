-- name: of_model
model = :model AND version = :version

-- name: read
SELECT {fields FollowedEvent} FROM postroom.read_model_events WHERE {of_model}
    AND EXISTS (SELECT 1 FROM postroom.read_model_checkpoints WHERE {of_model} AND state <> 'retired');

-- name: with_head
SELECT name, methods, ({log_head}) FROM postroom.read_model_events WHERE {of_model};

-- name: workers
SELECT r.worker, r.methods FROM postroom.read_model_workers r JOIN postroom.worker_leases w ON w.id = r.worker
WHERE {of_model} AND w.expires_at > {real_now} ORDER BY r.worker;

-- name: first_event
(SELECT l.position FROM postroom.log l WHERE {of_name} ORDER BY l.name, l.position LIMIT 1)

-- name: has_begun
{of_model} AND state IN ('building', 'serving')

-- name: past
SELECT f.name, {first_event} <= c.position OR {is_followed}
FROM ({names}) AS f CROSS JOIN postroom.read_model_checkpoints c WHERE {has_begun} AND {first_event} IS NOT NULL;

-- name: events (sqlite)
{unpack FollowedEvent FROM :events}

-- name: events (postgres)
{unpack FollowedEvent FROM :events::jsonb}

-- name: change
INSERT INTO postroom.read_model_events AS f
SELECT :model, :version, {fields FollowedEvent} FROM {events} AS e WHERE true ORDER BY name
ON CONFLICT (model, version, name) DO UPDATE SET methods = excluded.methods, base = excluded.base, has_changed = true
WHERE f.methods <> excluded.methods;

-- name: give_up
-- A view's served generation stays until the new one has caught up. A projection has one set of tables.
UPDATE postroom.read_model_checkpoints SET state = 'retired' WHERE {has_begun} AND (state = 'building' OR kind = 'projection')

-- name: begin
INSERT INTO postroom.read_model_checkpoints (model, version, kind) SELECT :model, :version, :kind

-- name: drop_lost
DELETE FROM postroom.read_model_events WHERE {of_model} AND methods = 0

-- name: keep_the_rest
UPDATE postroom.read_model_events SET has_changed = false WHERE {of_model} AND has_changed AND methods > 0

-- name: is_outdated (sqlite)
EXISTS (SELECT 1 FROM postroom.read_model_events f WHERE {of_model} AND has_changed AND {first_event} IS NOT NULL)

-- name: rebuild_if_outdated (sqlite)
{give_up} AND {is_outdated};
{begin} WHERE {is_outdated} AND (changes() > 0 OR EXISTS (SELECT 1 FROM postroom.read_model_checkpoints WHERE {has_begun}))
ON CONFLICT DO NOTHING;
{drop_lost};
{keep_the_rest};

-- name: rebuild_if_outdated (postgres)
-- The count makes the update come first. A conflict is a generation that has not begun.
WITH lost AS ({drop_lost} RETURNING name), kept AS ({keep_the_rest} RETURNING name), outdated AS (
    SELECT FROM (TABLE lost UNION ALL TABLE kept) AS f WHERE {first_event} IS NOT NULL
), ended AS ({give_up} AND EXISTS (TABLE outdated) RETURNING 1)
{begin} WHERE (SELECT count(*) FROM ended) >= 0 AND EXISTS (TABLE outdated)
    AND EXISTS (SELECT FROM postroom.read_model_checkpoints WHERE {has_begun})
ON CONFLICT DO NOTHING;

-- name: hand_over
UPDATE postroom.read_model_checkpoints SET owner = :worker, error = NULL WHERE generation IN (
    SELECT generation FROM postroom.read_model_checkpoints WHERE {checkpoint_stands} {skip_locked});
