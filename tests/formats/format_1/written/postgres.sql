SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE SCHEMA postroom;

CREATE FUNCTION postroom.advance(INOUT marks jsonb, batch integer, patient boolean, OUT more boolean) RETURNS record
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    epoch text := postroom.epoch();
    seen pg_snapshot;
    floor bigint := 0;
    snapshot pg_snapshot := pg_current_snapshot();
    last bigint := (SELECT max(seq) FROM postroom.messages);
BEGIN
    more := false;
    IF patient AND EXISTS (SELECT FROM postroom.workers WHERE expires_at > clock_timestamp()) THEN
        RETURN;
    END IF;
    IF marks->>'epoch' = epoch THEN
        seen := marks->>'seen';
        floor := marks->'floor';
    END IF;
    IF EXISTS (SELECT FROM postroom.unnumbered(seen, floor, 1)) THEN
        PERFORM postroom.lock();
        SELECT n.floor, n.numbered >= batch INTO last, more FROM postroom.number(seen, floor, batch) AS n;
    END IF;
    marks := jsonb_build_object('epoch', epoch, 'seen', snapshot, 'floor', coalesce(last, 0));
END $$;

CREATE FUNCTION postroom.append(batch jsonb, moment timestamp with time zone, OUT seqs bigint[], OUT present text[], OUT duplicates text[]) RETURNS record
    LANGUAGE plpgsql
    AS $$
DECLARE
    inserted text[];
    conflicts text[];
BEGIN
    WITH added AS (
        INSERT INTO postroom.messages (
            id, name, version, kind, payload, size, created_at, actor, correlation_id, causation_id,
            saga_id, headers, sagas, stream, stream_version, digest, nonce, due_at, sender)
        SELECT m->>0, m->>1, (m->2)::integer, m->>3, (m->>4)::json, (m->5)::integer, (m->>6)::timestamptz,
            m->>7, m->>8, m->>9, m->>10, (m->>11)::json, (m->>12)::json, m->>13, (m->>14)::integer,
            m->>15, (m->>16)::bigint,
            coalesce((m->>18)::timestamptz, moment + make_interval(secs => (m->>17)::float8)), m->>19
        FROM jsonb_array_elements(batch) AS m
        ON CONFLICT (id) DO NOTHING
        RETURNING seq, id, name, due_at
    ), arrived AS (
        INSERT INTO postroom.arrivals (seq, name) SELECT seq, name FROM added WHERE due_at IS NULL
    ), delayed AS (
        INSERT INTO postroom.timers SELECT seq, name, due_at FROM added WHERE due_at IS NOT NULL
    )
    SELECT coalesce(array_agg(id), '{}'), array_agg(seq) INTO inserted, seqs FROM added;

    IF cardinality(inserted) < jsonb_array_length(batch) THEN
        present := ARRAY(SELECT m->>0 FROM jsonb_array_elements(batch) AS m EXCEPT SELECT unnest(inserted));
        SELECT array_agg(old.id), array_agg(old.id) FILTER (
            WHERE old.name <> m->>1 OR NOT coalesce(old.digest = m->>15, old.payload::text = m->>4, false))
        INTO duplicates, conflicts
        FROM jsonb_array_elements(batch) AS m,
            LATERAL (SELECT * FROM postroom.messages WHERE id = m->>0 LIMIT 1) AS old
        WHERE old.nonce IS DISTINCT FROM (m->>16)::bigint;
        IF conflicts IS NOT NULL THEN
            RAISE SQLSTATE 'PR001' USING MESSAGE = 'reused', DETAIL = to_json(conflicts);
        END IF;
    END IF;
END $$;

CREATE FUNCTION postroom.be_durable() RETURNS text
    LANGUAGE sql
    AS $$
    SELECT CASE WHEN current_setting('synchronous_commit') = 'off'
        THEN set_config('synchronous_commit', 'on', true) END
$$;

CREATE FUNCTION postroom.claim(me text, free integer, idle boolean, paused text[], INOUT passed bigint, OUT claims json, OUT more boolean) RETURNS record
    LANGUAGE plpgsql
    AS $$
DECLARE
    ids bigint[];
    tickets bigint[];
    suspect integer;
BEGIN
    SELECT array_agg(id), array_agg(ticket), array_position(array_agg(crashes >= 2), true)
    INTO ids, tickets, suspect
    FROM (
        SELECT id, ticket, crashes FROM postroom.deliveries d
        WHERE state = 'ready' AND ticket > passed AND handler <> ALL (paused) AND version <= (
            SELECT version FROM postroom.abilities
            WHERE worker = me AND name = d.name AND subscriber = d.subscriber AND runs)
        ORDER BY ticket LIMIT free
    ) AS ready;
    more := coalesce(cardinality(ids), 0) = free OR suspect IS NOT NULL;
    IF suspect IS NOT NULL THEN
        ids := ids[:CASE WHEN suspect = 1 AND idle THEN 1 ELSE suspect - 1 END];
    END IF;
    IF more THEN
        passed := coalesce(tickets[cardinality(ids)], passed);
    ELSE
        SELECT last_value - (NOT is_called)::integer INTO passed FROM postroom.tickets;
    END IF;

    IF ids <> '{}' THEN
        WITH claimed AS (
            UPDATE postroom.deliveries SET state = 'running', worker = me WHERE id = ANY (ids) RETURNING *
        )
        SELECT json_agg(json_build_array(
            id, ticket, seq, subscriber, attempts, crashes, keys IS NOT NULL, keys || links <> '{}', overdue
        ) ORDER BY ticket) INTO claims FROM claimed;
    END IF;
END $$;

CREATE FUNCTION postroom.commit(batch jsonb) RETURNS text
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    moment timestamptz := coalesce((batch->>'now')::timestamptz, clock_timestamp());
    subjects text[];
    seqs bigint[];
    present text[];
    detail text;
BEGIN
    IF batch ? 'lock_timeout' THEN
        PERFORM set_config('lock_timeout', batch->>'lock_timeout', true), postroom.be_durable();
    END IF;
    IF batch ? 'finishes' THEN
        PERFORM postroom.finish(batch->'finishes', moment);
    END IF;
    IF batch ? 'streams' THEN
        SELECT array_agg(s->>2) INTO subjects
        FROM jsonb_array_elements(batch->'streams') AS s
        WHERE s->>2 <> (SELECT id FROM postroom.messages WHERE stream = s->>0 AND stream_version = (s->1)::integer);
        IF subjects IS NOT NULL THEN
            RAISE SQLSTATE 'PR001' USING MESSAGE = 'stale', DETAIL = to_json(subjects);
        END IF;
    END IF;
    IF batch ? 'messages' THEN
        SELECT * INTO seqs, present, subjects FROM postroom.append(batch->'messages', moment);
    END IF;
    IF batch ? 'writes' THEN
        PERFORM postroom.write(batch->'writes', present, moment);
    END IF;
    IF batch ? 'cancels' THEN
        DELETE FROM postroom.timers WHERE seq = ANY (ARRAY(
            SELECT (SELECT seq FROM postroom.messages WHERE id = c)
            FROM jsonb_array_elements_text(batch->'cancels') AS c));
    END IF;
    RETURN json_build_array('committed', subjects, seqs);
EXCEPTION
    WHEN SQLSTATE 'PR001' THEN
        GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
        RETURN json_build_array(SQLERRM, detail::json, NULL);
    WHEN unique_violation THEN  -- another writer of a stream committed after the check above
        RETURN json_build_array('stale', NULL, NULL);
END $$;

CREATE FUNCTION postroom.epoch() RETURNS text
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    IF pg_is_in_recovery() THEN
        RETURN NULL;
    END IF;
    RETURN extract(epoch FROM pg_postmaster_start_time())::text || '/' || 'postroom.arrivals'::regclass::oid::text
        || '/' || (SELECT id::text FROM postroom.incarnation LIMIT 1);
END $$;

CREATE FUNCTION postroom.finish(batch jsonb, moment timestamp with time zone) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    fenced text[];
BEGIN
    WITH f AS (
        SELECT (f->0)::bigint AS id, f->>1 AS worker, (f->2)::bigint AS ticket, f->>3 AS state,
            (f->4)::integer AS attempts, f->>5 AS error, f->>6 AS code, f->>7 AS result, f->>8 AS traceback,
            (f->>9)::float8 AS delay, (f->10)::boolean AS lets_go, (f->11)::boolean AS wake,
            nullif(f->12, 'null') AS keys, f->>3 IN ('done', 'rejected', 'skipped') AS final
        FROM jsonb_array_elements(batch) AS f
    ), ended AS (
        DELETE FROM postroom.deliveries d USING f
        WHERE f.final AND d.id = ANY (ARRAY[f.id])
            AND (d.worker, d.ticket) IS NOT DISTINCT FROM (f.worker, f.ticket)
        RETURNING d.id, d.seq, d.handler, d.keys, d.links, d.place, f.state, f.attempts, f.error, f.code,
            f.result, f.wake
    ), kept AS (
        UPDATE postroom.deliveries d
        SET state = f.state, attempts = f.attempts, error = f.error, worker = NULL, crashes = 0,
            in_line = NOT f.lets_go, due_at = moment + make_interval(secs => f.delay),
            keys = CASE WHEN f.keys IS NULL THEN d.keys ELSE ARRAY(SELECT jsonb_array_elements_text(f.keys)) END
        FROM f
        WHERE NOT f.final AND d.id = ANY (ARRAY[f.id])
            AND (d.worker, d.ticket) IS NOT DISTINCT FROM (f.worker, f.ticket)
        RETURNING d.id, d.seq, d.keys, d.place, f.ticket, f.attempts, f.error, f.traceback, f.lets_go
    ), recorded AS (
        INSERT INTO postroom.outcomes
        SELECT seq, id, handler, state, attempts, keys, error, code, result::json, moment FROM ended
    ), failed AS (
        INSERT INTO postroom.failures
        SELECT seq, id, ticket, attempts, error, traceback, moment FROM kept WHERE traceback IS NOT NULL
    ), vacated AS (
        INSERT INTO postroom.vacancies (place, keys, wake)
        SELECT place, keys || links, wake FROM ended WHERE keys || links <> '{}'
        UNION ALL
        SELECT place, keys, false FROM kept WHERE lets_go AND keys <> '{}'
    )
    SELECT array_agg(id::text) INTO fenced
    FROM (SELECT id FROM f EXCEPT ALL (SELECT id FROM ended UNION ALL SELECT id FROM kept)) AS missing;
    IF fenced IS NOT NULL THEN
        RAISE SQLSTATE 'PR001' USING MESSAGE = 'fenced', DETAIL = to_json(fenced);
    END IF;
END $$;

