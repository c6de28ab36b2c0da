-- name: unserved
-- The names of workflows' signals and notices that no live worker takes.
SELECT name FROM postroom.routing_cursors
WHERE subscriber = '' AND (name LIKE :signals OR name LIKE :notices)
    AND name NOT IN (SELECT name FROM ({live_capabilities}) AS a);
