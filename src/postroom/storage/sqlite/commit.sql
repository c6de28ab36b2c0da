-- name: claims
SELECT json_group_array(json_array(d.id, d.keys IS NOT NULL AND (d.keys <> '[]' OR d.links <> '[]')))
FROM ({rows}) AS f CROSS JOIN postroom.deliveries d
WHERE d.id = f.column1 AND d.claimed_by = f.column2 AND d.ticket = f.column3;

-- name: existing
SELECT json_group_array(json_array(
    m.id, m.nonce IS n.column5, m.name = n.column2 AND coalesce(m.digest = n.column3, m.payload = n.column4, 0)))
FROM ({rows}) AS n CROSS JOIN postroom.messages m WHERE m.id = n.column1;

-- name: taken_versions
SELECT json_group_array(n.column3) FROM ({rows}) AS n CROSS JOIN postroom.messages m
WHERE m.stream = n.column1 AND m.stream_version = n.column2 AND m.id <> n.column3;

-- name: revisions
-- For each write that is still to be made, its revision and the document's.
SELECT json_group_array(json_array(w.column3, (
    SELECT revision FROM postroom.process_states WHERE collection = w.column1 AND id = w.column2)))
FROM ({rows}) AS w
WHERE NOT EXISTS (SELECT 1 FROM postroom.messages WHERE id = w.column5) AND (w.column4 IS NULL OR NOT EXISTS (
    SELECT 1 FROM postroom.actions WHERE subject = w.column1 || '/' || w.column2 AND revision = w.column3));

-- name: put
INSERT INTO postroom.process_states (collection, id, revision, version, status, data, correlation_id, updated_at)
{rows}
ON CONFLICT (collection, id) DO UPDATE
SET revision = excluded.revision, version = excluded.version, status = excluded.status, data = excluded.data,
    correlation_id = excluded.correlation_id, updated_at = excluded.updated_at;

-- name: delete
DELETE FROM postroom.process_states
WHERE (collection, id) IN (SELECT CAST(column1 AS TEXT), CAST(column2 AS TEXT) FROM ({rows}));

-- name: record_actions
INSERT INTO postroom.actions (format, action, subject, actor, done_at, revision) SELECT 2, * FROM ({rows});

-- name: add_messages
INSERT INTO postroom.messages (
    id, name, version, kind, payload, size, created_at, actor, correlation_id, causation_id, saga_id, headers,
    ancestry, stream, stream_version, digest, nonce, due_at, sender)
{rows};

-- name: log_messages
INSERT INTO postroom.log (seq, name)
SELECT seq, name FROM postroom.messages
WHERE seq > (SELECT max(seq) FROM postroom.messages) - ? AND due_at IS NULL ORDER BY seq;

-- name: delay_messages
INSERT INTO postroom.delayed_messages
SELECT seq, name, due_at FROM postroom.messages
WHERE seq > (SELECT max(seq) FROM postroom.messages) - ? AND due_at IS NOT NULL;

-- name: cancel
DELETE FROM postroom.delayed_messages WHERE seq IN (SELECT seq FROM postroom.messages WHERE id IN ({rows}));

-- name: vacate
INSERT INTO postroom.released_keys
SELECT d.place, CASE WHEN f.column2 AND d.links <> '[]' THEN (
    SELECT json_group_array(value)
    FROM (SELECT value FROM json_each(d.keys) UNION ALL SELECT value FROM json_each(d.links))
) ELSE d.keys END, f.column3
FROM ({rows}) AS f CROSS JOIN postroom.deliveries d WHERE d.id = f.column1;

-- name: record
INSERT INTO postroom.outcomes (seq, delivery, handler, keys, state, attempts, error, code, result, finished_at)
SELECT d.seq, d.id, d.handler, d.keys, f.column2, f.column3, f.column4, f.column5, f.column6, f.column7
FROM ({rows}) AS f CROSS JOIN postroom.deliveries d WHERE d.id = f.column1;

-- name: remove
DELETE FROM postroom.deliveries WHERE id IN (SELECT value FROM json_each(?));

-- name: keep
UPDATE postroom.deliveries
SET state = f.column2, attempts = f.column3, error = f.column4, holds_keys = NOT f.column5, due_at = f.column6,
    keys = coalesce(f.column7, keys), claimed_by = NULL, crashes = 0
FROM ({rows}) AS f WHERE id = f.column1;

-- name: record_failures
INSERT INTO postroom.failures
SELECT d.seq, d.id, d.ticket, f.column2, f.column3, f.column4, f.column5
FROM ({rows}) AS f CROSS JOIN postroom.deliveries d WHERE d.id = f.column1;
