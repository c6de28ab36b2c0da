-- name: gist
-- Errors that begin alike count as one, so that a group's error fits into a URL.
substr(coalesce(error, ''), 1, 300)

-- name: in_group
handler = coalesce(:handler, handler) AND {gist} = coalesce(:error, {gist})

-- name: groups
SELECT handler, gist, letters, sum(letters) OVER (PARTITION BY handler), oldest, CAST(tickets AS text)
FROM (
    SELECT handler, gist, count(*) AS letters, min(id) AS first, min(created_at) AS oldest,
        {list}({tuple}(id, ticket)) FILTER (WHERE place <= :most) AS tickets
    FROM (
        SELECT id, coalesce(ticket, 0) AS ticket, handler, {gist} AS gist, created_at,
            row_number() OVER (PARTITION BY handler, {gist} ORDER BY id) AS place
        FROM postroom.deliveries WHERE state = 'dead' AND {in_group}
    ) AS d GROUP BY 1, 2
) AS g
ORDER BY handler, letters DESC, first LIMIT :limit OFFSET :offset;

-- name: tickets
SELECT id, coalesce(ticket, 0) FROM postroom.deliveries WHERE id IN :ids AND state = 'dead';

-- name: last
SELECT coalesce(max(id), 0) FROM postroom.deliveries WHERE state = 'dead';

-- name: members
SELECT id FROM postroom.deliveries
WHERE state = 'dead' AND id > :cursor AND id <= :last AND handler = coalesce(:handler, handler)
ORDER BY id LIMIT :limit;

-- name: page
SELECT d.id, d.handler, d.attempts, d.error, d.keys, {message}
FROM (
    SELECT * FROM postroom.deliveries
    WHERE state = 'dead' AND id > :cursor AND {in_group} ORDER BY id LIMIT :limit
) AS d CROSS JOIN postroom.messages m LEFT JOIN postroom.log l ON l.seq = m.seq
WHERE m.seq = d.seq
ORDER BY d.id;

-- name: without_keys
SELECT d.id, d.handler, {message}
FROM postroom.deliveries d CROSS JOIN postroom.messages m LEFT JOIN postroom.log l ON l.seq = m.seq
WHERE d.id IN :ids AND d.state = 'dead' AND d.keys IS NULL AND m.seq = d.seq
ORDER BY d.id;

-- name: each_key (sqlite)
json_each(w.keys) AS k

-- name: each_key (postgres)
unnest(w.keys) AS k (value)

-- name: followers_keys
SELECT w.id, w.seq, k.value
FROM (
    SELECT letter.id, o.seq, o.keys FROM postroom.deliveries letter CROSS JOIN postroom.outcomes o
    WHERE letter.id IN :ids AND letter.state = 'dead' AND {follows_early_letter}
) AS w CROSS JOIN {each_key};

-- name: last_on_keys
-- For each key, the last delivery that is done or in line.
SELECT key, seq, is_done, id, handler,
    (SELECT name FROM postroom.messages WHERE seq = ranked.seq), (SELECT m.id FROM postroom.messages m WHERE m.seq = ranked.seq)
FROM (
    SELECT k.value AS key, w.seq, w.is_done, w.id, w.handler,
        row_number() OVER (PARTITION BY k.value ORDER BY w.id DESC) AS place
    FROM (
        SELECT delivery AS id, seq, handler, keys, true AS is_done FROM postroom.outcomes WHERE state = 'done'
        UNION ALL
        SELECT id, seq, handler, keys, false FROM postroom.deliveries WHERE state <> 'dead'
    ) AS w CROSS JOIN {each_key}
    WHERE k.value IN :keys
) AS ranked
WHERE place = 1;

-- name: state
SELECT state FROM postroom.deliveries WHERE id = :id
UNION ALL
SELECT state FROM postroom.outcomes WHERE delivery = :id
LIMIT 1;
