-- name: in_state
SELECT d.id, d.ticket, d.handler, d.name, (SELECT id FROM postroom.messages WHERE seq = d.seq), d.attempts, d.error, (
    SELECT traceback FROM postroom.failures f WHERE f.seq = d.seq AND f.delivery = d.id ORDER BY f.ticket DESC LIMIT 1)
FROM postroom.deliveries d

-- name: dead
{in_state} WHERE d.state = 'dead' ORDER BY d.id;

-- name: retrying
{in_state} WHERE d.state = 'retrying' ORDER BY d.id;

-- name: stopped
SELECT generation, kind, model, error FROM postroom.read_model_checkpoints
WHERE error IS NOT NULL AND state <> 'retired' ORDER BY generation;
