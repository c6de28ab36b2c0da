-- name: live_workers
SELECT id, started_at FROM postroom.worker_leases WHERE expires_at > {real_now} OR id = :worker;
