-- Ends commands that are aborted, have expired or were withdrawn, wherever they stand.
--
-- It runs under the tick's lock, so no command moves on meanwhile. It therefore waits for no row: a command whose
-- row someone holds is 'busy'. storage/sqlite/cancellation.py must do the same.

-- Removes a cancelled command's delivery, and releases its keys.
CREATE FUNCTION postroom.remove_delivery(d postroom.deliveries) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM postroom.deliveries WHERE id = d.id;
    INSERT INTO postroom.released_keys (place, keys) SELECT d.place, d.keys WHERE d.holds_keys AND d.keys <> '{}';
    -- A lane that is left empty must keep no room under its limits from others.
    UPDATE postroom.lanes l SET keeps = false WHERE id = d.lane AND keeps IS true AND (
        SELECT true FROM postroom.deliveries WHERE state = 'ready' AND lane = ANY (ARRAY[l.id]) AND ticket >= l.head
        ORDER BY lane, ticket LIMIT 1) IS NULL;
    DELETE FROM postroom.process_states
    WHERE collection = 'forward' AND id = (SELECT id FROM postroom.messages WHERE seq = d.seq);
END $$;

-- Takes a command that has no delivery out of where it waits. Returns a CancelVerdict.
CREATE FUNCTION postroom.remove_unrouted(target bigint, moment timestamptz) RETURNS text
LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM postroom.delayed_messages WHERE seq = (
        SELECT seq FROM postroom.delayed_messages WHERE seq = target FOR UPDATE SKIP LOCKED);
    IF FOUND THEN
        RETURN 'ended';
    ELSIF EXISTS (SELECT FROM postroom.delayed_messages WHERE seq = target) THEN
        RETURN 'busy';
    END IF;
    DELETE FROM postroom.unnumbered_messages WHERE seq = target;
    IF NOT FOUND THEN
        DELETE FROM postroom.log l WHERE seq = target AND position > coalesce(
            (SELECT position FROM postroom.routing_cursors WHERE name = l.name AND subscriber = ''), 0);
    END IF;
    IF NOT FOUND THEN
        RETURN 'late';
    END IF;
    UPDATE postroom.messages SET due_at = moment WHERE seq = target AND due_at IS NULL;
    RETURN 'ended';
END $$;

-- Returns a CancelVerdict.
CREATE FUNCTION postroom.cancel_command(target bigint, why text, reason text, moment timestamptz) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    is_unstarted boolean;
    d postroom.deliveries;
    verdict text := 'ended';
BEGIN
    IF why IN ('discarded', 'dropped') THEN
        PERFORM FROM postroom.cancellations WHERE seq = target AND cause = why;
        RETURN CASE WHEN FOUND THEN 'ended' ELSE 'late' END;
    END IF;
    PERFORM FROM postroom.unstarted_commands WHERE seq = target FOR UPDATE SKIP LOCKED;
    is_unstarted := FOUND;
    IF NOT is_unstarted AND EXISTS (SELECT FROM postroom.unstarted_commands WHERE seq = target) THEN
        RETURN 'busy';
    ELSIF NOT is_unstarted AND why IN ('expired', 'withdrawn') THEN
        RETURN 'late';
    END IF;
    SELECT * INTO d FROM postroom.deliveries WHERE seq = target FOR UPDATE SKIP LOCKED;
    IF d.id IS NULL AND EXISTS (SELECT FROM postroom.deliveries WHERE seq = target) THEN
        RETURN 'busy';
    END IF;

    IF why = 'stopped' THEN
        IF d.state = 'running' THEN
            RETURN 'busy';
        ELSIF NOT EXISTS (SELECT FROM postroom.cancellations WHERE seq = target AND cause = why) THEN
            RETURN 'late';
        END IF;
        PERFORM postroom.remove_delivery(d);
        RETURN 'ended';
    END IF;

    IF d.state = 'dead' OR EXISTS (SELECT FROM postroom.outcomes WHERE seq = target) THEN
        RETURN 'late';
    ELSIF why = 'recalled' AND NOT is_unstarted AND d.id IS NOT NULL
        AND NOT (d.state IN ('waiting', 'ready') AND d.attempts + d.crashes = 0 AND d.error IS NULL) THEN
        RETURN 'late';
    ELSIF d.state = 'suspended' THEN
        RETURN 'suspended';
    ELSIF d.id IS NULL THEN
        verdict := postroom.remove_unrouted(target, moment);
    ELSIF d.state = 'running' AND NOT is_unstarted THEN
        -- The changed ticket fences its commit. It stays claimed, and so keeps its keys and its limits.
        UPDATE postroom.deliveries SET ticket = -ticket WHERE id = d.id;
        INSERT INTO postroom.cancellations VALUES (target, 'stopped', moment);
        verdict := 'stopping';
    ELSE
        PERFORM postroom.remove_delivery(d);
    END IF;
    IF verdict IN ('ended', 'stopping') THEN
        INSERT INTO postroom.outcomes (seq, delivery, handler, state, attempts, keys, error, code, finished_at)
        VALUES (
            target, coalesce(d.id, 0), coalesce(d.handler, ''), 'cancelled', coalesce(d.attempts, 0), d.keys, reason,
            CASE why WHEN 'recalled' THEN 'withdrawn' ELSE why END, moment);
    END IF;
    RETURN verdict;
END $$;

-- Returns a verdict for each Cancellation, and appends the `reports` of those that have ended.
CREATE FUNCTION postroom.cancel_commands(batch jsonb, reports jsonb, moment timestamptz) RETURNS text[]
LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off
SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
    c record;
    verdict text;
    verdicts text[] := '{}';
    reported jsonb[];
BEGIN
    PERFORM postroom.lock();
    FOR c IN SELECT * FROM {unpack Cancellation FROM batch} AS given ORDER BY ordinal LOOP
        verdict := postroom.cancel_command(c.seq, c.cause, c.reason, moment);
        verdicts := verdicts || verdict;
        CONTINUE WHEN verdict = 'busy';
        IF c.cause = 'withdrawn' AND c.actor IS NOT NULL AND verdict IN ('ended', 'stopping') THEN
            INSERT INTO postroom.actions (format, action, subject, actor, done_at)
            SELECT 2, 'cancel', 'timer/' || timer, c.actor, moment FROM postroom.unstarted_commands WHERE seq = c.seq;
        END IF;
        PERFORM postroom.drop_terms(c.seq);
        DELETE FROM postroom.cancellations WHERE seq = c.seq AND cause = c.cause;
        IF verdict = 'ended' THEN
            reported := reported || ARRAY(SELECT jsonb_array_elements(reports->(c.ordinal::integer - 1)));
        END IF;
        IF c.cause = 'aborted' AND verdict IN ('ended', 'stopping') THEN
            INSERT INTO postroom.actions (format, action, subject, actor, done_at)
            SELECT 2, 'abort', id, c.actor, moment FROM postroom.messages WHERE seq = c.seq;
        END IF;
    END LOOP;
    IF reported <> '{}' THEN
        PERFORM postroom.append(to_jsonb(reported), moment);
    END IF;
    RETURN verdicts;
END $$;
