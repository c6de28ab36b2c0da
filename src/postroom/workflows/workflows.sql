-- name: has_key (sqlite)
EXISTS (SELECT 1 FROM json_each(keys) WHERE value = :key)

-- name: has_key (postgres)
:key = ANY (keys)

-- name: without_position (sqlite)
SELECT NULL WHERE false

-- name: without_position (postgres)
SELECT seq FROM postroom.unnumbered_messages WHERE name = :name

-- name: unbegun
-- The commands of one name that are in line for the key, or that are not routed and so may yet be.
SELECT seq FROM postroom.deliveries WHERE name = :name AND {has_key}
UNION ALL
{without_position}
UNION ALL
SELECT seq FROM postroom.log WHERE name = :name AND position > coalesce(
    (SELECT position FROM postroom.routing_cursors WHERE name = :name AND subscriber = ''), 0);

-- name: known
-- The names of the signals that any app's workers have taken. They all begin with :prefix.
SELECT DISTINCT name FROM postroom.routing_cursors WHERE name > :prefix AND name < :past_prefix;
