-- name: stopped
SELECT generation, kind, model, error FROM postroom.read_model_checkpoints
WHERE error IS NOT NULL AND state <> 'retired' ORDER BY generation;
