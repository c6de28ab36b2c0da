-- The part of a commit that checks and records follow-ups: deliveries that ran before their messages were stored.

-- Refuses the follow-ups with keys if some worker has yet to route a message to a handler that may have keys.
-- The commit's `own` messages do not count, as its worker has compared their keys. Nor do the batch's unrelated
-- ones, for the handlers whose keys that worker knows. Those without a position count if they are past `floor`.
CREATE FUNCTION postroom.require_routed(batch jsonb, floor bigint, own bigint[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    follow_ups jsonb := batch->'follow_ups';
    frontier bigint := coalesce((batch->'frontier')::bigint, 0);
    me text := batch->>'worker';
    last_own bigint := (
        SELECT max(l.position) FROM unnest(own) AS o (seq)
        CROSS JOIN LATERAL (SELECT position FROM postroom.log WHERE seq = o.seq LIMIT 1) AS l);
    unrelated bigint[] := ARRAY(
        SELECT m.seq FROM jsonb_array_elements_text(batch->'unrelated') AS u (id)
        CROSS JOIN LATERAL (SELECT seq FROM postroom.messages WHERE id = u.id LIMIT 1) AS m);
    keyed text[] := ARRAY(SELECT DISTINCT head::text FROM {unpack FollowUp FROM follow_ups} AS f WHERE keys <> '{}');
BEGIN
    IF keyed = '{}' THEN
        RETURN;
    END IF;
    PERFORM FROM (
        SELECT a.name, a.subscriber, bool_or(a.worker = me) AS is_known
        FROM postroom.worker_leases w JOIN postroom.worker_capabilities a ON a.worker = w.id WHERE a.keyed
        GROUP BY 1, 2
    ) AS k
    CROSS JOIN LATERAL (
        SELECT * FROM postroom.routing_cursors WHERE name = k.name AND subscriber = k.subscriber LIMIT 1) AS c
    CROSS JOIN LATERAL (
        (SELECT seq FROM postroom.log l
        WHERE name = ANY (ARRAY[c.name]) AND position > greatest(c.position, frontier)
            AND position < coalesce(last_own, 9223372036854775807)  -- what comes later cannot be passed
            AND seq NOT IN (SELECT unnest(own)) AND NOT (k.is_known AND seq IN (SELECT unnest(unrelated)))
            AND (SELECT true FROM postroom.routed_ahead WHERE seq = l.seq AND subscriber = c.subscriber) IS NULL
        ORDER BY name, position LIMIT 1)
        UNION ALL
        (SELECT seq FROM postroom.unnumbered_messages u
        WHERE floor IS NOT NULL AND name = ANY (ARRAY[c.name]) AND seq > floor
            AND NOT (k.is_known AND seq IN (SELECT unnest(unrelated)))
            AND (SELECT true FROM postroom.routed_ahead WHERE seq = u.seq AND subscriber = c.subscriber) IS NULL
        ORDER BY name, seq LIMIT 1)
    ) AS unrouted
    LIMIT 1;
    IF FOUND THEN
        RAISE SQLSTATE 'PR001' USING MESSAGE = 'unrouted', DETAIL = to_json(keyed);
    END IF;
END $$;

-- Refuses the follow-ups that no tick would give to the worker now: the handler is paused or has lost its cursor,
-- another delivery has a claim on a key, or only another worker knows some keys of the commit's messages.
CREATE FUNCTION postroom.require_free(follow_ups jsonb, messages jsonb, me text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    refused text[];
BEGIN
    WITH f AS MATERIALIZED (
        SELECT head, name, subscriber, handler, keys, wake FROM {unpack FollowUp FROM follow_ups} AS given
    )
    SELECT array_agg(head::text) INTO refused FROM (
        SELECT unnest(heads) AS head
        FROM (SELECT name, subscriber, handler, array_agg(head) AS heads FROM f GROUP BY 1, 2, 3 OFFSET 0) AS g
        WHERE (SELECT true FROM postroom.paused_handlers WHERE handler = g.handler)
            OR (SELECT true FROM postroom.routing_cursors WHERE name = g.name AND subscriber = g.subscriber) IS NULL
        UNION
        SELECT head FROM (SELECT DISTINCT head, unnest(keys) AS key FROM f OFFSET 0) AS k
        WHERE (SELECT true FROM postroom.key_queue WHERE key = k.key AND delivery <> k.head ORDER BY place DESC LIMIT 1)
            OR (SELECT true FROM postroom.deliveries WHERE state = 'parked' AND keys[1] = k.key LIMIT 1)
            OR (SELECT true FROM postroom.lost_places WHERE key = k.key AND later_delivery IS NULL LIMIT 1)
        UNION
        SELECT head FROM f
        WHERE wake AND (SELECT true FROM postroom.outcomes WHERE keys[1] = f.keys[1] AND early_error IS NOT NULL LIMIT 1)
        UNION
        SELECT head FROM f WHERE keys <> '{}' AND EXISTS (
            SELECT FROM postroom.worker_leases w JOIN postroom.worker_capabilities a ON a.worker = w.id
            WHERE w.id <> me AND a.keyed
                AND (SELECT keyed FROM postroom.worker_capabilities
                    WHERE worker = me AND name = a.name AND subscriber = a.subscriber) IS NOT true
                AND a.name IN (SELECT name FROM {unpack NewMessage FROM messages} AS m WHERE delay IS NULL AND m.at IS NULL))
    ) AS each_cause;
    IF refused IS NOT NULL THEN
        RAISE SQLSTATE 'PR001' USING MESSAGE = 'contended', DETAIL = to_json(refused);
    END IF;
END $$;

-- Writes the follow-ups' outcomes. Each cursor moves over those that are next for it, and the rest are noted
-- as routed ahead.
CREATE FUNCTION postroom.record_follow_ups(follow_ups jsonb, moment timestamptz) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    WITH f AS MATERIALIZED (
        SELECT nextval('postroom.places') AS delivery, * FROM (
            SELECT l.position, l.seq, given.name, subscriber, handler, keys, result
            FROM {unpack FollowUp FROM follow_ups} AS given
            CROSS JOIN LATERAL (SELECT seq FROM postroom.messages WHERE id = given.message LIMIT 1) AS m
            CROSS JOIN LATERAL (SELECT position, seq FROM postroom.log WHERE seq = m.seq LIMIT 1) AS l
            ORDER BY ordinal
        ) AS ordered
    ), recorded AS (
        INSERT INTO postroom.outcomes (seq, delivery, handler, state, attempts, keys, result, finished_at)
        SELECT seq, delivery, handler, 'done', 1, keys, result::json, moment FROM f
    ), cursors AS MATERIALIZED (
        SELECT name, subscriber, positions, seqs, (
            -- How many of the cursor's next messages are these.
            SELECT count(*) FILTER (WHERE upcoming = own) FROM unnest(positions, ARRAY(
                SELECT position FROM postroom.log
                WHERE name = ANY (ARRAY[g.name]) AND position > (
                    SELECT position FROM postroom.routing_cursors WHERE name = g.name AND subscriber = g.subscriber)
                ORDER BY name, position LIMIT cardinality(positions))) AS pair (own, upcoming)
        )::integer AS passed
        FROM (
            SELECT name, subscriber, array_agg(position ORDER BY position) AS positions,
                array_agg(seq ORDER BY position) AS seqs
            FROM f GROUP BY 1, 2
        ) AS g
    ), advanced AS (
        UPDATE postroom.routing_cursors c SET position = g.positions[g.passed]
        FROM cursors g WHERE g.passed > 0 AND c.name = g.name AND c.subscriber = g.subscriber
    )
    INSERT INTO postroom.routed_ahead SELECT unnest(seqs[passed + 1:]), subscriber, name FROM cursors;
END $$;

-- The last part of a commit, whose new messages have the seqs `own`. It takes the tick's lock only now that all
-- rows are written, so it never holds that while it waits for a user's transaction. It numbers the messages at
-- once, or one that commits later could get an earlier position.
CREATE FUNCTION postroom.follow_up(batch jsonb, own bigint[], moment timestamptz) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    follow_ups jsonb := batch->'follow_ups';
    watermarks jsonb := batch->'watermarks';
    most integer := {NUMBERING_BATCH} + cardinality(own);
    seen pg_snapshot := watermarks->>'seen';
    floor bigint := watermarks->'floor';
    numbering record;
    is_numbered boolean := false;
BEGIN
    -- After a restart the frontier may be wrong, and a longer backlog is for ticks to number.
    IF watermarks->>'epoch' = postroom.epoch() THEN
        -- Longer than a tick, and shorter than deadlock_timeout, so that an operator's retry wins a deadlock.
        PERFORM set_config('lock_timeout', '500ms', true);
        PERFORM postroom.lock();
        numbering := postroom.number(seen, floor, most);
        is_numbered := numbering.numbered < most;
    END IF;
    IF NOT is_numbered THEN
        RAISE SQLSTATE 'PR001' USING MESSAGE = 'unrouted', DETAIL = (
            SELECT json_agg(DISTINCT head::text) FROM {unpack FollowUp FROM follow_ups} AS f);
    END IF;
    PERFORM postroom.require_routed(batch, NULL, own);
    PERFORM postroom.require_free(follow_ups, batch->'messages', batch->>'worker');
    -- Check the reads again: a delivery on one of these keys may have come and gone since.
    IF batch ? 'reads' THEN
        PERFORM postroom.require_unchanged(batch->'reads', own);
    END IF;
    PERFORM postroom.record_follow_ups(follow_ups, moment);
END $$;
