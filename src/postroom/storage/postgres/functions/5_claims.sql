-- Chooses the deliveries that a tick gives to its worker. It must do what sqlite/claims.py does.
--
-- Ready deliveries stand in lanes. A slot goes to the highest priority, then to handlers in turn, then to a handler's
-- fair_by values in turn, then to the oldest. A lane that waits for a limit is not looked at.

-- As slot_share in sqlite/claims.py.
CREATE FUNCTION postroom.slot_share(spare integer, held integer, shared boolean) RETURNS integer
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN shared THEN greatest(({SHARE} * spare - held + 1) / ({SHARE} + 1), 0) ELSE spare END
$$;

-- The newest version that a worker runs, or null.
CREATE FUNCTION postroom.runs(me text, message text, own_subscriber text) RETURNS SETOF integer
LANGUAGE sql STABLE AS $$
    SELECT version FROM postroom.worker_capabilities WHERE worker = me AND name = message AND subscriber = own_subscriber AND runs
$$;

-- All that is newly ready if it fits and needs no choice, or else null. Then no lane is ever written.
CREATE FUNCTION postroom.all_that_fits(
    me text, demand jsonb, paused text[], passed bigint, OUT ids bigint[], OUT sizes integer[])
LANGUAGE plpgsql STABLE AS $$
DECLARE
    free integer := demand->'free';
    quick jsonb := demand->'quick';
    batched jsonb := demand->'runs';
    slow integer;
    is_simple boolean;
    bytes bigint;
BEGIN
    SELECT coalesce(array_agg(id), '{}'), array_agg(size), sum(size), count(*) FILTER (WHERE NOT quick ? handler), bool_and((
        limits IS NULL AND crashes < {SUSPECT} AND handler <> ALL (paused) AND NOT batched ? handler
        AND version <= (SELECT * FROM postroom.runs(me, d.name, d.subscriber))) IS true)
    INTO ids, sizes, bytes, slow, is_simple
    FROM (
        SELECT *, (SELECT m.size FROM postroom.messages m WHERE m.seq = r.seq) AS size FROM postroom.deliveries r
        WHERE state = 'ready' AND ticket > passed ORDER BY ticket LIMIT free + 1
    ) AS d;
    IF NOT is_simple OR cardinality(ids) > free OR bytes > (demand->'spare_bytes')::bigint THEN
        ids := NULL;
    ELSIF slow > 0 AND slow > postroom.slot_share((demand->'spare')::integer, (
        SELECT coalesce(sum(value::integer), 0)::integer FROM jsonb_each(demand->'held')), (demand->'shared')::boolean)
    THEN
        ids := NULL;
    END IF;
END $$;

-- Gives a lane to each ready delivery past the ticket `passed`. A new lane stands behind those that already wait for one
-- of its limits. Sorts are off, or a plan made for few rows could walk the whole index by lane and sort that by ticket.
CREATE FUNCTION postroom.add_lanes(passed bigint) RETURNS void
LANGUAGE plpgsql SET enable_sort = off AS $$
BEGIN
    INSERT INTO postroom.lanes (id, name, version, subscriber, handler, priority, fair, limits, head, turn, waits_for)
    SELECT lane, name, version, subscriber, handler, priority, fair, limits, ticket, ticket, (
        SELECT min(k) FROM unnest(new.limits) AS k
        WHERE (SELECT true FROM postroom.lanes WHERE waits_for = k ORDER BY priority DESC, turn LIMIT 1))
    FROM (
        SELECT DISTINCT ON (lane) * FROM (
            SELECT lane, name, version, subscriber, handler, priority, fair, limits, ticket FROM postroom.deliveries
            WHERE state = 'ready' AND ticket > passed ORDER BY ticket OFFSET 0
        ) AS ready ORDER BY lane, ticket
    ) AS new
    ON CONFLICT DO NOTHING;
END $$;

