-- name: unrouted
SELECT json_group_array({pack UnroutedEntry FROM l WITH subscribers := json((
    SELECT json_group_array(subscriber) FROM postroom.worker_cursors c
    WHERE c.worker = :worker AND c.name = l.name AND c.position < l.position)),
    ahead := CASE WHEN EXISTS (SELECT 1 FROM postroom.routed_ahead)
        THEN json((SELECT json_group_array(subscriber) FROM postroom.routed_ahead WHERE seq = l.seq)) END})
FROM (SELECT * FROM postroom.log WHERE position > :frontier ORDER BY position LIMIT {BATCH}) AS l;

-- name: left_to_others
-- The first message of these names that this worker cannot route, and that a worker of its app can.
-- To route past it would let later messages overtake it on its keys.
SELECT min(l.position)
FROM (
    SELECT a.name, min(c.position) AS position, min(a.version) AS version
    FROM json_each(:names) AS n CROSS JOIN postroom.worker_leases w CROSS JOIN postroom.worker_capabilities a
    CROSS JOIN postroom.routing_cursors c
    WHERE (n.value IN :stalled
            OR NOT EXISTS (SELECT 1 FROM postroom.worker_capabilities WHERE worker = :worker AND name = n.value))
        AND w.app = (SELECT app FROM postroom.worker_leases WHERE id = :worker)
        AND a.worker = w.id AND a.name = n.value AND c.name = a.name AND c.subscriber = a.subscriber
    GROUP BY a.worker, a.name
) AS capable CROSS JOIN postroom.log l CROSS JOIN postroom.messages m
WHERE l.position = (SELECT min(position) FROM postroom.log WHERE name = capable.name AND position > capable.position)
    AND m.seq = l.seq AND m.version <= capable.version;

-- name: catch_up
DELETE FROM postroom.routed_ahead
WHERE (seq, subscriber) IN (SELECT CAST(given.seq AS INTEGER), CAST(given.subscriber AS TEXT) FROM {rows});

-- name: pending
SELECT json_group_array({pack PendingRoute FROM l WITH subscriber := c.subscriber})
FROM {rows} CROSS JOIN postroom.log l CROSS JOIN postroom.routing_cursors c
WHERE l.seq = given.seq AND c.name = l.name AND c.subscriber = given.subscriber AND c.position < l.position
    AND NOT EXISTS (SELECT 1 FROM postroom.routed_ahead WHERE seq = l.seq AND subscriber = c.subscriber);

-- name: go_ahead
INSERT INTO postroom.routed_ahead (seq, subscriber, name) {values};

-- name: add_deliveries
INSERT INTO postroom.deliveries (
    id, seq, name, version, subscriber, handler, keys, links, created_at, place, blockers, state, ticket,
    lane, priority, fair, limits)
{values};

-- name: advance
UPDATE postroom.routing_cursors SET position = given.position
FROM {rows} WHERE name = given.name AND subscriber = given.subscriber;
