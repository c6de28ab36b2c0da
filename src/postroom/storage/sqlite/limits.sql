-- name: bounds
SELECT json_group_array(json_array(name, concurrency, pace)) FROM ({limit_bounds});

-- name: next_due
SELECT min(due_at) FROM postroom.limits WHERE due_at > :now;

-- name: speed_up
UPDATE postroom.limits
SET closed_until = closed_until - pace + bound.faster, due_at = due_at - pace + bound.faster, pace = bound.faster
FROM (SELECT key AS name, json_extract(value, '$[1]') AS faster FROM json_each(:bounds)) AS bound
WHERE pace > bound.faster AND bound.name = substr(key, 1, instr(key || char(9), char(9)) - 1);
-- A limit that no worker has may be that of an app which is restarting. It is gone if one runs what waits for it.
UPDATE postroom.limits SET closed_until = 0, due_at = 0, pace = 0
WHERE pace > 0 AND substr(key, 1, instr(key || char(9), char(9)) - 1) NOT IN (SELECT b.key FROM json_each(:bounds) AS b)
    AND EXISTS (
        SELECT 1 FROM postroom.lanes l CROSS JOIN postroom.worker_capabilities a
        WHERE l.waits_for = postroom.limits.key AND a.name = l.name AND a.subscriber = l.subscriber AND a.runs);

-- name: used
-- A run has one ticket, and counts once. An abort negates a ticket.
SELECT json_group_array(json_array(key, used)) FROM (
    SELECT k.value AS key, count(DISTINCT abs(d.ticket)) AS used
    FROM postroom.deliveries d INDEXED BY postroom.deliveries_limited CROSS JOIN json_each(d.limits) AS k
    WHERE d.state = 'running' AND d.limits IS NOT NULL GROUP BY k.value);

-- name: keepers
SELECT json_group_array(json_array(json(l.limits), l.waits_for, t.closed_until))
FROM postroom.lanes l INDEXED BY postroom.lanes_keeping CROSS JOIN postroom.limits t
WHERE l.keeps AND t.key = l.waits_for;

-- name: due
SELECT json_group_array(key) FROM (
    SELECT key FROM postroom.limits WHERE due_at <= :now AND NOT key IN :full ORDER BY due_at, key LIMIT {VISITS});

-- name: states
SELECT json_group_array(json_array(
    k.value,
    coalesce((SELECT closed_until FROM postroom.limits WHERE key = k.value), 0),
    EXISTS (SELECT 1 FROM postroom.lanes WHERE waits_for = k.value)))
FROM json_each(:keys) AS k;

-- name: first_keeper
SELECT (
    SELECT id FROM postroom.lanes INDEXED BY postroom.lanes_keeping
    WHERE keeps AND waits_for = :key ORDER BY priority DESC, turn LIMIT 1);

-- name: open
-- Tells of each whether some worker may claim from it.
UPDATE postroom.lanes SET waits_for = NULL, woken_by = :key
WHERE id IN (
    SELECT id FROM (SELECT id FROM postroom.lanes WHERE waits_for = :key ORDER BY priority DESC, turn LIMIT :most)
    UNION ALL SELECT :keeper)
RETURNING handler NOT IN postroom.paused_handlers AND EXISTS (
    SELECT 1 FROM postroom.worker_leases w CROSS JOIN postroom.worker_capabilities a
    WHERE a.worker = w.id AND a.name = postroom.lanes.name AND a.subscriber = postroom.lanes.subscriber AND a.runs
        AND a.version >= postroom.lanes.version);

-- name: postpone
UPDATE postroom.limits SET due_at = :due_at WHERE key = :key;

-- name: retire
-- No lane waits for it, so its row is needed only while it is closed.
DELETE FROM postroom.limits WHERE key = :key AND closed_until <= :now;
UPDATE postroom.limits SET due_at = closed_until WHERE key = :key;

-- name: book
INSERT OR REPLACE INTO postroom.limits (key, closed_until, pace, due_at) VALUES (:key, :until, :pace, :until - :early);

-- name: settle
UPDATE postroom.lanes
SET head = :head, turn = :turn, waits_for = :waits_for, woken_by = NULL, keeps = :is_passed_over AND NOT EXISTS (
    SELECT 1 FROM (SELECT priority, turn FROM postroom.lanes WHERE waits_for = :waits_for ORDER BY priority DESC, turn LIMIT 1) AS first
    WHERE (-first.priority, first.turn) < (-postroom.lanes.priority, :turn))
WHERE id = :lane;

-- name: look_again
INSERT INTO postroom.limits (key, closed_until, pace, due_at) VALUES (:key, 0, 0, 0)
ON CONFLICT (key) DO UPDATE SET due_at = closed_until - :early;
