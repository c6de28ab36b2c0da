-- Chooses the deliveries that a tick gives to its worker.

-- Claims the oldest ready deliveries that the worker can run, past the ticket `passed`. A suspect,
-- whose workers keep dying, goes only to an idle worker, alone.
CREATE FUNCTION postroom.claim(
    me text, free integer, idle boolean, paused text[], INOUT passed bigint, OUT claims json, OUT more boolean)
LANGUAGE plpgsql AS $$
DECLARE
    ids bigint[];
    tickets bigint[];
    suspect integer;
BEGIN
    SELECT array_agg(id), array_agg(ticket), array_position(array_agg(crashes >= {SUSPECT}), true)
    INTO ids, tickets, suspect
    FROM (
        SELECT id, ticket, crashes FROM postroom.deliveries d
        WHERE state = 'ready' AND ticket > passed AND handler <> ALL (paused) AND version <= (
            SELECT version FROM postroom.worker_capabilities
            WHERE worker = me AND name = d.name AND subscriber = d.subscriber AND runs)
        ORDER BY ticket LIMIT free
    ) AS ready;
    more := coalesce(cardinality(ids), 0) = free OR suspect IS NOT NULL;
    IF suspect IS NOT NULL THEN
        ids := ids[:CASE WHEN suspect = 1 AND idle THEN 1 ELSE suspect - 1 END];
    END IF;
    IF more THEN
        passed := coalesce(tickets[cardinality(ids)], passed);
    ELSE
        SELECT last_value - (NOT is_called)::integer INTO passed FROM postroom.tickets;
    END IF;

    IF ids <> '{}' THEN
        WITH claimed AS (
            UPDATE postroom.deliveries SET state = 'running', claimed_by = me WHERE id = ANY (ids) RETURNING *
        )
        SELECT json_agg(
            {pack Claim WITH delivery := id, routed := keys IS NOT NULL, keyed := keys || links <> '{}'} ORDER BY ticket)
        INTO claims FROM claimed;
    END IF;
END $$;
