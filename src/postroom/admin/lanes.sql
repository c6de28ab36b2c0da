-- name: limit_name (sqlite)
substr(waits_for, 1, instr(waits_for || char(9), char(9)) - 1)

-- name: limit_name (postgres)
split_part(waits_for, chr(9), 1)

-- name: waiters
SELECT handler, {limit_name},
    CAST(sum((SELECT count(*) FROM postroom.deliveries WHERE state = 'ready' AND lane = l.id)) AS bigint)
FROM postroom.lanes l WHERE waits_for IS NOT NULL GROUP BY 1, 2;
