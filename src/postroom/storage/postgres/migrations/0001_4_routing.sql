-- Numbering and routing.
--
-- A worker carries marks from one tick to the next: a snapshot, and the seq up to which all that the
-- snapshot could see is numbered. Scans start past them, so rows that vacuum may not remove yet cost
-- nothing. Marks are only a short cut: with none, a scan starts at the beginning.

-- Transaction ids mean nothing in another cluster or after a restore, and a crash makes the server use
-- again those that it had not flushed. NULL matches no mark.
CREATE FUNCTION postroom.epoch() RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF pg_is_in_recovery() THEN
        RETURN NULL;
    END IF;
    RETURN extract(epoch FROM pg_postmaster_start_time())::text || '/' || 'postroom.arrivals'::regclass::oid::text
        || '/' || (SELECT id::text FROM postroom.incarnation LIMIT 1);
END $$;

-- The next messages to number: all that committed late, and a batch of those past the mark.
CREATE FUNCTION postroom.unnumbered(seen pg_snapshot, floor bigint, batch integer)
RETURNS TABLE (seq bigint, name text, address tid)
LANGUAGE sql STABLE AS $$
    SELECT seq, name, ctid FROM postroom.arrivals WHERE xid >= pg_snapshot_xmax(seen) AND seq + 0 <= floor
    UNION ALL
    SELECT seq, name, ctid FROM postroom.arrivals
    WHERE xid = ANY (ARRAY(SELECT pg_snapshot_xip(seen))) AND seq + 0 <= floor
    UNION ALL
    (SELECT seq, name, ctid FROM postroom.arrivals WHERE seq > floor ORDER BY seq LIMIT batch)
$$;

-- Gives positions in seq order, which keeps a stream's events in order whatever the order of commits.
CREATE FUNCTION postroom.number(seen pg_snapshot, INOUT floor bigint, batch integer, OUT numbered integer)
LANGUAGE plpgsql AS $$
BEGIN
    WITH taken AS (
        DELETE FROM postroom.arrivals
        WHERE ctid = ANY (ARRAY(SELECT address FROM postroom.unnumbered(seen, floor, batch))) RETURNING seq, name
    ), logged AS (
        INSERT INTO postroom.log
        SELECT nextval('postroom.positions'), seq, name FROM (SELECT * FROM taken ORDER BY seq) AS ordered
    )
    SELECT greatest(floor, max(seq)), count(*) INTO floor, numbered FROM taken;
END $$;

-- The cursors that each worker moves.
CREATE VIEW postroom.worker_cursors AS
SELECT a.worker, c.name, c.subscriber, c.position
FROM postroom.abilities a JOIN postroom.cursors c USING (name, subscriber);

-- The messages that a worker should compute keys for before its tick, numbered or not.
CREATE FUNCTION postroom.peek(me text, frontier bigint, stalled text[], batch integer, bytes integer, marks jsonb)
RETURNS TABLE (
    "position" bigint, seq bigint, id text, name text, version integer, kind text, payload json,
    created_at timestamptz, actor text, correlation_id text, causation_id text, saga_id text, headers json,
    sagas json, stream text, stream_version integer)
LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off
SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
#variable_conflict use_column
DECLARE
    seen pg_snapshot;
    floor bigint := 0;
BEGIN
    IF marks->>'epoch' = postroom.epoch() THEN
        seen := marks->>'seen';
        floor := marks->'floor';
    END IF;
    RETURN QUERY
    WITH ahead AS (
        (SELECT position, seq, name FROM postroom.log WHERE position > frontier ORDER BY position LIMIT batch)
        UNION ALL
        (SELECT NULL, seq, name FROM postroom.unnumbered(seen, floor, batch) ORDER BY seq)
        LIMIT batch
    ), wanted AS (
        SELECT a.position, m.*, sum(m.size) OVER (ORDER BY a.position, a.seq) - m.size AS before
        FROM ahead a, LATERAL (SELECT * FROM postroom.messages WHERE seq = a.seq LIMIT 1) AS m
        WHERE a.name <> ALL (stalled) AND (
            SELECT true FROM postroom.worker_cursors c
            WHERE c.worker = me AND c.name = a.name AND (c.position < a.position) IS NOT false LIMIT 1)
    )
    SELECT position, seq, id, name, version, kind, payload, created_at, actor, correlation_id, causation_id,
        saga_id, headers, sagas, stream, stream_version
    FROM wanted WHERE before < bytes ORDER BY position, seq;
