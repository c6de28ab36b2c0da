-- Each key's queue. These functions run under the tick's lock.

-- Removes entries from their queues, and makes ready whatever then heads all of its own. It leaves alone a
-- delivery that was claimed with a run, whose row a handler's transaction may hold. Returns the lanes of those that gained.
CREATE FUNCTION postroom.leave_queues(leaving postroom.released_keys[]) RETURNS bigint[]
LANGUAGE plpgsql AS $$
DECLARE
    headless text[];
    floors bigint[];
    advanced bigint[];
BEGIN
    WITH entry AS MATERIALIZED (
        SELECT unnest(keys) AS key, place, wake FROM unnest(leaving)
    ), gone AS (
        DELETE FROM postroom.key_queue t USING entry v
        WHERE t.key = ANY (ARRAY[v.key]) AND t.place = v.place
        RETURNING t.key, t.place, t.waits, v.wake
    )
    -- Woken deliveries have earlier places. Otherwise, starting past our own skips the dead rows.
    SELECT array_agg(key), array_agg(CASE WHEN wake THEN 0 ELSE place END) INTO headless, floors
    FROM gone WHERE NOT waits;

    WITH promoted AS (
        UPDATE postroom.key_queue t SET waits = false WHERE ctid = ANY (ARRAY(
            SELECT (SELECT ctid FROM postroom.key_queue WHERE key = h.key AND place > h.floor ORDER BY place LIMIT 1)
            FROM unnest(headless, floors) AS h (key, floor)))
        RETURNING t.delivery, t.place
    ), gains AS (
        SELECT delivery, place, count(*) AS gained FROM promoted GROUP BY place, delivery ORDER BY place
    ), unblocked AS (
        UPDATE postroom.deliveries d
        SET blockers = d.blockers - g.gained,
            state = CASE WHEN d.blockers = g.gained THEN 'ready' ELSE d.state END,
            ticket = CASE WHEN d.blockers = g.gained THEN nextval('postroom.tickets') END
        FROM gains g WHERE d.id = ANY (ARRAY[g.delivery]) AND d.place = g.place AND d.state = 'waiting'
        RETURNING d.lane
    )
    SELECT array_agg(lane) INTO advanced FROM unblocked;
    RETURN advanced;
END $$;

-- Puts the deliveries that were parked on a key back in its queue, at their old places, which are ahead of
-- all that waits. They keep only keys that the waker has too, since it must head each queue they rejoin.
CREATE FUNCTION postroom.wake_parked(waker postroom.released_keys) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    WITH woken AS (
        UPDATE postroom.deliveries d
        SET state = 'waiting', holds_keys = true, resumes_at = NULL, (keys, blockers) = (
            SELECT array_agg(k), count(*) FROM unnest(d.keys) AS k WHERE k = ANY (waker.keys))
        WHERE state = 'parked' AND keys[1] = waker.keys[1] AND place < waker.place
        RETURNING id, place, keys
    )
    INSERT INTO postroom.key_queue SELECT k, place, id, true FROM woken, unnest(woken.keys) AS k;
END $$;

-- Sends a delivery to the back of its queues. Those that run after= it go too, or one of them could head
-- a queue that it needs while waiting for it.
CREATE FUNCTION postroom.rejoin_queues(first postroom.deliveries) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    moving postroom.deliveries[] := ARRAY[first];
    d postroom.deliveries;
    blocked integer;
