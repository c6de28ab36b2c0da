-- name: positions (sqlite)
SELECT value AS position FROM json_each(:positions)

-- name: positions (postgres)
SELECT unnest(:positions::bigint[]) AS position

-- name: head
{log_head};

-- name: gaps
-- A gap ends at the microsecond at which it was made. Of those before the chart's start, only the last matter.
SELECT after, until FROM postroom.position_gaps
WHERE until >= coalesce((
    SELECT until FROM postroom.position_gaps WHERE until < :start ORDER BY until DESC LIMIT 1 OFFSET 100), 0)
ORDER BY until;

-- name: times
-- Of the first message at or after each position, since pruning leaves gaps.
SELECT p.position, (
    SELECT {since} FROM postroom.messages m WHERE m.seq = (
        SELECT l.seq FROM postroom.log l WHERE l.position >= p.position ORDER BY l.position LIMIT 1))
FROM ({positions}) AS p;

-- name: finished (sqlite)
SELECT l.position, {since}, o.finished_at
FROM ({positions}) AS p CROSS JOIN postroom.log l CROSS JOIN postroom.outcomes o CROSS JOIN postroom.messages m
WHERE l.position = p.position AND o.seq = l.seq AND m.seq = l.seq AND o.finished_at >= :start;

-- name: finished (postgres)
-- LIMIT and OFFSET change no result: they keep the planner to the indexes.
SELECT p.position, {since}, o.finished_at
FROM ({positions}) AS p,
    LATERAL (SELECT seq FROM postroom.log WHERE position = p.position LIMIT 1) AS l,
    LATERAL (SELECT finished_at FROM postroom.outcomes WHERE seq = l.seq AND finished_at >= :start OFFSET 0) AS o,
    LATERAL (SELECT created_at, due_at FROM postroom.messages WHERE seq = l.seq LIMIT 1) AS m;

-- name: latest
SELECT id, action, subject, actor, done_at FROM postroom.actions WHERE id < :before ORDER BY id DESC LIMIT :limit;

-- name: on_deliveries
SELECT id, action, subject, actor, done_at FROM postroom.actions
WHERE subject IN :ids AND action IN ('retry', 'discard') ORDER BY id + 0 DESC LIMIT :limit;
