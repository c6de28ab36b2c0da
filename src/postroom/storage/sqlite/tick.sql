-- name: summary
-- No row if the worker has lost its lease.
SELECT {fields QueueSummary WITH
    any_released := EXISTS (SELECT 1 FROM postroom.released_keys),
    next_timer := (SELECT min(due_at) FROM postroom.delayed_messages),
    next_retry := (SELECT min(resumes_at) FROM postroom.deliveries WHERE resumes_at IS NOT NULL),
    any_open_lane := EXISTS (SELECT 1 FROM postroom.lanes INDEXED BY postroom.lanes_open WHERE waits_for IS NULL),
    any_limit := EXISTS (SELECT 1 FROM postroom.limits),
    -- The keys of batches begin with a tab, and so come before those of limits.
    filling_until := CASE WHEN (SELECT max(key) FROM postroom.limits) < char(10) THEN (SELECT min(due_at) FROM postroom.limits) END,
    head := (SELECT max(position) FROM postroom.log)}
FROM postroom.counters WHERE EXISTS (SELECT 1 FROM postroom.worker_leases WHERE id = :worker);

-- name: due_timers
FROM postroom.delayed_messages WHERE due_at <= :moment ORDER BY due_at, seq LIMIT {BATCH}

-- name: fire_timers
INSERT INTO postroom.log (seq, name) SELECT seq, name {due_timers};
DELETE FROM postroom.delayed_messages WHERE seq IN (SELECT seq {due_timers});