BEGIN
    FOR d IN
        SELECT * FROM postroom.deliveries
        WHERE seq = first.seq AND place > first.place AND state || '' = 'waiting' ORDER BY place
    LOOP
        IF EXISTS (SELECT FROM unnest(moving) AS m WHERE m.links && d.links) THEN
            moving := moving || d;
        END IF;
    END LOOP;
    PERFORM postroom.leave_queues(ARRAY(
        SELECT (m.place, m.keys || m.links, false, NULL)::postroom.released_keys FROM unnest(moving) AS m));

    FOREACH d IN ARRAY moving LOOP
        d.place := nextval('postroom.places');
        WITH joined AS (
            INSERT INTO postroom.key_queue
            SELECT k, d.place, d.id, EXISTS (SELECT FROM postroom.key_queue WHERE key = k)
            FROM unnest(d.keys || d.links) AS k
            RETURNING waits
        )
        SELECT count(*) INTO blocked FROM joined WHERE waits;
        UPDATE postroom.deliveries
        SET place = d.place, holds_keys = true, blockers = blocked, resumes_at = NULL,
            overdue = overdue OR state = 'parked',
            state = CASE WHEN blocked = 0 THEN 'ready' ELSE 'waiting' END,
            ticket = CASE WHEN blocked = 0 THEN nextval('postroom.tickets') END
        WHERE id = d.id;
    END LOOP;
END $$;

-- Whether a dead or parked delivery can have its old place back, as nothing later is in its keys' queues. What runs
-- after= it then keeps its place too. A dead letter may be a waker, and would not wake what is parked at a later place.
CREATE FUNCTION postroom.is_place_free(d postroom.deliveries) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT d.links <> '{}'
        AND NOT EXISTS (SELECT FROM postroom.key_queue WHERE key = ANY (d.keys) AND place >= d.place)
        AND (d.state = 'parked'
            OR NOT EXISTS (SELECT FROM postroom.deliveries WHERE state = 'parked' AND keys[1] = d.keys[1]))
$$;

-- Puts a delivery back in its keys' queues, at its old place. It still heads those of its links.
CREATE FUNCTION postroom.take_old_place(d postroom.deliveries) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    blocked integer;
BEGIN
    WITH joined AS (
        INSERT INTO postroom.key_queue
        SELECT k, d.place, d.id, EXISTS (SELECT FROM postroom.key_queue WHERE key = k)
        FROM unnest(d.keys) AS k
        RETURNING waits
    )
    SELECT count(*) INTO blocked FROM joined WHERE waits;
    UPDATE postroom.deliveries
    SET holds_keys = true, blockers = blocked, resumes_at = NULL, overdue = overdue OR state = 'parked',
        state = CASE WHEN blocked = 0 THEN 'ready' ELSE 'waiting' END,
        ticket = CASE WHEN blocked = 0 THEN nextval('postroom.tickets') END
    WHERE id = d.id;
END $$;

-- Makes deliveries again of what was skipped because it runs after= an early event's dead letter. They share one
-- new link with the letter, so they rejoin the queues behind it. Returns the letter's links.
CREATE FUNCTION postroom.restore_followers(letter postroom.deliveries, moment timestamptz) RETURNS text[]
LANGUAGE plpgsql AS $$
DECLARE
    link text[] := ARRAY['postroom:after:' || letter.id];
BEGIN
    WITH skipped AS (
        DELETE FROM postroom.outcomes o  -- as follows_early_letter in fragments.sql
        WHERE letter.overdue AND letter.attempts = 0
            AND o.seq = letter.seq AND o.delivery > letter.id AND o.state = 'skipped' AND o.error LIKE 'It runs after %'
        RETURNING o.delivery, o.handler, o.keys
    )
    INSERT INTO postroom.deliveries (
        id, seq, name, version, subscriber, handler, keys, links, place, holds_keys, blockers, state, created_at, lane)
    SELECT delivery, letter.seq, letter.name, letter.version, handler, handler, keys, link, delivery, false, 0,
        'waiting', moment, -delivery
    FROM skipped;
    IF NOT FOUND THEN
        RETURN letter.links;
    END IF;
    UPDATE postroom.deliveries SET links = link WHERE id = letter.id;
    RETURN link;
END $$;

