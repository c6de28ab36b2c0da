-- name: survey
SELECT c.model, c.kind, c.version, c.state = 'serving', c.position,
    (SELECT CAST(coalesce(sum((
        SELECT count(*) FROM postroom.log l WHERE l.name = f.name AND l.position > c.position) + {arrivals}), 0) AS bigint)
    FROM postroom.followed f WHERE f.model = c.model AND f.version = c.version),
    (SELECT coalesce(m.due_at, m.created_at) FROM postroom.messages m
    WHERE m.seq = coalesce((SELECT seq FROM postroom.log WHERE position = {next_event}), {first_arrival})),
    NOT {is_unpaused}, {is_followed}, c.error, {now}
FROM postroom.checkpoints c WHERE c.state <> 'retired' ORDER BY c.model, c.version, c.generation;

-- name: arrivals (sqlite)
0

-- name: arrivals (postgres)
(SELECT count(*) FROM postroom.arrivals a WHERE a.name = f.name)

-- name: first_arrival (sqlite)
NULL

-- name: first_arrival (postgres)
(SELECT min(a.seq) FROM postroom.arrivals a JOIN postroom.followed f USING (name)
WHERE f.model = c.model AND f.version = c.version)
