-- name: open_items
FROM postroom.process_states WHERE collection = :items AND status = 'open' AND status <> '' AND id > :cursor

-- name: items (sqlite)
SELECT id, json_extract(data, '$.slip_id') {open_items}
    AND (:any_uri OR json_extract(data, '$.uri') IN :uris)
    AND (:assignee IS NULL OR json_extract(data, '$.assignee') = :assignee)
    AND (:claimed_by IS NULL OR json_extract(data, '$.claimed_by') = :claimed_by)
ORDER BY id LIMIT :limit;

-- name: items (postgres)
SELECT id, data->>'slip_id' {open_items}
    AND (:any_uri OR data->>'uri' IN :uris)
    AND (:assignee::text IS NULL OR data->>'assignee' = :assignee)
    AND (:claimed_by::text IS NULL OR data->>'claimed_by' = :claimed_by)
ORDER BY id LIMIT :limit;
