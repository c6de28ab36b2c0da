-- name: dead_turn
-- A turn that has made its run stuck keeps the run's key, and so is first in its queue.
SELECT d.id, (SELECT id FROM postroom.messages WHERE seq = d.seq), d.error FROM postroom.deliveries d
WHERE d.id = (SELECT delivery FROM postroom.key_queue WHERE key = :key ORDER BY place LIMIT 1) AND d.state = 'dead';
