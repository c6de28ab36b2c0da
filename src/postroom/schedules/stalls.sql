-- name: late
SELECT status, id, CAST(data AS text) FROM postroom.process_states
WHERE collection = :collection AND (status, id) > (:status, :id) AND status <= :last AND status <> ''
    AND substr(id, 1, length(:prefix)) = :prefix
ORDER BY status, id LIMIT :limit;

-- name: name
-- A message's name, and whether a live worker knows it.
SELECT m.name, EXISTS (SELECT 1 FROM ({live_capabilities}) AS a WHERE a.name = m.name)
FROM postroom.messages m WHERE m.id = :id;
