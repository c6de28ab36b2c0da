-- name: vacancies
SELECT json_group_array(json_array(place, json(keys), wake)) FROM postroom.released_keys;

-- name: clear_vacancies
DELETE FROM postroom.released_keys;

-- name: parked
SELECT json_group_array(json_array(id, place, json(keys), r.column2))
FROM ({rows}) AS r CROSS JOIN postroom.deliveries INDEXED BY postroom.deliveries_parked
WHERE state = 'parked' AND json_extract(keys, '$[0]') = +r.column1 AND place < r.column2;

-- name: unpark
UPDATE postroom.deliveries
SET state = 'waiting', holds_keys = 1, due_at = NULL, keys = r.column2, blockers = json_array_length(r.column2)
FROM ({rows}) AS r WHERE id = r.column1;

-- name: remove_turns
-- Without the casts SQLite searches by key alone, and reads the whole line.
DELETE FROM postroom.key_queue
WHERE (key, place) IN (SELECT CAST(column1 AS TEXT), CAST(column2 AS INTEGER) FROM ({rows}));

-- name: heads
-- The heads of these lines that do not know it yet.
SELECT json_group_array(json_array(t.key, t.place, t.delivery, d.blockers))
FROM ({rows}) AS r CROSS JOIN postroom.key_queue t LEFT JOIN postroom.deliveries d ON d.id = t.delivery
WHERE t.key = r.column1 AND t.place = (SELECT min(place) FROM postroom.key_queue WHERE key = r.column1) AND t.waits;

-- name: promote
UPDATE postroom.key_queue SET waits = 0 FROM ({rows}) AS r WHERE key = r.column1 AND place = r.column2;

-- name: unblock
UPDATE postroom.deliveries
SET blockers = r.column2, ticket = r.column3, state = CASE WHEN r.column2 = 0 THEN 'ready' ELSE state END
FROM ({rows}) AS r WHERE id = r.column1;

-- name: occupied
SELECT json_group_array(column1) FROM ({rows}) AS r
WHERE EXISTS (SELECT 1 FROM postroom.key_queue WHERE key = r.column1);

-- name: add_turns
INSERT INTO postroom.key_queue {rows};

-- name: siblings
SELECT id, place, keys, links FROM postroom.deliveries
WHERE seq = (SELECT seq FROM postroom.deliveries WHERE id = ?1) AND (id = ?1 OR state = 'waiting')
ORDER BY place;

-- name: move
UPDATE postroom.deliveries
SET place = r.column2, blockers = r.column3, state = r.column4, ticket = r.column5, holds_keys = 1, due_at = NULL,
    overdue = overdue OR state = 'parked'
FROM ({rows}) AS r WHERE id = r.column1;

-- name: survey
SELECT place, ticket, EXISTS (SELECT 1 FROM postroom.released_keys),
    (SELECT min(due_at) FROM postroom.delayed_messages),
    (SELECT min(due_at) FROM postroom.deliveries WHERE due_at IS NOT NULL),
    (SELECT json_group_array(handler) FROM postroom.paused_handlers),
    (SELECT max(position) FROM postroom.log)
FROM postroom.counters WHERE EXISTS (SELECT 1 FROM postroom.worker_leases WHERE id = ?);

-- name: save_counters
UPDATE postroom.counters SET place = ?, ticket = ?;

-- name: fire_timers
INSERT INTO postroom.log (seq, name)
SELECT seq, name FROM postroom.delayed_messages WHERE due_at <= ?1 ORDER BY due_at, seq LIMIT ?2;
DELETE FROM postroom.delayed_messages
WHERE seq IN (SELECT seq FROM postroom.delayed_messages WHERE due_at <= ?1 ORDER BY due_at, seq LIMIT ?2);

-- name: due_deliveries
SELECT json_group_array(json_array(place, id, holds_keys))
FROM (SELECT place, id, holds_keys FROM postroom.deliveries WHERE due_at <= ? ORDER BY due_at LIMIT ?);

-- name: make_ready
UPDATE postroom.deliveries SET state = 'ready', due_at = NULL, ticket = r.column2
FROM ({rows}) AS r WHERE id = r.column1;

-- name: ahead
-- The next rows of the log, each with the cursors of this worker that have not passed it.
SELECT json_group_array(json_array(l.position, l.seq, l.name, json((
    SELECT json_group_array(subscriber) FROM postroom.worker_cursors c
    WHERE c.worker = ? AND c.name = l.name AND c.position < l.position))))
FROM (SELECT * FROM postroom.log WHERE position > ? ORDER BY position LIMIT ?) AS l;

-- name: add_deliveries
INSERT INTO postroom.deliveries (
    id, seq, name, version, subscriber, handler, keys, links, created_at, place, blockers, state, ticket)
{rows};

-- name: advance
UPDATE postroom.routing_cursors SET position = r.column3
FROM ({rows}) AS r WHERE name = r.column1 AND subscriber = r.column2;

-- name: ready
SELECT json_group_array(json_array(
    id, ticket, seq, subscriber, attempts, crashes, keys IS NOT NULL,
    coalesce(keys, '[]') <> '[]' OR links <> '[]', overdue))
FROM (
    SELECT * FROM postroom.deliveries d INDEXED BY postroom.deliveries_ready
    WHERE state = 'ready' AND ticket > ? AND handler NOT IN postroom.paused_handlers AND version <= (
        SELECT version FROM postroom.worker_capabilities
        WHERE worker = ? AND name = d.name AND subscriber = d.subscriber AND runs)
    ORDER BY ticket LIMIT ?
);

-- name: claim
UPDATE postroom.deliveries SET state = 'running', claimed_by = ? WHERE id IN (SELECT value FROM json_each(?));

-- name: left_to_others
-- The first message of these names that this worker cannot route, and that a worker of its app can.
-- To route past it would let later messages overtake it on its keys.
SELECT min(l.position)
FROM (
    SELECT a.name, min(c.position) AS position, min(a.version) AS version
    FROM json_each(?2) AS n CROSS JOIN postroom.worker_leases w CROSS JOIN postroom.worker_capabilities a CROSS JOIN postroom.routing_cursors c
    WHERE (n.value IN (SELECT value FROM json_each(?3))
            OR NOT EXISTS (SELECT 1 FROM postroom.worker_capabilities WHERE worker = ?1 AND name = n.value))
        AND w.app = (SELECT app FROM postroom.worker_leases WHERE id = ?1)
        AND a.worker = w.id AND a.name = n.value AND c.name = a.name AND c.subscriber = a.subscriber
    GROUP BY a.worker, a.name
) AS able CROSS JOIN postroom.log l CROSS JOIN postroom.messages m
WHERE l.position = (SELECT min(position) FROM postroom.log WHERE name = able.name AND position > able.position)
    AND m.seq = l.seq AND m.version <= able.version;
