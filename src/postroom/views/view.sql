-- name: served
-- A generation that has caught up, if there is one: of the reader's own version, else of the nearest.
(SELECT generation, version FROM postroom.read_model_checkpoints
WHERE (model = :model OR model IN :aliases) AND state <> 'retired'
ORDER BY state = 'serving' DESC, model = :model DESC, version > :version, abs(version - :version) LIMIT 1) AS s

-- name: get
SELECT id, CAST(body AS text), (SELECT version FROM {served})
FROM postroom.read_model_documents WHERE generation = (SELECT generation FROM {served}) AND id = :id;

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

-- name: exists
SELECT generation FROM {served};
