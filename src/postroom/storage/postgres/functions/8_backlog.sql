-- Reads of the unrouted backlog: the log past a cursor, and then the messages that have no position yet.

-- A BacklogSummary. `floor` is the worker's watermark: it skips dead rows, and the next tick finds what it misses.
CREATE FUNCTION postroom.backlog_summary(me text, frontier bigint, floor bigint) RETURNS text
LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off
SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
    writers json;
    foreign_cursors json;
    names json;
BEGIN
    -- Read after the snapshot was taken. So a seq below `last_seq` that is still to commit is one of these
    -- writers', as is a timer that will get a position ahead of it.
    SELECT json_agg(CASE WHEN pid IS NULL THEN 'prepared' ELSE virtualtransaction END) INTO writers
    FROM pg_catalog.pg_locks
    WHERE granted AND database = (SELECT oid FROM pg_catalog.pg_database WHERE datname = current_database())
        AND (relation = 'postroom.messages'::regclass AND mode = 'RowExclusiveLock'
            OR locktype = 'advisory' AND (classid, objid, objsubid) = (x'706f7374'::integer, x'726f6f6d'::integer, 1));

    SELECT json_agg(json_build_array(a.name, a.subscriber)) INTO foreign_cursors
    FROM postroom.worker_leases w JOIN postroom.worker_capabilities a ON a.worker = w.id
    WHERE w.expires_at > statement_timestamp() AND a.keyed AND (
        SELECT keyed AND version >= a.version FROM postroom.worker_capabilities
        WHERE worker = me AND name = a.name AND subscriber = a.subscriber) IS NOT true;

    SELECT json_agg({pack NameBacklog WITH
        last_position := coalesce(last_position, 0), last_seq := coalesce(last_seq, 0), has_priorities := EXISTS (
            SELECT FROM (
                SELECT seq FROM postroom.messages
                WHERE name = ANY (ARRAY[f.name]) AND ancestry::text LIKE '%"priority":%'
                ORDER BY name DESC, seq DESC LIMIT {PRIORITY_PROBES}
            ) AS m
            WHERE coalesce(
                    (SELECT position > f.routed FROM postroom.log WHERE seq = m.seq),
                    (SELECT true FROM postroom.unnumbered_messages WHERE seq = m.seq))
                AND (SELECT true FROM postroom.routed_ahead WHERE seq = m.seq LIMIT 1) IS NULL)})
    INTO names
    FROM (
        SELECT name, routed, (
            SELECT position FROM postroom.log WHERE name = ANY (ARRAY[c.name]) AND position > c.routed
            ORDER BY name DESC, position DESC LIMIT 1
        ) AS last_position, (
            SELECT seq FROM postroom.unnumbered_messages WHERE name = ANY (ARRAY[c.name]) AND seq > floor
            ORDER BY name DESC, seq DESC LIMIT 1
        ) AS last_seq
        FROM (
            SELECT name, greatest(min(position), frontier) AS routed FROM postroom.worker_cursors
            WHERE worker = me GROUP BY name
        ) AS c OFFSET 0
    ) AS f WHERE coalesce(last_position, last_seq) IS NOT NULL;

    RETURN {pack BacklogSummary WITH
        head := coalesce((SELECT max(position) FROM postroom.log), 0),
        last_seq := coalesce((SELECT max(seq) FROM postroom.messages), 0)};
END $$;

-- The first unrouted messages in these ranges, as BacklogEntry rows.
CREATE FUNCTION postroom.backlog_oldest(ranges jsonb, per_range integer, most integer, until bigint) RETURNS text
LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off
SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
BEGIN
    RETURN (
        SELECT coalesce(json_agg(
            {pack BacklogEntry WITH was_delayed := due_at IS NOT NULL}
            ORDER BY position, seq), '[]')
        FROM (
            SELECT found.position, found.seq, c.name, bool_or(r.is_own) AS is_own, bool_or(NOT r.is_own) AS is_foreign
            FROM {unpack BacklogRange FROM ranges} AS r
            CROSS JOIN LATERAL (
                SELECT * FROM postroom.routing_cursors WHERE name = r.name AND subscriber = r.subscriber LIMIT 1) AS c
            CROSS JOIN LATERAL (
                (SELECT position, seq FROM postroom.log l
                WHERE name = ANY (ARRAY[c.name]) AND position > greatest(r.position, c.position)
                    AND (SELECT true FROM postroom.routed_ahead WHERE seq = l.seq AND subscriber = c.subscriber) IS NULL
                ORDER BY name, position LIMIT per_range)
                UNION ALL
                (SELECT NULL, seq FROM postroom.unnumbered_messages u
                WHERE name = ANY (ARRAY[c.name]) AND seq > r.seq AND seq <= coalesce(until, 9223372036854775807)
                    AND (SELECT true FROM postroom.routed_ahead WHERE seq = u.seq AND subscriber = c.subscriber) IS NULL
                ORDER BY name, seq LIMIT per_range)
                LIMIT per_range
            ) AS found
            GROUP BY 1, 2, 3 ORDER BY 1, 2 LIMIT most
        ) AS page, LATERAL (SELECT size, due_at FROM postroom.messages WHERE seq = page.seq LIMIT 1) AS m);
END $$;

-- The last messages of each range, as BacklogEntry rows.
CREATE FUNCTION postroom.backlog_newest(ranges jsonb, per_range integer) RETURNS text
LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off
SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
BEGIN
    RETURN (
        SELECT coalesce(json_agg(
            {pack BacklogEntry WITH is_foreign := false, was_delayed := due_at IS NOT NULL}
            ORDER BY position, seq), '[]')
        FROM (
            SELECT found.position, found.seq, c.name, bool_or(
                (SELECT true FROM postroom.routed_ahead WHERE seq = found.seq AND subscriber = c.subscriber) IS NULL) AS is_own
            FROM {unpack BacklogRange FROM ranges} AS r
            CROSS JOIN LATERAL (
                SELECT * FROM postroom.routing_cursors WHERE name = r.name AND subscriber = r.subscriber LIMIT 1) AS c
            CROSS JOIN LATERAL (
                (SELECT NULL::bigint AS position, seq FROM postroom.unnumbered_messages
                WHERE name = ANY (ARRAY[c.name]) AND seq > r.seq ORDER BY name DESC, seq DESC LIMIT per_range)
                UNION ALL
                (SELECT position, seq FROM postroom.log
                WHERE name = ANY (ARRAY[c.name]) AND position > greatest(r.position, c.position)
                ORDER BY name DESC, position DESC LIMIT per_range)
                LIMIT per_range
            ) AS found
            GROUP BY 1, 2, 3
        ) AS page, LATERAL (SELECT size, due_at FROM postroom.messages WHERE seq = page.seq LIMIT 1) AS m);
END $$;
