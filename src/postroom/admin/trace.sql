-- name: queued_keys (sqlite)
SELECT value, false AS link FROM json_each(d.keys) UNION ALL SELECT value, true FROM json_each(d.links)

-- name: queued_keys (postgres)
SELECT unnest(d.keys) AS value, false AS link UNION ALL SELECT unnest(d.links), true

-- name: ahead
-- For each key of delivery `d`, the delivery directly ahead.
SELECT {list}({tuple}(k.value, k.link, (
    SELECT {tuple}(b.id, b.handler, b.state)
    FROM {queued_ahead} ORDER BY t.place DESC LIMIT 1)))
FROM ({queued_keys}) AS k

-- name: closed_lane
SELECT {tuple}(lane.waits_for, own.closed_until, own.pace)
FROM postroom.lanes lane LEFT JOIN postroom.limits own ON own.key = lane.waits_for AND own.closed_until > {now_in_microseconds}
WHERE lane.id = d.lane AND lane.waits_for IS NOT NULL

-- name: tree
WITH RECURSIVE tree (seq, id) AS (
    SELECT seq, id FROM postroom.messages WHERE id = :id
    UNION
    SELECT m.seq, m.id FROM tree t CROSS JOIN postroom.messages m WHERE m.causation_id = t.id
)
{traced};

-- name: chosen
WITH tree AS (SELECT seq FROM postroom.messages WHERE id IN :ids) {traced};

-- name: traced
SELECT
    (SELECT due_at FROM postroom.delayed_messages WHERE seq = m.seq),
    m.due_at IS NOT NULL,
    (SELECT {list}(subscriber) FROM ({unrouted_subscribers}) AS behind),
    (SELECT {list}({tuple}(
        d.id, d.handler, d.state, d.attempts, d.error, d.keys, d.subscriber, d.resumes_at, d.holds_keys, d.overdue,
        CASE WHEN d.state = 'ready' THEN ({closed_lane}) END,
        CASE WHEN d.state = 'waiting' THEN ({ahead}) END))
    FROM postroom.deliveries d WHERE d.seq = m.seq),
    (SELECT {list}({tuple}(o.delivery, o.handler, o.state, o.attempts, o.error, o.keys))
    FROM postroom.outcomes o WHERE o.seq = m.seq),
    {message}
FROM tree t CROSS JOIN postroom.messages m LEFT JOIN postroom.log l ON l.seq = m.seq
WHERE m.seq = t.seq
ORDER BY l.position IS NULL, l.position, m.seq;

-- name: capabilities
SELECT name, subscriber, max(version), max(CASE WHEN runs THEN version END)
FROM ({live_capabilities}) AS a GROUP BY name, subscriber;

-- name: pauses
SELECT handler FROM postroom.paused_handlers;
