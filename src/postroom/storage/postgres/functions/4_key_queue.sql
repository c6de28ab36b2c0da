-- Each key's queue. These functions run under the tick's lock.

-- Removes entries from their queues, and makes ready whatever then heads all of its own.
CREATE FUNCTION postroom.leave_queues(leaving postroom.released_keys[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    headless text[];
    floors bigint[];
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
    )
    UPDATE postroom.deliveries d
    SET blockers = d.blockers - g.gained,
        state = CASE WHEN d.blockers = g.gained THEN 'ready' ELSE d.state END,
        ticket = CASE WHEN d.blockers = g.gained THEN nextval('postroom.tickets') END
    FROM gains g WHERE d.id = ANY (ARRAY[g.delivery]) AND d.place = g.place;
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
