-- Named timers and expiry: what a commit records of them, and the check before such a command starts.

-- Whether the command `target` has neither started, expired nor ended.
CREATE FUNCTION postroom.is_replaceable(target bigint, moment timestamptz) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    RETURN EXISTS (SELECT FROM postroom.unstarted_commands WHERE seq = target AND (expires_at > moment) IS NOT false)
        AND (EXISTS (SELECT FROM postroom.delayed_messages WHERE seq = target)
            OR EXISTS (SELECT FROM postroom.unnumbered_messages WHERE seq = target)
            OR EXISTS (SELECT FROM postroom.log WHERE seq = target))
        AND NOT EXISTS (SELECT FROM postroom.outcomes WHERE seq = target);
END $$;

-- Whether the command `target` has just come due, and a live worker is about to start it.
CREATE FUNCTION postroom.is_starting(target bigint, moment timestamptz) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM postroom.messages m
        WHERE seq = target AND due_at <= moment AND due_at > moment - make_interval(secs => {START_GRACE}) AND EXISTS (
            SELECT FROM postroom.worker_leases w JOIN postroom.worker_capabilities a ON a.worker = w.id
            WHERE w.expires_at > clock_timestamp() AND a.name = m.name AND a.runs)
    ) AND NOT EXISTS (
        SELECT FROM postroom.deliveries WHERE seq = target
            AND (state || '' NOT IN ('ready', 'running') OR handler IN (SELECT handler FROM postroom.paused_handlers)));
END $$;

-- Gives a timer's name to the command `successor`, or to none, and withdraws the one that had it.
--
-- Senders of one name queue on its row. This may run in a user's transaction, so it locks nothing that a line waits
-- for: of a command that has joined the log it only asks for the cancellation.
CREATE FUNCTION postroom.replace_timer(timer_name text, successor bigint, cap float8, moment timestamptz) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    former postroom.named_timers;
    first timestamptz := moment;
    latest timestamptz;
BEGIN
    INSERT INTO postroom.named_timers AS n VALUES (timer_name, 0, moment)
    ON CONFLICT (name) DO UPDATE SET since = n.since RETURNING * INTO former;
    IF former.seq > 0 AND postroom.is_replaceable(former.seq, moment) THEN
        IF extract(epoch FROM moment - former.since) >= cap AND postroom.is_starting(former.seq, moment) THEN
            -- It has waited out its cap. Senders that are quicker than a worker must not put it off for ever.
            INSERT INTO postroom.cancellations
            VALUES (former.seq, 'withdrawn', moment + make_interval(secs => {START_GRACE}));
        ELSE
            first := former.since;
            IF postroom.drop_delayed(ARRAY[former.seq], moment) IS NOT NULL THEN
                DELETE FROM postroom.unstarted_commands WHERE seq = former.seq;
            ELSE
                INSERT INTO postroom.cancellations VALUES (former.seq, 'withdrawn', moment);
            END IF;
        END IF;
    END IF;

    IF successor IS NULL THEN
        DELETE FROM postroom.named_timers WHERE name = timer_name;
        RETURN;
    END IF;
    UPDATE postroom.named_timers SET seq = successor, since = first WHERE name = timer_name;
    IF cap IS NOT NULL THEN
        latest := greatest(moment, first + make_interval(secs => cap));
        UPDATE postroom.delayed_messages SET due_at = latest WHERE seq = successor AND (due_at > latest) IS true;
        IF FOUND THEN
            UPDATE postroom.messages SET due_at = latest WHERE seq = successor;
        END IF;
    END IF;
END $$;

-- Records the terms of the commands that a commit has added. Those that were `present` replace nothing again.
CREATE FUNCTION postroom.set_terms(batch jsonb, present text[], moment timestamptz) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    t record;
BEGIN
    FOR t IN
        WITH terms AS MATERIALIZED (
            SELECT given.*, (SELECT seq FROM postroom.messages WHERE id = given.id) AS seq
            FROM {unpack StartTerms FROM batch} AS given
            WHERE given.id IS NULL OR given.id NOT IN (SELECT unnest(present))
        ), added AS (
            INSERT INTO postroom.unstarted_commands
            SELECT seq, timer, coalesce(expires_at::timestamptz, moment + make_interval(secs => expires_in))
            FROM terms WHERE seq IS NOT NULL
        )
        -- In the order of their names, so that two commits cannot deadlock.
        SELECT timer, seq, timer_cap FROM terms WHERE timer IS NOT NULL ORDER BY timer, ordinal
    LOOP
        PERFORM postroom.replace_timer(t.timer, t.seq, t.timer_cap, moment);
    END LOOP;
END $$;

-- Removes what lets a command be replaced or expire. A name that a sender holds is about to pass on anyway.
CREATE FUNCTION postroom.drop_terms(target bigint) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    timer_name text;
BEGIN
    DELETE FROM postroom.unstarted_commands WHERE seq = target RETURNING timer INTO timer_name;
    IF timer_name IS NOT NULL THEN
        DELETE FROM postroom.named_timers WHERE name = (
            SELECT name FROM postroom.named_timers WHERE name = timer_name AND seq = target FOR UPDATE SKIP LOCKED);
    END IF;
END $$;

-- Marks claimed commands as started, all or none. It returns those that may not start, each with the cause of its
-- cancellation, or with none if its claim is gone. The lock on their terms keeps a cancellation out meanwhile.
CREATE FUNCTION postroom.start_commands(me text, claims jsonb, moment timestamptz)
RETURNS TABLE (refused bigint, why text)
LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off
SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
    seqs bigint[] := ARRAY(SELECT seq FROM {unpack Claim FROM claims} AS c);
BEGIN
    PERFORM postroom.be_durable();
    PERFORM FROM postroom.unstarted_commands WHERE seq = ANY (seqs) ORDER BY seq FOR UPDATE;
    RETURN QUERY
    SELECT seq, CASE WHEN is_held THEN cause END FROM (
        SELECT c.seq,
            (SELECT (claimed_by, ticket) = (me, c.ticket) FROM postroom.deliveries WHERE id = c.delivery) AS is_held,
            (SELECT CASE WHEN expires_at <= moment THEN 'expired' ELSE (
                SELECT cause FROM postroom.cancellations WHERE seq = c.seq AND (due_at <= moment) IS true LIMIT 1) END
            FROM postroom.unstarted_commands WHERE seq = c.seq) AS cause
        FROM {unpack Claim FROM claims} AS c
    ) AS judged WHERE is_held IS NOT true OR cause IS NOT NULL;
    IF NOT FOUND THEN
        PERFORM postroom.drop_terms(seq) FROM unnest(seqs) AS seq;
    END IF;
END $$;
