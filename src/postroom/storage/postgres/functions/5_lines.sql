-- Adds to a tick's pure claims the waiters in their lines. It must do what sqlite/lines.py does.
--
-- As in a batch's run, a waiter joins only if the delivery just ahead of it, on every key, is in the run. Claims that
-- share a waiter become one run. The others stay apart, and so still run side by side.
--
-- A run's steps cannot share their reads. So where many claims have waiters, which already share ticks and commits,
-- lines that cross make no run.

-- Whether a delivery may be in a run. One that was claimed when its worker died runs by itself, so that a further crash
-- leads to the culprit and spares the rest.
CREATE FUNCTION postroom.may_join(d postroom.deliveries, pure jsonb, paused text[]) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT d.crashes = 0 AND d.limits IS NULL AND d.handler <> ALL (paused)
        AND d.version <= (pure->d.handler->'versions'->d.name)::integer
$$;

-- The place just before a delivery in each queue that it does not head, and 0 for a handler that it runs after=, whose
-- outcome it must read.
CREATE FUNCTION postroom.places_ahead(keys text[], links text[], own bigint) RETURNS SETOF bigint
LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN k = ANY (links) THEN 0 ELSE (
        SELECT place FROM postroom.key_queue WHERE key = k AND place < own ORDER BY place DESC LIMIT 1) END
    FROM unnest(keys || links) AS k
    WHERE (SELECT waits FROM postroom.key_queue WHERE key = k AND place = own)
$$;

-- Gives the deliveries of each run its oldest ticket, and returns the ids of the waiters among them.
CREATE FUNCTION postroom.extend_runs(claimed bigint[], pure jsonb, paused text[], spare_bytes bigint) RETURNS bigint[]
LANGUAGE plpgsql AS $$
DECLARE
    contended bigint[];
    is_wide boolean;
    tail_keys text[];
    tails bigint[];
    -- By member, the heads first. A run is the index of one of its heads.
    ids bigint[];
    places bigint[];
    runs integer[];
    -- By run.
    tickets bigint[];
    priorities integer[];
    fairs bigint[];
    sizes integer[];
    heads integer;
    room integer := {BATCH};
    depth integer;
    effort bigint := 0;
    bytes_left bigint;
    before integer;
    known jsonb := '{}';  -- `ahead` by id, of those that could not join. One with many keys comes up in many rounds
    waiter record;
    ahead bigint;
    joined integer[];
    run integer;
    other integer;
    size integer;