-- The handlers that have an open lane and that the worker runs, by priority. It reads one lane of each.
CREATE FUNCTION postroom.open_handlers(me text, paused text[]) RETURNS TABLE (priority integer, handlers text[])
LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    WITH RECURSIVE firsts AS (
        (SELECT * FROM postroom.lanes WHERE waits_for IS NULL ORDER BY priority, handler LIMIT 1)
        UNION ALL
        SELECT next.* FROM firsts l, LATERAL (
            SELECT * FROM postroom.lanes WHERE waits_for IS NULL AND (priority, handler) > (l.priority, l.handler)
            ORDER BY priority, handler LIMIT 1) AS next
    )
    SELECT priority, array_agg(handler) FROM firsts l
    WHERE handler <> ALL (paused) AND (
        (SELECT * FROM postroom.runs(me, l.name, l.subscriber)) IS NOT NULL
        OR (SELECT true FROM postroom.worker_capabilities WHERE worker = me AND handler_name = l.handler AND runs LIMIT 1))
    GROUP BY priority ORDER BY priority DESC;
END $$;

-- A handler's next fair_by value after `last` that has an open lane which the worker can run.
CREATE FUNCTION postroom.next_value(me text, level integer, own text, last bigint) RETURNS SETOF bigint
LANGUAGE sql STABLE AS $$
    SELECT fair FROM postroom.lanes d
    WHERE waits_for IS NULL AND priority = level AND handler = own AND fair > last
        AND version <= (SELECT * FROM postroom.runs(me, d.name, d.subscriber))
    ORDER BY fair LIMIT 1
$$;

-- The fair_by values that have an open lane: those after `last`, and then from the first again.
CREATE FUNCTION postroom.next_values(me text, level integer, own text, last bigint, most integer) RETURNS bigint[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        WITH RECURSIVE later (fair) AS (
            SELECT * FROM postroom.next_value(me, level, own, last)
            UNION ALL
            SELECT next FROM later, postroom.next_value(me, level, own, later.fair) AS next
        ), earlier (fair) AS (
            SELECT next FROM postroom.next_value(me, level, own, -1) AS next WHERE next <= last
            UNION ALL
            SELECT next FROM earlier, postroom.next_value(me, level, own, earlier.fair) AS next WHERE next <= last
        )
        TABLE later UNION ALL TABLE earlier LIMIT most);
END $$;

-- The oldest ready deliveries of a lane. With ANY the order needs the index by lane. The one by ticket would walk all lanes.
CREATE FUNCTION postroom.oldest_in_lane(own bigint, head bigint, most integer)
RETURNS TABLE (id bigint, ticket bigint, crashes integer, seq bigint)
LANGUAGE sql STABLE AS $$
    SELECT id, ticket, crashes, seq FROM postroom.deliveries
    WHERE state = 'ready' AND lane = ANY (ARRAY[own]) AND ticket >= head ORDER BY lane, ticket LIMIT most
$$;

-- The first open lanes of one fair_by value that the worker can run.
CREATE FUNCTION postroom.first_lanes(me text, level integer, own text, value bigint, most integer)
RETURNS SETOF postroom.lanes
LANGUAGE sql STABLE AS $$
    SELECT * FROM postroom.lanes d
    WHERE waits_for IS NULL AND priority = level AND handler = own AND fair = value
        AND version <= (SELECT * FROM postroom.runs(me, d.name, d.subscriber))
    ORDER BY head LIMIT most
$$;

-- Takes `part` for each of these values at once, as serve_lane would one by one. `last` is the last value that had any.
-- It does nothing, and `taken` is null, if there is a choice to make: among lanes, or for a limit, a suspect or bytes.
CREATE FUNCTION postroom.serve_together(
    me text, level integer, own text, fair_values bigint[], part integer, byte_room bigint,
    OUT taken bigint[], OUT sizes integer[], OUT bytes bigint, OUT last bigint)
LANGUAGE plpgsql AS $$
DECLARE
    lanes bigint[];
    heads bigint[];
    is_simple boolean;
