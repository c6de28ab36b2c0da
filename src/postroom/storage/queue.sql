-- name: all
SELECT name, subscriber, since, app FROM postroom.routing_cursors;

-- name: renamed (sqlite)
SELECT json_extract(value, '$[0]') AS former, json_extract(value, '$[1]') AS successor FROM json_each(:renames)

-- name: subscribe (sqlite)
INSERT INTO postroom.routing_cursors
SELECT name, successor, position, since, :app FROM postroom.routing_cursors, ({renamed}) WHERE subscriber = former
ON CONFLICT (name, subscriber) DO UPDATE SET position = max(position, excluded.position);
DELETE FROM postroom.routing_cursors WHERE subscriber IN (SELECT former FROM ({renamed}));
UPDATE OR REPLACE postroom.paused_handlers SET handler = successor FROM ({renamed}) WHERE handler = former;
UPDATE postroom.deliveries SET handler = successor, subscriber = CASE WHEN subscriber = '' THEN '' ELSE successor END
FROM ({renamed}) WHERE :renames <> '[]' AND handler = former;
INSERT OR IGNORE INTO postroom.routing_cursors
SELECT name, subscriber, since, since, :app FROM (
    SELECT json_extract(value, '$[0]') AS name, json_extract(value, '$[1]') AS subscriber,
        coalesce(json_extract(value, '$[2]'), (SELECT max(position) FROM postroom.log), 0) AS since
    FROM json_each(:additions));

-- name: subscribe (postgres)
SELECT postroom.subscribe(:app, :renames::jsonb, :additions::jsonb) IS NULL;

-- name: expiry (sqlite)
strftime('%Y-%m-%d %H:%M:%f000+00:00', 'now', printf('+%.3f seconds', :lease))

-- name: expiry (postgres)
{real_now} + make_interval(secs => :lease)

-- name: add_worker
INSERT INTO postroom.worker_leases VALUES (:worker, :app, :host, :pid, :concurrency, :lease, {real_now}, {expiry})

-- name: register (sqlite)
{add_worker};
INSERT INTO postroom.worker_capabilities
SELECT :worker, json_extract(value, '$[0]'), json_extract(value, '$[1]'), json_extract(value, '$[2]'),
    json_extract(value, '$[3]')
FROM json_each(:abilities);

-- name: register (postgres)
WITH added AS ({add_worker})
INSERT INTO postroom.worker_capabilities
SELECT :worker, a->>0, a->>1, (a->2)::integer, (a->3)::boolean FROM jsonb_array_elements(:abilities::jsonb) AS a;

-- name: orphaned
state = 'running' AND NOT EXISTS (SELECT 1 FROM postroom.worker_leases w WHERE w.id = claimed_by)

-- name: renew
-- Also gives the shortest lease that has run out, which is 0 for claims whose worker is gone already.
UPDATE postroom.worker_leases SET expires_at = {expiry} WHERE id = :worker
RETURNING CASE WHEN EXISTS (SELECT 1 FROM postroom.deliveries WHERE {orphaned}) THEN 0 ELSE (
    SELECT min(other.lease) FROM postroom.worker_leases other WHERE other.expires_at < {real_now} AND other.id <> :worker
) END;

-- name: expired
SELECT id FROM postroom.worker_leases WHERE expires_at < {real_now} AND lease <= :steady

-- name: remove_expired (sqlite)
DELETE FROM postroom.worker_leases WHERE id IN ({expired});
DELETE FROM postroom.worker_capabilities WHERE worker NOT IN (SELECT id FROM postroom.worker_leases);

-- name: remove_expired (postgres)
WITH gone AS (DELETE FROM postroom.worker_leases WHERE id IN ({expired} {skip_locked}) RETURNING id)
DELETE FROM postroom.worker_capabilities WHERE worker IN (TABLE gone);

-- name: remove (sqlite)
DELETE FROM postroom.worker_leases WHERE id = :worker;
DELETE FROM postroom.worker_capabilities WHERE worker = :worker;

-- name: remove (postgres)
WITH gone AS (DELETE FROM postroom.worker_leases WHERE id = :worker)
DELETE FROM postroom.worker_capabilities WHERE worker = :worker;

-- name: put_back
UPDATE postroom.deliveries SET state = 'retrying', claimed_by = NULL, due_at = {now}

-- name: recover
-- Only a suspect, which ran alone, is to blame for its worker's end.
{put_back}, crashes = crashes + 1, attempts = attempts + CASE WHEN crashes >= :suspect THEN 1 ELSE 0 END
WHERE id IN (SELECT id FROM postroom.deliveries WHERE {orphaned} {skip_locked})
RETURNING id;

-- name: release
{put_back}
WHERE id IN (
    SELECT id FROM postroom.deliveries WHERE state = 'running' AND claimed_by = :worker AND NOT id IN :kept {skip_locked})
RETURNING id;

-- name: annotate
UPDATE postroom.deliveries SET error = :note WHERE id = :delivery AND claimed_by = :worker AND ticket = :ticket;

-- name: unrouted
-- The first position of each name that the worker has yet to route; with no name, the end of the log.
SELECT f.name, (
    SELECT l.position FROM postroom.log l WHERE {of_name} AND l.position > f.position
    ORDER BY l.name, l.position LIMIT 1)
FROM (SELECT name, min(position) AS position FROM postroom.worker_cursors WHERE worker = :worker GROUP BY name) AS f
UNION ALL
SELECT NULL, coalesce(max(position), 0) FROM postroom.log;

-- name: left_to_others
SELECT min(l.position)
FROM (
    SELECT a.name, min(c.position) AS position, min(a.version) AS version
    FROM postroom.worker_leases w
    JOIN postroom.worker_capabilities a ON a.worker = w.id
    JOIN postroom.routing_cursors c ON c.name = a.name AND c.subscriber = a.subscriber
    WHERE w.app = (SELECT app FROM postroom.worker_leases WHERE id = :worker) AND (
        a.name IN :stalled OR a.name NOT IN (SELECT name FROM postroom.worker_capabilities WHERE worker = :worker))
    GROUP BY a.worker, a.name
) AS able CROSS JOIN postroom.log l
WHERE l.position = (SELECT min(position) FROM postroom.log WHERE name = able.name AND position > able.position)
    AND able.version >= (SELECT version FROM postroom.messages WHERE seq = l.seq);