BEGIN
    contended := ARRAY(
        SELECT id FROM postroom.deliveries head WHERE id = ANY (claimed) AND pure ? handler AND (
            SELECT true FROM unnest(head.keys) AS k
            WHERE (SELECT true FROM postroom.key_queue WHERE key = k AND place > head.place LIMIT 1) LIMIT 1));
    IF contended = '{}' THEN
        RETURN '{}';
    END IF;
    is_wide := cardinality(contended) > {RUN_WIDTH};
    -- The keys on which enough waiters follow that may join a run.
    SELECT array_agg(key), array_agg(place) INTO tail_keys, tails FROM (
        SELECT k.key, head.place FROM postroom.deliveries head, unnest(head.keys) WITH ORDINALITY AS k (key, number)
        WHERE head.id = ANY (contended) AND {SHORTEST_RUN} = (
            SELECT count(*) FROM (
                SELECT delivery FROM postroom.key_queue WHERE key = k.key AND place >= head.place
                ORDER BY place LIMIT {SHORTEST_RUN}
            ) AS next
            WHERE (
                SELECT (NOT is_wide OR d.keys = head.keys) AND postroom.may_join(d, pure, paused)
                FROM postroom.deliveries d WHERE id = next.delivery))
        ORDER BY head.place, k.number LIMIT {RUN_LINES}
    ) AS long;
    IF tails IS NULL THEN
        RETURN '{}';
    END IF;
    SELECT least(spare_bytes - sum((SELECT m.size FROM postroom.messages m WHERE m.seq = d.seq)), {BATCH_BYTES})
    INTO bytes_left FROM postroom.deliveries d WHERE id = ANY (claimed);
    SELECT array_agg(id), array_agg(place), array_agg(ticket), array_agg(priority), array_agg(fair), count(*)
    INTO ids, places, tickets, priorities, fairs, heads
    FROM postroom.deliveries d WHERE id = ANY (contended) AND postroom.may_join(d, pure, paused);
    runs := ARRAY(SELECT generate_series(1, heads));
    sizes := array_fill(1, ARRAY[heads]);
    depth := least({SHORTEST_RUN}, ceil({SHORTEST_RUN} * heads::float8 / cardinality(tails)));

    FOR round IN 1..{RUN_ROUNDS} LOOP
        depth := least(depth, ceil(room::float8 / cardinality(tails)));
        before := cardinality(ids);
        <<waiters>>
        FOR waiter IN
            SELECT d.id, d.place, d.priority, d.fair, cardinality(d.keys) AS keys,
                (pure->d.handler->'size')::integer AS longest,
                (SELECT m.size FROM postroom.messages m WHERE m.seq = d.seq) AS bytes,
                CASE WHEN known ? d.id::text THEN (known->>d.id::text)::bigint[] ELSE ARRAY(
                    SELECT * FROM postroom.places_ahead(d.keys, d.links, d.place) LIMIT {FIRST_LINES}) END AS ahead
            FROM postroom.deliveries d
            WHERE d.id = ANY (ARRAY(
                    SELECT next.delivery FROM unnest(tail_keys, tails) AS t (key, tail), LATERAL (
                        SELECT delivery FROM postroom.key_queue WHERE key = t.key AND place > t.tail ORDER BY place LIMIT depth
                    ) AS next))
                AND d.state || '' = 'waiting' AND postroom.may_join(d, pure, paused)
            ORDER BY d.place
        LOOP
            effort := effort + waiter.keys;
            CONTINUE WHEN waiter.bytes > bytes_left OR waiter.ahead = '{}';
            IF cardinality(waiter.ahead) = {FIRST_LINES} THEN
                FOREACH ahead IN ARRAY waiter.ahead LOOP
                    CONTINUE waiters WHEN (sizes[runs[array_position(places, ahead)]] < waiter.longest) IS NOT true;
                END LOOP;
                waiter.ahead := ARRAY(
                    SELECT p FROM postroom.deliveries d, postroom.places_ahead(d.keys, d.links, d.place) AS p
                    WHERE d.id = waiter.id);
            END IF;
            CONTINUE WHEN is_wide AND waiter.ahead <> array_fill(waiter.ahead[1], ARRAY[waiter.keys]);
            joined := '{}';
            size := 0;
            FOREACH ahead IN ARRAY waiter.ahead LOOP
                run := runs[array_position(places, ahead)];
                IF run IS NULL AND waiter.keys > 1 AND NOT known ? waiter.id::text THEN
                    known := known || jsonb_build_object(waiter.id, waiter.ahead::text);
                END IF;
                CONTINUE waiters WHEN (priorities[run] = waiter.priority AND fairs[run] = waiter.fair) IS NOT true;
                IF run <> ALL (joined) THEN
                    joined := joined || run;
                    size := size + sizes[run];
                END IF;
            END LOOP;
            CONTINUE WHEN size >= waiter.longest;
            IF cardinality(joined) > 1 THEN
                FOREACH other IN ARRAY joined LOOP
                    tickets[run] := least(tickets[run], tickets[other]);
                    runs := array_replace(runs, other, run);
                END LOOP;
            END IF;
            sizes[run] := size + 1;
            ids := array_append(ids, waiter.id);
            places := array_append(places, waiter.place);
            runs := array_append(runs, run);
            bytes_left := bytes_left - waiter.bytes;
            room := room - 1;
            EXIT WHEN room = 0;
        END LOOP;
        EXIT WHEN cardinality(ids) = before OR room = 0 OR effort > {RUN_ROUNDS} * {BATCH};
        SELECT array_agg(key), array_agg(tail) INTO tail_keys, tails FROM (
            SELECT key, max(d.place) AS tail FROM postroom.deliveries d, unnest(d.keys) AS key
            WHERE d.id = ANY (ids[before + 1:]) GROUP BY key
        ) AS ends;
        -- Look further only as the runs grow, so that a line which soon blocks costs little.
        depth := ceil({SHORTEST_RUN} * (cardinality(ids) - before)::float8 / cardinality(tails));
    END LOOP;

    UPDATE postroom.deliveries d SET ticket = tickets[m.own] FROM unnest(ids, runs) AS m (id, own)
    WHERE sizes[m.own] >= {SHORTEST_RUN} AND d.id = ANY (ARRAY[m.id]);
    RETURN ARRAY(
        SELECT id FROM unnest(ids[heads + 1:], runs[heads + 1:]) AS m (id, own) WHERE sizes[own] >= {SHORTEST_RUN});
END $$;
