-- Claims a run: many deliveries of one handler, under one ticket. It must do what sqlite/runs.py does.
--
-- A waiter joins a run only if the delivery just ahead of it, on every key, is in the run. So a run is consecutive in
-- each line that it touches, and its deliveries can run in the order of their places.

-- Stands where a limit's key would. No limit's name is empty.
CREATE FUNCTION postroom.batch_key(lane bigint) RETURNS text
LANGUAGE sql IMMUTABLE AS $$ SELECT E'\t' || (lane >> {LANE_BITS})::text $$;

-- The delivery `first` of a lane, and then the oldest of that lane and its kin. A suspect shares no run.
CREATE FUNCTION postroom.ready_for_run(l postroom.lanes, first bigint, size integer, versions jsonb)
RETURNS TABLE (id bigint, place bigint, keys text[], created_at timestamptz)
LANGUAGE sql STABLE AS $$
    SELECT d.id, d.place, d.keys, d.created_at
    FROM (
        SELECT id, head FROM (
            SELECT * FROM postroom.lanes
            WHERE id >= l.id >> {LANE_BITS} << {LANE_BITS} AND id < (l.id >> {LANE_BITS}) + 1 << {LANE_BITS}
            ORDER BY id LIMIT {VISITS}
        ) AS near
        WHERE id <> l.id AND version <= (versions->name)::integer
            AND (handler, priority, fair, limits) IS NOT DISTINCT FROM (l.handler, l.priority, l.fair, l.limits)
        UNION ALL
        SELECT l.id, l.head
    ) AS kin, LATERAL (
        SELECT id, place, keys, created_at, ticket, crashes FROM postroom.deliveries
        WHERE state = 'ready' AND lane = ANY (ARRAY[kin.id]) AND ticket >= kin.head ORDER BY lane, ticket LIMIT size
    ) AS d
    WHERE d.crashes < {SUSPECT} ORDER BY d.id <> first, d.ticket LIMIT size
$$;

-- Those ready ones, and then the waiters behind them all. `oldest` is since when the run has waited.
CREATE FUNCTION postroom.find_run(
    l postroom.lanes, first bigint, size integer, versions jsonb, OUT ids bigint[], OUT oldest timestamptz)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    -- Both are sorted, so that width_bucket can search them.
    places bigint[];
    added_places bigint[];
    added bigint[];
    tail_keys text[];
    tails bigint[];
    room integer;
    effort bigint := 0;
    waiter record;
    ahead bigint;
BEGIN
    SELECT array_agg(id), array_agg(place ORDER BY place), min(created_at), array_agg(id) FILTER (WHERE keys <> '{}')
    INTO ids, places, oldest, added FROM postroom.ready_for_run(l, first, size, versions);

    FOR round IN 1..{RUN_ROUNDS} LOOP
        room := size - cardinality(ids);
        EXIT WHEN room = 0 OR coalesce(added, '{}') = '{}' OR effort > {RUN_ROUNDS} * size;
        SELECT array_agg(key), array_agg(tail) INTO tail_keys, tails FROM (
            SELECT key, max(d.place) AS tail FROM postroom.deliveries d, unnest(d.keys) AS key
            WHERE d.id = ANY (added) GROUP BY key
        ) AS ends;
        added := '{}';
        added_places := '{}';
        <<waiters>>
        FOR waiter IN
            SELECT d.id, d.place, d.created_at, ARRAY(
                SELECT (SELECT place FROM postroom.key_queue WHERE key = k AND place < d.place ORDER BY place DESC LIMIT 1)
                FROM unnest(d.keys || d.links) AS k
                WHERE (SELECT waits FROM postroom.key_queue WHERE key = k AND place = d.place)) AS ahead
            FROM postroom.deliveries d
            WHERE d.id = ANY (ARRAY(
                    SELECT next.delivery FROM unnest(tail_keys, tails) AS t (key, tail), LATERAL (
                        SELECT delivery FROM postroom.key_queue WHERE key = t.key AND place > t.tail
                        ORDER BY place LIMIT ceil(room::float8 / cardinality(tails))
                    ) AS next))
                AND d.state = 'waiting' AND d.crashes < {SUSPECT} AND d.version <= (versions->d.name)::integer
                AND (d.handler, d.priority, d.fair, d.limits) IS NOT DISTINCT FROM (l.handler, l.priority, l.fair, l.limits)
            ORDER BY d.place
        LOOP
            effort := effort + cardinality(waiter.ahead);
            FOREACH ahead IN ARRAY waiter.ahead LOOP
                CONTINUE waiters WHEN (places[width_bucket(ahead, places)] = ahead
                    OR added_places[width_bucket(ahead, added_places)] = ahead) IS NOT true;
            END LOOP;
            added := array_append(added, waiter.id);
            added_places := array_append(added_places, waiter.place);
            oldest := least(oldest, waiter.created_at);
            EXIT WHEN cardinality(added) = room;
        END LOOP;
        ids := ids || added;
        places := ARRAY(SELECT unnest(places || added_places) ORDER BY 1);
    END LOOP;
