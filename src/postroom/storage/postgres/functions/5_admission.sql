-- What limits let start. These functions run under the tick's lock, and must do what sqlite/limits.py does.
--
-- Times are microseconds since 1970. `known` is what one tick knows: `now`, the `lookahead` up to which it books starts,
-- the `bounds` of each name, and by key how many are `used` and which are `kept`.

CREATE FUNCTION postroom.microseconds(moment timestamptz) RETURNS bigint
LANGUAGE sql STABLE AS $$ SELECT (extract(epoch FROM moment) * 1000000)::bigint $$;

-- By name, the strictest concurrency and pace that any worker has, or 0.
CREATE FUNCTION postroom.limit_bounds() RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT coalesce(jsonb_object_agg(name, jsonb_build_array(concurrency, pace)), '{}')
        FROM (
            SELECT name, coalesce(min(concurrency), 0) AS concurrency, max(pace) AS pace
            FROM (SELECT limits FROM postroom.worker_leases ORDER BY id) AS w, LATERAL {unpack LimitBounds FROM w.limits} AS bound
            GROUP BY name
        ) AS strictest);
END $$;

CREATE FUNCTION postroom.limit_concurrency(bounds jsonb, key text) RETURNS bigint
LANGUAGE sql IMMUTABLE AS $$ SELECT coalesce((bounds->split_part(key, E'\t', 1)->0)::bigint, 0) $$;

CREATE FUNCTION postroom.limit_pace(bounds jsonb, key text) RETURNS bigint
LANGUAGE sql IMMUTABLE AS $$ SELECT coalesce((bounds->split_part(key, E'\t', 1)->1)::bigint, 0) $$;

-- Brings forward what was booked at a slower pace than now holds.
CREATE FUNCTION postroom.speed_up(bounds jsonb) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    UPDATE postroom.limits
    SET closed_until = closed_until - pace + postroom.limit_pace(bounds, key),
        due_at = due_at - pace + postroom.limit_pace(bounds, key), pace = postroom.limit_pace(bounds, key)
    WHERE bounds ? split_part(key, E'\t', 1) AND pace > postroom.limit_pace(bounds, key);
    -- A limit that no worker has may be that of an app which is restarting. It is gone if one runs what waits for it.
    UPDATE postroom.limits t SET closed_until = 0, due_at = 0, pace = 0
    WHERE pace > 0 AND NOT bounds ? split_part(key, E'\t', 1) AND (
        SELECT true FROM postroom.lanes l JOIN postroom.worker_capabilities a USING (name, subscriber)
        WHERE l.waits_for = t.key AND a.runs LIMIT 1);
END $$;

