-- name: unfinished
WITH RECURSIVE collections (name) AS (
    -- One step down the index for each collection, however many documents have finished.
    SELECT min(collection) FROM postroom.process_documents
    UNION ALL
    SELECT (SELECT min(collection) FROM postroom.process_documents WHERE collection > c.name)
    FROM collections c WHERE c.name IS NOT NULL
)
SELECT collection, status, count(*) FROM postroom.process_documents
WHERE collection IN (SELECT name FROM collections) AND status IN :statuses AND status <> ''
GROUP BY collection, status;
