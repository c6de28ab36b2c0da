-- name: dead_turns
-- The dead letters of postroom's own commands, with their payloads, and those of events that block a line.
SELECT d.id, d.handler, d.keys, d.name,
    CASE WHEN d.subscriber = '' THEN (SELECT CAST(payload AS text) FROM postroom.messages WHERE seq = d.seq) END
FROM postroom.deliveries d
WHERE d.id IN :ids AND d.state = 'dead' AND CASE WHEN d.subscriber = '' THEN d.name LIKE 'postroom.%' ELSE d.holds_keys END;

-- name: diverged
-- The head is matched as text, since PostgreSQL's JSON operators refuse a document with a NUL anywhere in it.
SELECT count(*) FROM postroom.process_states
WHERE collection IN :collections AND status = 'stuck' AND status <> '' AND CAST(data AS text) LIKE :head;
