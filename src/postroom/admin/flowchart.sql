-- name: causation
-- The names are found by skipping through the index, and only the latest messages of each are read.
WITH RECURSIVE names (name) AS (
    SELECT min(name) FROM postroom.log
    UNION ALL
    SELECT (SELECT min(l.name) FROM postroom.log l WHERE l.name > names.name) FROM names WHERE name IS NOT NULL
)
{sample};

-- name: sample (sqlite)
SELECT DISTINCT {facts}
FROM names CROSS JOIN postroom.messages m ON m.seq IN ({latest})
CROSS JOIN postroom.messages c ON c.id = m.causation_id

-- name: sample (postgres)
-- Each LIMIT keeps the planner from joining by a scan of the table.
SELECT DISTINCT {facts}
FROM names, LATERAL ({latest}) AS latest,
LATERAL (SELECT * FROM postroom.messages WHERE seq = latest.seq LIMIT 1) AS m,
LATERAL (SELECT * FROM postroom.messages WHERE id = m.causation_id LIMIT 1) AS c

-- name: latest (sqlite)
SELECT l.seq FROM postroom.log l WHERE l.name = names.name ORDER BY l.position DESC LIMIT :sample

-- name: latest (postgres)
-- With `=`, the planner may walk the whole log backwards in search of a rare name.
SELECT l.seq FROM postroom.log l WHERE l.name >= names.name AND l.name <= names.name
ORDER BY l.name DESC, l.position DESC LIMIT :sample

-- name: facts
-- The columns of Causation. A step's task comes first in its payload, so no document is parsed.
m.name, m.kind, m.due_at IS NOT NULL, coalesce(m.sender, ''), c.name,
CASE WHEN m.kind = 'command' THEN coalesce(CAST(m.payload AS text) LIKE '{"task":"undo"%', false) ELSE false END,
CASE WHEN c.kind = 'command' THEN coalesce(CAST(c.payload AS text) LIKE '{"task":"undo"%', false) ELSE false END,
CASE WHEN m.kind = 'command' THEN coalesce(CAST(m.payload AS text) LIKE '{"task":"answer"%', false) ELSE false END,
c.kind = 'command' AND coalesce(
    (SELECT o.state = 'rejected' FROM postroom.outcomes o WHERE o.seq = c.seq LIMIT 1), false)

-- name: deliveries
SELECT handler, name, count(*) FILTER (WHERE state <> 'dead'), count(*) FILTER (WHERE state = 'dead')
FROM postroom.deliveries WHERE handler IN :handlers GROUP BY handler, name;

-- name: open_items
FROM postroom.process_states WHERE collection = :items AND status = 'open' AND status <> '' GROUP BY 1

-- name: work_items (sqlite)
SELECT json_extract(data, '$.uri'), count(*) {open_items};

-- name: work_items (postgres)
SELECT data->>'uri', count(*) {open_items};
