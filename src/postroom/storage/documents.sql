-- name: columns
{fields StoredDocument FROM d WITH data := CAST(d.data AS text)}

-- name: get (sqlite)
SELECT {columns} FROM {unpack DocumentId FROM :wanted} AS w
LEFT JOIN postroom.process_states d ON d.collection = w.collection AND d.id = w.id
ORDER BY w.ordinal;

-- name: get (postgres)
SELECT {columns} FROM postroom.read_documents(:wanted::jsonb) AS d;

-- name: get_directly (sqlite)
{get};

-- name: get_directly (postgres)
-- Without the stored function. OFFSET 0 keeps the look-ups, whatever the planner remembers of the table's size.
SELECT {columns} FROM {unpack DocumentId FROM :wanted::jsonb} AS w LEFT JOIN LATERAL (
    SELECT * FROM postroom.process_states WHERE collection = w.collection AND id = w.id OFFSET 0) AS d ON true
ORDER BY w.ordinal;

-- name: page
SELECT {columns} FROM postroom.process_states d
WHERE collection = :collection AND id > :cursor ORDER BY id LIMIT :limit;

-- name: page_by_status
SELECT {columns} FROM postroom.process_states d
WHERE collection = :collection AND status = :status AND status <> '' AND id > :cursor
ORDER BY id LIMIT :limit;
