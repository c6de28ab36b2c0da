-- name: collections
{collection_names} SELECT name,
    (SELECT id FROM postroom.process_states WHERE collection BETWEEN c.name AND c.name ORDER BY collection DESC, id DESC LIMIT 1)
FROM collections c WHERE name IS NOT NULL;

-- name: after_kind (sqlite)
substr(k.name, 1, instr(k.name || '/', '/') - 1) || '0'

-- name: after_kind (postgres)
split_part(k.name, '/', 1) || '0'

-- name: stream_of_each_kind
WITH RECURSIVE kinds (name, place) AS (
    -- One step down the index for each class of aggregate: '0' is the character after '/'.
    SELECT (SELECT min(stream) FROM postroom.messages WHERE stream >= ''), 1
    UNION ALL
    SELECT (SELECT min(stream) FROM postroom.messages WHERE stream >= {after_kind}), k.place + 1
    FROM kinds k WHERE k.name IS NOT NULL AND k.place < :limit
)
SELECT name FROM kinds WHERE name IS NOT NULL;

-- name: views
SELECT generation, model,
    (SELECT id FROM postroom.read_model_documents WHERE generation BETWEEN c.generation AND c.generation
    ORDER BY generation DESC, id DESC LIMIT 1)
FROM postroom.read_model_checkpoints c WHERE kind = 'view' AND state = 'serving' ORDER BY version, generation;

-- name: recent_ids
SELECT id FROM postroom.messages ORDER BY seq DESC LIMIT :limit;

-- name: with_id
SELECT seq, id, name, correlation_id FROM postroom.messages WHERE id IN :ids;

-- name: stream_heads
SELECT m.stream, m.stream_version, m.name, m.created_at FROM (
    SELECT (SELECT seq FROM postroom.messages WHERE stream = wanted.name ORDER BY stream_version DESC LIMIT 1) AS seq
    FROM ({names}) AS wanted
) AS head CROSS JOIN postroom.messages m WHERE m.seq = head.seq ORDER BY m.stream;

-- name: documents
SELECT generation, id, substr(CAST(body AS text), 1, :length) FROM postroom.read_model_documents
WHERE generation IN :generations AND id IN :ids;

-- name: extent
-- The oldest message that a step reads. One alone may exceed :bytes.
SELECT min(seq) FROM (
    SELECT seq, sum(size) OVER (ORDER BY seq DESC ROWS UNBOUNDED PRECEDING) - size AS earlier
    FROM (SELECT seq, size FROM postroom.messages WHERE seq < :before ORDER BY seq DESC LIMIT :limit) AS step
) AS summed WHERE earlier < :bytes;

-- name: at_or_before
SELECT seq, created_at FROM postroom.messages WHERE seq <= :seq ORDER BY seq DESC LIMIT 1;

-- These are coarse tests, which ignore the case of ASCII letters. search.py makes the exact one.

-- name: key_rows (sqlite)
json_each(d.keys) AS k WHERE instr(lower(k.value), :text) > 0

-- name: key_rows (postgres)
unnest(d.keys) AS k (value) WHERE strpos(lower(k.value), :text) > 0

-- name: matching_keys
FROM (
    SELECT keys FROM postroom.deliveries WHERE seq = m.seq UNION ALL SELECT keys FROM postroom.outcomes WHERE seq = m.seq
) AS d CROSS JOIN {key_rows}

-- name: in_message (sqlite)
instr(lower(m.id || ' ' || m.correlation_id || ' ' || coalesce(m.stream, '')), :text) > 0
OR instr(lower(m.payload), :json) > 0

-- name: in_message (postgres)
strpos(lower(m.id || ' ' || m.correlation_id || ' ' || coalesce(m.stream, '')), :text) > 0
OR strpos(lower(m.payload::text COLLATE "C"), :json) > 0

-- name: candidates
SELECT m.seq, m.id, m.name, m.correlation_id, m.stream, CAST(m.payload AS text), (SELECT {list}(k.value) {matching_keys})
FROM postroom.messages m WHERE ({in_message} OR (SELECT 1 {matching_keys} LIMIT 1) = 1)

-- name: in_step
{candidates} AND m.seq >= :oldest AND m.seq < :before ORDER BY m.seq DESC LIMIT :limit;

-- name: dead_seqs
SELECT DISTINCT seq FROM ({newest_dead}) AS d WHERE seq < :before;

-- name: among
{candidates} AND m.seq IN :seqs ORDER BY m.seq DESC LIMIT :limit;
