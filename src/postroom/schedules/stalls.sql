-- name: late
SELECT status, id, CAST(data AS text) FROM postroom.process_states
WHERE collection = :collection AND (status, id) > (:status, :id) AND status <= :last AND status <> ''
    AND substr(id, 1, length(:prefix)) = :prefix
ORDER BY status, id LIMIT :limit;

-- name: name
-- A message's name, and whether a live worker knows it.
SELECT m.name, EXISTS (SELECT 1 FROM ({live_capabilities}) AS a WHERE a.name = m.name)
FROM postroom.messages m WHERE m.id = :id;

-- name: keys_held (sqlite)
json_each({keys_and_links}) AS k

-- name: keys_held (postgres)
unnest({keys_and_links}) AS k (value)

-- name: is_behind_dead_letters
-- Whether each open delivery of a message is a dead letter, or waits for one through the heads of its lines.
WITH RECURSIVE ahead (root, id) AS (
    SELECT id, id FROM postroom.deliveries WHERE seq = (SELECT seq FROM postroom.messages WHERE id = :id)
    UNION
    SELECT ahead.root, (SELECT b.id FROM {queued_ahead} ORDER BY t.place LIMIT 1)
    FROM ahead CROSS JOIN postroom.deliveries d CROSS JOIN {keys_held}
    WHERE d.id = ahead.id AND d.state = 'waiting'
)
SELECT count(DISTINCT root) = count(DISTINCT root) FILTER (
    WHERE (SELECT state FROM postroom.deliveries WHERE id = ahead.id) = 'dead')
FROM ahead;
