-- name: tables
SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*' ORDER BY rowid;

-- name: columns
SELECT name, type FROM pragma_table_info(:table) ORDER BY cid;

-- name: counters
SELECT substr(name, length('postroom.') + 1), seq FROM sqlite_sequence WHERE name GLOB 'postroom.*'
UNION ALL SELECT 'class_shapes', coalesce(max(id), 0) FROM postroom.class_shapes
UNION ALL SELECT 'places', place FROM postroom.counters
UNION ALL SELECT 'tickets', ticket FROM postroom.counters;

-- name: set_counters
UPDATE postroom.counters SET place = :places, ticket = :tickets;

-- name: set_sequence
DELETE FROM sqlite_sequence WHERE name = 'postroom.' || :table;
INSERT INTO sqlite_sequence SELECT name, :drawn FROM sqlite_master
WHERE name = 'postroom.' || :table AND sql LIKE '%AUTOINCREMENT%';
