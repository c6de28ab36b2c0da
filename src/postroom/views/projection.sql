-- name: lease
SELECT w.lease FROM postroom.read_model_checkpoints c JOIN postroom.worker_leases w ON w.id = c.owner WHERE c.generation = :generation;
