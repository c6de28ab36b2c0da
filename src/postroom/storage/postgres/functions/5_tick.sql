-- A worker's tick, which calls the functions for numbering, routing, key queues and claims.

CREATE FUNCTION postroom.next_due() RETURNS timestamptz
LANGUAGE plpgsql AS $$
BEGIN
    RETURN least(
        (SELECT due_at FROM postroom.delayed_messages ORDER BY due_at LIMIT 1),
        (SELECT resumes_at FROM postroom.deliveries WHERE resumes_at IS NOT NULL ORDER BY resumes_at LIMIT 1));
END $$;

-- Appends the timers, and puts back the deliveries, whose time has come. Rows that a commit holds are
-- left for the next tick: this one must not wait. Returns the deliveries' lanes.
CREATE FUNCTION postroom.release_due(moment timestamptz, batch integer, with_timers boolean) RETURNS bigint[]
LANGUAGE plpgsql AS $$
DECLARE
    d postroom.deliveries;
    advanced bigint[];
BEGIN
    IF with_timers THEN
        WITH fired AS (
            DELETE FROM postroom.delayed_messages WHERE seq = ANY (ARRAY(
                SELECT seq FROM postroom.delayed_messages WHERE due_at <= moment
                ORDER BY due_at, seq + 0 LIMIT batch FOR UPDATE SKIP LOCKED))
            RETURNING *
        )
        INSERT INTO postroom.log
        SELECT nextval('postroom.positions'), seq, name FROM (SELECT * FROM fired ORDER BY due_at, seq) AS ordered;
    END IF;
    FOR d IN
        SELECT * FROM (
            SELECT * FROM postroom.deliveries WHERE resumes_at <= moment
            ORDER BY resumes_at LIMIT batch FOR UPDATE SKIP LOCKED
        ) AS due ORDER BY place
    LOOP
        advanced := array_append(advanced, d.lane);
        IF d.holds_keys THEN
            IF d.blockers > 0 THEN  -- it was claimed with a run, and these are the blockers that it had then
                d.blockers := (SELECT count(*) FROM postroom.key_queue WHERE key = ANY (d.keys) AND place = d.place AND waits);
            END IF;
            UPDATE postroom.deliveries
            SET resumes_at = NULL, blockers = d.blockers, state = CASE WHEN d.blockers = 0 THEN 'ready' ELSE 'waiting' END,
                ticket = CASE WHEN d.blockers = 0 THEN nextval('postroom.tickets') END
            WHERE id = d.id;
        ELSIF d.state = 'parked' AND postroom.is_place_free(d) THEN
            PERFORM postroom.take_old_place(d);
        ELSE
            PERFORM postroom.rejoin_queues(d);
        END IF;
    END LOOP;
    RETURN advanced;
END $$;

-- Hands released keys on, numbers, releases what is due, routes and claims, under one short lock. It is one
-- statement with a small reply, so a worker that freezes cannot keep the lock.
CREATE FUNCTION postroom.tick(request jsonb, routes jsonb, watermarks jsonb) RETURNS text
LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off
SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
    me text := request->>'worker';
    batch integer := request->'batch';
    frontier bigint := request->'frontier';
    stalled text[] := ARRAY(SELECT jsonb_array_elements_text(request->'stalled'));
    epoch text;
    head jsonb;
    seen pg_snapshot;
    floor bigint := 0;
    claim_marks jsonb := '{}';
    claimed_at bigint;
    moment timestamptz;
    snapshot pg_snapshot;
    paused text[];
    released postroom.released_keys[];
    advanced bigint[];
    numbering record;
    routing record;
    claiming record;
    next_due timestamptz;
BEGIN
    PERFORM postroom.lock();
    SELECT pg_current_snapshot(), ARRAY(SELECT handler FROM postroom.paused_handlers ORDER BY handler)
    INTO snapshot, paused FROM postroom.worker_leases WHERE id = me;
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;
    moment := coalesce((request->>'now')::timestamptz, clock_timestamp());
    epoch := postroom.epoch();
    IF watermarks->>'epoch' = epoch THEN
        seen := watermarks->>'seen';
        floor := watermarks->'floor';
        claim_marks := coalesce(watermarks->'claims', '{}');
    ELSIF watermarks ? 'epoch' THEN
        -- The server has restarted. It may have lost commits, in a restore or a failover to a standby that lagged.
        IF postroom.is_lost(watermarks->'head') THEN
            RETURN NULL;  -- the worker's claims belong to a history that is gone, so it must start afresh
        END IF;
        frontier := least(frontier, postroom.first_unrouted(me, stalled) - 1);
        routes := '[]';  -- their seqs may now be those of other messages
    END IF;

    WITH newer AS (
        DELETE FROM postroom.released_keys v WHERE xid >= coalesce(pg_snapshot_xmax(seen), '0') RETURNING v
    ), late AS (
        DELETE FROM postroom.released_keys v WHERE xid = ANY (ARRAY(SELECT pg_snapshot_xip(seen))) RETURNING v
    )
    SELECT array_agg(v) INTO released FROM (TABLE newer UNION ALL TABLE late) AS both_kinds;
    IF released IS NOT NULL THEN
        PERFORM postroom.wake_parked(v) FROM unnest(released) AS v
        WHERE v.wake AND (SELECT true FROM postroom.deliveries WHERE state = 'parked' AND keys[1] = v.keys[1] LIMIT 1);
        advanced := postroom.leave_queues(released);
    END IF;

    numbering := postroom.number(seen, floor, {NUMBERING_BATCH});
    next_due := postroom.next_due();
    IF next_due <= moment THEN
        -- A timer joins the log behind all that has committed, since some of that may have been routed ahead.
        advanced := advanced || postroom.release_due(moment, batch, numbering.numbered < {NUMBERING_BATCH});
        next_due := postroom.next_due();
    END IF;
    routing := postroom.route(me, frontier, stalled, batch, routes, moment);
    claimed_at := postroom.microseconds(coalesce((request->>'now')::timestamptz, clock_timestamp()));
    claiming := postroom.claim(me, request->'demand', paused, claimed_at, routes, advanced, claim_marks);
    SELECT jsonb_build_object('position', position, 'id', (SELECT id FROM postroom.messages WHERE seq = l.seq)) INTO head
    FROM postroom.log l ORDER BY position DESC LIMIT 1;

    RETURN {pack TickReply WITH
        claims := claiming.claims,
        frontier := routing.frontier,
        unrouted := routing.more OR numbering.numbered >= {NUMBERING_BATCH},
        unclaimed := claiming.more,
        next_due := least(extract(epoch FROM next_due - moment), (claiming.next_due - claimed_at) / 1e6),
        now := postroom.microseconds(clock_timestamp()),
        wrote := pg_current_xact_id_if_assigned() IS NOT NULL,
        watermarks := json_build_object(
            'epoch', epoch, 'seen', snapshot, 'floor', numbering.floor, 'claims', claiming.marks, 'head', head)};
END $$;
