-- name: may_join
-- Whether the delivery `d` may be in a run. One that was claimed when its worker died runs by itself, so that
-- a further crash leads to the culprit and spares the rest.
d.crashes = 0 AND d.limits IS NULL AND d.handler NOT IN postroom.paused_handlers AND EXISTS (
    SELECT 1 FROM json_each(:versions) AS known
    WHERE json_extract(known.value, '$[0]') = d.handler AND json_extract(known.value, '$[1]') = d.name
        AND json_extract(known.value, '$[2]') >= d.version)

-- name: contended
-- Those of these deliveries that have a waiter.
SELECT json_group_array(id) FROM postroom.deliveries head WHERE id IN :ids AND EXISTS (
    SELECT 1 FROM json_each(head.keys) AS k CROSS JOIN postroom.key_queue t WHERE t.key = k.value AND t.place > head.place);

-- name: long_lines
-- The keys of these deliveries on which enough waiters follow that may join a run, each with its head's place.
SELECT json_group_array(json_array(key, place)) FROM (
    SELECT k.value AS key, head.place FROM postroom.deliveries head CROSS JOIN json_each(head.keys) AS k
    WHERE head.id IN :ids AND {SHORTEST_RUN} = (
        SELECT count(*) FROM (
            SELECT delivery FROM postroom.key_queue WHERE key = k.value AND place >= head.place
            ORDER BY place LIMIT {SHORTEST_RUN}
        ) AS next CROSS JOIN postroom.deliveries d
        WHERE d.id = next.delivery AND (NOT :is_wide OR d.keys = head.keys) AND {may_join}
    )
    ORDER BY head.place, k.key LIMIT {RUN_LINES}
);

-- name: heads
SELECT json_group_array({pack LineMember FROM d WITH keys := json_array(), ahead := json_array(), size := 0})
FROM postroom.deliveries d WHERE d.id IN :ids AND {may_join};

-- name: behind
-- The next :depth behind each key's tail.
SELECT json_group_array(DISTINCT next.value) FROM json_each(:tails) AS tail CROSS JOIN json_each((
    SELECT json_group_array(delivery) FROM (
        SELECT delivery FROM postroom.key_queue WHERE key = tail.key AND place > tail.value ORDER BY place LIMIT :depth)
)) AS next;

-- name: waiters
-- `ahead` has the place just before it in each queue that it does not head, and 0 for a handler that it runs after=,
-- whose outcome it must read. It has the first :lines of those, or all if that is -1.
SELECT json_group_array({pack LineMember FROM d WITH size := {payload_size}, keys := json(d.keys), ahead := json((
    SELECT json_group_array(place) FROM (
        SELECT CASE WHEN d.links <> '[]' AND k.key >= json_array_length(d.keys) THEN 0
            ELSE (SELECT max(place) FROM postroom.key_queue WHERE key = own.key AND place < own.place) END AS place
        FROM json_each(iif(d.links = '[]', d.keys, {keys_and_links})) AS k CROSS JOIN postroom.key_queue own
        WHERE own.key = k.value AND own.place = d.place AND own.waits LIMIT :lines)))})
FROM postroom.deliveries d WHERE d.id IN :ids AND d.state || '' = 'waiting' AND {may_join};

-- name: claim
UPDATE postroom.deliveries SET state = 'running', claimed_by = :worker, ticket = :ticket WHERE id IN :ids;
