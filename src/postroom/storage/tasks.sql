-- name: has_tables (sqlite)
SELECT EXISTS (SELECT 1 FROM sqlite_master WHERE name = 'postroom.process_states');

-- name: has_tables (postgres)
SELECT to_regclass('postroom.process_states') IS NOT NULL;

-- name: stored_task
-- All of a task as one JSON text, which no setting of Django's connection changes. The fifth item says whether
-- it was withdrawn before it was due.
SELECT CAST({tuple}(
    m.id, m.name, CAST(m.payload AS text), m.created_at,
    m.due_at IS NOT NULL
        AND NOT EXISTS (SELECT 1 FROM postroom.log WHERE seq = m.seq)
        AND NOT EXISTS (SELECT 1 FROM postroom.delayed_messages WHERE seq = m.seq),
    (SELECT {tuple}(state, ticket, error) FROM postroom.deliveries WHERE seq = m.seq),
    (SELECT {tuple}(state, finished_at, error, CAST(result AS text)) FROM postroom.outcomes WHERE seq = m.seq),
    (SELECT {list}({tuple}(ticket, failed_at, error, traceback)) FROM postroom.failures WHERE seq = m.seq),
    (SELECT {tuple}(revision, CAST(data AS text)) FROM postroom.process_states
    WHERE collection = :starts AND id = m.id)
) AS text)
FROM postroom.messages m WHERE m.id = :id AND m.payload IS NOT NULL;
