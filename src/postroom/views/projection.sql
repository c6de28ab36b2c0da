-- name: lease
SELECT w.lease FROM postroom.checkpoints c JOIN postroom.workers w ON w.id = c.owner WHERE c.generation = :generation;
