-- name: open_items
FROM postroom.process_states WHERE collection = :items AND status = 'open' AND status <> ''

-- name: slip_id (sqlite)
json_extract(data, '$.slip_id')

-- name: slip_id (postgres)
data->>'slip_id'

-- name: page (sqlite)
AND id > :cursor
AND (:any_uri OR json_extract(data, '$.uri') IN :uris)
AND (:workflow_id IS NULL OR json_extract(data, '$.workflow_id') = :workflow_id)
AND (:claimed_by IS NULL OR json_extract(data, '$.claimed_by') = :claimed_by)
ORDER BY id LIMIT :limit

-- name: page (postgres)
AND id > :cursor
AND (:any_uri OR data->>'uri' IN :uris)
AND (:workflow_id::text IS NULL OR data->>'workflow_id' = :workflow_id)
AND (:claimed_by::text IS NULL OR data->>'claimed_by' = :claimed_by)
ORDER BY id LIMIT :limit

-- name: items
SELECT id, {slip_id} {open_items} {page};

-- name: assigned_items (sqlite)
SELECT id, {slip_id} FROM postroom.process_states INDEXED BY postroom.process_states_by_assignee
WHERE collection = 'work_item' AND status = 'open' AND json_extract(data, '$.assignee') IN :assignees {page};

-- name: assigned_items (postgres)
SELECT own.* FROM unnest(:assignees::text[]) AS wanted (name), LATERAL (
    SELECT id, {slip_id} FROM postroom.process_states WHERE assignee = wanted.name {page}
) AS own
ORDER BY id LIMIT :limit;