CREATE FUNCTION postroom.first_unrouted(me text, stalled text[]) RETURNS bigint
    LANGUAGE sql STABLE
    AS $$
    SELECT min((
        SELECT position FROM postroom.log
        WHERE name = ANY (ARRAY[c.name]) AND position > c.position ORDER BY name, position LIMIT 1))
    FROM postroom.worker_cursors c WHERE c.worker = me AND c.name <> ALL (stalled)
$$;

CREATE FUNCTION postroom.forget(former text, kept text[], whole boolean, operator text, moment timestamp with time zone) RETURNS TABLE(host text, pid integer)
    LANGUAGE plpgsql
    SET jit TO 'off'
    AS $$
BEGIN
    PERFORM postroom.lock();
    -- The marker `*Name` goes or stays with its class. A command's handler is known only by its deliveries.
    RETURN QUERY
    SELECT w.host, w.pid FROM postroom.workers w
    WHERE expires_at > clock_timestamp() AND (
        EXISTS (
            SELECT FROM postroom.abilities
            WHERE worker = w.id AND subscriber = former AND name <> ALL (kept) AND ltrim(name, '*') <> ALL (kept))
        OR EXISTS (
            SELECT FROM postroom.deliveries JOIN postroom.abilities a USING (name, subscriber)
            WHERE a.worker = w.id AND handler = former AND name <> ALL (kept)));
    IF FOUND THEN
        RETURN;
    END IF;

    WITH ended AS (
        DELETE FROM postroom.deliveries WHERE id = ANY (ARRAY(
            SELECT id FROM postroom.deliveries WHERE handler = former AND name <> ALL (kept)
            FOR UPDATE SKIP LOCKED))
        RETURNING *
    ), vacated AS (
        INSERT INTO postroom.vacancies (place, keys) SELECT place, keys || links FROM ended WHERE keys || links <> '{}'
    )
    INSERT INTO postroom.outcomes (seq, delivery, handler, state, attempts, keys, error, finished_at)
    SELECT seq, id, handler, 'discarded', attempts, keys, coalesce(error, 'its handler was forgotten'), moment
    FROM ended;
    DELETE FROM postroom.cursors
    WHERE subscriber = former AND name <> ALL (kept) AND ltrim(name, '*') <> ALL (kept);
    DELETE FROM postroom.pauses WHERE handler = former AND whole;
    INSERT INTO postroom.actions (action, subject, actor, done_at) VALUES ('forget', former, operator, moment);
END $$;

CREATE FUNCTION postroom.head() RETURNS bigint
    LANGUAGE plpgsql
    SET jit TO 'off'
    AS $$
BEGIN
    IF EXISTS (SELECT FROM postroom.arrivals) THEN
        PERFORM postroom.lock();
        PERFORM postroom.number(NULL, 0, NULL);
    END IF;
    RETURN coalesce((SELECT max(position) FROM postroom.log), 0);
END $$;

CREATE FUNCTION postroom.is_lost(entry jsonb) RETURNS boolean
    LANGUAGE sql STABLE
    AS $$
    SELECT entry->>0 IS NOT NULL AND NOT EXISTS (
        SELECT FROM postroom.log JOIN postroom.messages USING (seq)
        WHERE position = (entry->>0)::bigint AND id = entry->>1)
$$;


SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE postroom.vacancies (
    place bigint NOT NULL,
    keys text[] NOT NULL COLLATE pg_catalog."C",
    wake boolean DEFAULT false NOT NULL,
    xid xid8 DEFAULT pg_current_xact_id() NOT NULL
);

