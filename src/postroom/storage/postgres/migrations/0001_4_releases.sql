-- Routing while two releases of an app run side by side.

-- The first message that this worker cannot route, among the names in a stretch of the log, and that a
-- worker of its app can. To route past it would let later messages overtake it on its keys.
CREATE FUNCTION postroom.left_to_others(me text, first bigint, last bigint, stalled text[]) RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        WITH foreign_names AS MATERIALIZED (
            SELECT name FROM (
                SELECT DISTINCT name FROM (
                    SELECT name FROM postroom.log WHERE position > first AND position <= last
                    ORDER BY position OFFSET 0
                ) AS stretch
            ) AS n
            WHERE name = ANY (stalled)
                OR (SELECT true FROM postroom.abilities WHERE worker = me AND name = n.name LIMIT 1) IS NULL
                AND (SELECT true FROM postroom.cursors WHERE name = n.name LIMIT 1)
        )
        SELECT min(next.position)
        FROM foreign_names n
        CROSS JOIN postroom.workers w
        CROSS JOIN LATERAL (
            SELECT min(c.position) AS position, min(a.version) AS version
            FROM postroom.abilities a JOIN postroom.cursors c USING (name, subscriber)
            WHERE a.worker = w.id AND a.name = n.name
        ) AS able
        CROSS JOIN LATERAL (
            SELECT position, seq FROM postroom.log
            WHERE name = ANY (ARRAY[n.name]) AND position > able.position ORDER BY name, position LIMIT 1
        ) AS next
        WHERE w.app = (SELECT app FROM postroom.workers WHERE id = me) AND next.position <= last
            AND able.version >= (SELECT version FROM postroom.messages WHERE seq = next.seq));
END $$;
