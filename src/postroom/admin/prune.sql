-- name: unfinished_chains
SELECT DISTINCT correlation_id FROM postroom.process_states
WHERE status NOT IN ('completed', 'cancelled', 'rejected', 'failed', 'pruned', 'closed')
    AND collection NOT IN ('slip_part', 'workflow_history');

-- name: document_page
SELECT {fields StoredDocument WITH data := CAST(data AS text)}
FROM postroom.process_states
WHERE (collection, id) > (:collection, :id) AND status IN :statuses AND updated_at <= :cutoff
ORDER BY collection, id LIMIT :limit;

-- name: as_read
collection = :collection AND id IN :ids AND revision IN :revisions

-- name: empty
UPDATE postroom.process_states SET status = 'pruned', data = '{}'
WHERE {as_read} AND status <> 'pruned' RETURNING id

-- name: empty_sagas
{empty};

-- name: remove_history
-- A finished run changes only when its id begins again, and that removes its pages too.
DELETE FROM postroom.process_states WHERE collection = 'workflow_history' AND id IN :pages

-- name: empty_runs (sqlite)
{remove_history};
{empty};

-- name: empty_runs (postgres)
WITH pages AS ({remove_history}) {empty};

-- name: remove_documents
DELETE FROM postroom.process_states WHERE {as_read} RETURNING id;

-- name: remove_decisions
DELETE FROM postroom.actions WHERE action IN ('claim', 'release', 'reassign', 'complete', 'fail')
    AND subject IN (SELECT collection || '/' || id FROM postroom.process_states WHERE {as_read})

-- name: remove_work_items (sqlite)
{remove_decisions};
{remove_documents};

-- name: remove_work_items (postgres)
WITH decisions AS ({remove_decisions})
DELETE FROM postroom.process_states WHERE {as_read} RETURNING id;

-- name: parts
postroom.process_states WHERE collection = 'slip_part' AND id IN :parts

-- name: remove_slips (sqlite)
{remove_decisions};
DELETE FROM {parts} AND substr(id, instr(id, '/') + 1) IN (SELECT id FROM postroom.process_states WHERE {as_read});
{remove_documents};

-- name: remove_slips (postgres)
WITH decisions AS ({remove_decisions}), heads AS (
    DELETE FROM postroom.process_states WHERE {as_read} RETURNING id
), parts AS (
    DELETE FROM {parts} AND substr(id, strpos(id, '/') + 1) IN (TABLE heads)
)
SELECT id FROM heads;

-- name: extent
SELECT {now}, (SELECT max(seq) FROM postroom.messages);

-- name: record
INSERT INTO postroom.actions (format, action, subject, actor, done_at) VALUES (2, 'prune', :subject, :actor, {now});

-- name: page
-- The next messages, each with its chain if it is old and has left something to remove.
SELECT seq, CASE WHEN created_at <= :cutoff AND ({is_whole_command} OR {last_outcome} IS NOT NULL)
    THEN correlation_id END
FROM postroom.messages m WHERE seq > :after ORDER BY seq LIMIT :limit;

-- name: members
-- One snapshot, or a delivery could finish and cause more between two looks.
SELECT m.correlation_id, m.seq,
    CASE WHEN {is_whole_command} THEN m.size WHEN {last_outcome} IS NOT NULL THEN 0 END,
    m.created_at > :cutoff
    OR coalesce(l.position IS NOT NULL AND m.due_at > :cutoff, false)
    OR coalesce({last_outcome} > :cutoff, false)
    OR (SELECT count(*) FROM postroom.deliveries WHERE seq = m.seq) > 0
    OR (SELECT count(*) FROM postroom.delayed_messages WHERE seq = m.seq) > 0
    OR EXISTS ({trailing_subscribers})
FROM (
    SELECT seq FROM postroom.messages WHERE id IN :chains AND correlation_id = id AND causation_id IS NULL
    UNION ALL
    SELECT seq FROM postroom.messages WHERE correlation_id IN :chains AND causation_id IS NOT NULL
) AS member CROSS JOIN postroom.messages m LEFT JOIN postroom.log l ON l.seq = m.seq
WHERE m.seq = member.seq
ORDER BY m.seq;
