-- name: by_seq
SELECT {message} FROM postroom.messages m LEFT JOIN postroom.log l ON l.seq = m.seq WHERE m.seq IN :seqs;

-- name: sent_by
SELECT 1 FROM postroom.messages WHERE id = :id AND actor = :actor;

-- name: ancestry
SELECT ancestry FROM postroom.messages WHERE id = :id;

-- name: head
{log_head};

-- name: server (sqlite)
''

-- name: server (postgres)
extract(epoch FROM pg_postmaster_start_time())::text

-- name: extent
SELECT head, (SELECT id FROM postroom.messages WHERE seq = (SELECT seq FROM postroom.log WHERE position = head)),
    {server}, {last_drawn},
    (SELECT id FROM postroom.messages WHERE seq = (SELECT seq FROM postroom.log WHERE position = :position)),
    (SELECT CASE WHEN drawn < :position THEN after END FROM postroom.position_gaps
    WHERE until >= :position ORDER BY until LIMIT 1)
FROM (SELECT ({log_head}) AS head) AS log_end;

-- name: span_end
SELECT max(position) FROM (SELECT position FROM postroom.log WHERE position > :after ORDER BY position LIMIT :span) AS span;

-- name: events (sqlite)
({names}) AS f CROSS JOIN postroom.log l INDEXED BY postroom.log_by_name CROSS JOIN postroom.messages m
WHERE l.name = f.name AND {in_range} AND m.seq = l.seq

-- name: events (postgres)
-- OFFSET 0 keeps the look-ups, whatever the planner remembers of the tables' sizes. Mentioning the name
-- keeps it from memoizing them, which never hits.
({names}) AS f CROSS JOIN LATERAL (SELECT * FROM postroom.log l WHERE name = f.name AND {in_range} OFFSET 0) AS l
CROSS JOIN LATERAL (SELECT * FROM postroom.messages WHERE seq = l.seq AND f.name IS NOT NULL OFFSET 0) AS m

-- name: in_range
-- Not row comparisons: PostgreSQL would scan on to the name's last event, for every batch.
l.position > CAST(:after AS bigint) AND l.position <= CAST(:end AS bigint)

-- name: shared
-- The first position at which one name has had its share of a batch.
SELECT min((
    SELECT l.position FROM postroom.log l WHERE {of_name} AND {in_range}
    ORDER BY l.name, l.position LIMIT 1 OFFSET :skipped))
FROM ({names}) AS f;

-- name: size
SELECT coalesce(sum(m.size), 0) FROM {events};

-- name: messages
SELECT {message} FROM {events} ORDER BY l.position;

-- name: entries
SELECT CAST({list}({pack LoggedEvent FROM m WITH
    position := l.position, seq := l.seq, name := l.name, payload := CAST(m.payload AS text)}) AS text)
FROM {events};

-- name: all
-- The first events of any name, up to a number of bytes.
SELECT {message} FROM (
    SELECT position, seq, sum(size) OVER (ORDER BY position) - size AS before FROM (
        SELECT position, seq, (SELECT size FROM postroom.messages WHERE seq = l.seq) AS size FROM postroom.log l
        WHERE position > :after AND position <= :end
            AND (SELECT kind FROM postroom.messages WHERE seq = l.seq) = 'event'
        ORDER BY position LIMIT :batch
    ) AS page
) AS l JOIN postroom.messages m ON m.seq = l.seq WHERE l.before < :bytes ORDER BY l.position;

-- name: moment (sqlite)
SELECT coalesce(max(position), 0), {server}, '[]' FROM postroom.log;

-- name: moment (postgres)
SELECT coalesce(max(position), 0), {server}, (
    SELECT json_agg(edge ORDER BY edge)
    FROM unnest((SELECT range_agg(int8range(seq, seq + 1)) FROM postroom.unnumbered_messages)) AS run,
        unnest(ARRAY[lower(run), upper(run)]) AS edge
) FROM postroom.log;
