-- name: read
SELECT record FROM postroom.store_manifest WHERE number >= :number ORDER BY number;

-- name: create
INSERT INTO postroom.store_manifest (number, record) VALUES (:number, :record)
ON CONFLICT (number) DO NOTHING RETURNING number;

-- name: any_stream
SELECT stream FROM postroom.messages WHERE stream IS NOT NULL ORDER BY stream LIMIT 1;