CREATE FUNCTION postroom.leave_lines(leaving postroom.vacancies[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    headless text[];
    floors bigint[];
BEGIN
    WITH turn AS MATERIALIZED (
        SELECT unnest(keys) AS key, place, wake FROM unnest(leaving)
    ), gone AS (
        DELETE FROM postroom.turns t USING turn v
        WHERE t.key = ANY (ARRAY[v.key]) AND t.place = v.place
        RETURNING t.key, t.place, t.waits, v.wake
    )
    -- Woken deliveries have earlier places. Otherwise, starting past our own skips the dead rows.
    SELECT array_agg(key), array_agg(CASE WHEN wake THEN 0 ELSE place END) INTO headless, floors
    FROM gone WHERE NOT waits;

    WITH promoted AS (
        UPDATE postroom.turns t SET waits = false WHERE ctid = ANY (ARRAY(
            SELECT (SELECT ctid FROM postroom.turns WHERE key = h.key AND place > h.floor ORDER BY place LIMIT 1)
            FROM unnest(headless, floors) AS h (key, floor)))
        RETURNING t.delivery, t.place
    ), gains AS (
        SELECT delivery, place, count(*) AS lines FROM promoted GROUP BY place, delivery ORDER BY place
    )
    UPDATE postroom.deliveries d
    SET blockers = d.blockers - g.lines,
        state = CASE WHEN d.blockers = g.lines THEN 'ready' ELSE d.state END,
        ticket = CASE WHEN d.blockers = g.lines THEN nextval('postroom.tickets') END
    FROM gains g WHERE d.id = ANY (ARRAY[g.delivery]) AND d.place = g.place;
END $$;

CREATE FUNCTION postroom.left_to_others(me text, first bigint, last bigint, stalled text[]) RETURNS bigint
    LANGUAGE plpgsql STABLE
    AS $$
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

CREATE FUNCTION postroom.lock() RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    -- A stricter level would keep the snapshot from before the lock, and number messages out of order.
    IF current_setting('transaction_isolation') <> 'read committed' THEN
        RAISE 'postroom''s own connections need default_transaction_isolation = ''read committed''';
    END IF;
    IF pg_is_in_recovery() THEN
        RAISE read_only_sql_transaction USING MESSAGE = 'the server is a standby';
    END IF;
    PERFORM pg_advisory_xact_lock(x'706f7374726f6f6d'::bigint), postroom.be_durable();
    IF NOT EXISTS (SELECT FROM postroom.incarnation) THEN
        INSERT INTO postroom.incarnation DEFAULT VALUES;
    END IF;
END $$;

CREATE FUNCTION postroom.next_due() RETURNS timestamp with time zone
    LANGUAGE plpgsql
    AS $$
BEGIN
    RETURN least(
        (SELECT due_at FROM postroom.timers ORDER BY due_at LIMIT 1),
        (SELECT due_at FROM postroom.deliveries WHERE due_at IS NOT NULL ORDER BY due_at LIMIT 1));
END $$;

CREATE FUNCTION postroom.number(seen pg_snapshot, INOUT floor bigint, batch integer, OUT numbered integer) RETURNS record
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION postroom.peek(me text, frontier bigint, stalled text[], batch integer, bytes integer, marks jsonb) RETURNS TABLE("position" bigint, seq bigint, id text, name text, version integer, kind text, payload json, created_at timestamp with time zone, actor text, correlation_id text, causation_id text, saga_id text, headers json, sagas json, stream text, stream_version integer)
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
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
    ), behind AS MATERIALIZED (
        -- Once for each name: while an old snapshot is open, a cursor has a long chain of dead versions.
        SELECT jsonb_object_agg(name, (
            SELECT min(c.position) FROM postroom.worker_cursors c WHERE c.worker = me AND c.name = n.name))
        FROM (SELECT DISTINCT name FROM ahead) AS n
    ), wanted AS (
        SELECT a.position, m.*, sum(m.size) OVER (ORDER BY a.position, a.seq) - m.size AS before
        FROM ahead a, LATERAL (SELECT * FROM postroom.messages WHERE seq = a.seq LIMIT 1) AS m
        WHERE a.name <> ALL (stalled) AND (TABLE behind)->>a.name IS NOT NULL
            AND (((TABLE behind)->>a.name)::bigint < a.position) IS NOT false
    )
    SELECT position, seq, id, name, version, kind, payload, created_at, actor, correlation_id, causation_id,
        saga_id, headers, sagas, stream, stream_version
    FROM wanted WHERE before < bytes ORDER BY position, seq;
END $$;

CREATE TABLE postroom.process_documents (
    collection text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    revision bigint NOT NULL,
    version integer NOT NULL,
    status text NOT NULL COLLATE pg_catalog."C",
    data json NOT NULL,
    correlation_id text NOT NULL COLLATE pg_catalog."C",
    updated_at timestamp with time zone NOT NULL
)
WITH (fillfactor='80');

CREATE FUNCTION postroom.read_documents(wanted jsonb) RETURNS SETOF postroom.process_documents
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
BEGIN
    RETURN QUERY
    SELECT d.* FROM jsonb_array_elements(wanted) WITH ORDINALITY AS given (w, place) LEFT JOIN LATERAL (
        SELECT * FROM postroom.process_documents WHERE collection = w->>0 AND id = w->>1 LIMIT 1
    ) AS d ON true
    ORDER BY place;
END $$;

CREATE FUNCTION postroom.read_streams(ranges jsonb) RETURNS TABLE(head integer, head_id text, marked text, cells text)
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
BEGIN
    RETURN QUERY
    SELECT newest.stream_version, newest.id::text,
        (SELECT m.id::text FROM postroom.messages m WHERE m.stream = r.stream AND m.stream_version = r.after),
        (SELECT string_agg(
            m.version || ' ' || m.name || chr(31) || CASE WHEN m.size <= r.largest THEN m.payload::text ELSE '' END,
            chr(31) ORDER BY m.stream_version)
        FROM postroom.messages m
        WHERE m.stream = r.stream AND m.stream_version > r.after AND m.stream_version <= r.until)
    FROM (
        SELECT place, e->>0 AS stream, (e->1)::integer AS after, (e->2)::integer AS until,
            (e->3)::integer AS largest
        FROM jsonb_array_elements(ranges) WITH ORDINALITY AS given (e, place)
    ) AS r LEFT JOIN LATERAL (
        SELECT m.stream_version, m.id FROM postroom.messages m
        WHERE m.stream = r.stream ORDER BY m.stream_version DESC LIMIT 1
    ) AS newest ON true
    ORDER BY r.place;
END $$;

CREATE FUNCTION postroom.refuse_commit() RETURNS integer
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE SQLSTATE 'PR002' USING MESSAGE = 'postroom commits this transaction itself';
END $$;

CREATE TABLE postroom.deliveries (
    id bigint NOT NULL,
    seq bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    version integer NOT NULL,
    subscriber text NOT NULL COLLATE pg_catalog."C",
    handler text NOT NULL COLLATE pg_catalog."C",
    keys text[] COLLATE pg_catalog."C",
    links text[] NOT NULL COLLATE pg_catalog."C",
    place bigint NOT NULL,
    in_line boolean DEFAULT true NOT NULL,
    blockers integer NOT NULL,
    state text NOT NULL,
    ticket bigint,
    worker text COLLATE pg_catalog."C",
    due_at timestamp with time zone,
    overdue boolean DEFAULT false NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    crashes integer DEFAULT 0 NOT NULL,
    error text,
    created_at timestamp with time zone NOT NULL
);

CREATE FUNCTION postroom.rejoin_lines(first postroom.deliveries) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    moving postroom.deliveries[] := ARRAY[first];
    d postroom.deliveries;
    lines integer;
BEGIN
    FOR d IN
        SELECT * FROM postroom.deliveries
        WHERE seq = first.seq AND place > first.place AND state || '' = 'waiting' ORDER BY place
    LOOP
        IF EXISTS (SELECT FROM unnest(moving) AS m WHERE m.links && d.links) THEN
            moving := moving || d;
        END IF;
    END LOOP;
    PERFORM postroom.leave_lines(ARRAY(
        SELECT (m.place, m.keys || m.links, false, NULL)::postroom.vacancies FROM unnest(moving) AS m));

    FOREACH d IN ARRAY moving LOOP
        d.place := nextval('postroom.places');
        WITH joined AS (
            INSERT INTO postroom.turns
            SELECT k, d.place, d.id, EXISTS (SELECT FROM postroom.turns WHERE key = k)
            FROM unnest(d.keys || d.links) AS k
            RETURNING waits
        )
        SELECT count(*) INTO lines FROM joined WHERE waits;
        UPDATE postroom.deliveries
        SET place = d.place, in_line = true, blockers = lines, due_at = NULL,
            overdue = overdue OR state = 'parked',
            state = CASE WHEN lines = 0 THEN 'ready' ELSE 'waiting' END,
            ticket = CASE WHEN lines = 0 THEN nextval('postroom.tickets') END
        WHERE id = d.id;
    END LOOP;
END $$;

CREATE FUNCTION postroom.release_due(moment timestamp with time zone, batch integer, with_timers boolean) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    d postroom.deliveries;
BEGIN
    IF with_timers THEN
        WITH fired AS (
            DELETE FROM postroom.timers WHERE seq = ANY (ARRAY(
                SELECT seq FROM postroom.timers WHERE due_at <= moment
                ORDER BY due_at, seq + 0 LIMIT batch FOR UPDATE SKIP LOCKED))
            RETURNING *
        )
        INSERT INTO postroom.log
        SELECT nextval('postroom.positions'), seq, name FROM (SELECT * FROM fired ORDER BY due_at, seq) AS ordered;
    END IF;
    FOR d IN
        SELECT * FROM (
            SELECT * FROM postroom.deliveries WHERE due_at <= moment
            ORDER BY due_at LIMIT batch FOR UPDATE SKIP LOCKED
        ) AS due ORDER BY place
    LOOP
        IF d.in_line THEN
            UPDATE postroom.deliveries SET state = 'ready', due_at = NULL, ticket = nextval('postroom.tickets')
            WHERE id = d.id;
        ELSE
            PERFORM postroom.rejoin_lines(d);
        END IF;
    END LOOP;
END $$;

CREATE FUNCTION postroom.route(me text, INOUT frontier bigint, stalled text[], batch integer, routes jsonb, moment timestamp with time zone, OUT more boolean) RETURNS record
    LANGUAGE plpgsql
    AS $$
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

    WITH reached AS (
        SELECT l.position, l.seq, l.name, r->>2 AS subscriber, r, n
        FROM jsonb_array_elements(routes) WITH ORDINALITY AS given (r, n)
        CROSS JOIN LATERAL (SELECT * FROM postroom.log WHERE seq = (r->0)::bigint LIMIT 1) AS l
        WHERE l.position <= frontier
    ), passed AS MATERIALIZED (
        -- Once for each cursor, as in peek.
        SELECT jsonb_object_agg(ARRAY[name, subscriber]::text, (
            SELECT c.position FROM postroom.cursors c WHERE c.name = used.name AND c.subscriber = used.subscriber))
        FROM (SELECT DISTINCT name, subscriber FROM reached) AS used
    ), due AS (
        SELECT * FROM reached WHERE position > ((TABLE passed)->>(ARRAY[name, subscriber]::text))::bigint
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

CREATE FUNCTION postroom.subscribe(app_name text, renames jsonb, additions jsonb) RETURNS void
    LANGUAGE plpgsql
    SET jit TO 'off'
    AS $$
DECLARE
    former text;
    current text;
    head bigint;
BEGIN
    PERFORM postroom.lock();
    FOR former, current IN SELECT r->>0, r->>1 FROM jsonb_array_elements(renames) AS r LOOP
        WITH old AS (DELETE FROM postroom.cursors WHERE subscriber = former RETURNING *)
        INSERT INTO postroom.cursors AS c SELECT name, current, position, since, app_name FROM old
        ON CONFLICT (name, subscriber) DO UPDATE SET position = greatest(c.position, excluded.position);
        WITH old AS (DELETE FROM postroom.pauses WHERE handler = former RETURNING 1)
        INSERT INTO postroom.pauses SELECT current FROM old ON CONFLICT DO NOTHING;
        UPDATE postroom.deliveries
        SET handler = current, subscriber = CASE WHEN subscriber = '' THEN '' ELSE current END
        WHERE id IN (SELECT id FROM postroom.deliveries WHERE handler = former FOR UPDATE SKIP LOCKED);
    END LOOP;

    IF EXISTS (SELECT FROM jsonb_array_elements(additions) AS a WHERE a->>2 IS NULL) THEN
        head := postroom.head();
    END IF;
    INSERT INTO postroom.cursors
    SELECT a->>0, a->>1, since, since, app_name
    FROM jsonb_array_elements(additions) AS a, coalesce((a->>2)::bigint, head) AS since
    ON CONFLICT DO NOTHING;
END $$;

CREATE FUNCTION postroom.tick(request jsonb, routes jsonb, marks jsonb) RETURNS text
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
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
    passed bigint := 0;
    moment timestamptz;
    snapshot pg_snapshot;
    paused text[];
    vacated postroom.vacancies[];
    numbering record;
    routing record;
    claiming record;
    next_due timestamptz;
BEGIN
    PERFORM postroom.lock();
    SELECT pg_current_snapshot(), ARRAY(SELECT handler FROM postroom.pauses ORDER BY handler)
    INTO snapshot, paused FROM postroom.workers WHERE id = me;
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;
    moment := coalesce((request->>'now')::timestamptz, clock_timestamp());
    epoch := postroom.epoch();
    IF marks->>'epoch' = epoch THEN
        seen := marks->>'seen';
        floor := marks->'floor';
        -- What was passed over while its handler was paused must be looked at again.
        passed := CASE WHEN marks->'paused' = to_jsonb(paused) THEN (marks->'passed')::bigint ELSE 0 END;
    ELSIF marks ? 'epoch' THEN
        -- A restart, but perhaps a restore, or a failover to a standby that lagged.
        IF postroom.is_lost(marks->'head') THEN
            RETURN NULL;  -- the worker's claims belong to a history that is gone, so it must start afresh
        END IF;
        frontier := least(frontier, postroom.first_unrouted(me, stalled) - 1);
        routes := '[]';  -- their seqs may now be those of other messages
    END IF;

    WITH newer AS (
        DELETE FROM postroom.vacancies v WHERE xid >= coalesce(pg_snapshot_xmax(seen), '0') RETURNING v
    ), late AS (
        DELETE FROM postroom.vacancies v WHERE xid = ANY (ARRAY(SELECT pg_snapshot_xip(seen))) RETURNING v
    )
    SELECT array_agg(v) INTO vacated FROM (TABLE newer UNION ALL TABLE late) AS both_kinds;
    IF vacated IS NOT NULL THEN
        PERFORM postroom.wake_parked(v) FROM unnest(vacated) AS v WHERE v.wake;
        PERFORM postroom.leave_lines(vacated);
    END IF;

    numbering := postroom.number(seen, floor, batch);
    next_due := postroom.next_due();
    IF next_due <= moment THEN
        -- A timer joins the log behind all that was sent before it was due.
        PERFORM postroom.release_due(moment, batch, numbering.numbered < batch OR NOT EXISTS (
            SELECT FROM (SELECT seq FROM postroom.arrivals WHERE seq > numbering.floor ORDER BY seq LIMIT 1) AS a
            WHERE (SELECT created_at FROM postroom.messages WHERE seq = a.seq) <= next_due));
        next_due := postroom.next_due();
    END IF;
    routing := postroom.route(me, frontier, stalled, batch, routes, moment);
    claiming := postroom.claim(me, (request->'free')::integer, (request->'idle')::boolean, paused, passed);
    SELECT jsonb_build_array(position, (SELECT id FROM postroom.messages WHERE seq = l.seq)) INTO head
    FROM postroom.log l ORDER BY position DESC LIMIT 1;

    RETURN json_build_array(
        claiming.claims, routing.frontier, routing.more OR numbering.numbered >= batch, claiming.more,
        extract(epoch FROM next_due - moment), pg_current_xact_id_if_assigned() IS NOT NULL,
        json_build_object(
            'epoch', epoch, 'seen', snapshot, 'floor', numbering.floor, 'passed', claiming.passed,
            'paused', paused, 'head', head));
END $$;

CREATE FUNCTION postroom.unnumbered(seen pg_snapshot, floor bigint, batch integer) RETURNS TABLE(seq bigint, name text, address tid)
    LANGUAGE sql STABLE
    AS $$
    SELECT seq, name, ctid FROM postroom.arrivals WHERE xid >= pg_snapshot_xmax(seen) AND seq + 0 <= floor
    UNION ALL
    SELECT seq, name, ctid FROM postroom.arrivals
    WHERE xid = ANY (ARRAY(SELECT pg_snapshot_xip(seen))) AND seq + 0 <= floor
    UNION ALL
    (SELECT seq, name, ctid FROM postroom.arrivals WHERE seq > floor ORDER BY seq LIMIT batch)
$$;

CREATE FUNCTION postroom.wake_parked(waker postroom.vacancies) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    WITH woken AS (
        UPDATE postroom.deliveries d
        SET state = 'waiting', in_line = true, due_at = NULL, (keys, blockers) = (
            SELECT array_agg(k), count(*) FROM unnest(d.keys) AS k WHERE k = ANY (waker.keys))
        WHERE state = 'parked' AND keys[1] = waker.keys[1] AND place < waker.place
        RETURNING id, place, keys
    )
    INSERT INTO postroom.turns SELECT k, place, id, true FROM woken, unnest(woken.keys) AS k;
END $$;

CREATE FUNCTION postroom.write(batch jsonb, present text[], moment timestamp with time zone) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    stale text[];
BEGIN
    WITH w AS (
        SELECT w->>0 AS collection, w->>1 AS id, (w->>2)::bigint AS read, (w->3)::bigint AS revision,
            (w->4)::integer AS version, w->>5 AS status, (w->>6)::json AS data, w->>7 AS correlation_id,
            w->>8 AS action, w->>9 AS actor
        FROM jsonb_array_elements(batch) AS w
        WHERE (w->>10 = ANY (present)) IS NOT true AND (w->>8 IS NULL OR (
            SELECT true FROM postroom.actions
            WHERE subject = (w->>0) || '/' || (w->>1) AND revision = (w->3)::bigint LIMIT 1) IS NULL)
    ), inserted AS (
        INSERT INTO postroom.process_documents
        SELECT collection, id, revision, version, status, data, correlation_id, moment FROM w WHERE read IS NULL
        ON CONFLICT (collection, id) DO UPDATE SET revision = excluded.revision
        WHERE process_documents.revision = excluded.revision
        RETURNING revision
    ), updated AS (
        UPDATE postroom.process_documents d
        SET revision = w.revision, version = w.version, status = w.status, data = w.data,
            correlation_id = w.correlation_id, updated_at = moment
        FROM w
        WHERE w.read IS NOT NULL AND w.data IS NOT NULL AND d.revision IN (w.read, w.revision)
            AND d.collection = ANY (ARRAY[w.collection]) AND d.id = w.id
        RETURNING w.revision
    ), deleted AS (
        DELETE FROM postroom.process_documents d USING w
        WHERE w.data IS NULL AND d.revision = w.read
            AND d.collection = ANY (ARRAY[w.collection]) AND d.id = w.id
        RETURNING w.revision
    ), recorded AS (
        INSERT INTO postroom.actions (action, subject, actor, done_at, revision)
        SELECT action, collection || '/' || id, actor, moment, revision FROM w WHERE action IS NOT NULL
    )
    SELECT array_agg(revision::text) INTO stale
    FROM (SELECT revision FROM w EXCEPT ALL (TABLE inserted UNION ALL TABLE updated UNION ALL TABLE deleted)) AS missing;
    IF stale IS NOT NULL THEN
        RAISE SQLSTATE 'PR001' USING MESSAGE = 'stale', DETAIL = to_json(stale);
    END IF;
END $$;

CREATE TABLE postroom.abilities (
    worker text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    subscriber text NOT NULL COLLATE pg_catalog."C",
    version integer NOT NULL,
    runs boolean NOT NULL
);

CREATE TABLE postroom.actions (
    id bigint NOT NULL,
    action text NOT NULL,
    subject text NOT NULL COLLATE pg_catalog."C",
    actor text,
    done_at timestamp with time zone NOT NULL,
    revision bigint
);

ALTER TABLE postroom.actions ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME postroom.actions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE postroom.arrivals (
    seq bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    xid xid8 DEFAULT pg_current_xact_id() NOT NULL
);

CREATE TABLE postroom.checkpoints (
    generation bigint NOT NULL,
    model text NOT NULL COLLATE pg_catalog."C",
    version integer NOT NULL,
    kind text NOT NULL,
    state text DEFAULT 'new'::text NOT NULL,
    "position" bigint DEFAULT 0 NOT NULL,
    owner text COLLATE pg_catalog."C",
    error text
)
WITH (fillfactor='50');

ALTER TABLE postroom.checkpoints ALTER COLUMN generation ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME postroom.checkpoints_generation_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE postroom.cursors (
    name text NOT NULL COLLATE pg_catalog."C",
    subscriber text NOT NULL COLLATE pg_catalog."C",
    "position" bigint NOT NULL,
    since bigint NOT NULL,
    app text NOT NULL
)
WITH (fillfactor='50');

CREATE TABLE postroom.failures (
    seq bigint NOT NULL,
    delivery bigint NOT NULL,
    ticket bigint NOT NULL,
    attempt integer NOT NULL,
    error text NOT NULL,
    traceback text NOT NULL,
    failed_at timestamp with time zone NOT NULL
);

CREATE TABLE postroom.followed (
    model text NOT NULL COLLATE pg_catalog."C",
    version integer NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C"
);

CREATE TABLE postroom.followers (
    model text NOT NULL COLLATE pg_catalog."C",
    version integer NOT NULL,
    worker text NOT NULL COLLATE pg_catalog."C"
);

CREATE UNLOGGED TABLE postroom.incarnation (
    id uuid DEFAULT gen_random_uuid() NOT NULL
);

CREATE TABLE postroom.log (
    "position" bigint NOT NULL,
    seq bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C"
);

CREATE TABLE postroom.manifest (
    number integer NOT NULL,
    record text NOT NULL
);

CREATE TABLE postroom.messages (
    seq bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    version integer NOT NULL,
    kind text NOT NULL,
    payload json,
    size integer NOT NULL,
    created_at timestamp with time zone NOT NULL,
    actor text COLLATE pg_catalog."C",
    correlation_id text NOT NULL COLLATE pg_catalog."C",
    causation_id text COLLATE pg_catalog."C",
    sender text,
    saga_id text,
    headers json,
    sagas json,
    stream text COLLATE pg_catalog."C",
    stream_version integer,
    digest text,
    nonce bigint,
    due_at timestamp with time zone
);

ALTER TABLE postroom.messages ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME postroom.messages_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE postroom.migrations (
    number integer NOT NULL
);

CREATE TABLE postroom.outcomes (
    seq bigint NOT NULL,
    delivery bigint NOT NULL,
    handler text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL,
    attempts integer NOT NULL,
    keys text[] COLLATE pg_catalog."C",
    error text,
    code text,
    result json,
    finished_at timestamp with time zone NOT NULL
);

CREATE TABLE postroom.pauses (
    handler text NOT NULL COLLATE pg_catalog."C"
);

CREATE SEQUENCE postroom.places
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

CREATE SEQUENCE postroom.positions
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

CREATE TABLE postroom.snapshots (
    stream text NOT NULL COLLATE pg_catalog."C",
    stream_version integer NOT NULL,
    event_id text NOT NULL,
    shape text NOT NULL,
    state text NOT NULL
);

CREATE SEQUENCE postroom.tickets
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

CREATE TABLE postroom.timers (
    seq bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    due_at timestamp with time zone NOT NULL
);

CREATE TABLE postroom.turns (
    key text NOT NULL COLLATE pg_catalog."C",
    place bigint NOT NULL,
    delivery bigint NOT NULL,
    waits boolean NOT NULL
);

CREATE TABLE postroom.view_documents (
    generation bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    body json NOT NULL
)
WITH (fillfactor='80');

CREATE VIEW postroom.worker_cursors AS
 SELECT a.worker,
    c.name,
    c.subscriber,
    c."position"
   FROM (postroom.abilities a
     JOIN postroom.cursors c USING (name, subscriber));

CREATE TABLE postroom.workers (
    id text NOT NULL COLLATE pg_catalog."C",
    app text NOT NULL,
    host text NOT NULL,
    pid integer NOT NULL,
    concurrency integer NOT NULL,
    lease double precision NOT NULL,
    started_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL
);

CREATE TABLE public.ledger (
    stream text,
    version integer,
    amount text
);

INSERT INTO postroom.abilities VALUES
	('01a2c07d-510c-7a0f-b440-0bbc2325cfaa', 'SoldOut', 'shop.forward.SoldOut', 1, true),
	('01a2c07d-510c-7a0f-b440-0bbc2325cfaa', 'Reorder', '', 1, true),
	('01a2c07d-510c-7a0f-b440-0bbc2325cfaa', 'Expired', 'Checkout', 1, true),
	('01a2c07d-510c-7a0f-b440-0bbc2325cfaa', 'Labelled', 'Checkout', 1, true),
	('01a2c07d-510c-7a0f-b440-0bbc2325cfaa', 'Ordered', 'Checkout', 1, true),
	('01a2c07d-510c-7a0f-b440-0bbc2325cfaa', 'Paid', 'Checkout', 1, true),
	('01a2c07d-510c-7a0f-b440-0bbc2325cfaa', 'Deposit', '', 1, true),
	('01a2c07d-510c-7a0f-b440-0bbc2325cfaa', 'Invoiced', 'shop.mail', 1, true),
	('01a2c07d-510c-7a0f-b440-0bbc2325cfaa', 'Invoiced', 'shop.archive', 1, true),
	('01a2c07d-510c-7a0f-b440-0bbc2325cfaa', 'PrintLabel', '', 1, true),
	('01a2c07d-510c-7a0f-b440-0bbc2325cfaa', 'app://reserve', '', 1, true),
	('01a2c07d-510c-7a0f-b440-0bbc2325cfaa', 'app://pick', '', 1, true),
	('01a2c07d-510c-7a0f-b440-0bbc2325cfaa', 'app://ship', '', 1, true),
	('01a2c07d-510c-7a0f-b440-0bbc2325cfaa', 'postroom.cancel_slip', '', 1, true),
	('01a2c07d-510c-7a0f-b440-0bbc2325cfaa', 'postroom.remote_step', '', 1, true),
	('01a2c07d-510c-7a0f-b440-0bbc2325cfaa', 'postroom.withdraw_step', '', 1, true);

INSERT INTO postroom.actions OVERRIDING SYSTEM VALUE VALUES
	(1, 'prune', '2026-12-29 06:29:24.318184+00:00', NULL, '2026-12-29 06:29:24.322799+00', NULL),
	(2, 'pause', 'shop.print_label', 'operator', '2026-12-29 06:29:24.776227+00', NULL),
	(3, 'claim', 'slip/answered', 'picker', '2026-12-29 06:29:25.174702+00', 4399185710638353295);

INSERT INTO postroom.arrivals VALUES
	(45, 'Deposited', '960'),
	(46, 'Deposit', '963'),
	(49, 'Reorder', '972'),
	(50, 'postroom.remote_step', '974');

INSERT INTO postroom.checkpoints OVERRIDING SYSTEM VALUE VALUES
	(1, 'Balance', 1, 'view', 'serving', 17, '01a2c07d-438e-7167-a095-362fd6fa9da6', NULL),
	(2, 'ledger', 1, 'projection', 'serving', 17, '01a2c07d-438e-7167-a095-362fd6fa9da6', NULL);

INSERT INTO postroom.cursors VALUES
	('Expired', 'Checkout', 0, 0, 'shop'),
	('app://ship', '', 0, 0, 'shop'),
	('postroom.cancel_slip', '', 0, 0, 'shop'),
	('postroom.withdraw_step', '', 0, 0, 'shop'),
	('*SoldOut', 'shop.forward.SoldOut', 0, 0, 'shop'),
	('*Expired', 'Checkout', 0, 0, 'shop'),
	('*Labelled', 'Checkout', 0, 0, 'shop'),
	('*Ordered', 'Checkout', 0, 0, 'shop'),
	('*Paid', 'Checkout', 0, 0, 'shop'),
	('*Invoiced', 'shop.mail', 0, 0, 'shop'),
	('*Invoiced', 'shop.archive', 0, 0, 'shop'),
	('Labelled', 'Checkout', 13, 0, 'shop'),
	('Ordered', 'Checkout', 20, 0, 'shop'),
	('Invoiced', 'shop.archive', 18, 0, 'shop'),
	('Paid', 'Checkout', 21, 0, 'shop'),
	('Invoiced', 'shop.mail', 18, 0, 'shop'),
	('PrintLabel', '', 25, 0, 'shop'),
	('app://reserve', '', 28, 0, 'shop'),
	('app://pick', '', 30, 0, 'shop'),
	('postroom.remote_step', '', 31, 0, 'shop'),
	('Reorder', '', 37, 0, 'shop'),
	('SoldOut', 'shop.forward.SoldOut', 36, 0, 'shop'),
	('Deposit', '', 38, 0, 'shop');

INSERT INTO postroom.deliveries VALUES
	(12, 19, 'Invoiced', 1, 'shop.archive', 'shop.archive', '{}', '{postroom:after:19:shop.mail>shop.archive}', 12, true, 1, 'waiting', NULL, NULL, NULL, false, 0, 0, NULL, '2026-12-29 06:29:24.847578+00'),
	(11, 19, 'Invoiced', 1, 'shop.mail', 'shop.mail', '{}', '{postroom:after:19:shop.mail>shop.archive}', 11, false, 0, 'dead', 11, NULL, NULL, false, 1, 0, 'ConnectionError: The mail server does not answer.', '2026-12-29 06:29:24.847578+00'),
	(15, 22, 'Paid', 1, 'Checkout', 'Checkout', '{"postroom:saga:Checkout:paid early"}', '{}', 15, false, 0, 'parked', 14, NULL, '2027-01-28 06:29:24.894855+00', false, 0, 0, 'Checkout ''paid early'' has not started.', '2026-12-29 06:29:24.847578+00'),
	(18, 25, 'PrintLabel', 1, '', 'shop.print_label', '{}', '{}', 18, true, 0, 'ready', 17, NULL, NULL, false, 0, 0, NULL, '2026-12-29 06:29:24.956823+00'),
	(19, 27, 'PrintLabel', 1, '', 'shop.print_label', '{}', '{}', 19, true, 0, 'ready', 18, NULL, NULL, false, 0, 0, NULL, '2026-12-29 06:29:24.956823+00'),
	(27, 40, 'Deposit', 1, '', 'shop.deposit', '{ada}', '{}', 27, true, 1, 'waiting', NULL, NULL, NULL, false, 0, 0, NULL, '2026-12-29 06:29:25.187067+00'),
	(28, 41, 'Deposit', 1, '', 'shop.deposit', '{ada}', '{}', 28, true, 1, 'waiting', NULL, NULL, NULL, false, 0, 0, NULL, '2026-12-29 06:29:25.187067+00'),
	(26, 39, 'Deposit', 1, '', 'shop.deposit', '{ada}', '{}', 26, true, 0, 'retrying', 25, NULL, '2026-12-29 06:33:39.058574+00', false, 1, 0, 'ConnectionError: The bank does not answer.', '2026-12-29 06:29:25.187067+00'),
	(29, 42, 'SoldOut', 1, 'shop.forward.SoldOut', 'shop.forward.SoldOut', '{}', '{}', 29, true, 0, 'retrying', 26, NULL, '2026-12-29 06:33:50.553493+00', false, 1, 0, 'ConnectionError: The partner does not answer.', '2026-12-29 06:29:25.193272+00'),
	(30, 43, 'Reorder', 1, '', 'shop.forward.Reorder', '{}', '{}', 30, true, 0, 'retrying', 27, NULL, '2026-12-29 06:34:24.715634+00', false, 1, 0, 'ConnectionError: The partner does not answer.', '2026-12-29 06:29:25.193272+00'),
	(31, 44, 'Deposit', 1, '', 'shop.deposit', '{bob}', '{}', 31, true, 0, 'running', 28, '01a2c07d-510c-7a0f-b440-0bbc2325cfaa', NULL, false, 0, 0, NULL, '2026-12-29 06:29:28.132119+00');

INSERT INTO postroom.failures VALUES
	(19, 11, 11, 1, 'ConnectionError: The mail server does not answer.', 'Traceback (most recent call last):
  File "runner.py", line 107, in _run
    result = await attempt.handler.run(message, attempt)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  File "checks.py", line 21, in run_with
    result = await super().run_with(leading, message, attempt)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  File "shop.py", line 194, in mail
    raise ConnectionError("The mail server does not answer.")
ConnectionError: The mail server does not answer.
', '2026-12-29 06:29:24.872252+00'),
	(39, 26, 25, 1, 'ConnectionError: The bank does not answer.', 'Traceback (most recent call last):
  File "runner.py", line 107, in _run
    result = await attempt.handler.run(message, attempt)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  File "checks.py", line 21, in run_with
    result = await super().run_with(leading, message, attempt)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  File "shop.py", line 184, in deposit
    raise ConnectionError("The bank does not answer.")
ConnectionError: The bank does not answer.
', '2026-12-29 06:29:25.191541+00'),
	(42, 29, 26, 1, 'ConnectionError: The partner does not answer.', 'Traceback (most recent call last):
  File "runner.py", line 107, in _run
    result = await attempt.handler.run(message, attempt)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  File "checks.py", line 21, in run_with
    result = await super().run_with(leading, message, attempt)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  File "forwarding.py", line 93, in forward
    answer = await _send(attempt, address, waits)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  File "forwarding.py", line 111, in _send
    return await transport.send(address, body, {**HEADERS, "prefer": "wait=0"} if waits else HEADERS)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  File "shop.py", line 165, in send
    raise ConnectionError("The partner does not answer.")
ConnectionError: The partner does not answer.
', '2026-12-29 06:29:25.21099+00'),
	(43, 30, 27, 1, 'ConnectionError: The partner does not answer.', 'Traceback (most recent call last):
  File "runner.py", line 107, in _run
    result = await attempt.handler.run(message, attempt)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  File "checks.py", line 21, in run_with
    result = await super().run_with(leading, message, attempt)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  File "forwarding.py", line 93, in forward
    answer = await _send(attempt, address, waits)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  File "forwarding.py", line 111, in _send
    return await transport.send(address, body, {**HEADERS, "prefer": "wait=0"} if waits else HEADERS)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  File "shop.py", line 165, in send
    raise ConnectionError("The partner does not answer.")
ConnectionError: The partner does not answer.
', '2026-12-29 06:29:25.23165+00');

INSERT INTO postroom.followed VALUES
	('Balance', 1, 'Deposited'),
	('ledger', 1, 'Deposited');

INSERT INTO postroom.followers VALUES
	('Balance', 1, '01a2c07d-510c-7a0f-b440-0bbc2325cfaa'),
	('ledger', 1, '01a2c07d-510c-7a0f-b440-0bbc2325cfaa');

INSERT INTO postroom.incarnation VALUES
	('fd7dc9c6-1b34-480f-8b40-db0f19ab32fa');

INSERT INTO postroom.log VALUES
	(2, 2, 'Deposited'),
	(4, 4, 'Deposited'),
	(6, 6, 'Deposited'),
	(8, 8, 'Deposited'),
	(10, 10, 'Deposited'),
	(11, 11, 'Ordered'),
	(13, 14, 'Labelled'),
	(14, 15, 'Paid'),
	(15, 16, 'Deposit'),
	(16, 17, 'Deposited'),
	(17, 18, 'Deposited'),
	(18, 19, 'Invoiced'),
	(19, 20, 'Ordered'),
	(20, 21, 'Ordered'),
	(21, 22, 'Paid'),
	(22, 23, 'app://reserve'),
	(23, 24, 'app://reserve'),
	(24, 25, 'PrintLabel'),
	(25, 27, 'PrintLabel'),
	(26, 29, 'app://reserve'),
	(27, 30, 'app://pick'),
	(28, 31, 'app://reserve'),
	(29, 32, 'app://pick'),
	(30, 33, 'app://pick'),
	(31, 35, 'postroom.remote_step'),
	(32, 38, 'TokenKept'),
	(33, 39, 'Deposit'),
	(34, 40, 'Deposit'),
	(35, 41, 'Deposit'),
	(36, 42, 'SoldOut'),
	(37, 43, 'Reorder'),
	(38, 44, 'Deposit');



INSERT INTO postroom.messages OVERRIDING SYSTEM VALUE VALUES
	(2, '01a2c07d-3ff8-77ab-9dbb-826b5e878494', 'Deposited', 1, 'event', '{"amount":"1.00"}', 17, '2026-12-29 06:29:23.530938+00', NULL, 'pruned', 'pruned', 'shop.deposit', NULL, NULL, NULL, 'Account/ada', 1, NULL, NULL, NULL),
	(4, '01a2c07d-409f-7229-9989-8d57be8f6616', 'Deposited', 1, 'event', '{"amount":"2.00"}', 17, '2026-12-29 06:29:23.728271+00', NULL, 'deposit-2.00', 'deposit-2.00', 'shop.deposit', NULL, NULL, NULL, 'Account/ada', 2, NULL, NULL, NULL),
	(6, '01a2c07d-40e5-7473-a276-07cb6dd16a81', 'Deposited', 1, 'event', '{"amount":"3.00"}', 17, '2026-12-29 06:29:23.794527+00', NULL, 'deposit-3.00', 'deposit-3.00', 'shop.deposit', NULL, NULL, NULL, 'Account/ada', 3, NULL, NULL, NULL),
	(8, '01a2c07d-414d-74fa-9273-39ac26dccb61', 'Deposited', 1, 'event', '{"amount":"4.00"}', 17, '2026-12-29 06:29:23.894401+00', NULL, 'deposit-4.00', 'deposit-4.00', 'shop.deposit', NULL, NULL, NULL, 'Account/ada', 4, NULL, NULL, NULL),
	(10, '01a2c07d-41b2-78e6-bd62-e23ef82cf64d', 'Deposited', 1, 'event', '{"amount":"5.00"}', 17, '2026-12-29 06:29:23.991526+00', NULL, 'deposit-5.00', 'deposit-5.00', 'shop.deposit', NULL, NULL, NULL, 'Account/ada', 5, NULL, NULL, NULL),
	(11, '01a2c07d-41d3-7216-b063-7adfb917f517', 'Ordered', 1, 'event', '{"order":"long ago"}', 20, '2026-12-29 06:29:24.05102+00', NULL, '01a2c07d-41d3-7216-b063-7adfb917f517', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(13, '01a2c07d-41f8-7003-a2d9-276a41c1cbcd', 'Expired', 1, 'event', '{}', 2, '2026-12-29 06:29:24.07455+00', NULL, '01a2c07d-41d3-7216-b063-7adfb917f517', '01a2c07d-41d3-7216-b063-7adfb917f517', 'Checkout', 'long ago', NULL, '{"instances":{"Checkout":["long ago","b13147c0b5d3"]},"sender":["Checkout","long ago","b13147c0b5d3"],"to":["Checkout","long ago","b13147c0b5d3"],"timeout":true}', NULL, NULL, NULL, NULL, '2026-12-31 06:29:24.090821+00'),
	(14, '01a2c07d-422c-757b-9bb8-78343039072a', 'Labelled', 1, 'event', '{}', 2, '2026-12-29 06:29:24.140138+00', NULL, '01a2c07d-41d3-7216-b063-7adfb917f517', '01a2c07d-41f7-7cf7-92d5-bfb743e6b9f4', 'shop.print_label', 'long ago', NULL, '{"instances":{"Checkout":["long ago","b13147c0b5d3"]}}', NULL, NULL, NULL, NULL, NULL),
	(15, '01a2c07d-428b-70f6-99e1-4cc2b2da364d', 'Paid', 1, 'event', '{"order":"long ago"}', 20, '2026-12-29 06:29:24.234926+00', NULL, '01a2c07d-428b-70f6-99e1-4cc2b2da364d', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 'pruned', 'Deposit', 1, 'command', NULL, 33, '2026-12-29 06:29:23.419298+00', NULL, 'pruned', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'f725ea6282485275a3f47f46505bf725', 327499327825482205, NULL),
	(3, 'deposit-2.00', 'Deposit', 1, 'command', NULL, 33, '2026-12-29 06:29:23.633097+00', NULL, 'deposit-2.00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '6be6f67dd58b17dac9506c46d6d693bc', 3239355405444229767, NULL),
	(5, 'deposit-3.00', 'Deposit', 1, 'command', NULL, 33, '2026-12-29 06:29:23.763295+00', NULL, 'deposit-3.00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '874c9de7d67f181c622c7799a764b2e2', 385932818569440017, NULL),
	(7, 'deposit-4.00', 'Deposit', 1, 'command', NULL, 33, '2026-12-29 06:29:23.837541+00', NULL, 'deposit-4.00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '436271147cd656242a8421bca03e66b2', 1027492581292778502, NULL),
	(9, 'deposit-5.00', 'Deposit', 1, 'command', NULL, 33, '2026-12-29 06:29:23.966223+00', NULL, 'deposit-5.00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '25ee7971eb3e790a07351d1f66675052', 409247404391031593, NULL),
	(16, 'done', 'Deposit', 1, 'command', '{"account":"bob","amount":"20.00"}', 34, '2026-12-29 06:29:24.541429+00', NULL, 'done', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '01942e81ee707652837216385c1098f9', 202031646209005582, NULL),
	(17, '01a2c07d-445a-7420-9aac-a063462c940e', 'Deposited', 1, 'event', '{"amount":"20.00"}', 18, '2026-12-29 06:29:24.677759+00', NULL, 'done', 'done', 'shop.deposit', NULL, NULL, NULL, 'Account/bob', 1, NULL, NULL, NULL),
	(18, '01a2c07d-4497-79cc-812a-be2816fa7abe', 'Deposited', 1, 'event', '{"amount":"6.00"}', 17, '2026-12-29 06:29:24.759504+00', 'teller', '01a2c07d-4497-79cc-812a-be2816fa7abe', NULL, NULL, NULL, NULL, NULL, 'Account/ada', 6, NULL, NULL, NULL),
	(19, 'dead', 'Invoiced', 1, 'event', '{"number":7}', 12, '2026-12-29 06:29:24.780377+00', 'ada', 'dead', NULL, NULL, NULL, '{"language":"Español"}', NULL, NULL, NULL, '0018d09b9eab5cddac271acc061c59d8', 1838634723884652392, NULL),
	(20, 'paused', 'Ordered', 1, 'event', '{"order":"paid in time"}', 24, '2026-12-29 06:29:24.788061+00', NULL, 'paused', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '59184cdd78298f8b392e593f679d9734', 1367720704096947475, NULL),
	(21, '01a2c07d-44bd-7a23-add6-bee7f05feefc', 'Ordered', 1, 'event', '{"order":"never paid"}', 22, '2026-12-29 06:29:24.797531+00', NULL, '01a2c07d-44bd-7a23-add6-bee7f05feefc', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(22, 'parked', 'Paid', 1, 'event', '{"order":"paid early"}', 22, '2026-12-29 06:29:24.810859+00', NULL, 'parked', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '24de4ef6abc53d1ce3d3b5ba4492619f', 3532496921460275026, NULL),
	(23, 'answered', 'app://reserve', 1, 'command', '{"task":"run","slip_id":null,"document":{"price":"39.90","stamps":[]},"kind":"Parcel","version":1,"plan":"a84c118c651b943ac41b0bb13e0eb030"}', 140, '2026-12-29 06:29:24.827924+00', NULL, 'answered', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'b321a7442d19b7ab1e08dde28d333d78', 1115130758350483866, NULL),
	(24, 'cancelled', 'app://reserve', 1, 'command', '{"task":"run","slip_id":null,"document":{"price":"39.90","stamps":[]},"kind":"Parcel","version":1,"plan":"a84c118c651b943ac41b0bb13e0eb030"}', 140, '2026-12-29 06:29:24.864575+00', NULL, 'cancelled', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'b321a7442d19b7ab1e08dde28d333d78', 2381927196203853810, NULL),
	(25, '01a2c07d-450d-71ba-bb2b-c04183eaf1c9', 'PrintLabel', 1, 'command', '{}', 2, '2026-12-29 06:29:24.867189+00', NULL, 'paused', 'paused', 'Checkout', 'paid in time', NULL, '{"instances":{"Checkout":["paid in time","583391fff817"]},"sender":["Checkout","paid in time","583391fff817"]}', NULL, NULL, NULL, NULL, NULL),
	(26, '01a2c07d-450d-7399-9beb-89c22ddec5eb', 'Expired', 1, 'event', '{}', 2, '2026-12-29 06:29:24.867189+00', NULL, 'paused', 'paused', 'Checkout', 'paid in time', NULL, '{"instances":{"Checkout":["paid in time","583391fff817"]},"sender":["Checkout","paid in time","583391fff817"],"to":["Checkout","paid in time","583391fff817"],"timeout":true}', NULL, NULL, NULL, NULL, '2026-12-31 06:29:24.894855+00'),
	(27, '01a2c07d-450e-7ce1-8555-b8f7fe70c7b7', 'PrintLabel', 1, 'command', '{}', 2, '2026-12-29 06:29:24.867275+00', NULL, '01a2c07d-44bd-7a23-add6-bee7f05feefc', '01a2c07d-44bd-7a23-add6-bee7f05feefc', 'Checkout', 'never paid', NULL, '{"instances":{"Checkout":["never paid","dc67814cd0e3"]},"sender":["Checkout","never paid","dc67814cd0e3"]}', NULL, NULL, NULL, NULL, NULL),
	(28, '01a2c07d-450e-7e76-ac29-9a533fea95f0', 'Expired', 1, 'event', '{}', 2, '2026-12-29 06:29:24.867275+00', NULL, '01a2c07d-44bd-7a23-add6-bee7f05feefc', '01a2c07d-44bd-7a23-add6-bee7f05feefc', 'Checkout', 'never paid', NULL, '{"instances":{"Checkout":["never paid","dc67814cd0e3"]},"sender":["Checkout","never paid","dc67814cd0e3"],"to":["Checkout","never paid","dc67814cd0e3"],"timeout":true}', NULL, NULL, NULL, NULL, '2026-12-31 06:29:24.894855+00'),
	(29, 'missed', 'app://reserve', 1, 'command', '{"task":"run","slip_id":null,"document":{"price":"39.90","stamps":[]},"kind":"Parcel","version":1,"plan":"a84c118c651b943ac41b0bb13e0eb030"}', 140, '2026-12-29 06:29:24.892582+00', NULL, 'missed', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'b321a7442d19b7ab1e08dde28d333d78', 70990013850340721, NULL),
	(30, '01a2c07d-452b-70cd-8e11-ac221d7ccdc6', 'app://pick', 1, 'command', '{"task":"run","slip_id":"answered","document":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel","version":1,"plan":""}', 124, '2026-12-29 06:29:24.906888+00', NULL, 'answered', 'answered', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(31, 'at customs', 'app://reserve', 1, 'command', '{"task":"run","slip_id":null,"document":{"price":"39.90","stamps":[]},"kind":"Parcel","version":1,"plan":"fa6e89b201fc26d6cd7948e155820c77"}', 140, '2026-12-29 06:29:24.910542+00', NULL, 'at customs', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'c753ef979bbef42800b6ea4e75036af6', 3627479285680732741, NULL),
	(32, '01a2c07d-4530-7064-a329-ae99638a8afc', 'app://pick', 1, 'command', '{"task":"run","slip_id":"cancelled","document":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel","version":1,"plan":""}', 125, '2026-12-29 06:29:24.911928+00', NULL, 'cancelled', 'cancelled', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(33, '01a2c07d-4580-7f25-a38d-b770c7272918', 'app://pick', 1, 'command', '{"task":"run","slip_id":"missed","document":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel","version":1,"plan":""}', 122, '2026-12-29 06:29:24.992832+00', NULL, 'missed', 'missed', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(34, '01a2c07d-45ca-70cb-94cb-e3df25993fe3', 'app://pick', 1, 'command', '{"task":"deadline","slip_id":"answered","document":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel","version":1,"plan":""}', 129, '2026-12-29 06:29:25.065918+00', NULL, 'answered', '01a2c07d-452b-70cd-8e11-ac221d7ccdc6', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2027-01-05 06:29:25.065918+00'),
	(35, '01a2c07d-45cc-701b-9d2d-14143329c08e', 'postroom.remote_step', 1, 'command', '{"task":"run","slip_id":"at customs","document":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel","version":1,"plan":""}', 126, '2026-12-29 06:29:25.066382+00', NULL, 'at customs', 'at customs', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(36, '01a2c07d-45cc-7b39-8108-3635220ecdb5', 'app://pick', 1, 'command', '{"task":"deadline","slip_id":"cancelled","document":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel","version":1,"plan":""}', 130, '2026-12-29 06:29:25.068585+00', NULL, 'cancelled', '01a2c07d-4530-7064-a329-ae99638a8afc', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2027-01-05 06:29:25.068585+00'),
	(37, '01a2c07d-45f4-7db2-8202-ebd1c7526034', 'app://pick', 1, 'command', '{"task":"deadline","slip_id":"missed","document":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel","version":1,"plan":""}', 127, '2026-12-29 06:29:25.108691+00', NULL, 'missed', '01a2c07d-4580-7f25-a38d-b770c7272918', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2027-01-05 06:29:25.108691+00'),
	(42, 'forwarded', 'SoldOut', 1, 'event', '{"item":"lamp"}', 15, '2026-12-29 06:29:25.181875+00', NULL, 'forwarded', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '15a208c0ea8538cb9c9065305cd7799f', 796364218759685314, NULL),
	(43, 'addressed', 'Reorder', 1, 'command', '{"item":"lamp"}', 15, '2026-12-29 06:29:25.191015+00', NULL, 'addressed', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '15a208c0ea8538cb9c9065305cd7799f', 3103889490116516635, NULL),
	(38, 'token', 'TokenKept', 1, 'event', '{"token":"YXQgY3VzdG9tcw.GfmtkcvbFtH4t2b1WKIqf2McFfi-RQ6Y"}', 59, '2026-12-29 06:29:25.150897+00', NULL, 'token', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '550f4c676ccb3b8575856e36dd07b41c', 1403954519834936780, NULL),
	(39, 'retrying', 'Deposit', 1, 'command', '{"account":"ada","amount":"8.00"}', 33, '2026-12-29 06:29:25.1756+00', NULL, 'retrying', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '9943d705203b7744e2a25aa47ac4a2ae', 1847488634694023926, NULL),
	(40, 'second', 'Deposit', 1, 'command', '{"account":"ada","amount":"9.00"}', 33, '2026-12-29 06:29:25.1756+00', NULL, 'second', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '3fa545dd4eb53801007d0e80dfbd6968', 161544038587365648, NULL),
	(41, 'third', 'Deposit', 1, 'command', '{"account":"ada","amount":"10.00"}', 34, '2026-12-29 06:29:25.1756+00', NULL, 'third', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '7768abe3355685afedf04f8e22eb8bb6', 3582676452447854560, NULL),
	(44, 'running', 'Deposit', 1, 'command', '{"account":"bob","amount":"13.00"}', 34, '2026-12-29 06:29:27.999943+00', NULL, 'running', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '32b44106bce35439d68149fa5a80c142', 4051424034510568871, NULL),
	(45, '01a2c07d-5293-7656-9a3d-81557d93fe77', 'Deposited', 1, 'event', '{"amount":"7.00"}', 17, '2026-12-29 06:29:28.339252+00', 'teller', '01a2c07d-5293-7656-9a3d-81557d93fe77', NULL, NULL, NULL, NULL, NULL, 'Account/ada', 7, NULL, NULL, NULL),
	(46, 'queued', 'Deposit', 1, 'command', '{"account":"ada","amount":"11.00"}', 34, '2026-12-29 06:29:28.367265+00', NULL, 'queued', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'daa0d27ba13e0d3d8295c0809ed3a351', 3193409211636980571, NULL),
	(47, 'delayed', 'Deposit', 1, 'command', '{"account":"ada","amount":"12.00"}', 34, '2026-12-29 06:29:28.398+00', NULL, 'delayed', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'defbc729657f850f9f3ad71502fb5244', 2450947730398884157, '2026-12-30 06:29:28.398707+00'),
	(48, 'withdrawn', 'Deposit', 1, 'command', '{"account":"ada","amount":"99.00"}', 34, '2026-12-29 06:29:28.399836+00', NULL, 'withdrawn', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '38018e347d290b7ea93516750d603c1f', 3267074603847181312, '2026-12-30 06:29:28.402971+00'),
	(49, 'unaddressed', 'Reorder', 1, 'command', '{"item":"cup"}', 14, '2026-12-29 06:29:28.40915+00', NULL, 'unaddressed', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '318b851f12de6ecd7f55078069a11818', 407972758017311353, NULL),
	(50, 'unsent', 'postroom.remote_step', 1, 'command', '{"task":"run","slip_id":null,"document":{"price":"39.90","stamps":[]},"kind":"Parcel","version":1,"plan":"53974e2a49b3b632850d0e478b8e21f1"}', 140, '2026-12-29 06:29:28.411196+00', NULL, 'unsent', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '31739b6e50d564f0b5c4362239e7c39c', 2550732654823015866, NULL);

INSERT INTO postroom.migrations VALUES
	(1);

INSERT INTO postroom.outcomes VALUES
	(16, 10, 'shop.deposit', 'done', 1, '{bob}', NULL, NULL, '1', '2026-12-29 06:29:24.699838+00'),
	(20, 13, 'Checkout', 'done', 1, '{"postroom:saga:Checkout:paid in time"}', NULL, NULL, NULL, '2026-12-29 06:29:24.894855+00'),
	(21, 14, 'Checkout', 'done', 1, '{"postroom:saga:Checkout:never paid"}', NULL, NULL, NULL, '2026-12-29 06:29:24.894855+00'),
	(23, 16, 'app://reserve', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-29 06:29:24.914871+00'),
	(24, 17, 'app://reserve', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-29 06:29:24.919915+00'),
	(29, 20, 'app://reserve', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-29 06:29:24.993697+00'),
	(30, 21, 'app://pick', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-29 06:29:25.069434+00'),
	(31, 22, 'app://reserve', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-29 06:29:25.069434+00'),
	(32, 23, 'app://pick', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-29 06:29:25.069434+00'),
	(33, 24, 'app://pick', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-29 06:29:25.112599+00'),
	(35, 25, 'postroom.remote_step', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-29 06:29:25.123908+00');

INSERT INTO postroom.pauses VALUES
	('shop.print_label');

INSERT INTO postroom.process_documents VALUES
	('slip', 'missed', 3535513906335676322, 1, 'held', '{"id":"missed","document":{"data":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel"},"routes":[{"uri":"app://reserve","completed_at":"2026-12-29T06:29:24.992832Z"},{"uri":"app://pick"},{"uri":"app://ship"}],"on_error":null,"on_complete":null,"origin":{"correlation_id":"missed","actor":null,"headers":{},"sagas":{"saga_id":null,"sagas":{}}},"step":"01a2c07d-45f4-7db2-8202-ebd1c7526034","cause":"01a2c07d-4580-7f25-a38d-b770c7272918","status":"held","undos":[{"uri":"app://reserve","completed":true}],"item":{"id":"01a2c07d-45f4-7c31-8795-eacd7aad58e9","title":"Pick a parcel","form":{"type":"object","properties":{"bin":{"type":"integer","title":"Bin"}},"required":["bin"],"additionalProperties":false,"title":"Picked"},"form_name":"Picked","assignee":"pickers","deadline":"2027-01-05T06:29:25.108691Z","created_at":"2026-12-29T06:29:25.108691Z"},"history":[{"at":"2026-12-29T06:29:24.892582Z","action":"started"},{"at":"2026-12-29T06:29:24.992832Z","action":"done","uri":"app://reserve"},{"at":"2026-12-29T06:29:25.108691Z","action":"held","uri":"app://pick","detail":"Pick a parcel"}]}', 'missed', '2026-12-29 06:29:25.112599+00'),
	('saga:Checkout', 'long ago', 2049312162437667525, 1, 'pruned', '{}', '01a2c07d-41d3-7216-b063-7adfb917f517', '2026-12-29 06:29:24.250034+00'),
	('saga:Checkout', 'paid in time', 3151209421899347370, 1, 'running', '{"state":{"steps":["ordered"]},"run":"583391fff817","timeouts":["01a2c07d-450d-7399-9beb-89c22ddec5eb"],"parents":{}}', 'paused', '2026-12-29 06:29:24.894855+00'),
	('saga:Checkout', 'never paid', 712379345730823613, 1, 'running', '{"state":{"steps":["ordered"]},"run":"dc67814cd0e3","timeouts":["01a2c07d-450e-7e76-ac29-9a533fea95f0"],"parents":{}}', '01a2c07d-44bd-7a23-add6-bee7f05feefc', '2026-12-29 06:29:24.894855+00'),
	('slip', 'at customs', 3127916250095025136, 1, 'running', '{"id":"at customs","document":{"data":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel"},"routes":[{"uri":"app://reserve","completed_at":"2026-12-29T06:29:25.066382Z"},{"uri":"partner://customs"},{"uri":"app://ship"}],"on_error":null,"on_complete":null,"origin":{"correlation_id":"at customs","actor":null,"headers":{},"sagas":{"saga_id":null,"sagas":{}}},"step":null,"cause":"01a2c07d-45cc-701b-9d2d-14143329c08e","undos":[{"uri":"app://reserve","completed":true},{"uri":"partner://customs","completed":false,"call":"aebfacd57b2a2aa55f5fb5fa5b1ec0a7"}],"history":[{"at":"2026-12-29T06:29:24.910542Z","action":"started"},{"at":"2026-12-29T06:29:25.066382Z","action":"done","uri":"app://reserve"},{"at":"2026-12-29T06:29:25.110829Z","action":"sent","uri":"partner://customs"}],"call":{"secret":"GfmtkcvbFtH4t2b1WKIqf2McFfi-RQ6Y","since":"2026-12-29T06:29:25.066382Z"},"calls":{"aebfacd57b2a2aa55f5fb5fa5b1ec0a7":false}}', 'at customs', '2026-12-29 06:29:25.123908+00'),
	('slip', 'answered', 4399185710638353295, 1, 'held', '{"id":"answered","document":{"data":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel"},"routes":[{"uri":"app://reserve","completed_at":"2026-12-29T06:29:24.906888Z"},{"uri":"app://pick"},{"uri":"app://ship"}],"on_error":null,"on_complete":null,"origin":{"correlation_id":"answered","actor":null,"headers":{},"sagas":{"saga_id":null,"sagas":{}}},"step":"01a2c07d-45ca-70cb-94cb-e3df25993fe3","cause":"01a2c07d-452b-70cd-8e11-ac221d7ccdc6","status":"held","undos":[{"uri":"app://reserve","completed":true}],"item":{"id":"01a2c07d-45c9-7f65-9ad0-cf1155235b15","title":"Pick a parcel","form":{"type":"object","properties":{"bin":{"type":"integer","title":"Bin"}},"required":["bin"],"additionalProperties":false,"title":"Picked"},"form_name":"Picked","assignee":"pickers","deadline":"2027-01-05T06:29:25.065918Z","created_at":"2026-12-29T06:29:25.065918Z","claimed_by":"picker"},"history":[{"at":"2026-12-29T06:29:24.827924Z","action":"started"},{"at":"2026-12-29T06:29:24.906888Z","action":"done","uri":"app://reserve"},{"at":"2026-12-29T06:29:25.065918Z","action":"held","uri":"app://pick","detail":"Pick a parcel"},{"at":"2026-12-29T06:29:25.174062Z","action":"claimed","uri":"app://pick","actor":"picker"}]}', 'answered', '2026-12-29 06:29:25.174702+00'),
	('work_item', '01a2c07d-45cc-7a16-a593-b8dffce751f2', 632501017184742633, 1, 'open', '{"slip_id":"cancelled","uri":"app://pick","assignee":"pickers","claimed_by":null}', 'cancelled', '2026-12-29 06:29:25.069434+00'),
	('work_item', '01a2c07d-45c9-7f65-9ad0-cf1155235b15', 896364597276555009, 1, 'open', '{"slip_id":"answered","uri":"app://pick","assignee":"pickers","claimed_by":"picker"}', 'answered', '2026-12-29 06:29:25.174702+00'),
	('slip', 'cancelled', 760154106212871682, 1, 'held', '{"id":"cancelled","document":{"data":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel"},"routes":[{"uri":"app://reserve","completed_at":"2026-12-29T06:29:24.911928Z"},{"uri":"app://pick"},{"uri":"app://ship"}],"on_error":null,"on_complete":null,"origin":{"correlation_id":"cancelled","actor":null,"headers":{},"sagas":{"saga_id":null,"sagas":{}}},"step":"01a2c07d-45cc-7b39-8108-3635220ecdb5","cause":"01a2c07d-4530-7064-a329-ae99638a8afc","status":"held","undos":[{"uri":"app://reserve","completed":true}],"item":{"id":"01a2c07d-45cc-7a16-a593-b8dffce751f2","title":"Pick a parcel","form":{"type":"object","properties":{"bin":{"type":"integer","title":"Bin"}},"required":["bin"],"additionalProperties":false,"title":"Picked"},"form_name":"Picked","assignee":"pickers","deadline":"2027-01-05T06:29:25.068585Z","created_at":"2026-12-29T06:29:25.068585Z"},"history":[{"at":"2026-12-29T06:29:24.864575Z","action":"started"},{"at":"2026-12-29T06:29:24.911928Z","action":"done","uri":"app://reserve"},{"at":"2026-12-29T06:29:25.068585Z","action":"held","uri":"app://pick","detail":"Pick a parcel"}]}', 'cancelled', '2026-12-29 06:29:25.069434+00'),
	('work_item', '01a2c07d-45f4-7c31-8795-eacd7aad58e9', 4153172694239026158, 1, 'open', '{"slip_id":"missed","uri":"app://pick","assignee":"pickers","claimed_by":null}', 'missed', '2026-12-29 06:29:25.112599+00'),
	('forward', 'addressed', 282782434013657424, 1, 'sent', '{"to": "partner://east"}', 'addressed', '2026-12-29 06:29:25.222729+00'),
	('slip', 'unsent', 3198095728928228475, 1, 'running', '{"id":"unsent","document":{"data":{"price":"39.90","stamps":[]},"kind":"Parcel"},"routes":[{"uri":"partner://customs"}],"on_error":null,"on_complete":null,"origin":{"correlation_id":"unsent","actor":null,"headers":{},"sagas":{"saga_id":null,"sagas":{}}},"step":"unsent","cause":"unsent","history":[{"at":"2026-12-29T06:29:28.411196Z","action":"started"}],"call":{"secret":"mwCI1nwe-6f5PBXjFvbqTWrWeVXxCjUv","since":"2026-12-29T06:29:28.411196Z"},"calls":{"d36491d98deec60cad46bc18403269a4":false}}', 'unsent', '2026-12-29 06:29:28.412398+00');

INSERT INTO postroom.snapshots VALUES
	('Account/ada', 5, '01a2c07d-41b2-78e6-bd62-e23ef82cf64d', '["1c685e733414242925999135062ff591","Deposited"]', '{"amounts":["1.00","2.00","3.00","4.00","5.00"]}');

INSERT INTO postroom.timers VALUES
	(26, 'Expired', '2026-12-31 06:29:24.894855+00'),
	(28, 'Expired', '2026-12-31 06:29:24.894855+00'),
	(34, 'app://pick', '2027-01-05 06:29:25.065918+00'),
	(36, 'app://pick', '2027-01-05 06:29:25.068585+00'),
	(37, 'app://pick', '2027-01-05 06:29:25.108691+00'),
	(47, 'Deposit', '2026-12-30 06:29:28.398707+00');

INSERT INTO postroom.turns VALUES
	('postroom:after:19:shop.mail>shop.archive', 11, 11, false),
	('postroom:after:19:shop.mail>shop.archive', 12, 12, true),
	('ada', 26, 26, false),
	('ada', 27, 27, true),
	('ada', 28, 28, true),
	('bob', 31, 31, false);



INSERT INTO postroom.view_documents VALUES
	(1, 'bob', '{"total":"20.00"}'),
	(1, 'ada', '{"total":"21.00"}');

INSERT INTO postroom.workers VALUES
	('01a2c07d-510c-7a0f-b440-0bbc2325cfaa', 'shop', 'host', 1, 64, 0.5, '2000-01-01 00:00:00+00', '2000-01-01 00:00:00+00');

INSERT INTO public.ledger VALUES
	('Account/ada', 1, '1.00'),
	('Account/ada', 2, '2.00'),
	('Account/ada', 3, '3.00'),
	('Account/ada', 4, '4.00'),
	('Account/ada', 5, '5.00'),
	('Account/bob', 1, '20.00'),
	('Account/ada', 6, '6.00');

SELECT pg_catalog.setval('postroom.actions_id_seq', 3, true);

SELECT pg_catalog.setval('postroom.checkpoints_generation_seq', 2, true);

SELECT pg_catalog.setval('postroom.messages_seq_seq', 50, true);

SELECT pg_catalog.setval('postroom.places', 31, true);

SELECT pg_catalog.setval('postroom.positions', 38, true);

SELECT pg_catalog.setval('postroom.tickets', 28, true);

ALTER TABLE ONLY postroom.abilities
    ADD CONSTRAINT abilities_pkey PRIMARY KEY (worker, name, subscriber);

ALTER TABLE ONLY postroom.actions
    ADD CONSTRAINT actions_pkey PRIMARY KEY (id);

ALTER TABLE ONLY postroom.arrivals
    ADD CONSTRAINT arrivals_pkey PRIMARY KEY (seq);

ALTER TABLE ONLY postroom.checkpoints
    ADD CONSTRAINT checkpoints_pkey PRIMARY KEY (generation);

ALTER TABLE ONLY postroom.cursors
    ADD CONSTRAINT cursors_pkey PRIMARY KEY (name, subscriber);

ALTER TABLE ONLY postroom.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (id);

ALTER TABLE ONLY postroom.failures
    ADD CONSTRAINT failures_pkey PRIMARY KEY (seq, delivery, ticket);

ALTER TABLE ONLY postroom.followed
    ADD CONSTRAINT followed_pkey PRIMARY KEY (model, version, name);

ALTER TABLE ONLY postroom.followers
    ADD CONSTRAINT followers_pkey PRIMARY KEY (model, version, worker);

ALTER TABLE ONLY postroom.incarnation
    ADD CONSTRAINT incarnation_pkey PRIMARY KEY (id);

ALTER TABLE ONLY postroom.log
    ADD CONSTRAINT log_pkey PRIMARY KEY ("position");

ALTER TABLE ONLY postroom.log
    ADD CONSTRAINT log_seq_key UNIQUE (seq);

ALTER TABLE ONLY postroom.manifest
    ADD CONSTRAINT manifest_pkey PRIMARY KEY (number);

ALTER TABLE ONLY postroom.messages
    ADD CONSTRAINT messages_id_key UNIQUE (id);

ALTER TABLE ONLY postroom.messages
    ADD CONSTRAINT messages_pkey PRIMARY KEY (seq);

ALTER TABLE ONLY postroom.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (number);

ALTER TABLE ONLY postroom.outcomes
    ADD CONSTRAINT outcomes_pkey PRIMARY KEY (seq, delivery);

ALTER TABLE ONLY postroom.pauses
    ADD CONSTRAINT pauses_pkey PRIMARY KEY (handler);

ALTER TABLE ONLY postroom.process_documents
    ADD CONSTRAINT process_documents_pkey PRIMARY KEY (collection, id);

ALTER TABLE ONLY postroom.snapshots
    ADD CONSTRAINT snapshots_pkey PRIMARY KEY (stream);

ALTER TABLE ONLY postroom.timers
    ADD CONSTRAINT timers_pkey PRIMARY KEY (seq);

ALTER TABLE ONLY postroom.turns
    ADD CONSTRAINT turns_pkey PRIMARY KEY (key, place);

ALTER TABLE ONLY postroom.vacancies
    ADD CONSTRAINT vacancies_pkey PRIMARY KEY (xid, place);

ALTER TABLE ONLY postroom.view_documents
    ADD CONSTRAINT view_documents_pkey PRIMARY KEY (generation, id);

ALTER TABLE ONLY postroom.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (id);

CREATE INDEX actions_by_subject ON postroom.actions USING btree (subject, id);

CREATE INDEX arrivals_by_writer ON postroom.arrivals USING btree (xid, seq);

CREATE UNIQUE INDEX checkpoints_building ON postroom.checkpoints USING btree (model, version) WHERE (state = ANY (ARRAY['new'::text, 'building'::text]));

CREATE INDEX deliveries_by_message ON postroom.deliveries USING btree (seq);

CREATE INDEX deliveries_dead ON postroom.deliveries USING btree (id) WHERE (state = 'dead'::text);

CREATE INDEX deliveries_due ON postroom.deliveries USING btree (due_at) WHERE (due_at IS NOT NULL);

CREATE INDEX deliveries_parked ON postroom.deliveries USING btree ((keys[1])) WHERE (state = 'parked'::text);

CREATE INDEX deliveries_ready ON postroom.deliveries USING btree (ticket) WHERE (state = 'ready'::text);

CREATE INDEX deliveries_running ON postroom.deliveries USING btree (worker) WHERE (state = 'running'::text);

CREATE INDEX followed_by_name ON postroom.followed USING btree (name);

CREATE INDEX log_by_name ON postroom.log USING btree (name, "position");

CREATE INDEX messages_by_actor ON postroom.messages USING btree (actor, seq) WHERE ((actor IS NOT NULL) AND (causation_id IS NULL));

CREATE INDEX messages_by_cause ON postroom.messages USING btree (causation_id, seq) WHERE (causation_id IS NOT NULL);

CREATE INDEX messages_by_chain ON postroom.messages USING btree (correlation_id, seq) WHERE (causation_id IS NOT NULL);

CREATE UNIQUE INDEX messages_by_stream ON postroom.messages USING btree (stream, stream_version) WHERE (stream IS NOT NULL);

CREATE INDEX outcomes_by_saga ON postroom.outcomes USING btree ((keys[1]), delivery) WHERE (keys[1] ~~ 'postroom:saga:%'::text);

CREATE INDEX process_documents_by_status ON postroom.process_documents USING btree (collection, status, id) WHERE (status <> ''::text);

CREATE INDEX timers_by_time ON postroom.timers USING btree (due_at, ((seq + 0)));
