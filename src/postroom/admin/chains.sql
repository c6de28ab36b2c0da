-- name: chain_of
SELECT correlation_id FROM postroom.messages WHERE id = :id;

-- With an equality on correlation_id, PostgreSQL may walk the whole table in the order of seq.

-- name: onwards (sqlite)
correlation_id = :chain AND seq > :after ORDER BY seq

-- name: onwards (postgres)
correlation_id <= :chain AND (correlation_id, seq) > (:chain, :after) ORDER BY correlation_id, seq

-- name: backwards (sqlite)
correlation_id = :chain AND seq > :after ORDER BY seq DESC

-- name: backwards (postgres)
correlation_id BETWEEN :chain AND :chain ORDER BY correlation_id DESC, seq DESC

-- name: oldest
SELECT seq FROM postroom.messages WHERE causation_id IS NOT NULL AND {onwards} LIMIT :limit;

-- name: newest
SELECT seq FROM postroom.messages WHERE causation_id IS NOT NULL AND {backwards} LIMIT :limit;

-- name: named
-- The concatenation keeps the planner off the chain's index.
SELECT seq FROM postroom.messages WHERE id IN :ids AND correlation_id || '' = :chain;

-- name: causes
SELECT DISTINCT causation_id FROM postroom.messages WHERE seq IN :seqs;

-- name: uncaused
-- A received event may name a chain but no cause. The chain's index then lacks it, and only its effects lead to it.
SELECT seq FROM postroom.messages WHERE id IN :ids AND coalesce(causation_id, '') = '' AND correlation_id || '' = :chain;

-- name: dead
SELECT seq FROM ({newest_dead}) AS d
WHERE (SELECT correlation_id FROM postroom.messages WHERE seq = d.seq) = :chain;

-- name: own_keys
-- Only those of sagas and workflows matter here, and a delivery may have thousands of others.
CASE WHEN CAST(keys AS text) LIKE '%postroom:%' THEN keys END

-- name: messages
SELECT m.seq, m.id, m.name, m.actor, m.created_at, m.due_at, m.stream, m.stream_version,
    CASE WHEN m.name LIKE '%://%' THEN CAST(m.payload AS text) END,
    CASE WHEN m.payload IS NULL THEN 'pruned'
        WHEN (SELECT seq FROM postroom.delayed_messages WHERE seq = m.seq) IS NOT NULL THEN 'delayed'
        WHEN m.due_at IS NOT NULL AND l.position IS NULL THEN 'cancelled'
        WHEN (SELECT count(*) FROM ({unrouted_subscribers}) AS behind) > 0 THEN 'unrouted'
        ELSE 'logged' END,
    (SELECT {list}({tuple}(id, handler, state, substr(error, 1, :error_length), {own_keys}, NULL))
    FROM postroom.deliveries WHERE seq = m.seq),
    (SELECT {list}({tuple}(delivery, handler, state, substr(error, 1, :error_length), {own_keys}, finished_at))
    FROM postroom.outcomes WHERE seq = m.seq),
    (SELECT substr(error, 1, :error_length) FROM postroom.failures WHERE seq = m.seq ORDER BY failed_at DESC LIMIT 1)
FROM postroom.messages m LEFT JOIN postroom.log l ON l.position = (SELECT position FROM postroom.log WHERE seq = m.seq)
WHERE m.seq IN :seqs ORDER BY m.seq;

-- name: processes
SELECT collection, id, status, correlation_id, updated_at FROM postroom.process_states
WHERE collection IN :collections AND id IN :ids;
