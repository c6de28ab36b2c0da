-- name: keys_held (sqlite)
json_each({turns_held}) AS k

-- name: keys_held (postgres)
unnest({turns_held}) AS k (value)

-- name: is_link (sqlite)
k.value IN (SELECT value FROM json_each(d.links))

-- name: is_link (postgres)
k.value = ANY (d.links)

-- name: heads
-- The head of each line in which these deliveries wait, and how many are ahead there, up to :most.
SELECT d.id, CASE WHEN NOT {is_link} THEN k.value END,
    (SELECT {tuple}(b.id, (SELECT id FROM postroom.messages WHERE seq = b.seq))
    FROM postroom.turns t CROSS JOIN postroom.deliveries b
    WHERE t.key = k.value AND t.place < d.place AND b.id = t.delivery AND (b.in_line OR {is_link})
    ORDER BY t.place LIMIT 1),
    (SELECT count(*) FROM (
        SELECT 1 FROM postroom.turns t WHERE t.key = k.value AND t.place < d.place ORDER BY t.place LIMIT :most
    ) AS ahead)
FROM postroom.deliveries d CROSS JOIN {keys_held}
WHERE d.id IN :ids AND d.state = 'waiting' ORDER BY 1, 2;

-- name: messages
SELECT id, (SELECT id FROM postroom.messages WHERE seq = d.seq) FROM postroom.deliveries d WHERE id IN :ids;
