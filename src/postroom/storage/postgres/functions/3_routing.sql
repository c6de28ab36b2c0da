-- Turns the log into deliveries.

-- The messages that a worker should compute keys for before its tick, numbered or not.
CREATE FUNCTION postroom.peek(me text, frontier bigint, stalled text[], batch integer, bytes integer, watermarks jsonb)
RETURNS TABLE (
    "position" bigint, seq bigint, id text, name text, version integer, kind text, payload json,
    created_at timestamptz, actor text, correlation_id text, causation_id text, saga_id text, headers json,
    ancestry json, stream text, stream_version integer)
LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off
SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
#variable_conflict use_column
DECLARE
    seen pg_snapshot;
    floor bigint := 0;
BEGIN
    IF watermarks->>'epoch' = postroom.epoch() THEN
        seen := watermarks->>'seen';
        floor := watermarks->'floor';
    END IF;
    RETURN QUERY
    WITH ahead AS (
        (SELECT position, seq, name FROM postroom.log WHERE position > frontier ORDER BY position LIMIT batch)
        UNION ALL
        (SELECT NULL, seq, name FROM postroom.unnumbered(seen, floor, batch) ORDER BY seq)
        LIMIT batch
    ), cursors AS MATERIALIZED (
        -- Once for each name: while an old snapshot is open, a cursor has a long chain of dead versions.
        SELECT jsonb_object_agg(name, (
            SELECT min(c.position) FROM postroom.worker_cursors c WHERE c.worker = me AND c.name = n.name))
        FROM (SELECT DISTINCT name FROM ahead) AS n
    ), wanted AS (
        SELECT a.position, m.*, sum(m.size) OVER (ORDER BY a.position, a.seq) - m.size AS before
        FROM ahead a, LATERAL (SELECT * FROM postroom.messages WHERE seq = a.seq LIMIT 1) AS m
        WHERE a.name <> ALL (stalled) AND (TABLE cursors)->>a.name IS NOT NULL
            AND (((TABLE cursors)->>a.name)::bigint < a.position) IS NOT false
    )
    SELECT position, seq, id, name, version, kind, payload, created_at, actor, correlation_id, causation_id,
        saga_id, headers, ancestry, stream, stream_version
    FROM wanted WHERE before < bytes ORDER BY position, seq;
END $$;

-- The first position that the worker has yet to route. Cursors may have gone back even if the log has not.
CREATE FUNCTION postroom.first_unrouted(me text, stalled text[]) RETURNS bigint
LANGUAGE sql STABLE AS $$
    SELECT min((
        SELECT position FROM postroom.log
        WHERE name = ANY (ARRAY[c.name]) AND position > c.position ORDER BY name, position LIMIT 1))
    FROM postroom.worker_cursors c WHERE c.worker = me AND c.name <> ALL (stalled)
$$;

-- For two releases of an app side by side: the first message that this worker cannot route, among the names in
-- a stretch of the log, and that another can. To route past it would let later messages overtake it on its keys.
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
                OR (SELECT true FROM postroom.worker_capabilities WHERE worker = me AND name = n.name LIMIT 1) IS NULL
                AND (SELECT true FROM postroom.routing_cursors WHERE name = n.name LIMIT 1)
        )
        SELECT min(next.position)
        FROM foreign_names n
        CROSS JOIN postroom.worker_leases w
        CROSS JOIN LATERAL (
            SELECT min(c.position) AS position, min(a.version) AS version
            FROM postroom.worker_capabilities a JOIN postroom.routing_cursors c USING (name, subscriber)
            WHERE a.worker = w.id AND a.name = n.name
        ) AS capable
        CROSS JOIN LATERAL (
            SELECT position, seq FROM postroom.log
            WHERE name = ANY (ARRAY[n.name]) AND position > capable.position ORDER BY name, position LIMIT 1
        ) AS next
        WHERE w.app = (SELECT app FROM postroom.worker_leases WHERE id = me) AND next.position <= last
            AND capable.version >= (SELECT version FROM postroom.messages WHERE seq = next.seq));
END $$;

-- Routes from the frontier up to the first message that the worker has made no routes for, and then what is marked
-- `ahead`, numbered or not. Returns the new frontier.
CREATE FUNCTION postroom.route(
    me text, INOUT frontier bigint, stalled text[], batch integer, routes jsonb, moment timestamptz,
    OUT more boolean)
LANGUAGE plpgsql AS $$
DECLARE
    planned bigint[] := ARRAY(SELECT seq FROM {unpack PlannedDelivery FROM routes} AS r);
    first bigint := frontier;
    stop bigint;
    any_skipped boolean;
    any_ahead boolean;
