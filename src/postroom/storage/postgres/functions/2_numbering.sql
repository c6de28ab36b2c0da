-- Gives committed messages their positions in the log.
--
-- A worker carries watermarks from one tick to the next: a snapshot, and the seq up to which all that the
-- snapshot could see is numbered. Scans start past them, so rows that vacuum may not remove yet cost
-- nothing. Watermarks are only a short cut: with none, a scan starts at the beginning.

-- Differs after a restart, and in every copy of the database.
CREATE FUNCTION postroom.server() RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT extract(epoch FROM pg_postmaster_start_time())::text || ' ' || pg_relation_filepath('postroom.server_epoch')
$$;

-- The server may have lost commits. Positions jump ahead to the time in microseconds, which is past any that
-- those commits had, since fewer than one is given in a microsecond.
CREATE FUNCTION postroom.begin_epoch() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    head bigint := greatest(0, (SELECT max(position) FROM postroom.log), (SELECT max(until) FROM postroom.position_gaps));
    drawn bigint := greatest(head, (SELECT last_value - (NOT is_called)::integer FROM postroom.positions));
    floor bigint := extract(epoch FROM clock_timestamp()) * 1000000;
BEGIN
    DELETE FROM postroom.server_epoch;
    INSERT INTO postroom.server_epoch (server) VALUES (postroom.server());
    IF floor > drawn THEN
        INSERT INTO postroom.position_gaps VALUES (head, drawn, floor);
        PERFORM setval('postroom.positions', floor);
    END IF;
END $$;

-- The tick's lock. Whoever gives positions or changes key queues or cursors holds it until their transaction ends.
CREATE FUNCTION postroom.lock() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    -- A stricter level would keep the snapshot from before the lock, and number messages out of order.
    IF current_setting('transaction_isolation') <> 'read committed' THEN
        RAISE 'postroom''s own connections need default_transaction_isolation = ''read committed''';
    END IF;
    IF pg_is_in_recovery() THEN
        RAISE read_only_sql_transaction USING MESSAGE = 'the server is a standby';
    END IF;
    PERFORM pg_advisory_xact_lock(x'706f7374726f6f6d'::bigint), postroom.be_durable();
    IF NOT EXISTS (SELECT FROM postroom.server_epoch WHERE server = postroom.server()) THEN
        PERFORM postroom.begin_epoch();
    END IF;
END $$;

-- Transaction ids mean nothing in another cluster or after a restore, and a crash makes the server use
-- again those that it had not flushed. NULL matches no watermark.
CREATE FUNCTION postroom.epoch() RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF pg_is_in_recovery() THEN
        RETURN NULL;
    END IF;
    RETURN extract(epoch FROM pg_postmaster_start_time())::text || '/' || 'postroom.unnumbered_messages'::regclass::oid::text
        || '/' || (SELECT id::text FROM postroom.server_epoch LIMIT 1);
END $$;

-- Whether the log lacks an entry, given as its position and its message's id, that it once had.
CREATE FUNCTION postroom.is_lost(entry jsonb) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT entry->>'position' IS NOT NULL AND NOT EXISTS (
        SELECT FROM postroom.log JOIN postroom.messages USING (seq)
        WHERE position = (entry->>'position')::bigint AND id = entry->>'id')
$$;

-- The next messages to number: all that committed late, and a batch of those past the watermark.
CREATE FUNCTION postroom.unnumbered(seen pg_snapshot, floor bigint, batch integer)
RETURNS TABLE (seq bigint, name text, address tid)
LANGUAGE sql STABLE AS $$
    SELECT seq, name, ctid FROM postroom.unnumbered_messages WHERE xid >= pg_snapshot_xmax(seen) AND seq + 0 <= floor
    UNION ALL
    SELECT seq, name, ctid FROM postroom.unnumbered_messages
    WHERE xid = ANY (ARRAY(SELECT pg_snapshot_xip(seen))) AND seq + 0 <= floor
    UNION ALL
    (SELECT seq, name, ctid FROM postroom.unnumbered_messages WHERE seq > floor ORDER BY seq LIMIT batch)
$$;

-- Gives positions in seq order, which keeps a stream's events in order whatever the order of commits.
CREATE FUNCTION postroom.number(seen pg_snapshot, INOUT floor bigint, batch integer, OUT numbered integer)
LANGUAGE plpgsql AS $$
BEGIN
    WITH taken AS (
        DELETE FROM postroom.unnumbered_messages
        WHERE ctid = ANY (ARRAY(SELECT address FROM postroom.unnumbered(seen, floor, batch) ORDER BY seq LIMIT batch))
        RETURNING seq, name
    ), logged AS (
        INSERT INTO postroom.log
        SELECT nextval('postroom.positions'), seq, name FROM (SELECT * FROM taken ORDER BY seq) AS ordered
    )
    -- A full batch may have left some that committed late, so the watermark goes back to where it ended.
    SELECT CASE WHEN count(*) = batch THEN max(seq) ELSE greatest(floor, max(seq)) END, count(*)
    INTO floor, numbered FROM taken;
END $$;

-- Numbers all that has committed, and returns the last position.
CREATE FUNCTION postroom.head() RETURNS bigint
LANGUAGE plpgsql SET jit = off AS $$
BEGIN
    IF EXISTS (SELECT FROM postroom.unnumbered_messages) THEN
        PERFORM postroom.lock();
        PERFORM postroom.number(NULL, 0, NULL);
    END IF;
    RETURN coalesce((SELECT max(position) FROM postroom.log), 0);
END $$;

-- Numbers one batch for a reader that has no worker to do it. It takes the lock only if there is something
-- to number, and carries watermarks as a tick does. With `unless_workers` it leaves the job to any live worker.
CREATE FUNCTION postroom.advance(INOUT watermarks jsonb, batch integer, unless_workers boolean, OUT more boolean)
LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off
SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
    epoch text := postroom.epoch();
    seen pg_snapshot;
    floor bigint := 0;
    snapshot pg_snapshot := pg_current_snapshot();
    last bigint := (SELECT max(seq) FROM postroom.messages);
BEGIN
    more := false;
    IF unless_workers AND EXISTS (SELECT FROM postroom.worker_leases WHERE expires_at > clock_timestamp()) THEN
        RETURN;
    END IF;
    IF watermarks->>'epoch' = epoch THEN
        seen := watermarks->>'seen';
        floor := watermarks->'floor';
    END IF;
    IF EXISTS (SELECT FROM postroom.unnumbered(seen, floor, 1)) THEN
        PERFORM postroom.lock();
        SELECT n.floor, n.numbered >= batch INTO last, more FROM postroom.number(seen, floor, batch) AS n;
    END IF;
    watermarks := jsonb_build_object('epoch', epoch, 'seen', snapshot, 'floor', coalesce(last, 0));
END $$;
