-- Each page has a key, a size and a seq. Look-ups are subqueries, which no stale statistics can turn into scans.

-- name: size
coalesce((SELECT size FROM postroom.messages WHERE seq = t.seq), 0)

-- name: delayed
SELECT seq, {size}, seq FROM postroom.delayed_messages t WHERE seq > :after ORDER BY 1 LIMIT :limit;

-- name: without_position (postgres)
SELECT seq, {size}, seq FROM postroom.unnumbered_messages t WHERE seq > :after ORDER BY 1 LIMIT :limit;

-- name: logged_names
{with_logged_names}
SELECT name, (SELECT kind FROM postroom.messages WHERE seq = (
    SELECT seq FROM postroom.log WHERE name >= n.name ORDER BY name, position LIMIT 1))
FROM names n WHERE name IS NOT NULL;

-- name: logged
-- With the subscribers that have routed the message ahead of their cursors.
SELECT position, {size}, seq, (SELECT CAST({list}(subscriber) AS text) FROM postroom.routed_ahead WHERE seq = t.seq)
FROM postroom.log t WHERE {is_named} AND position > CAST(:after AS bigint) ORDER BY name, position LIMIT :limit;

-- name: is_named (sqlite)
name = :name

-- name: is_named (postgres)
name = ANY(ARRAY[:name::text])

-- name: deliveries
SELECT id, {size}, seq, subscriber, handler, state FROM postroom.deliveries t
WHERE id > :after ORDER BY id LIMIT :limit;
