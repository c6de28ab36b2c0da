-- name: unfinished_chains
SELECT DISTINCT correlation_id FROM postroom.process_documents
WHERE status NOT IN ('completed', 'cancelled', 'failed', 'pruned', 'closed');

-- name: document_page
SELECT collection, id, revision, version, status, CAST(data AS text), correlation_id, updated_at
FROM postroom.process_documents
WHERE (collection, id) > (:collection, :id) AND status IN :statuses AND updated_at <= :cutoff
ORDER BY collection, id LIMIT :limit;

-- name: as_read
collection = :collection AND id IN :ids AND revision IN :revisions

-- name: empty_sagas
UPDATE postroom.process_documents SET status = 'pruned', data = '{}'
WHERE {as_read} AND status <> 'pruned' RETURNING id;

-- name: remove_documents
DELETE FROM postroom.process_documents WHERE {as_read} RETURNING id;

-- name: remove_decisions
DELETE FROM postroom.actions WHERE action IN ('claim', 'release', 'complete', 'fail')
    AND subject IN (SELECT collection || '/' || id FROM postroom.process_documents WHERE {as_read})

-- name: remove_slips (sqlite)
{remove_decisions};
{remove_documents};

-- name: remove_slips (postgres)
WITH decisions AS ({remove_decisions}) {remove_documents};
