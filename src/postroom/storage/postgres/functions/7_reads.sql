-- Reads that are frequent enough to need a kept plan.

-- A page of each of several streams. A function keeps its plan, which takes longer to make than to run.
-- It is STABLE and one statement, so all streams are read at one moment.
CREATE FUNCTION postroom.read_streams(ranges jsonb)
RETURNS TABLE (head integer, head_id text, marked text, cells text)
LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
BEGIN
    RETURN QUERY
    SELECT newest.stream_version, newest.id::text || erased.mark,
        (SELECT m.id::text || erased.mark FROM postroom.messages m WHERE m.stream = r.stream AND m.stream_version = r.after),
        (SELECT string_agg(
            m.version || ' ' || m.name || chr(31) || CASE WHEN m.size <= r.largest THEN m.payload::text ELSE '' END,
            chr(31) ORDER BY m.stream_version)
        FROM postroom.messages m
        WHERE m.stream = r.stream AND m.stream_version > r.after AND m.stream_version <= r.until)
    FROM {unpack StreamRange FROM ranges} AS r LEFT JOIN LATERAL (
        SELECT m.stream_version, m.id FROM postroom.messages m
        WHERE m.stream = r.stream ORDER BY m.stream_version DESC LIMIT 1
    ) AS newest ON true, LATERAL (
        -- It changes whenever the stream's events are rewritten, and so no earlier snapshot fits.
        SELECT coalesce((SELECT '/' || revision FROM postroom.process_states
            WHERE collection = 'erased_stream' AND id = r.stream), '') AS mark OFFSET 0
    ) AS erased
    ORDER BY r.ordinal;
END $$;

-- One row for each document wanted, all NULL where there is no such document.
CREATE FUNCTION postroom.read_documents(wanted jsonb) RETURNS SETOF postroom.process_states
LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
BEGIN
    RETURN QUERY
    SELECT d.* FROM {unpack DocumentId FROM wanted} AS w LEFT JOIN LATERAL (
        SELECT * FROM postroom.process_states WHERE collection = w.collection AND id = w.id LIMIT 1
    ) AS d ON true
    ORDER BY w.ordinal;
END $$;

-- The seqs of one name past a position. Only the index by name can serve the row comparison, so no statistics
-- can make it walk the log.
CREATE FUNCTION postroom.logged_after(wanted text, after bigint) RETURNS SETOF bigint
LANGUAGE plpgsql STABLE ROWS 10
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
BEGIN
    RETURN QUERY SELECT seq FROM postroom.log
    WHERE (name, position) > (wanted COLLATE "C", after) AND name <= wanted COLLATE "C" ORDER BY name, position;
END $$;
