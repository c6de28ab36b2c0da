-- name: as_claim
{pack Claim FROM d WITH
    delivery := d.id, routed := d.keys IS NOT NULL, keyed := coalesce(d.keys, '[]') <> '[]' OR d.links <> '[]',
    limits := json(d.limits), starts_at := NULL, run := NULL, size := {payload_size}}

-- name: members
SELECT {as_claim} FROM postroom.deliveries d WHERE id IN :ids ORDER BY place;

-- name: is_runnable
d.version <= (
    SELECT version FROM postroom.worker_capabilities
    WHERE worker = :worker AND name = d.name AND subscriber = d.subscriber AND runs)

-- name: newly_ready
-- With a null for each that the worker cannot simply take.
SELECT json_group_array(CASE
    WHEN d.limits IS NULL AND d.crashes < {SUSPECT} AND d.handler NOT IN postroom.paused_handlers AND {is_runnable}
    THEN {as_claim} END)
FROM (
    SELECT * FROM postroom.deliveries INDEXED BY postroom.deliveries_ready
    WHERE state = 'ready' AND ticket > :passed ORDER BY ticket LIMIT :most
) AS d;

-- name: add_lanes
-- A new lane stands behind those that already wait for one of its limits.
INSERT OR IGNORE INTO postroom.lanes (id, name, version, subscriber, handler, priority, fair, limits, head, turn, waits_for)
SELECT * FROM (
    SELECT lane, name, version, subscriber, handler, priority, fair, limits, head, head, (
        SELECT min(k.value) FROM json_each(new.limits) AS k
        WHERE EXISTS (SELECT 1 FROM postroom.lanes WHERE waits_for = k.value))
    FROM (
        SELECT lane, name, version, subscriber, handler, priority, fair, limits, min(ticket) AS head
        FROM postroom.deliveries INDEXED BY postroom.deliveries_ready
        WHERE state = 'ready' AND ticket > :passed GROUP BY lane
    ) AS new
    LIMIT -1
);

-- name: open_handlers
-- The priorities and handlers that have an open lane, and that the worker runs. It reads one lane of each.
WITH RECURSIVE firsts (id) AS (
    SELECT (SELECT id FROM postroom.lanes WHERE waits_for IS NULL ORDER BY priority, handler LIMIT 1)
    UNION ALL
    SELECT coalesce(
        (SELECT id FROM postroom.lanes WHERE waits_for IS NULL AND priority = l.priority AND handler > l.handler
            ORDER BY handler LIMIT 1),
        (SELECT id FROM postroom.lanes WHERE waits_for IS NULL AND priority > l.priority ORDER BY priority, handler LIMIT 1))
    FROM firsts CROSS JOIN postroom.lanes l USING (id)
)
SELECT json_group_array(json_array(priority, handler)) FROM firsts CROSS JOIN postroom.lanes l USING (id)
WHERE handler NOT IN postroom.paused_handlers AND (
    EXISTS (SELECT 1 FROM postroom.worker_capabilities WHERE worker = :worker AND name = l.name AND subscriber = l.subscriber AND runs)
    OR EXISTS (SELECT 1 FROM postroom.worker_capabilities WHERE worker = :worker AND handler_name = l.handler AND runs));

-- name: open_to_worker
postroom.lanes d INDEXED BY postroom.lanes_open
WHERE waits_for IS NULL AND priority = :priority AND handler = :handler AND {is_runnable}

-- name: next_values
-- The fair_by values that have an open lane: those after :last, and then from the first again.
WITH RECURSIVE later (fair) AS (
    SELECT (SELECT fair FROM {open_to_worker} AND fair > :last ORDER BY fair LIMIT 1)
    UNION ALL
    SELECT (SELECT fair FROM {open_to_worker} AND fair > later.fair ORDER BY fair LIMIT 1)
    FROM later WHERE fair IS NOT NULL LIMIT :most
), earlier (fair) AS (
    SELECT (SELECT fair FROM {open_to_worker} AND fair <= :last ORDER BY fair LIMIT 1)
    UNION ALL
    SELECT (SELECT fair FROM {open_to_worker} AND fair > earlier.fair AND fair <= :last ORDER BY fair LIMIT 1)
    FROM earlier WHERE fair IS NOT NULL LIMIT :most
)
SELECT json_group_array(fair) FROM (
    SELECT fair FROM later WHERE fair IS NOT NULL UNION ALL SELECT fair FROM earlier WHERE fair IS NOT NULL LIMIT :most);

-- name: value_lanes
-- The first :most open lanes of each of these values.
SELECT json_group_array({pack OpenLane FROM l WITH limits := json(l.limits)})
FROM json_each(:values) AS v CROSS JOIN postroom.lanes l
WHERE l.id IN (SELECT d.id FROM {open_to_worker} AND fair = v.value ORDER BY head LIMIT :most);

-- name: newest_of_oldest
-- The last ticket among the :most oldest of these lanes.
SELECT max(ticket) FROM (
    SELECT t.value AS ticket FROM postroom.lanes l CROSS JOIN json_each((
        SELECT json_group_array(ticket) FROM (
            SELECT ticket FROM postroom.deliveries INDEXED BY postroom.deliveries_by_lane
            WHERE state = 'ready' AND lane = l.id AND ticket >= l.head ORDER BY ticket LIMIT :most)
    )) AS t
    WHERE l.id IN :ids ORDER BY 1 LIMIT :most);

-- name: in_lane
SELECT json_group_array({as_claim}) FROM (
    SELECT * FROM postroom.deliveries INDEXED BY postroom.deliveries_by_lane
    WHERE state = 'ready' AND lane = :lane AND ticket >= :head ORDER BY ticket LIMIT :most
) AS d;

-- name: in_lanes
-- As in_lane, for several.
SELECT json_group_array({as_claim})
FROM json_each(:ids) AS given CROSS JOIN postroom.lanes l CROSS JOIN postroom.deliveries d
WHERE l.id = given.value AND d.id IN (
    SELECT id FROM postroom.deliveries INDEXED BY postroom.deliveries_by_lane
    WHERE state = 'ready' AND lane = l.id AND ticket >= l.head ORDER BY ticket LIMIT :most);

-- name: move_heads
UPDATE postroom.lanes SET head = given.head FROM {rows} WHERE id = given.id;

-- name: remove_lanes
DELETE FROM postroom.lanes WHERE id IN (SELECT given.id FROM {rows});

-- name: claim
UPDATE postroom.deliveries SET state = 'running', claimed_by = :worker WHERE id IN :ids;
