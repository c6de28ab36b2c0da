-- name: has_ended
SELECT 1 FROM postroom.ended_sessions WHERE id = :id;

-- name: forget
DELETE FROM postroom.ended_sessions WHERE expires_at < :long_ago

-- name: record
INSERT INTO postroom.ended_sessions (id, expires_at) VALUES (:id, :expires_at) ON CONFLICT DO NOTHING

-- name: end (sqlite)
{forget};
{record};

-- name: end (postgres)
WITH forgotten AS ({forget}) {record};
