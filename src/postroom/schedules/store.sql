-- name: live_workers
SELECT id, started_at FROM postroom.worker_leases WHERE expires_at > {real_now} OR id = :worker;

-- name: stalled
SELECT id, CAST(data AS text) FROM postroom.process_states
WHERE collection = :collection AND status > :first AND status < :last AND status <> ''
ORDER BY status, id LIMIT :limit;