BEGIN
    SELECT array_agg(l.id), array_agg(l.head), bool_and(l.limits IS NULL AND l.woken_by IS NULL)
    INTO lanes, heads, is_simple
    FROM unnest(fair_values) AS value, postroom.first_lanes(me, level, own, value, least(part, 2)) AS l;
    IF is_simple IS NOT true OR cardinality(lanes) > cardinality(fair_values) THEN
        RETURN;
    END IF;
    SELECT coalesce(array_agg(id), '{}'), array_agg(size), coalesce(sum(size), 0), fair_values[max(nth)],
        bool_and(crashes < {SUSPECT})
    INTO taken, sizes, bytes, last, is_simple
    FROM (
        SELECT l.nth, d.id, d.crashes, (SELECT m.size FROM postroom.messages m WHERE m.seq = d.seq) AS size
        FROM unnest(lanes, heads) WITH ORDINALITY AS l (id, head, nth), postroom.oldest_in_lane(l.id, l.head, part) AS d
        OFFSET 0
    ) AS ready;
    IF NOT is_simple OR bytes >= byte_room THEN
        taken := NULL;
        RETURN;
    END IF;
    WITH served AS (
        SELECT id, (SELECT ticket FROM postroom.oldest_in_lane(l.id, l.head, part + 1) OFFSET part) AS head
        FROM unnest(lanes, heads) AS l (id, head)
    ), emptied AS (
        DELETE FROM postroom.lanes WHERE id = ANY (ARRAY(SELECT id FROM served WHERE head IS NULL))
    )
    UPDATE postroom.lanes l SET head = s.head FROM served s WHERE l.id = ANY (ARRAY[s.id]) AND s.head IS NOT NULL;
END $$;

-- Takes up to `quota` with tickets up to `newest`, and moves, closes or removes the lane. A suspect is taken only by a
-- worker that is `alone`, and the claiming `stops` at it. With `terms`, which are RunTerms, it takes one `run` and gives
-- only its first as taken. `seen` is the size of that run, also if it is left to fill. It takes no more once their `bytes`
-- have used up the `byte_room`.
CREATE FUNCTION postroom.serve_lane(
    me text, l postroom.lanes, quota integer, newest bigint, alone boolean, terms jsonb, byte_room bigint,
    INOUT known jsonb, OUT bytes bigint, OUT sizes integer[],
    OUT taken bigint[], OUT starts bigint[], OUT stops boolean, OUT again boolean, OUT run bigint[], OUT seen integer)
LANGUAGE plpgsql AS $$
DECLARE
    room record;
    tickets bigint[];
    totals bigint[];
    wanted integer;
    suspect integer;
    k text;
BEGIN
    again := false;
    seen := 0;
    IF terms IS NOT NULL THEN
        quota := 1;
        newest := NULL;
    END IF;
    IF starts_with(l.woken_by, E'\t') THEN  -- a batch's key
        l.woken_by := NULL;
    END IF;
    IF l.limits IS NOT NULL THEN
        room := postroom.limit_room(l.limits, l.keeps, known);
        quota := least(quota, room.starts);
    END IF;
    SELECT coalesce(array_agg(id), '{}'), array_agg(ticket), array_agg(size), array_agg(total),
        least(count(*) FILTER (WHERE (ticket > newest) IS NOT true AND total - size < byte_room), quota),
        array_position(array_agg(crashes >= {SUSPECT}), true)
    INTO taken, tickets, sizes, totals, wanted, suspect
    FROM (
        SELECT *, sum(size) OVER (ORDER BY ticket) AS total FROM (
            SELECT *, (SELECT m.size FROM postroom.messages m WHERE m.seq = d.seq) AS size
            FROM postroom.oldest_in_lane(l.id, l.head, quota + 1) AS d OFFSET 0
        ) AS oldest
    ) AS ready;
    stops := coalesce(suspect <= wanted, false);
    IF stops THEN
        wanted := CASE WHEN suspect = 1 AND alone THEN 1 ELSE suspect - 1 END;
    END IF;
    taken := taken[:wanted];
    sizes := sizes[:wanted];
    bytes := coalesce(totals[wanted], 0);
    IF terms IS NOT NULL AND wanted > 0 AND NOT stops THEN
        SELECT * INTO run, seen, bytes FROM postroom.take_run(me, l, taken[1], terms, (known->'now')::bigint);
        IF run IS NULL THEN
            taken := '{}';
            sizes := '{}';
            bytes := 0;
            IF l.woken_by IS NOT NULL THEN
                again := postroom.look_again(l.woken_by, known);
            END IF;
            RETURN;
        END IF;
        sizes := ARRAY[bytes];
        tickets[2] := (SELECT ticket FROM postroom.oldest_in_lane(l.id, l.head, 1));
    END IF;
    starts := array_fill(NULL::bigint, ARRAY[wanted]);
    IF l.limits IS NOT NULL AND wanted > 0 THEN
        FOREACH k IN ARRAY l.limits LOOP
            known := jsonb_set(known, ARRAY['used', k], to_jsonb(coalesce((known->'used'->k)::integer, 0) + wanted));
        END LOOP;
        IF room.first IS NOT NULL THEN
            starts := ARRAY(SELECT room.first + n * room.pace FROM generate_series(0, wanted - 1) AS n);
            PERFORM postroom.book(l.limits, starts[wanted], known->'bounds', (known->'lookahead')::bigint / 2);
        END IF;
    END IF;

    IF tickets[wanted + 1] IS NULL THEN
        DELETE FROM postroom.lanes WHERE id = l.id;
    ELSIF l.limits IS NOT NULL THEN
        again := postroom.settle_lane(l, tickets[wanted + 1], wanted > 0, known);
    ELSIF tickets[wanted + 1] <> l.head THEN
        UPDATE postroom.lanes SET head = tickets[wanted + 1] WHERE id = l.id;
    END IF;
    IF l.woken_by IS NOT NULL THEN
        again := postroom.look_again(l.woken_by, known) OR again;
    END IF;