BEGIN
    WITH ahead AS (
        SELECT position, name, seq IN (SELECT unnest(planned)) AS is_planned
        FROM postroom.log WHERE position > first ORDER BY position LIMIT batch
    )
    SELECT coalesce(max(position), first), count(*) = batch, min(position) FILTER (
        WHERE CASE WHEN is_planned OR name = ANY (stalled) THEN false ELSE (
            SELECT true FROM postroom.worker_cursors c
            WHERE c.worker = me AND c.name = a.name AND c.position < a.position LIMIT 1) END),
        bool_or(NOT is_planned OR name = ANY (stalled))
    INTO frontier, more, stop, any_skipped FROM ahead a;
    IF stop IS NOT NULL THEN
        frontier := stop - 1;
        more := true;
    END IF;
    stop := CASE WHEN any_skipped AND frontier > first THEN postroom.left_to_others(me, first, frontier, stalled) END;
    IF stop IS NOT NULL THEN
        frontier := greatest(first, stop - 1);
        more := false;
    END IF;
    IF planned = '{}' THEN
        RETURN;
    END IF;

    -- One look spares a look for each route. Across a wide span it could step over any number of dead rows.
    SELECT CASE WHEN high - low > 4 * batch THEN true
        ELSE (SELECT true FROM postroom.routed_ahead WHERE seq BETWEEN low AND high ORDER BY seq LIMIT 1) END
    INTO any_ahead
    FROM (SELECT min(seq) AS low, max(seq) AS high FROM unnest(planned) AS seq) AS span;
    WITH reached AS (
        SELECT l.position, l.name, l.is_passed, r.*
        FROM {unpack PlannedDelivery FROM routes} AS r
        CROSS JOIN LATERAL (
            SELECT position, name, position <= frontier AS is_passed FROM postroom.log WHERE seq = r.seq
            UNION ALL
            SELECT NULL, name, false FROM postroom.unnumbered_messages WHERE seq = r.seq
            LIMIT 1
        ) AS l
        WHERE l.is_passed OR r.ahead
    ), passed AS MATERIALIZED (
        -- Once for each cursor, as in peek.
        SELECT jsonb_object_agg(ARRAY[name, subscriber]::text, (
            SELECT c.position FROM postroom.routing_cursors c WHERE c.name = used.name AND c.subscriber = used.subscriber))
        FROM (SELECT DISTINCT name, subscriber FROM reached) AS used
    ), due AS (
        SELECT *, CASE WHEN any_ahead THEN (
            SELECT ctid FROM postroom.routed_ahead WHERE seq = r.seq AND subscriber = r.subscriber) END AS record
        FROM reached r
        WHERE coalesce(position, 9223372036854775807) > ((TABLE passed)->>(ARRAY[name, subscriber]::text))::bigint
    ), caught_up AS (
        DELETE FROM postroom.routed_ahead
        WHERE ctid = ANY (ARRAY(SELECT record FROM due WHERE is_passed AND record IS NOT NULL))
    ), gone_ahead AS (
        INSERT INTO postroom.routed_ahead SELECT seq, subscriber, name FROM due WHERE NOT is_passed AND record IS NULL
    ), advanced AS (
        UPDATE postroom.routing_cursors c SET position = last.position
        FROM (SELECT name, subscriber, max(position) AS position FROM due WHERE is_passed GROUP BY 1, 2) AS last
        WHERE c.name = last.name AND c.subscriber = last.subscriber
    ), made AS (
        SELECT nextval('postroom.places') AS id, seq, name, version::integer, subscriber, handler, keys, links,
            lane, priority, fair, limits
        FROM (SELECT * FROM due WHERE handler IS NOT NULL AND record IS NULL ORDER BY position, seq, ordinal) AS ordered
    ), joined AS (
        INSERT INTO postroom.key_queue
        SELECT k, id, id, row_number() OVER (PARTITION BY k ORDER BY id) > 1
            OR (SELECT place FROM postroom.key_queue WHERE key = k ORDER BY place DESC LIMIT 1) IS NOT NULL
        FROM made, unnest(keys || links) AS k
        RETURNING delivery, waits
    ), blocked AS MATERIALIZED (
        -- An object, not a join: the plan must not depend on how many rows the planner expects.
        SELECT jsonb_object_agg(delivery, blockers)
        FROM (SELECT delivery, count(*) AS blockers FROM joined WHERE waits GROUP BY delivery) AS counted
    )
    INSERT INTO postroom.deliveries (
        id, seq, name, version, subscriber, handler, keys, links, place, blockers, state, ticket, created_at,
        lane, priority, fair, limits)
    SELECT id, seq, name, version, subscriber, handler, keys, links, id, coalesce(blockers, 0),
        CASE WHEN blockers IS NULL THEN 'ready' ELSE 'waiting' END,
        CASE WHEN blockers IS NULL THEN nextval('postroom.tickets') END, moment, lane, priority, fair, limits
    FROM (SELECT *, ((TABLE blocked)->id::text)::integer AS blockers FROM made OFFSET 0) AS counted;
END $$;
