-- name: effects
SELECT seq, id FROM postroom.messages WHERE causation_id IN :ids AND causation_id IS NOT NULL AND seq > :after
ORDER BY causation_id, seq LIMIT :limit;

-- name: ends
SELECT m.id, (SELECT max(finished_at) FROM postroom.outcomes WHERE seq = m.seq),
    -- With an equality, PostgreSQL may walk all messages backwards.
    (SELECT id FROM postroom.messages WHERE causation_id BETWEEN m.id AND m.id
    ORDER BY causation_id DESC, seq DESC LIMIT 1)
FROM postroom.messages m WHERE m.id IN :ids;
