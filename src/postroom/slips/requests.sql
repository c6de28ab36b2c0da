-- name: of_step
seq = (SELECT seq FROM postroom.messages WHERE id = :id)

-- name: delivery
SELECT CASE WHEN state = 'running' OR crashes > 0 THEN 'busy' ELSE 'idle' END FROM postroom.deliveries WHERE {of_step};

-- name: hurry
-- It runs at once, finds that it was superseded, and is skipped.
UPDATE postroom.deliveries SET state = 'retrying', due_at = {now}
WHERE {of_step} AND state IN ('retrying', 'dead') RETURNING id;

-- name: unrouted
SELECT m.seq FROM postroom.messages m LEFT JOIN postroom.log l ON l.seq = m.seq WHERE m.id = :id AND EXISTS ({behind})

-- name: withdraw (sqlite)
-- A message with a due time, no timer and no position reads as cancelled.
UPDATE postroom.messages SET due_at = {now} WHERE seq IN ({unrouted});
DELETE FROM postroom.log WHERE seq IN ({unrouted}) RETURNING seq;

-- name: withdraw (postgres)
WITH step AS MATERIALIZED (SELECT seq, postroom.lock() FROM ({unrouted}) AS unrouted), arrived AS (
    DELETE FROM postroom.unnumbered_messages WHERE seq = (SELECT seq FROM step)
), logged AS (
    DELETE FROM postroom.log WHERE seq = (SELECT seq FROM step)
)
UPDATE postroom.messages SET due_at = {now} WHERE seq = (SELECT seq FROM step) RETURNING seq;
