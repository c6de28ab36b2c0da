-- name: documents
SELECT id, length(CAST(data AS text)) FROM postroom.process_states
WHERE collection = :collection AND id > :after ORDER BY id LIMIT :limit;

-- name: documents_by_status
SELECT id, length(CAST(data AS text)) FROM postroom.process_states
WHERE collection = :collection AND status = :status AND status <> '' AND id > :after ORDER BY id LIMIT :limit;

-- name: generations
SELECT generation, version, state = 'serving' FROM postroom.read_model_checkpoints
WHERE model IN :models AND state <> 'retired' ORDER BY generation;

-- name: view_documents
SELECT id, length(CAST(body AS text)) FROM postroom.read_model_documents
WHERE generation = :generation AND id > :after ORDER BY id LIMIT :limit;

-- name: view_bodies
SELECT id, CAST(body AS text) FROM postroom.read_model_documents
WHERE generation = :generation AND id IN :ids ORDER BY id;
