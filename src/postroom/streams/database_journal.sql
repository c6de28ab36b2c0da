-- name: newest (sqlite)
FROM postroom.messages m WHERE m.stream = r.stream ORDER BY m.stream_version DESC LIMIT 1

-- name: erasure_mark
-- It ends the ids in watermarks, and changes whenever the stream's events are rewritten. So no earlier snapshot fits.
-- A process with no Personal mark reads it too, since a release that has one may be erasing.
coalesce('/' || erased.revision, '')

-- name: pages (sqlite)
-- For each range: the stream's last version and id, the id at `after`, and the events as one text. A row
-- for each event would cost more than decoding it does.
SELECT (SELECT m.stream_version {newest}), (SELECT m.id || {erasure_mark} {newest}),
    (SELECT m.id || {erasure_mark} FROM postroom.messages m WHERE m.stream = r.stream AND m.stream_version = r.after),
    (SELECT group_concat(cell, char(31)) FROM (
        SELECT m.version || ' ' || m.name || char(31) || iif(m.size <= r.largest, m.payload, '') AS cell
        FROM postroom.messages m
        WHERE m.stream = r.stream AND m.stream_version > r.after AND m.stream_version <= r.until
        ORDER BY m.stream_version))
FROM {unpack StreamRange FROM :ranges} AS r
LEFT JOIN postroom.process_states erased ON erased.collection = 'erased_stream' AND erased.id = r.stream
ORDER BY r.ordinal;

-- name: pages (postgres)
SELECT * FROM postroom.read_streams(:ranges::jsonb);

-- name: history
SELECT {message} FROM postroom.messages m LEFT JOIN postroom.log l ON l.seq = m.seq
WHERE m.stream = :stream ORDER BY m.stream_version;

-- name: version_at
SELECT stream_version - 1 FROM postroom.messages
WHERE stream = :stream AND created_at > :moment ORDER BY stream_version LIMIT 1;

-- name: prefix (sqlite)
substr(f.stream, 1, instr(f.stream || '/', '/') - 1)

-- name: prefix (postgres)
split_part(f.stream, '/', 1)

-- name: samples
-- The first stream of each aggregate, with the names of its first events. '0' follows '/', so one step down the
-- index passes all of an aggregate's streams.
WITH RECURSIVE found (stream) AS (
    SELECT (SELECT min(stream) FROM postroom.messages WHERE stream >= '')
    UNION ALL
    SELECT (SELECT min(stream) FROM postroom.messages WHERE stream >= {prefix} || '0')
    FROM found f WHERE f.stream IS NOT NULL
)
SELECT f.stream, (
    SELECT {list}(DISTINCT m.name) FROM postroom.messages m WHERE m.stream = f.stream AND m.stream_version <= 100)
FROM found f WHERE f.stream IS NOT NULL;

-- name: snapshots
SELECT stream, stream_version, event_id, shape, state FROM postroom.aggregate_snapshots WHERE stream IN :streams;

-- name: save_snapshot
INSERT INTO postroom.aggregate_snapshots (stream, stream_version, event_id, shape, state)
SELECT :stream, :version, :id, :fingerprint, :state
WHERE NOT EXISTS (  -- it was taken before an erasure
    SELECT 1 FROM postroom.process_states
    WHERE collection = 'erased_stream' AND id = :stream AND :id NOT LIKE '%/' || revision)
ON CONFLICT (stream) DO UPDATE SET stream_version = excluded.stream_version, event_id = excluded.event_id,
    shape = excluded.shape, state = excluded.state;
