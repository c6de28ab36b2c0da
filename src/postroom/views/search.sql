-- name: served
-- A generation that has caught up, if there is one: of the reader's own version, else of the nearest.
(SELECT generation, version FROM postroom.read_model_checkpoints
WHERE (model = :model OR model IN :aliases) AND state <> 'retired'
ORDER BY state = 'serving' DESC, model = :model DESC, version > :version, abs(version - :version) LIMIT 1) AS s

-- name: get
SELECT id, CAST(body AS text), (SELECT version FROM {served})
FROM postroom.read_model_documents WHERE generation = (SELECT generation FROM {served}) AND id = :id;

-- name: exists
SELECT generation FROM {served};

-- name: contains_text (sqlite)
instr(body, :text) > 0

-- name: contains_text (postgres)
strpos(body::text, :text) > 0

-- name: page
-- The text filter only saves decoding documents that cannot match. It is skipped for another version, which
-- may spell the value differently.
SELECT id, CAST(body AS text), (SELECT version FROM {served})
FROM postroom.read_model_documents WHERE generation = (SELECT generation FROM {served}) AND id > :cursor
    AND ({contains_text} OR (SELECT version FROM {served}) <> :version)
ORDER BY id LIMIT :limit;

-- name: count_all
SELECT count(*) FROM postroom.read_model_documents WHERE generation = (SELECT generation FROM {served});

-- name: ready
SELECT i.definition, i.id, i.generation, s.version,
    coalesce((SELECT min(key) FROM postroom.read_model_index_entries WHERE index_id = i.id) < '0', false)
FROM {served} JOIN postroom.read_model_indexes i ON i.generation = s.generation WHERE i.state = 'ready';

-- name: entries
SELECT key, id FROM postroom.read_model_index_entries WHERE index_id = :index

-- name: first
-- The limit is hidden from PostgreSQL. It would sort a whole range that its statistics take for a short one.
LIMIT (SELECT :limit)

-- name: ties
SELECT * FROM ({entries} AND key = :key AND id > :id AND :is_within ORDER BY id {first}) AS ties

-- name: with_bodies
SELECT key, id, (SELECT CAST(body AS text) FROM postroom.read_model_documents d WHERE d.generation = :generation AND d.id = e.id)

-- name: forward
{with_bodies} FROM (
    SELECT * FROM (
        {ties} UNION ALL SELECT * FROM ({entries} AND key > :key AND key < :high ORDER BY key, id {first}) AS later
    ) AS found ORDER BY key, id LIMIT :limit
) AS e ORDER BY key, id;

-- name: backward
-- Keys fall while the ids of equal keys rise. So the entries of the page's last key are read again, upwards.
WITH earlier AS ({entries} AND key >= :low AND key < :key ORDER BY key DESC, id DESC {first})
{with_bodies} FROM (
    SELECT * FROM (
        {ties} UNION ALL SELECT * FROM earlier WHERE key > (SELECT min(key) FROM earlier)
        UNION ALL SELECT * FROM ({entries} AND key = (SELECT min(key) FROM earlier) ORDER BY id {first}) AS last
    ) AS found ORDER BY key DESC, id LIMIT :limit
) AS e ORDER BY key DESC, id;

-- name: by_id
-- The expression keeps the planner on the range, and off the primary key, which has every view's entries.
{with_bodies} FROM ({entries} AND key >= :low AND key < :high AND id || '' > :id ORDER BY id || '' LIMIT :limit) AS e ORDER BY id;

-- name: ranges (sqlite)
SELECT json_extract(value, '$[0]') AS low, json_extract(value, '$[1]') AS high FROM json_each(:ranges)

-- name: ranges (postgres)
SELECT value->>0 AS low, value->>1 AS high FROM json_array_elements(:ranges::json)

-- name: count
SELECT CAST(coalesce(sum((
    SELECT count(*) FROM postroom.read_model_index_entries WHERE index_id = :index AND key >= r.low AND key < r.high
)), 0) AS bigint) FROM ({ranges}) AS r;
