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