-- Adds `used` and `kept`. A keeper keeps room in its other limits, unless RetryLater has closed the one that it waits
-- for. `kept` tells until when it waits for a rate, if it does.
CREATE FUNCTION postroom.with_use(known jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
DECLARE
    now bigint := known->'now';
BEGIN
    RETURN known || jsonb_build_object(
        'used', (
            SELECT coalesce(jsonb_object_agg(key, used), '{}') FROM (
                -- A run has one ticket, and counts once. An abort negates a ticket.
                SELECT key, count(DISTINCT abs(d.ticket)) AS used FROM postroom.deliveries d, unnest(d.limits) AS key
                WHERE d.state = 'running' AND d.limits IS NOT NULL GROUP BY key
            ) AS counted),
        'kept', (
            SELECT coalesce(jsonb_object_agg(kept, until), '{}') FROM (
                SELECT kept, min(closed_until) FILTER (WHERE closed_until > now) AS until
                FROM postroom.lanes l, unnest(l.limits) AS kept,
                    LATERAL (SELECT closed_until FROM postroom.limits WHERE key = l.waits_for LIMIT 1) AS t
                WHERE l.keeps AND kept <> l.waits_for
                    AND closed_until <= now + (known->'lookahead')::bigint + postroom.limit_pace(known->'bounds', l.waits_for)
                GROUP BY kept
            ) AS keepers));
END $$;

-- What all of a lane's limits together allow. `first` is when the first may start, or null for at once and at no set
-- pace. `blocker` has no room and opens last, and lanes wait for `contested`. A keeper may use the room that is kept.
CREATE FUNCTION postroom.limit_room(
    keys text[], is_keeper boolean, known jsonb,
    OUT starts bigint, OUT first bigint, OUT pace bigint, OUT blocker text, OUT contested text)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    now bigint := known->'now';
    horizon bigint := now + (known->'lookahead')::bigint;
    paces integer;
BEGIN
    SELECT min(own), greatest(max(closed_until), now), max(own_pace), count(*) FILTER (WHERE own_pace > 0),
        (array_agg(k ORDER BY greatest(closed_until, horizon) DESC, k COLLATE "C") FILTER (WHERE own = 0))[1],
        min(k COLLATE "C") FILTER (WHERE has_waiters)
    INTO starts, first, pace, paces, blocker, contested
    FROM (
        SELECT *, CASE
            WHEN closed_until > horizon OR is_kept AND (known->'kept'->>k)::bigint < now + own_pace THEN 0
            WHEN concurrency = 0 THEN {BATCH}
            ELSE least(greatest(concurrency - coalesce((known->'used'->k)::bigint, 0) - is_kept::integer, 0), {BATCH})
        END AS own
        FROM (
            SELECT k, coalesce((SELECT closed_until FROM postroom.limits WHERE key = k), 0) AS closed_until,
                (SELECT true FROM postroom.lanes WHERE waits_for = k ORDER BY priority DESC, turn LIMIT 1) AS has_waiters,
                postroom.limit_concurrency(known->'bounds', k) AS concurrency,
                postroom.limit_pace(known->'bounds', k) AS own_pace,
                coalesce(known->'kept' ? k, false) AND NOT is_keeper AS is_kept
            FROM unnest(keys) AS k OFFSET 0
        ) AS states
    ) AS rooms;
    IF starts > 0 AND paces > 0 THEN
        -- Several starts at the slower of two paces would use up the time of the faster.
        starts := least(starts, CASE WHEN paces > 1 THEN 1 ELSE (horizon - first) / pace + 1 END);
    END IF;
    IF paces = 0 AND first = now THEN
        first := NULL;
    END IF;
END $$;

-- The first keeper that waits for this limit, if the room that is kept there would let it start. Two keepers could
-- otherwise each keep what the other waits for, for ever.
CREATE FUNCTION postroom.keeper_with_room(k text, known jsonb) RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF (known->'kept' ? k) IS NOT true OR (postroom.limit_room(ARRAY[k], true, known)).starts = 0 THEN
        RETURN NULL;
    END IF;
    RETURN (
        SELECT id FROM (SELECT id, priority, turn FROM postroom.lanes WHERE keeps AND waits_for = k OFFSET 0) AS keepers
        ORDER BY priority DESC, turn LIMIT 1);
END $$;

-- Opens as many of the lanes that wait for each limit as it has room for. Returns whether another tick would open more.
CREATE FUNCTION postroom.open_lanes(known jsonb, paused text[]) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    now bigint := known->'now';
    due text[] := ARRAY(
        SELECT key FROM postroom.limits
        WHERE due_at <= now
            AND (postroom.limit_concurrency(known->'bounds', key) BETWEEN 1 AND (known->'used'->key)::bigint) IS NOT true
        ORDER BY due_at, key LIMIT {VISITS});
    again boolean := cardinality(due) = {VISITS};
    k text;
    starts bigint;
    keeper bigint;
    has_worker boolean;
BEGIN
    FOREACH k IN ARRAY due LOOP
        starts := (postroom.limit_room(ARRAY[k], false, known)).starts;
        keeper := CASE WHEN starts = 0 THEN postroom.keeper_with_room(k, known) END;
        CONTINUE WHEN starts = 0 AND keeper IS NULL;
        WITH opened AS (
            UPDATE postroom.lanes SET waits_for = NULL, woken_by = k WHERE id = ANY (keeper || ARRAY(
                SELECT id FROM postroom.lanes WHERE waits_for = k ORDER BY priority DESC, turn LIMIT least(starts, {VISITS})))
            RETURNING *
        )
        SELECT bool_or(l.handler <> ALL (paused) AND EXISTS (
            SELECT FROM postroom.worker_leases w JOIN postroom.worker_capabilities a ON a.worker = w.id
            WHERE a.name = l.name AND a.subscriber = l.subscriber AND a.runs AND a.version >= l.version))
        INTO has_worker FROM opened l;
        IF has_worker THEN
            UPDATE postroom.limits SET due_at = now + {OFFER} WHERE key = k;
        ELSIF NOT has_worker THEN
            again := true;
        ELSE  -- no lane waits for it, so its row is needed only while it is closed
            DELETE FROM postroom.limits WHERE key = k AND closed_until <= now;
            UPDATE postroom.limits SET due_at = closed_until WHERE key = k;
        END IF;
    END LOOP;
    RETURN again;
END $$;

-- Closes each of these limits that has a rate, for one pace after the start `last`.
CREATE FUNCTION postroom.book(keys text[], last bigint, bounds jsonb, early bigint) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO postroom.limits (key, closed_until, pace, due_at)
    SELECT k, last + own, own, last + own - early FROM unnest(keys) AS k, postroom.limit_pace(bounds, k) AS own WHERE own > 0
    ON CONFLICT (key) DO UPDATE SET closed_until = excluded.closed_until, pace = excluded.pace, due_at = excluded.due_at;
END $$;

-- Has a tick look at the limit's queue as soon as time allows a start. Returns whether that is at once.
CREATE FUNCTION postroom.look_again(k text, known jsonb) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    early bigint := (known->'lookahead')::bigint / 2;
    room record;
BEGIN
    INSERT INTO postroom.limits AS t (key, closed_until, pace, due_at) VALUES (k, 0, 0, 0)
    ON CONFLICT (key) DO UPDATE SET due_at = t.closed_until - early WHERE t.due_at <> t.closed_until - early;
    room := postroom.limit_room(ARRAY[k], false, known);
    RETURN room.contested IS NOT NULL AND (room.starts > 0 OR postroom.keeper_with_room(k, known) IS NOT NULL);
END $$;

-- Closes a lane that has no room. One that was served has a new turn, behind those that wait. Returns as look_again does.
CREATE FUNCTION postroom.settle_lane(lane postroom.lanes, new_head bigint, is_served boolean, known jsonb) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    room record := postroom.limit_room(lane.limits, lane.keeps AND NOT is_served, known);
    awaited text := coalesce(room.blocker, CASE WHEN is_served THEN room.contested END);
    new_turn bigint := CASE WHEN is_served THEN nextval('postroom.tickets') ELSE lane.turn END;
    -- Given room by one limit and stopped by another, it could be sent back and forth for ever.
    is_passed_over boolean := NOT is_served
        AND (lane.keeps OR lane.woken_by IS NOT NULL AND lane.woken_by IS DISTINCT FROM awaited);
BEGIN
    UPDATE postroom.lanes
    SET head = new_head, turn = new_turn, waits_for = awaited, woken_by = NULL, keeps = is_passed_over AND (
        SELECT (-priority, turn) < (-lane.priority, new_turn) FROM postroom.lanes
        WHERE waits_for = awaited ORDER BY priority DESC, turn LIMIT 1) IS NOT true
    WHERE id = lane.id;
    IF awaited IS NULL THEN
        RETURN false;
    END IF;
    RETURN postroom.look_again(awaited, known);
END $$;

-- Books one more start, for a delivery that holds its claim, which may come at any time within `width`.
CREATE FUNCTION postroom.book_start(keys text[], width bigint, frozen timestamptz, OUT first bigint, OUT now bigint)
LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
BEGIN
    PERFORM postroom.lock();
    now := postroom.microseconds(coalesce(frozen, clock_timestamp()));
    SELECT greatest(max(closed_until), now) INTO first FROM postroom.limits WHERE key = ANY (keys);
    PERFORM postroom.book(keys, first + width, postroom.limit_bounds(), 0);
END $$;

CREATE FUNCTION postroom.close_limit(k text, until bigint) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM postroom.lock();
    INSERT INTO postroom.limits AS t (key, closed_until, pace, due_at) VALUES (k, until, 0, until)
    ON CONFLICT (key) DO UPDATE SET closed_until = until, pace = 0, due_at = until WHERE t.closed_until < until;
END $$;
