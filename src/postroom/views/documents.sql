-- name: load (sqlite)
SELECT json_group_object(d.id, d.body) FROM json_each(:ids) AS wanted
CROSS JOIN postroom.read_model_documents d WHERE d.generation = :generation AND d.id = wanted.value;

-- name: load (postgres)
SELECT json_object_agg(d.id, d.body::text)::text FROM json_array_elements_text(:ids::json) AS wanted
CROSS JOIN LATERAL (SELECT * FROM postroom.read_model_documents WHERE generation = :generation AND id = wanted OFFSET 0) AS d;

-- name: is_unmoved
EXISTS (SELECT 1 FROM postroom.read_model_checkpoints WHERE {checkpoint_stands})

-- name: save (sqlite)
INSERT INTO postroom.read_model_documents SELECT :generation, key, value FROM json_each(:changed) WHERE {is_unmoved}
ON CONFLICT (generation, id) DO UPDATE SET body = excluded.body;
DELETE FROM postroom.read_model_documents WHERE generation = :generation AND id IN :deleted AND {is_unmoved};
{advance_checkpoint};

-- name: save (postgres)
WITH advanced AS ({advance_checkpoint}), written AS (
    INSERT INTO postroom.read_model_documents
    SELECT :generation, key, value::json FROM json_each_text(:changed::json) WHERE EXISTS (TABLE advanced)
    ON CONFLICT (generation, id) DO UPDATE SET body = excluded.body
), deleted AS (
    DELETE FROM postroom.read_model_documents WHERE generation = :generation AND id IN :deleted AND EXISTS (TABLE advanced)
)
TABLE advanced;
