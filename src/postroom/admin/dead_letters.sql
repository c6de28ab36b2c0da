-- name: gist
-- Errors that begin alike count as one, so that a group's error fits into a URL.
substr(coalesce(error, ''), 1, 300)

-- name: in_group
handler = coalesce(:handler, handler) AND {gist} = coalesce(:error, {gist})

-- name: groups
SELECT handler, gist, letters, sum(letters) OVER same_handler, max(last) OVER same_handler, oldest
FROM (
    SELECT handler, {gist} AS gist, count(*) AS letters, max(id) AS last, min(created_at) AS oldest
    FROM postroom.deliveries WHERE state = 'dead' AND {in_group} GROUP BY 1, 2
) AS g
WINDOW same_handler AS (PARTITION BY handler)
ORDER BY handler, letters DESC, last LIMIT :limit OFFSET :offset;

-- name: last
SELECT coalesce(max(id), 0) FROM postroom.deliveries WHERE state = 'dead';

-- name: members
SELECT id FROM postroom.deliveries
WHERE state = 'dead' AND id > :cursor AND id <= :last AND {in_group} ORDER BY id LIMIT :limit;

-- name: page
SELECT d.id, d.handler, d.attempts, d.error, d.keys, {message}
FROM (
    SELECT * FROM postroom.deliveries
    WHERE state = 'dead' AND id > :cursor AND {in_group} ORDER BY id LIMIT :limit
) AS d CROSS JOIN postroom.messages m LEFT JOIN postroom.log l ON l.seq = m.seq
WHERE m.seq = d.seq
ORDER BY d.id;

-- name: state
SELECT state FROM postroom.deliveries WHERE id = :id
UNION ALL
SELECT state FROM postroom.outcomes WHERE delivery = :id
LIMIT 1;

-- name: revive
-- The next tick makes it ready if it kept its keys, and otherwise sends it to the back of its lines.
UPDATE postroom.deliveries SET state = 'retrying', due_at = {now}, attempts = 0, crashes = 0, overdue = false
WHERE id IN :ids AND state = 'dead' RETURNING id

-- name: retry (sqlite)
INSERT INTO postroom.actions (action, subject, actor, done_at)
SELECT 'retry', id, :actor, {now} FROM postroom.deliveries WHERE id IN :ids AND state = 'dead';
{revive};

-- name: retry (postgres)
WITH revived AS ({revive})
INSERT INTO postroom.actions (action, subject, actor, done_at)
SELECT 'retry', id, :actor, {now} FROM revived RETURNING subject;

-- name: discard (sqlite)
INSERT INTO postroom.actions (action, subject, actor, done_at)
SELECT 'discard', id, :actor, {now} FROM postroom.deliveries WHERE id IN :ids AND state = 'dead';
INSERT INTO postroom.outcomes (seq, delivery, handler, state, attempts, keys, error, finished_at)
SELECT seq, id, handler, 'discarded', attempts, keys, error, {now}
FROM postroom.deliveries WHERE id IN :ids AND state = 'dead';
INSERT INTO postroom.released_keys (place, keys)
SELECT place, {turns_held} FROM postroom.deliveries d WHERE id IN :ids AND state = 'dead' AND {turns_held} <> '[]';
DELETE FROM postroom.deliveries WHERE id IN :ids AND state = 'dead' RETURNING id;

-- name: discard (postgres)
WITH ended AS (
    DELETE FROM postroom.deliveries WHERE id IN :ids AND state = 'dead' RETURNING *
), recorded AS (
    INSERT INTO postroom.outcomes (seq, delivery, handler, state, attempts, keys, error, finished_at)
    SELECT seq, id, handler, 'discarded', attempts, keys, error, {now} FROM ended
), vacated AS (
    INSERT INTO postroom.released_keys (place, keys) SELECT place, {turns_held} FROM ended d WHERE {turns_held} <> '{}'
)
INSERT INTO postroom.actions (action, subject, actor, done_at)
SELECT 'discard', id, :actor, {now} FROM ended RETURNING subject;
