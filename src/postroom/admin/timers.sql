-- name: page
-- A name outlasts a command that was cancelled by its id. With EXISTS, PostgreSQL may hash the whole log.
SELECT n.name, m.id, m.name, coalesce(m.due_at, m.created_at), n.since,
    (SELECT expires_at FROM postroom.unstarted_commands WHERE seq = n.seq),
    coalesce(
        (SELECT true FROM postroom.delayed_messages WHERE seq = n.seq),
        (SELECT true FROM postroom.log WHERE seq = n.seq), m.id IS NOT NULL AND m.due_at IS NULL)
    AND (SELECT true FROM postroom.unstarted_commands WHERE seq = n.seq)
    AND (SELECT true FROM postroom.outcomes WHERE seq = n.seq LIMIT 1) IS NULL
FROM (SELECT * FROM postroom.named_timers WHERE name >= :start ORDER BY name LIMIT :limit) AS n {with_message}
ORDER BY n.name;

-- name: with_message (sqlite)
LEFT JOIN postroom.messages m ON m.seq = n.seq

-- name: with_message (postgres)
LEFT JOIN LATERAL (SELECT * FROM postroom.messages WHERE seq = n.seq LIMIT 1) AS m ON true