END $$;

-- The first open lanes of one value. If none has limits, `newest` is the last ticket among the `most` oldest in them.
CREATE FUNCTION postroom.value_lanes(
    me text, level integer, own text, value bigint, most integer, OUT lanes postroom.lanes[], OUT newest bigint)
LANGUAGE plpgsql STABLE AS $$
BEGIN
    lanes := ARRAY(SELECT l FROM postroom.first_lanes(me, level, own, value, least(most, {VISITS})) AS l);
    IF cardinality(lanes) > 1 THEN
        SELECT max(ticket) INTO newest FROM (
            SELECT ticket FROM unnest(lanes) AS l, postroom.oldest_in_lane(l.id, l.head, most)
            WHERE NOT EXISTS (SELECT FROM unnest(lanes) AS other WHERE other.limits IS NOT NULL)
            ORDER BY ticket LIMIT most
        ) AS oldest;
    END IF;
END $$;

-- Serves the open lanes in turn. `turns` is whom the worker served last: a handler, and each handler's value. `more`: a
-- lane that it can run may still be open. `again`: another tick would find more to do at once. `runs` has the deliveries
-- of each run, by its first, whose size is that of them all.
CREATE FUNCTION postroom.take_turns(
    me text, demand jsonb, paused text[], known jsonb, INOUT turns jsonb,
    OUT ids bigint[], OUT sizes integer[], OUT starts bigint[], OUT runs jsonb, OUT more boolean, OUT again boolean)
LANGUAGE plpgsql AS $$
DECLARE
    free integer := demand->'free';
    spare integer := demand->'spare';
    held jsonb := demand->'held';
    spare_bytes bigint := demand->'spare_bytes';
    held_bytes jsonb := demand->'held_bytes';
    own_bytes bigint;
    byte_room bigint;
    visits integer := {VISITS};
    level record;
    handlers text[];
    own text;
    is_quick boolean;
    is_held_back boolean;
    of_free integer;
    of_spare integer;
    quota integer;
    part integer;
    fair_values bigint[];
    value bigint;
    of_value record;
    l postroom.lanes;
    of_lane record;
    served record;
    taken integer;
    bytes bigint;
    last bigint;
    terms jsonb;
