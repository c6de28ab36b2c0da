-- name: causation
-- Only the latest messages of each name are read.
{with_logged_names}
{sample};

-- name: sample (sqlite)
SELECT DISTINCT {facts} FROM {sampled} CROSS JOIN postroom.messages c ON c.id = m.causation_id

-- name: sample (postgres)
SELECT DISTINCT {facts} FROM {sampled}, LATERAL (SELECT * FROM postroom.messages WHERE id = m.causation_id LIMIT 1) AS c

-- name: sampled (sqlite)
names CROSS JOIN postroom.messages m ON m.seq IN ({latest})

-- name: sampled (postgres)
-- Each LIMIT keeps the planner from joining by a scan of the table.
names, LATERAL ({latest}) AS latest, LATERAL (SELECT * FROM postroom.messages WHERE seq = latest.seq LIMIT 1) AS m

-- name: latest (sqlite)
SELECT l.seq FROM postroom.log l WHERE l.name = names.name ORDER BY l.position DESC LIMIT :sample

-- name: latest (postgres)
-- With `=`, the planner may walk the whole log backwards in search of a rare name.
SELECT l.seq FROM postroom.log l WHERE l.name = ANY(ARRAY[names.name])
ORDER BY l.name DESC, l.position DESC LIMIT :sample

-- name: facts
-- The columns of Causation. A step's task comes first in its payload, so no document is parsed.
m.name, m.kind, m.due_at IS NOT NULL, coalesce(m.sender, ''), c.name,
{undoes},
CASE WHEN c.kind = 'command' THEN coalesce(CAST(c.payload AS text) LIKE '{"task":"undo"%', false) ELSE false END,
CASE WHEN m.kind = 'command' THEN coalesce(CAST(m.payload AS text) LIKE '{"task":"answer"%', false) ELSE false END,
c.kind = 'command' AND coalesce(
    (SELECT o.state = 'rejected' FROM postroom.outcomes o WHERE o.seq = c.seq LIMIT 1), false)

-- name: undoes
CASE WHEN m.kind = 'command' THEN coalesce(CAST(m.payload AS text) LIKE '{"task":"undo"%', false) ELSE false END

-- name: latest_steps
-- The start of a payload holds the id of its slip.
{with_logged_names}
SELECT m.id, substr(CAST(m.payload AS text), 1, 2000) FROM {sampled}
WHERE names.name IN :names AND m.payload IS NOT NULL;

-- name: details
-- What tells apart the messages of one name: whether each is an undo, and the name of its cause.
SELECT m.id, {undoes}, (SELECT c.name FROM postroom.messages c WHERE c.id = m.causation_id)
FROM postroom.messages m WHERE m.id IN :ids;

-- name: open_items
FROM postroom.process_states WHERE collection = :items AND status = 'open' AND status <> '' GROUP BY 1

-- name: work_items (sqlite)
SELECT json_extract(data, '$.uri'), count(*) {open_items};

-- name: work_items (postgres)
SELECT data->>'uri', count(*) {open_items};

-- name: unapplied (sqlite)
SELECT l.position, (SELECT id FROM postroom.messages m WHERE m.seq = l.seq)
FROM postroom.log l INDEXED BY postroom.log_by_name
WHERE l.name = :name AND l.position > :after ORDER BY l.position LIMIT :limit;

-- name: unapplied (postgres)
-- What has no position yet ranks above the whole log.
SELECT rank, (SELECT id FROM postroom.messages m WHERE m.seq = found.seq) FROM (
    (SELECT position AS rank, seq FROM postroom.log
    WHERE name = ANY(ARRAY[CAST(:name AS text)]) AND position > :after ORDER BY name, position LIMIT :limit)
    UNION ALL
    (SELECT seq + 100000000000000000, seq FROM postroom.unnumbered_messages
    WHERE name = :name AND seq + 100000000000000000 > :after ORDER BY seq LIMIT :limit)
) AS found;
