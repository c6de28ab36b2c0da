-- name: add_terms
INSERT INTO postroom.unstarted_commands
SELECT m.seq, given.timer, given.expires_at FROM {rows} CROSS JOIN postroom.messages m WHERE m.id = given.id;

-- name: is_starting
-- Whether the command `m` has just come due, and a live worker is about to start it.
m.due_at <= :moment AND m.due_at > :recently
AND EXISTS (SELECT 1 FROM ({live_capabilities}) AS a WHERE a.name = m.name AND a.runs)
AND NOT EXISTS (
    SELECT 1 FROM postroom.deliveries
    WHERE seq = m.seq AND (state NOT IN ('ready', 'running') OR handler IN postroom.paused_handlers))

-- name: replaceable
-- The command that has the timer's name, if it has neither started, expired nor ended.
SELECT {fields NamedTimer FROM n WITH is_starting := {is_starting}}
FROM postroom.named_timers n CROSS JOIN postroom.unstarted_commands u CROSS JOIN postroom.messages m
WHERE n.name = :timer AND u.seq = n.seq AND m.seq = n.seq AND coalesce(u.expires_at > :moment, true)
    AND (EXISTS (SELECT 1 FROM postroom.delayed_messages WHERE seq = m.seq)
        OR EXISTS (SELECT 1 FROM postroom.log WHERE seq = m.seq))
    AND NOT EXISTS (SELECT 1 FROM postroom.outcomes WHERE seq = m.seq);

-- name: request
INSERT INTO postroom.cancellations VALUES (:seq, 'withdrawn', :due_at);

-- name: remove_delayed
DELETE FROM postroom.delayed_messages WHERE seq = :seq RETURNING seq;

-- name: report_dropped
INSERT INTO postroom.cancellations
SELECT seq, 'dropped', :moment FROM postroom.messages m WHERE seq = :seq AND {reports_outcome};

-- name: drop_name
DELETE FROM postroom.named_timers WHERE name = :timer;

-- name: give_name
INSERT OR REPLACE INTO postroom.named_timers SELECT :timer, seq, :since FROM postroom.messages WHERE id = :id;

-- name: cap
UPDATE postroom.delayed_messages SET due_at = :latest
WHERE seq = (SELECT seq FROM postroom.messages WHERE id = :id) AND due_at > :latest;
UPDATE postroom.messages SET due_at = :latest WHERE id = :id AND due_at > :latest;

-- name: drop_terms
DELETE FROM postroom.named_timers
WHERE name = (SELECT timer FROM postroom.unstarted_commands WHERE seq = :seq) AND seq = :seq;
DELETE FROM postroom.unstarted_commands WHERE seq = :seq;

-- name: refused
SELECT json_group_array({pack RefusedStart WITH cause := CASE WHEN is_held THEN cause END}) FROM (
    SELECT given.seq AS seq,
        EXISTS (
            SELECT 1 FROM postroom.deliveries
            WHERE id = given.delivery AND claimed_by = given.worker AND ticket = given.ticket) AS is_held,
        (SELECT CASE WHEN expires_at <= given.moment THEN 'expired' ELSE (
            SELECT cause FROM postroom.cancellations WHERE seq = given.seq AND due_at <= given.moment) END
        FROM postroom.unstarted_commands WHERE seq = given.seq) AS cause
    FROM {rows}
) WHERE NOT is_held OR cause IS NOT NULL;