BEGIN
    more := false;
    again := false;
    FOR level IN SELECT * FROM postroom.open_handlers(me, paused) LOOP
        handlers := ARRAY(
            SELECT h FROM unnest(level.handlers) AS h ORDER BY h COLLATE "C" <= turns->>'handler', h COLLATE "C");
        is_held_back := false;
        WHILE handlers <> '{}' LOOP
            of_free := ceil(free::float8 / cardinality(handlers));
            of_spare := ceil(least(free, spare)::float8 / cardinality(handlers));
            FOREACH own IN ARRAY handlers LOOP
                IF free = 0 OR visits <= 0 THEN
                    more := true;
                    again := again OR free > 0;
                    RETURN;
                END IF;
                is_quick := demand->'quick' ? own;
                own_bytes := coalesce((held_bytes->own)::bigint, 0);
                byte_room := greatest(spare_bytes, {HANDLER_BYTES} - own_bytes);
                quota := CASE WHEN byte_room <= 0 THEN 0 WHEN is_quick THEN least(of_free, free) ELSE least(
                    of_spare, free, postroom.slot_share(spare, coalesce((held->own)::integer, 0), (demand->'shared')::boolean),
                    (demand->'runs'->own->'most')::integer - coalesce((held->own)::integer, 0)
                        + coalesce((demand->'held'->own)::integer, 0))
                END;
                IF quota = 0 THEN
                    more := true;
                    is_held_back := true;
                    fair_values := '{}';
                ELSE
                    fair_values := postroom.next_values(
                        me, level.priority, own, coalesce((turns->'values'->own)::bigint, 0), least(quota, visits));
                END IF;
                IF fair_values = '{}' THEN
                    handlers := array_remove(handlers, own);
                    CONTINUE;
                END IF;

                taken := NULL;
                IF NOT demand->'runs' ? own THEN
                    served := postroom.serve_together(
                        me, level.priority, own, fair_values, quota / cardinality(fair_values), byte_room);
                    taken := cardinality(served.taken);
                END IF;
                IF taken IS NOT NULL THEN
                    ids := ids || served.taken;
                    sizes := sizes || served.sizes;
                    starts := starts || array_fill(NULL::bigint, ARRAY[taken]);
                    visits := visits - ceil(cardinality(fair_values)::float8 / {PER_VISIT});
                    free := free - taken;
                    bytes := served.bytes;
                    last := served.last;
                ELSE
                    taken := 0;
                    bytes := 0;
                    last := NULL;
                    FOREACH value IN ARRAY fair_values LOOP
                        EXIT WHEN free = 0;
                        part := quota / cardinality(fair_values);
                        of_value := postroom.value_lanes(me, level.priority, own, value, part);
                        FOREACH l IN ARRAY of_value.lanes LOOP
                            EXIT WHEN part = 0 OR free = 0 OR bytes >= byte_room;
                            -- A deploy may have given the command to another handler.
                            terms := CASE WHEN demand->'runs'->own->'versions' ? l.name THEN demand->'runs'->own END;
                            CONTINUE WHEN terms IS NOT NULL AND visits <= 0;
                            of_lane := postroom.serve_lane(
                                me, l, part, of_value.newest, (demand->'idle')::boolean AND coalesce(ids, '{}') = '{}', terms,
                                byte_room - bytes, known);
                            IF of_lane.run IS NOT NULL THEN
                                runs := coalesce(runs, '{}') || jsonb_build_object(of_lane.taken[1], of_lane.run);
                            END IF;
                            known := of_lane.known;
                            ids := ids || of_lane.taken;
                            sizes := sizes || of_lane.sizes;
                            starts := starts || of_lane.starts;
                            again := again OR of_lane.again;
                            visits := visits - 1 - of_lane.seen / {PER_VISIT};
                            taken := taken + cardinality(of_lane.taken);
                            part := part - cardinality(of_lane.taken);
                            bytes := bytes + of_lane.bytes;
                            IF of_lane.stops THEN  -- at a suspect the turn stays where it is, until the worker has ended all else
                                free := 0;
                            ELSIF of_lane.taken <> '{}' THEN
                                free := free - cardinality(of_lane.taken);
                                last := value;
                            END IF;
                        END LOOP;
                    END LOOP;
                END IF;

                spare_bytes := spare_bytes - bytes;
                held_bytes := held_bytes || jsonb_build_object(own, own_bytes + bytes);
                IF NOT is_quick THEN
                    spare := spare - taken;
                    held := held || jsonb_build_object(own, coalesce((held->own)::integer, 0) + taken);
                END IF;
                IF last IS NOT NULL THEN
                    turns := jsonb_build_object('handler', own, 'values', (turns->'values') || jsonb_build_object(own, last));
                END IF;
            END LOOP;
        END LOOP;
        -- What is claimed ahead of a lower priority would take the next slot that comes free.
        EXIT WHEN is_held_back AND spare = 0;
    END LOOP;
END $$;

-- Claims, and leaves a lane for each ready delivery past the ticket in `marks` that it does not claim. `next_due` is when
-- a limit next needs a tick. `routes` and `advanced` tell which batches may have filled.
CREATE FUNCTION postroom.claim(
    me text, demand jsonb, paused text[], now bigint, routes jsonb, advanced bigint[], INOUT marks jsonb,
    OUT claims json, OUT more boolean, OUT next_due bigint)
