-- PostgreSQL's variants are in functions/8_backlog.sql. On SQLite every message has its position at once.

-- name: summary (sqlite)
WITH foreign_cursors AS (
    SELECT json_group_array(json_array(a.name, a.subscriber)) FROM ({live_capabilities}) AS a
    WHERE a.keyed AND NOT EXISTS (
        SELECT 1 FROM postroom.worker_capabilities
        WHERE worker = :worker AND name = a.name AND subscriber = a.subscriber AND keyed AND version >= a.version)
), names AS (
    SELECT json_group_array({pack NameBacklog WITH last_seq := 0, has_priorities := EXISTS (
        SELECT 1 FROM (
            SELECT seq FROM postroom.messages INDEXED BY postroom.messages_with_priority
            WHERE name = f.name AND instr(ancestry, '"priority":') ORDER BY seq DESC LIMIT {PRIORITY_PROBES}
        ) AS m CROSS JOIN postroom.log l
        WHERE l.seq = m.seq AND l.position > f.routed
            AND NOT EXISTS (SELECT 1 FROM postroom.routed_ahead WHERE seq = m.seq))})
    FROM (
        SELECT name, max(min(position), :frontier) AS routed,
            (SELECT max(position) FROM postroom.log WHERE name = c.name) AS last_position
        FROM postroom.worker_cursors c WHERE worker = :worker GROUP BY name
    ) AS f WHERE last_position > routed
)
SELECT {pack BacklogSummary WITH
    head := (SELECT coalesce(max(position), 0) FROM postroom.log), last_seq := 0, writers := NULL,
    foreign_cursors := json((SELECT * FROM foreign_cursors)), names := json((SELECT * FROM names))};

-- name: summary (postgres)
SELECT postroom.backlog_summary(:worker, :frontier, :floor);

-- name: ranges (sqlite)
{unpack BacklogRange FROM :ranges} AS r CROSS JOIN postroom.routing_cursors c
ON c.name = r.name AND c.subscriber = r.subscriber

-- name: in_range (sqlite)
postroom.log l INDEXED BY postroom.log_by_name WHERE l.name = c.name AND l.position > max(r.position, c.position)

-- name: is_ahead (sqlite)
EXISTS (SELECT 1 FROM postroom.routed_ahead WHERE seq = l.seq AND subscriber = c.subscriber)

-- name: oldest (sqlite)
SELECT json_group_array({pack BacklogEntry FROM l WITH
    is_own := is_own, is_foreign := is_foreign, size := m.size, was_delayed := m.due_at IS NOT NULL})
FROM (
    SELECT found.value AS position, max(r.is_own) AS is_own, NOT min(r.is_own) AS is_foreign
    FROM {ranges} CROSS JOIN json_each((
        SELECT json_group_array(position)
        FROM (SELECT position FROM {in_range} AND NOT {is_ahead} ORDER BY position LIMIT :per_range))) AS found
    GROUP BY 1 ORDER BY 1 LIMIT :most
) AS page CROSS JOIN postroom.log l CROSS JOIN postroom.messages m WHERE l.position = page.position AND m.seq = l.seq;

-- name: oldest (postgres)
SELECT postroom.backlog_oldest(:ranges::jsonb, :per_range::integer, :most::integer, :until::bigint);

-- name: newest (sqlite)
SELECT json_group_array({pack BacklogEntry FROM page WITH
    is_foreign := 0, size := m.size, was_delayed := m.due_at IS NOT NULL})
FROM (
    SELECT l.position, l.seq, l.name, max(NOT {is_ahead}) AS is_own
    FROM {ranges} CROSS JOIN json_each((
        SELECT json_group_array(position)
        FROM (SELECT position FROM {in_range} ORDER BY position DESC LIMIT :count))) AS found
    CROSS JOIN postroom.log l WHERE l.position = found.value
    GROUP BY 1 ORDER BY 1
) AS page CROSS JOIN postroom.messages m WHERE m.seq = page.seq;

-- name: newest (postgres)
SELECT postroom.backlog_newest(:ranges::jsonb, :count::integer);
