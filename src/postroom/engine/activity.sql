-- name: sent
-- A look-up for each id, or a planner with outdated statistics may read all messages.
SELECT n.name, (SELECT {since} FROM postroom.messages m WHERE m.id = n.name) FROM ({names}) AS n;

-- name: given (sqlite)
{unpack HandlerActivity FROM :sums}

-- name: given (postgres)
{unpack HandlerActivity FROM :sums::jsonb}

-- name: greatest (sqlite)
max

-- name: greatest (postgres)
greatest

-- name: add
-- In one order, so that two workers cannot deadlock.
INSERT INTO postroom.handler_activity AS a (minute, handler, calls, failures, run_time, longest_run, waits, wait_time)
SELECT :minute, handler, calls, failures, run_time, longest_run, waits, wait_time FROM {given} AS given
WHERE true ORDER BY handler
ON CONFLICT (minute, handler) DO UPDATE
SET calls = a.calls + excluded.calls, failures = a.failures + excluded.failures, run_time = a.run_time + excluded.run_time,
    longest_run = {greatest}(a.longest_run, excluded.longest_run),
    waits = a.waits + excluded.waits, wait_time = a.wait_time + excluded.wait_time

-- name: expire
DELETE FROM postroom.handler_activity
WHERE (minute, handler) IN (SELECT minute, handler FROM postroom.handler_activity WHERE minute < :oldest {skip_locked})

-- name: save (sqlite)
{expire};
{add};

-- name: save (postgres)
WITH expired AS ({expire}) {add};

-- name: read
SELECT handler, CAST(sum(calls) AS bigint), CAST(sum(failures) AS bigint), sum(run_time), max(longest_run),
    CAST(sum(waits) AS bigint), sum(wait_time)
FROM postroom.handler_activity WHERE minute >= :first GROUP BY handler HAVING sum(calls) > 0;
