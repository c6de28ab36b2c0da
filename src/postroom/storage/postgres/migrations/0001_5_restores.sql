-- What a tick asks when the server is not the one that its worker last saw.

-- Whether the log lacks an entry, given as [position, message id], that it once had.
CREATE FUNCTION postroom.is_lost(entry jsonb) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT entry->>0 IS NOT NULL AND NOT EXISTS (
        SELECT FROM postroom.log JOIN postroom.messages USING (seq)
        WHERE position = (entry->>0)::bigint AND id = entry->>1)
$$;

-- The first position that the worker has yet to route. Cursors may have gone back even if the log has not.
CREATE FUNCTION postroom.first_unrouted(me text, stalled text[]) RETURNS bigint
LANGUAGE sql STABLE AS $$
    SELECT min((
        SELECT position FROM postroom.log
        WHERE name = ANY (ARRAY[c.name]) AND position > c.position ORDER BY name, position LIMIT 1))
    FROM postroom.worker_cursors c WHERE c.worker = me AND c.name <> ALL (stalled)
$$;