END $$;

-- Routes from the frontier up to the first message that the worker has made no routes for, and returns
-- the new frontier. Rows of `routes` are those of Route.
CREATE FUNCTION postroom.route(
    me text, INOUT frontier bigint, stalled text[], batch integer, routes jsonb, moment timestamptz,
    OUT more boolean)
LANGUAGE plpgsql AS $$
DECLARE
    planned bigint[] := ARRAY(SELECT (r->0)::bigint FROM jsonb_array_elements(routes) AS r);
    first bigint := frontier;
    stop bigint;
BEGIN
    WITH ahead AS (
        SELECT position, seq, name FROM postroom.log WHERE position > first ORDER BY position LIMIT batch
    )
    SELECT coalesce(max(position), first), count(*) = batch, min(position) FILTER (
        WHERE CASE WHEN seq IN (SELECT unnest(planned)) OR name = ANY (stalled) THEN false ELSE (
            SELECT true FROM postroom.worker_cursors c
            WHERE c.worker = me AND c.name = a.name AND c.position < a.position LIMIT 1) END)
    INTO frontier, more, stop FROM ahead a;
    IF stop IS NOT NULL THEN
        frontier := stop - 1;
        more := true;
    END IF;
    stop := CASE WHEN frontier > first THEN postroom.left_to_others(me, first, frontier, stalled) END;
    IF stop IS NOT NULL THEN
        frontier := greatest(first, stop - 1);
        more := false;
    END IF;
    IF frontier = first OR planned = '{}' THEN
        RETURN;
    END IF;

    WITH due AS (
        SELECT l.position, l.seq, l.name, c.subscriber, r, n
        FROM jsonb_array_elements(routes) WITH ORDINALITY AS given (r, n)
        CROSS JOIN LATERAL (SELECT * FROM postroom.log WHERE seq = (r->0)::bigint LIMIT 1) AS l
        CROSS JOIN LATERAL (
            SELECT * FROM postroom.cursors WHERE name = l.name AND subscriber = r->>2 LIMIT 1) AS c
        WHERE l.position > c.position AND l.position <= frontier
    ), advanced AS (
        UPDATE postroom.cursors c SET position = last.position
        FROM (SELECT name, subscriber, max(position) AS position FROM due GROUP BY 1, 2) AS last
        WHERE c.name = last.name AND c.subscriber = last.subscriber
    ), made AS (
        SELECT nextval('postroom.places') AS id, seq, name, (r->1)::integer AS version, subscriber,
            r->>3 AS handler,
            CASE r->4 WHEN 'null' THEN NULL WHEN '[]' THEN '{}'
                ELSE ARRAY(SELECT jsonb_array_elements_text(r->4)) END AS keys,
            CASE r->5 WHEN '[]' THEN '{}' ELSE ARRAY(SELECT jsonb_array_elements_text(r->5)) END AS links
        FROM (SELECT * FROM due WHERE r->>3 IS NOT NULL ORDER BY position, n) AS ordered
    ), joined AS (
        INSERT INTO postroom.turns
        SELECT k, id, id, row_number() OVER (PARTITION BY k ORDER BY id) > 1
            OR (SELECT place FROM postroom.turns WHERE key = k ORDER BY place DESC LIMIT 1) IS NOT NULL
        FROM made, unnest(keys || links) AS k
        RETURNING delivery, waits
    ), counted AS (
        -- A window, not a join: the plan must not depend on how many rows the planner expects.
        SELECT *, count(*) OVER (PARTITION BY id) - 1 AS blockers FROM (
            SELECT * FROM made
            UNION ALL
            SELECT delivery, NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM joined WHERE waits
        ) AS both_kinds
    )
    INSERT INTO postroom.deliveries (
        id, seq, name, version, subscriber, handler, keys, links, place, blockers, state, ticket, created_at)
    SELECT id, seq, name, version, subscriber, handler, keys, links, id, blockers,
        CASE WHEN blockers = 0 THEN 'ready' ELSE 'waiting' END,
        CASE WHEN blockers = 0 THEN nextval('postroom.tickets') END, moment
    FROM (SELECT * FROM counted WHERE seq IS NOT NULL ORDER BY id) AS ordered;
END $$;