-- Later work on a key whose queue has moved past a dead letter: done, or in the queue and so ahead of its retry.
-- It is one statement, or that work could finish between two looks. What runs after= the letter stays behind it.
-- If the letter `moves` to the back, that goes too, so what waits behind it on its own keys is later work as well.
-- A letter without keys moves once it has computed them.
CREATE FUNCTION postroom.later_work(letter postroom.deliveries, moves boolean) RETURNS json
LANGUAGE sql STABLE AS $$
    SELECT {pack LaterWork WITH dead_letter := letter.id} FROM (
        SELECT key, true AS has_committed, later_delivery AS delivery, later_handler AS handler, later_name AS name,
            later_message AS message_id
        FROM postroom.lost_places WHERE delivery = letter.id AND later_delivery IS NOT NULL
        UNION ALL
        SELECT p.key, false, d.id, d.handler, d.name, (SELECT id FROM postroom.messages WHERE seq = d.seq)
        FROM postroom.lost_places p,
            LATERAL (SELECT delivery FROM postroom.key_queue WHERE key = p.key AND delivery > letter.id OFFSET 0) AS t,
            LATERAL (SELECT * FROM postroom.deliveries WHERE id = t.delivery LIMIT 1) AS d
        WHERE p.delivery = letter.id AND NOT letter.holds_keys AND d.holds_keys
            AND NOT (d.seq = letter.seq AND d.state = 'waiting' AND d.links <> '{}' AND letter.links <> '{}')
        UNION ALL
        SELECT t.key, false, d.id, d.handler, d.name, (SELECT id FROM postroom.messages WHERE seq = d.seq)
        FROM postroom.deliveries f,
            LATERAL (
                SELECT key, delivery FROM postroom.key_queue WHERE key = ANY (f.keys) AND place > f.place OFFSET 0) AS t,
            LATERAL (SELECT * FROM postroom.deliveries WHERE id = t.delivery LIMIT 1) AS d
        WHERE (moves OR letter.keys IS NULL) AND letter.links <> '{}' AND f.seq = letter.seq AND f.place > letter.place
            AND f.state || '' = 'waiting' AND f.links <> '{}' AND t.key NOT LIKE 'postroom:serial:%' AND d.seq <> letter.seq
    ) AS later LIMIT 1
$$;

-- Gives dead letters their attempts again, in the order of their ids. One that has released its keys rejoins
-- their queues at once, so that nothing gets ahead of it after the check for later work.
CREATE FUNCTION postroom.retry(ids bigint[], tickets bigint[], out_of_order boolean, operator text, moment timestamptz)
RETURNS text LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off
SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
    letter postroom.deliveries;
    moves boolean;
    later json;
    retried bigint[] := '{}';
    refused json[] := '{}';
BEGIN
    PERFORM postroom.lock();
    FOR letter IN SELECT * FROM postroom.deliveries WHERE id = ANY (ids) AND state = 'dead' ORDER BY id FOR UPDATE LOOP
        CONTINUE WHEN tickets <> '{}' AND coalesce(letter.ticket, 0) <> ALL (tickets);
        moves := NOT (letter.holds_keys OR postroom.is_place_free(letter));
        IF NOT out_of_order THEN
            later := postroom.later_work(letter, moves);
            IF later IS NOT NULL THEN
                refused := refused || later;
                CONTINUE;
            END IF;
            DELETE FROM postroom.lost_places WHERE delivery = letter.id;
        END IF;
        UPDATE postroom.deliveries SET state = 'retrying', resumes_at = moment, attempts = 0, crashes = 0, overdue = false
        WHERE id = letter.id;
        IF moves THEN
            letter.links := postroom.restore_followers(letter, moment);
            PERFORM postroom.rejoin_queues(letter);
        ELSIF NOT letter.holds_keys THEN
            PERFORM postroom.take_old_place(letter);
        END IF;
        INSERT INTO postroom.actions (format, action, subject, actor, done_at)
        VALUES (2, 'retry', letter.id, operator, moment);
        retried := retried || letter.id;
    END LOOP;
    RETURN {pack Retries};
END $$;
