-- Adds, renames and removes handlers.

-- Hands the cursors and the backlog of former names to their handlers, then adds cursors.
CREATE FUNCTION postroom.subscribe(app_name text, renames jsonb, additions jsonb) RETURNS void
LANGUAGE plpgsql SET jit = off AS $$
DECLARE
    former text;
    current text;
    head bigint;
BEGIN
    -- A handler that starts in the past must get no delivery of a transient event that is being pruned. Every
    -- prune writes this table, so it ends before the cursor is there, or else sees it.
    IF EXISTS (SELECT FROM {unpack NewCursor FROM additions} AS a WHERE since IS NOT NULL AND subscriber <> '') THEN
        LOCK TABLE postroom.pruned_outcomes IN SHARE MODE;
    END IF;
    PERFORM postroom.lock();
    FOR former, current IN SELECT r.former, r.successor FROM {unpack HandlerRename FROM renames} AS r LOOP
        WITH old AS (DELETE FROM postroom.routing_cursors WHERE subscriber = former RETURNING *)
        INSERT INTO postroom.routing_cursors AS c SELECT name, current, position, since, app_name FROM old
        ON CONFLICT (name, subscriber) DO UPDATE SET position = greatest(c.position, excluded.position);
        WITH old AS (DELETE FROM postroom.routed_ahead WHERE subscriber = former RETURNING *)
        INSERT INTO postroom.routed_ahead SELECT seq, current, name FROM old ON CONFLICT DO NOTHING;
        WITH old AS (DELETE FROM postroom.paused_handlers WHERE handler = former RETURNING 1)
        INSERT INTO postroom.paused_handlers SELECT current FROM old ON CONFLICT DO NOTHING;
        UPDATE postroom.deliveries
        SET handler = current, subscriber = CASE WHEN subscriber = '' THEN '' ELSE current END
        WHERE id IN (SELECT id FROM postroom.deliveries WHERE handler = former FOR UPDATE SKIP LOCKED);
        UPDATE postroom.lanes SET handler = current, subscriber = CASE WHEN subscriber = '' THEN '' ELSE current END
        WHERE handler = former;
    END LOOP;

    IF EXISTS (SELECT FROM {unpack NewCursor FROM additions} AS a WHERE since IS NULL) THEN
        head := postroom.head();
    END IF;
    INSERT INTO postroom.routing_cursors
    SELECT name, subscriber, start, start, app_name
    FROM {unpack NewCursor FROM additions} AS a, coalesce(a.since, head) AS start
    ON CONFLICT DO NOTHING;
END $$;

-- Drops a handler's cursors and deliveries, but for the names `kept`. If live workers have what would go,
-- it returns them and changes nothing. It is a function so that it reads after it has the lock.
CREATE FUNCTION postroom.forget(former text, kept text[], whole boolean, operator text, moment timestamptz)
RETURNS TABLE (host text, pid integer)
LANGUAGE plpgsql SET jit = off AS $$
BEGIN
    PERFORM postroom.lock();
    -- The marker `*Name` goes or stays with its class. A command's handler is known only by its deliveries.
    RETURN QUERY
    SELECT w.host, w.pid FROM postroom.worker_leases w
    WHERE expires_at > clock_timestamp() AND (
        EXISTS (
            SELECT FROM postroom.worker_capabilities
            WHERE worker = w.id AND subscriber = former AND name <> ALL (kept) AND ltrim(name, '*') <> ALL (kept))
        OR EXISTS (
            SELECT FROM postroom.deliveries JOIN postroom.worker_capabilities a USING (name, subscriber)
            WHERE a.worker = w.id AND handler = former AND name <> ALL (kept)));
    IF FOUND THEN
        RETURN;
    END IF;

    WITH ended AS (
        DELETE FROM postroom.deliveries WHERE id = ANY (ARRAY(
            SELECT id FROM postroom.deliveries WHERE handler = former AND name <> ALL (kept)
            FOR UPDATE SKIP LOCKED))
        RETURNING *
    ), released AS (
        INSERT INTO postroom.released_keys (place, keys) SELECT place, keys || links FROM ended WHERE keys || links <> '{}'
    ), unreported AS (
        INSERT INTO postroom.cancellations SELECT seq, 'discarded', moment FROM ended d
        WHERE coalesce(ticket, 0) >= 0 AND (SELECT ancestry->'reports_to' IS NOT NULL FROM postroom.messages WHERE seq = d.seq)
    )
    INSERT INTO postroom.outcomes (seq, delivery, handler, state, attempts, keys, error, finished_at)
    SELECT seq, id, handler, 'discarded', attempts, keys, coalesce(error, 'its handler was forgotten'), moment
    FROM ended ON CONFLICT DO NOTHING;  -- one that was aborted has its outcome
    DELETE FROM postroom.routing_cursors
    WHERE subscriber = former AND name <> ALL (kept) AND ltrim(name, '*') <> ALL (kept);
    DELETE FROM postroom.routed_ahead WHERE subscriber = former AND name <> ALL (kept);
    DELETE FROM postroom.lanes l WHERE handler = former AND name <> ALL (kept)
        AND NOT EXISTS (SELECT FROM postroom.deliveries WHERE state = 'ready' AND lane = l.id);
    DELETE FROM postroom.paused_handlers WHERE handler = former AND whole;
    INSERT INTO postroom.actions (format, action, subject, actor, done_at) VALUES (2, 'forget', former, operator, moment);
END $$;
