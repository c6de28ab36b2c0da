-- name: can_measure (sqlite)
SELECT sqlite_compileoption_used('ENABLE_DBSTAT_VTAB');

-- name: can_measure (postgres)
SELECT true;

-- name: tables (sqlite)
SELECT substr(tbl_name, length('postroom_') + 1),
    sum((SELECT pgsize FROM dbstat WHERE name = part.name AND aggregate = 1)) AS bytes
FROM sqlite_master part WHERE tbl_name GLOB 'postroom_*' AND rootpage > 0
GROUP BY tbl_name ORDER BY bytes DESC, tbl_name;

-- name: tables (postgres)
SELECT relname::text, pg_total_relation_size(oid) AS bytes FROM pg_catalog.pg_class
WHERE relnamespace = 'postroom'::regnamespace AND relkind = 'r' ORDER BY bytes DESC, relname;

-- name: messages
SELECT name, kind, count(payload), coalesce(sum(size) FILTER (WHERE payload IS NOT NULL), 0) AS bytes,
    count(*) - count(payload)
FROM postroom.messages GROUP BY name, kind ORDER BY bytes DESC, name;
