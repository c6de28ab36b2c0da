-- name: envelope
{fields StoredMessage FROM m WITH position := NULL, payload := ''}

-- name: by_id
SELECT {envelope} FROM postroom.messages m WHERE id = :id;

-- name: by_timer
SELECT {envelope} FROM postroom.messages m WHERE seq = (SELECT seq FROM postroom.named_timers WHERE name = :timer);

-- name: whereabouts
SELECT id, CAST(ancestry AS text), (SELECT handler FROM postroom.deliveries WHERE seq = m.seq),
    (SELECT keys FROM postroom.deliveries WHERE seq = m.seq)
FROM postroom.messages m WHERE id IN :ids;

-- name: with_message (sqlite)
LEFT JOIN postroom.messages m ON m.seq = c.seq

-- name: with_message (postgres)
LEFT JOIN LATERAL (SELECT * FROM postroom.messages WHERE seq = c.seq LIMIT 1) AS m ON true

-- name: due
-- An aborted delivery that is still claimed is not due: its code may be running.
SELECT c.seq, c.cause, m.id IS NOT NULL,
    (SELECT error FROM postroom.outcomes WHERE seq = c.seq AND c.cause IN ('stopped', 'discarded')), {envelope}
FROM (
    SELECT * FROM (
        SELECT seq, cause FROM postroom.cancellations c
        WHERE due_at <= {now}
            AND (cause <> 'stopped' OR coalesce((SELECT state FROM postroom.deliveries WHERE seq = c.seq), '') <> 'running')
        ORDER BY due_at LIMIT :limit
    ) AS requested
    UNION ALL
    SELECT * FROM (
        SELECT seq, 'expired' FROM postroom.unstarted_commands WHERE expires_at <= {now} ORDER BY expires_at LIMIT :limit
    ) AS expired
) AS c {with_message}
ORDER BY c.seq;

-- name: withdrawn
SELECT c.seq, c.cause, m.id IS NOT NULL, NULL, {envelope}
FROM (
    SELECT seq, cause FROM postroom.cancellations WHERE due_at <= {now} AND cause = 'withdrawn'
    ORDER BY due_at DESC LIMIT :limit
) AS c {with_message};

-- name: aborted_claims
SELECT -ticket FROM postroom.deliveries WHERE state = 'running' AND claimed_by = :worker AND ticket + 0 < 0;

-- name: dead_holder
-- IS TRUE keeps the planner from going through all dead letters.
SELECT d.id, coalesce(d.ticket, 0) FROM postroom.key_queue t CROSS JOIN postroom.deliveries d
WHERE t.key = :key AND d.id = t.delivery AND (d.state = 'dead' AND d.holds_keys) IS TRUE;