END $$;

-- The delivery `first`, and as many of the others as fit with it. They are cut by place, so no line has a gap.
CREATE FUNCTION postroom.within_bytes(ids bigint[], first bigint, OUT run bigint[], OUT bytes bigint)
LANGUAGE plpgsql STABLE AS $$
BEGIN
    SELECT array_agg(id ORDER BY id), max(total) INTO run, bytes FROM (
        SELECT id, sum((SELECT m.size FROM postroom.messages m WHERE m.seq = d.seq)) OVER (ORDER BY id <> first, place) AS total
        FROM postroom.deliveries d WHERE id = ANY (ids)
    ) AS summed WHERE total <= {BATCH_BYTES} OR id = first;
END $$;

CREATE FUNCTION postroom.open_batches(keys text[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    WITH gone AS (DELETE FROM postroom.limits WHERE key = ANY (keys))
    UPDATE postroom.lanes SET waits_for = NULL WHERE waits_for = ANY (keys);
END $$;

-- Closes a lane until a time, or until `missing` more deliveries may have come.
CREATE FUNCTION postroom.wait_to_fill(lane bigint, missing integer, now bigint, until bigint) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    k text := postroom.batch_key(lane);
BEGIN
    UPDATE postroom.lanes SET waits_for = k, woken_by = NULL, keeps = false WHERE id = lane;
    DELETE FROM postroom.limits WHERE key = k AND closed_until <= now;
    INSERT INTO postroom.limits AS t (key, closed_until, pace, due_at, lacks) VALUES (k, until, 0, until, missing)
    ON CONFLICT (key) DO UPDATE
    SET closed_until = least(t.closed_until, until), due_at = least(t.closed_until, until), lacks = least(t.lacks, missing);
END $$;

-- Claims a `run` that has `first` in it, under one new ticket, or else closes the lane to wait for more. `seen` is its size.
CREATE FUNCTION postroom.take_run(
    me text, l postroom.lanes, first bigint, terms jsonb, now bigint, OUT run bigint[], OUT seen integer, OUT bytes bigint)
LANGUAGE plpgsql AS $$
DECLARE
    size integer := terms->'size';
    wait bigint := terms->'wait';
    found_run record := postroom.find_run(l, first, size, terms->'versions');
    until bigint := postroom.microseconds(found_run.oldest) + wait;
    fitting record := postroom.within_bytes(found_run.ids, first);
    drawn bigint;
BEGIN
    seen := cardinality(found_run.ids);
    IF wait > 0 AND seen < size AND seen = cardinality(fitting.run) AND until > now THEN
        PERFORM postroom.wait_to_fill(l.id, size - seen, now, until);
        RETURN;
    END IF;
    run := fitting.run;
    bytes := fitting.bytes;
    drawn := nextval('postroom.tickets');
    UPDATE postroom.deliveries SET state = 'running', claimed_by = me, ticket = drawn WHERE id = ANY (run);
    -- The lane's kin may have lost deliveries to the run, so they wait no more.
    PERFORM postroom.open_batches(ARRAY[postroom.batch_key(l.id)]);
END $$;

-- Opens the lanes that may have filled. A new delivery counts once. One that has `advanced`, by gaining a key or by
-- coming due, may bring any number of waiters with it. Returns whether it opened any.
CREATE FUNCTION postroom.note_arrivals(routes jsonb, advanced bigint[]) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    filled text[];
BEGIN
    IF routes = '[]' AND coalesce(advanced, '{}') = '{}' OR (SELECT key FROM postroom.limits ORDER BY key LIMIT 1) >= E'\n' THEN
        RETURN false;  -- nothing has come, or no batch waits
    END IF;
    WITH counted AS (
        UPDATE postroom.limits t SET lacks = t.lacks - arrived.count
        FROM (
            SELECT postroom.batch_key(lane) AS key, sum(count) AS count FROM (
                SELECT lane, 1 AS count FROM {unpack PlannedDelivery FROM routes} AS r WHERE handler IS NOT NULL
                UNION ALL
                SELECT DISTINCT unnest(advanced), {MAX_RUN}
            ) AS arrivals GROUP BY 1
        ) AS arrived
        WHERE t.key = ANY (ARRAY[arrived.key])
        RETURNING t.key, t.lacks
    )
    SELECT array_agg(key) INTO filled FROM counted WHERE lacks <= 0;
    IF filled IS NOT NULL THEN
        PERFORM postroom.open_batches(filled);
    END IF;
    RETURN filled IS NOT NULL;
END $$;
