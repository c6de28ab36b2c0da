-- name: is_like
-- Whether the delivery or lane `d` may share a run with the lane `l`.
(d.handler, d.priority, d.fair, d.limits) IS (l.handler, l.priority, l.fair, l.limits)
    AND d.version <= (SELECT value FROM json_each(:versions) WHERE key = d.name)

-- name: ready
-- The head, and then the oldest of the lane and its kin. A suspect shares no run.
WITH kin AS (
    SELECT d.id, d.head FROM postroom.lanes l CROSS JOIN (
        SELECT * FROM postroom.lanes
        WHERE id >= :lane >> {LANE_BITS} << {LANE_BITS} AND id < (:lane >> {LANE_BITS}) + 1 << {LANE_BITS} LIMIT {VISITS}
    ) AS d
    WHERE l.id = :lane AND d.id <> l.id AND {is_like}
    UNION ALL
    SELECT id, head FROM postroom.lanes WHERE id = :lane
)
SELECT json_group_array({pack RunCandidate WITH keys := json(coalesce(keys, '[]')), ahead := json_array()})
FROM (
    SELECT d.id, d.place, d.keys, d.created_at, {payload_size} AS size FROM kin CROSS JOIN postroom.deliveries d
    WHERE d.crashes < {SUSPECT} AND d.id IN (
        SELECT id FROM postroom.deliveries INDEXED BY postroom.deliveries_by_lane
        WHERE state = 'ready' AND lane = kin.id AND ticket >= kin.head ORDER BY ticket LIMIT :most)
    ORDER BY d.id <> :head, d.ticket LIMIT :most
);

-- name: waiters
-- The next :depth behind each key's tail. `ahead` has the place just before it in each queue that it does not head.
SELECT json_group_array({pack RunCandidate FROM d WITH size := {payload_size}, keys := json(d.keys), ahead := json((
    SELECT json_group_array((SELECT max(place) FROM postroom.key_queue WHERE key = own.key AND place < own.place))
    FROM json_each({keys_and_links}) AS k CROSS JOIN postroom.key_queue own
    WHERE own.key = k.value AND own.place = d.place AND own.waits))})
FROM postroom.lanes l CROSS JOIN postroom.deliveries d
WHERE l.id = :lane AND d.state = 'waiting' AND d.crashes < {SUSPECT} AND {is_like} AND d.id IN (
    SELECT next.value FROM json_each(:tails) AS tail CROSS JOIN json_each((
        SELECT json_group_array(delivery) FROM (
            SELECT delivery FROM postroom.key_queue WHERE key = tail.key AND place > tail.value ORDER BY place LIMIT :depth)
    )) AS next);

-- name: claim
UPDATE postroom.deliveries SET state = 'running', claimed_by = :worker, ticket = :ticket WHERE id IN :ids;

-- name: close
UPDATE postroom.lanes SET waits_for = :key, woken_by = NULL, keeps = 0 WHERE id = :lane;
DELETE FROM postroom.limits WHERE key = :key AND closed_until <= :now;
INSERT INTO postroom.limits (key, closed_until, pace, due_at, lacks) VALUES (:key, :until, 0, :until, :lacks)
ON CONFLICT (key) DO UPDATE
SET closed_until = min(closed_until, :until), due_at = min(closed_until, :until), lacks = min(lacks, :lacks);

-- name: waiting
SELECT json_group_array(given.key) FROM {rows} WHERE EXISTS (SELECT 1 FROM postroom.limits WHERE key = given.key);

-- name: count_arrivals
UPDATE postroom.limits SET lacks = lacks - arrived.value FROM json_each(:arrivals) AS arrived
WHERE postroom.limits.key = arrived.key
RETURNING key, lacks;

-- name: open
DELETE FROM postroom.limits WHERE key IN :keys;
UPDATE postroom.lanes SET waits_for = NULL WHERE waits_for IN :keys;
