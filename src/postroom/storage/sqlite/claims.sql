-- name: ready
SELECT json_group_array({pack Claim WITH
    delivery := id, routed := keys IS NOT NULL, keyed := coalesce(keys, '[]') <> '[]' OR links <> '[]'})
FROM (
    SELECT * FROM postroom.deliveries d INDEXED BY postroom.deliveries_ready
    WHERE state = 'ready' AND ticket > :passed AND handler NOT IN postroom.paused_handlers AND version <= (
        SELECT version FROM postroom.worker_capabilities
        WHERE worker = :worker AND name = d.name AND subscriber = d.subscriber AND runs)
    ORDER BY ticket LIMIT :free
);

-- name: claim
UPDATE postroom.deliveries SET state = 'running', claimed_by = :worker WHERE id IN :ids;
