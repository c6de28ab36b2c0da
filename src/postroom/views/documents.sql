-- name: bodies (sqlite)
SELECT json_group_object(d.id, d.body) FROM json_each(:ids) AS wanted
CROSS JOIN postroom.read_model_documents d WHERE d.generation = :generation AND d.id = wanted.value

-- name: bodies (postgres)
SELECT json_object_agg(d.id, d.body::text)::text FROM json_array_elements_text(:ids::json) AS wanted
CROSS JOIN LATERAL (SELECT * FROM postroom.read_model_documents WHERE generation = :generation AND id = wanted OFFSET 0) AS d

-- name: by_definition (sqlite)
json_group_object(definition, id)

-- name: by_definition (postgres)
json_object_agg(definition, id)::text

-- name: load
SELECT ({bodies}), (SELECT revision FROM postroom.read_model_checkpoints WHERE generation = :generation),
    (SELECT {by_definition} FROM postroom.read_model_indexes WHERE generation = :generation AND state <> 'dropped');

-- name: is_unchanged
{checkpoint_stands} AND revision = :revision

-- name: may_write (sqlite)
EXISTS (SELECT 1 FROM postroom.read_model_checkpoints WHERE {is_unchanged})

-- name: may_write (postgres)
EXISTS (TABLE advanced)

-- name: entries (sqlite)
SELECT json_extract(value, '$[1]'), json_extract(value, '$[0]'), json_extract(value, '$[2]') FROM json_each(:entries)

-- name: entries (postgres)
SELECT value->>1, (value->>0)::bigint, value->>2 FROM json_array_elements(:entries::json)

-- name: write_index_entries
INSERT INTO postroom.read_model_index_entries AS e {entries} WHERE {may_write}
ON CONFLICT (id, index_id) DO UPDATE SET key = excluded.key WHERE e.key <> excluded.key

-- name: advance
UPDATE postroom.read_model_checkpoints SET position = :reached, error = NULL WHERE {is_unchanged} RETURNING generation

-- name: delete_entries
DELETE FROM postroom.read_model_index_entries
WHERE id IN :deleted AND index_id IN (SELECT id FROM postroom.read_model_indexes WHERE generation = :generation) AND {may_write}

-- name: save (sqlite)
INSERT INTO postroom.read_model_documents SELECT :generation, key, value FROM json_each(:changed) WHERE {may_write}
ON CONFLICT (generation, id) DO UPDATE SET body = excluded.body;
DELETE FROM postroom.read_model_documents WHERE generation = :generation AND id IN :deleted AND {may_write};
{write_index_entries};
{delete_entries};
{advance};

-- name: save (postgres)
WITH advanced AS ({advance}), written AS (
    INSERT INTO postroom.read_model_documents
    SELECT :generation, key, value::json FROM json_each_text(:changed::json) WHERE {may_write}
    ON CONFLICT (generation, id) DO UPDATE SET body = excluded.body
), deleted AS (
    DELETE FROM postroom.read_model_documents WHERE generation = :generation AND id IN :deleted AND {may_write}
), indexed AS ({write_index_entries}), unindexed AS ({delete_entries})
TABLE advanced;

-- name: indexes
SELECT c.revision, i.id, i.definition, i.state, i.built_to,
    coalesce((SELECT min(key) FROM postroom.read_model_index_entries WHERE index_id = i.id) = '', false)
FROM postroom.read_model_checkpoints c
LEFT JOIN postroom.read_model_indexes i ON i.generation = c.generation AND i.state <> 'dropped'
WHERE c.generation = :generation;

-- name: revise
UPDATE postroom.read_model_checkpoints SET revision = revision + 1 WHERE {is_unchanged} RETURNING generation

-- name: added (sqlite)
json_each(:added)

-- name: added (postgres)
json_each_text(:added::json)

-- name: add
INSERT INTO postroom.read_model_indexes (id, generation, definition)
SELECT CAST(value AS bigint), :generation, key FROM {added} WHERE {may_write}

-- name: drop
UPDATE postroom.read_model_indexes SET state = 'dropped', built_to = '' WHERE id IN :dropped AND {may_write}

-- name: declare (sqlite)
{add};
{drop};
{revise};

-- name: declare (postgres)
WITH advanced AS ({revise}), added AS ({add}), dropped AS ({drop}) TABLE advanced;

-- name: first_bytes
SELECT id, body FROM (
    SELECT id, body, sum(length(body)) OVER (ORDER BY id) - length(body) AS before FROM page
) AS sized WHERE before < {BATCH_BYTES} ORDER BY id

-- name: unbuilt
WITH page AS (
    SELECT id, CAST(body AS text) AS body FROM postroom.read_model_documents
    WHERE generation = :generation AND id > :after ORDER BY id LIMIT (SELECT :limit))
{first_bytes};

-- name: unknown
WITH page AS (
    SELECT id, coalesce((
        SELECT CAST(body AS text) FROM postroom.read_model_documents d WHERE d.generation = :generation AND d.id = e.id
    ), '') AS body
    FROM postroom.read_model_index_entries e WHERE index_id = :index AND key = '' ORDER BY id LIMIT (SELECT :limit))
{first_bytes};

-- name: note_progress
-- A build ends with a batch that finds no document.
UPDATE postroom.read_model_indexes SET built_to = :built_to, state = CASE :built_to WHEN '' THEN 'ready' ELSE state END
WHERE id IN :built AND {may_write}

-- name: build (sqlite)
{write_index_entries};
{note_progress};
{revise};

-- name: build (postgres)
WITH advanced AS ({revise}), written AS ({write_index_entries}), noted AS ({note_progress}) TABLE advanced;
