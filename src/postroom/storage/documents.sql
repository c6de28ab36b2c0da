-- name: columns
d.collection, d.id, d.revision, d.version, d.status, CAST(d.data AS text), d.correlation_id, d.updated_at

-- name: get (sqlite)
SELECT {columns} FROM json_each(:wanted) AS w LEFT JOIN postroom.process_states d
ON d.collection = json_extract(w.value, '$[0]') AND d.id = json_extract(w.value, '$[1]')
ORDER BY w.key;

-- name: get (postgres)
SELECT {columns} FROM postroom.read_documents(:wanted::jsonb) AS d;

-- name: page
SELECT {columns} FROM postroom.process_states d
WHERE collection = :collection AND id > :cursor ORDER BY id LIMIT :limit;

-- name: page_by_status
SELECT {columns} FROM postroom.process_states d
WHERE collection = :collection AND status = :status AND status <> '' AND id > :cursor
ORDER BY id LIMIT :limit;
