-- name: page
WITH RECURSIVE found (name, place) AS (
    -- One step down the index for each stream, however long it is.
    SELECT (SELECT min(stream) FROM postroom.messages WHERE stream >= :start), 1
    UNION ALL
    SELECT (SELECT min(stream) FROM postroom.messages WHERE stream > f.name), f.place + 1
    FROM found f WHERE f.name IS NOT NULL AND f.place < :limit
)
SELECT m.stream, m.stream_version, m.name, m.created_at
FROM found f CROSS JOIN postroom.messages m
WHERE m.stream = f.name
    AND m.stream_version = (SELECT max(stream_version) FROM postroom.messages WHERE stream = f.name)
ORDER BY f.place;

-- name: events
SELECT {message} FROM postroom.messages m LEFT JOIN postroom.log l ON l.seq = m.seq
WHERE m.stream = :stream AND m.stream_version <= :until ORDER BY m.stream_version DESC LIMIT :limit;