LANGUAGE plpgsql AS $$
DECLARE
    passed bigint := coalesce(marks->'passed', '0');
    turns jsonb := coalesce(marks->'turns', '{"handler": "", "values": {}}');
    bounds jsonb := marks->'bounds';
    known jsonb;
    any_open boolean;
    may_open boolean := false;
    again boolean := false;
    ids bigint[];
    sizes integer[];
    starts bigint[];
    runs jsonb;
    fitting record;
    served record;
BEGIN
    more := false;
    SELECT (SELECT true FROM postroom.lanes WHERE waits_for IS NULL ORDER BY priority, handler LIMIT 1),
        (SELECT due_at FROM postroom.limits ORDER BY due_at LIMIT 1)
    INTO any_open, next_due;
    IF next_due IS NOT NULL THEN
        IF postroom.note_arrivals(routes, advanced) THEN
            any_open := true;
        END IF;
        -- Batches that only wait to fill need no look until one is due. Their keys come first.
        may_open := next_due <= now OR (SELECT key FROM postroom.limits ORDER BY key DESC LIMIT 1) >= E'\n';
    END IF;
    IF any_open IS NULL AND ((demand->'free')::integer > 0 OR NOT may_open) THEN
        fitting := postroom.all_that_fits(me, demand, paused, passed);
        ids := fitting.ids;
        sizes := fitting.sizes;
    END IF;

    -- If a limit may open a lane and does not, other work keeps its short cut past the lanes.
    IF may_open OR ids IS NULL THEN
        bounds := postroom.limit_bounds();
        IF next_due IS NOT NULL AND bounds IS DISTINCT FROM marks->'bounds' THEN
            PERFORM postroom.speed_up(bounds);
        END IF;
        IF ids IS NULL THEN
            PERFORM postroom.add_lanes(passed);
        END IF;
        more := (demand->'free')::integer <= 0;
        IF NOT more THEN
            known := jsonb_build_object('now', now, 'lookahead', demand->'lookahead', 'bounds', bounds, 'used', '{}'::jsonb);
            IF bounds <> '{}' THEN
                known := postroom.with_use(known);
            END IF;
            IF next_due IS NOT NULL THEN
                again := postroom.open_lanes(known, paused);
            END IF;
            IF ids IS NOT NULL AND (SELECT true FROM postroom.lanes WHERE waits_for IS NULL ORDER BY priority, handler LIMIT 1) THEN
                ids := NULL;
                PERFORM postroom.add_lanes(passed);
            END IF;
            IF ids IS NULL THEN
                served := postroom.take_turns(me, demand, paused, known, turns);
                ids := served.ids;
                sizes := served.sizes;
                starts := served.starts;
                runs := served.runs;
                turns := served.turns;
                more := served.more;
                again := again OR served.again;
            END IF;
        END IF;
        next_due := CASE WHEN again THEN now ELSE (SELECT due_at FROM postroom.limits WHERE due_at > now ORDER BY due_at LIMIT 1) END;
    END IF;

    IF ids <> '{}' THEN
        IF demand->'pure' <> '{}' THEN
            ids := ids || postroom.extend_runs(ids, demand->'pure', paused, (demand->'spare_bytes')::bigint);
        END IF;
        WITH claimed AS (
            UPDATE postroom.deliveries d SET state = 'running', claimed_by = me
            FROM unnest(ids, sizes, starts) AS chosen (delivery, size, starts_at) WHERE d.id = ANY (ARRAY[delivery])
            RETURNING delivery, ticket, place, seq, subscriber, attempts, crashes, keys IS NOT NULL AS routed,
                keys || links <> '{}' AS keyed, overdue, handler, lane, priority, fair, limits, starts_at,
                coalesce(size, (SELECT m.size FROM postroom.messages m WHERE m.seq = d.seq)) AS size
        )
        SELECT {columns Claim WITH run := runs->delivery::text} INTO claims
        FROM (SELECT * FROM claimed ORDER BY ticket, place) AS ordered;
    END IF;
    SELECT last_value - (NOT is_called)::integer INTO passed FROM postroom.tickets;
    marks := jsonb_build_object('passed', passed, 'turns', turns, 'bounds', bounds);
END $$;
