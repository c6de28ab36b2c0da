-- name: any_unrouted
-- A row if some worker has yet to route a message past the frontier to a handler that may have keys.
-- The `unrelated` messages do not count for the handlers whose keys this worker knows.
SELECT 1 FROM postroom.worker_leases w CROSS JOIN postroom.worker_capabilities a
CROSS JOIN postroom.routing_cursors c CROSS JOIN postroom.log l INDEXED BY postroom.log_by_name
WHERE a.worker = w.id AND a.keyed AND c.name = a.name AND c.subscriber = a.subscriber
    AND l.name = c.name AND l.position > max(c.position, :frontier)
    AND NOT EXISTS (SELECT 1 FROM postroom.routed_ahead WHERE seq = l.seq AND subscriber = c.subscriber)
    AND NOT (
        l.seq IN (SELECT m.seq FROM json_each(:unrelated) AS u CROSS JOIN postroom.messages m WHERE m.id = u.value)
        AND EXISTS (
            SELECT 1 FROM postroom.worker_capabilities
            WHERE worker = :worker AND name = c.name AND subscriber = c.subscriber AND keyed))
LIMIT 1;

-- name: any_foreign
-- A row if only another worker knows some of the keys that a message of these names has.
SELECT 1 FROM postroom.worker_leases w CROSS JOIN json_each(:names) AS n CROSS JOIN postroom.worker_capabilities a
WHERE w.id <> :worker AND a.worker = w.id AND a.name = n.value AND a.keyed AND NOT EXISTS (
    SELECT 1 FROM postroom.worker_capabilities
    WHERE worker = :worker AND name = a.name AND subscriber = a.subscriber AND keyed)
LIMIT 1;

-- name: closed
-- The handlers that are paused, or have lost their cursor to a new name.
SELECT json_group_array(json_array(given.name, given.handler)) FROM {rows}
WHERE EXISTS (SELECT 1 FROM postroom.paused_handlers WHERE handler = given.handler)
    OR NOT EXISTS (SELECT 1 FROM postroom.routing_cursors WHERE name = given.name AND subscriber = given.subscriber);

-- name: occupied
-- The heads for whose key another delivery is in line, is parked, or has lost its place. The head's own
-- commit records that it has passed an earlier dead letter on its keys.
SELECT json_group_array(given.head) FROM {rows}
WHERE EXISTS (SELECT 1 FROM postroom.key_queue WHERE key = given.key AND delivery <> given.head)
    OR EXISTS (
        SELECT 1 FROM postroom.deliveries INDEXED BY postroom.deliveries_parked
        WHERE state = 'parked' AND json_extract(keys, '$[0]') = +given.key)
    OR EXISTS (
        SELECT 1 FROM postroom.lost_places INDEXED BY postroom.lost_places_open
        WHERE key = given.key AND later_delivery IS NULL
            AND NOT (delivery < given.head AND EXISTS (SELECT 1 FROM postroom.key_queue WHERE key = given.key)));

-- name: awaited
-- The heads of the wakers on whose key an event was skipped as early.
SELECT json_group_array(given.head) FROM {rows}
WHERE EXISTS (
    SELECT 1 FROM postroom.outcomes INDEXED BY postroom.outcomes_early
    WHERE json_extract(keys, '$[0]') = +given.key AND early_error IS NOT NULL);

-- name: draw_places
UPDATE postroom.counters SET place = place + :count RETURNING place;

-- name: logged
SELECT json_group_array(json_array(m.id, l.position, l.seq))
FROM {rows} CROSS JOIN postroom.messages m CROSS JOIN postroom.log l WHERE m.id = given.message AND l.seq = m.seq;

-- name: record
INSERT INTO postroom.outcomes (seq, delivery, handler, keys, state, attempts, result, finished_at) {values};

-- name: upcoming
SELECT json_group_array(position) FROM (
    SELECT position FROM postroom.log INDEXED BY postroom.log_by_name
    WHERE name = :name
        AND position > (SELECT position FROM postroom.routing_cursors WHERE name = :name AND subscriber = :subscriber)
    ORDER BY position LIMIT :count);

-- name: advance
UPDATE postroom.routing_cursors SET position = :position WHERE name = :name AND subscriber = :subscriber;

-- name: go_ahead
INSERT INTO postroom.routed_ahead (seq, subscriber, name) {values};
