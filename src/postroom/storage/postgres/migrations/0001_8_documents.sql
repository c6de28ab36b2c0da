-- One row for each [collection, id], all NULL where there is no such document.
CREATE FUNCTION postroom.read_documents(wanted jsonb) RETURNS SETOF postroom.process_documents
LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
BEGIN
    RETURN QUERY
    SELECT d.* FROM jsonb_array_elements(wanted) WITH ORDINALITY AS given (w, place) LEFT JOIN LATERAL (
        SELECT * FROM postroom.process_documents WHERE collection = w->>0 AND id = w->>1 LIMIT 1
    ) AS d ON true
    ORDER BY place;
END $$;

-- Writes documents, each if it is still as it was read. Rows are those of Write, and then the unit's
-- witness. A write that was made before is left out: its witness is `present`, or its revision is on record.
CREATE FUNCTION postroom.write(batch jsonb, present text[], moment timestamptz) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    stale text[];
BEGIN
    WITH w AS (
        SELECT w->>0 AS collection, w->>1 AS id, (w->>2)::bigint AS read, (w->3)::bigint AS revision,
            (w->4)::integer AS version, w->>5 AS status, (w->>6)::json AS data, w->>7 AS correlation_id,
            w->>8 AS action, w->>9 AS actor
        FROM jsonb_array_elements(batch) AS w
        WHERE (w->>10 = ANY (present)) IS NOT true AND (w->>8 IS NULL OR (
            SELECT true FROM postroom.actions
            WHERE subject = (w->>0) || '/' || (w->>1) AND revision = (w->3)::bigint LIMIT 1) IS NULL)
    ), inserted AS (
        INSERT INTO postroom.process_documents
        SELECT collection, id, revision, version, status, data, correlation_id, moment FROM w WHERE read IS NULL
        ON CONFLICT (collection, id) DO UPDATE SET revision = excluded.revision
        WHERE process_documents.revision = excluded.revision
        RETURNING revision
    ), updated AS (
        UPDATE postroom.process_documents d
        SET revision = w.revision, version = w.version, status = w.status, data = w.data,
            correlation_id = w.correlation_id, updated_at = moment
        FROM w
        WHERE w.read IS NOT NULL AND w.data IS NOT NULL AND d.revision IN (w.read, w.revision)
            AND d.collection = ANY (ARRAY[w.collection]) AND d.id = w.id
        RETURNING w.revision
    ), deleted AS (
        DELETE FROM postroom.process_documents d USING w
        WHERE w.data IS NULL AND d.revision = w.read
            AND d.collection = ANY (ARRAY[w.collection]) AND d.id = w.id
        RETURNING w.revision
    ), recorded AS (
        INSERT INTO postroom.actions (action, subject, actor, done_at, revision)
        SELECT action, collection || '/' || id, actor, moment, revision FROM w WHERE action IS NOT NULL
    )
    SELECT array_agg(revision::text) INTO stale
    FROM (SELECT revision FROM w EXCEPT ALL (TABLE inserted UNION ALL TABLE updated UNION ALL TABLE deleted)) AS missing;
    IF stale IS NOT NULL THEN
        RAISE SQLSTATE 'PR001' USING MESSAGE = 'stale', DETAIL = to_json(stale);
    END IF;
END $$;
