-- name: read_models
SELECT c.model, c.kind, c.version, c.state = 'serving', c.position,
    (SELECT CAST(coalesce(sum({lag}), 0) AS bigint)
    FROM postroom.read_model_events f WHERE f.model = c.model AND f.version = c.version),
    (SELECT coalesce(m.due_at, m.created_at) FROM postroom.messages m
    WHERE m.seq = coalesce((SELECT seq FROM postroom.log WHERE position = {next_event}), {first_arrival})),
    NOT {is_unpaused}, {is_followed}, c.error,
    (SELECT count(*) FROM postroom.read_model_indexes i
    WHERE i.generation = c.generation AND i.state = 'building' AND c.state = 'serving'), {now}
FROM postroom.read_model_checkpoints c WHERE c.state <> 'retired' ORDER BY c.model, c.version, c.generation;

-- name: lag (sqlite)
(SELECT count(*) FROM postroom.log l INDEXED BY postroom.log_by_name WHERE l.name = f.name AND l.position > c.position)

-- name: lag (postgres)
(SELECT count(*) FROM postroom.logged_after(f.name, c.position))
+ (SELECT count(*) FROM postroom.unnumbered_messages a WHERE a.name = f.name)

-- name: first_arrival (sqlite)
NULL

-- name: first_arrival (postgres)
(SELECT min(a.seq) FROM postroom.unnumbered_messages a JOIN postroom.read_model_events f USING (name)
WHERE f.model = c.model AND f.version = c.version)

-- name: unrouted (sqlite)
SELECT m.seq, m.name, m.version, r.subscriber, {since} AS since
FROM readers r CROSS JOIN postroom.log l INDEXED BY postroom.log_by_name CROSS JOIN postroom.messages m
WHERE l.name = r.name AND l.position > r.position AND m.seq = l.seq

-- name: unrouted (postgres)
-- The LIMIT changes no result: it keeps the planner from reading all messages.
SELECT m.seq, m.name, m.version, u.subscriber, {since} AS since
FROM (
    SELECT l.seq, r.subscriber FROM readers r, postroom.logged_after(r.name, r.position) AS l (seq)
    UNION ALL
    SELECT a.seq, c.subscriber FROM postroom.unnumbered_messages a
    JOIN postroom.routing_cursors c ON c.name = a.name AND c.subscriber <> ''
    UNION ALL
    SELECT a.seq, '' FROM postroom.unnumbered_messages a
    WHERE (SELECT kind FROM postroom.messages WHERE seq = a.seq) = 'command'
) AS u, LATERAL (SELECT * FROM postroom.messages WHERE seq = u.seq LIMIT 1) AS m

-- name: running
-- The claims that can be running. A worker also claims ahead, and the newer claims wait for one of its database
-- handles or for one of its slots.
SELECT id, claimed_by FROM (
    SELECT c.id, claimed_by, w.concurrency, row_number() OVER (PARTITION BY claimed_by ORDER BY ticket) AS slot
    FROM (
        SELECT d.id, claimed_by, ticket, handles,
            row_number() OVER (PARTITION BY claimed_by, handles ORDER BY ticket) AS handle
        FROM postroom.deliveries d LEFT JOIN postroom.worker_capabilities a
            ON a.worker = d.claimed_by AND a.name = d.name AND a.subscriber = d.subscriber
        WHERE state = 'running'
    ) AS c LEFT JOIN postroom.worker_leases w ON w.id = claimed_by
    WHERE handle <= coalesce(handles, handle)
) AS claims WHERE slot <= coalesce(concurrency, slot)

-- name: shown_state
-- What only waits for its turn in a worker is ready: a claim that cannot run yet, or one that is due again.
CASE
    WHEN state = 'running' AND id NOT IN (SELECT id FROM ({running}) AS running) THEN 'ready'
    WHEN state IN ('retrying', 'deferred') AND holds_keys AND resumes_at <= {now} THEN 'ready'
    ELSE state
END

-- name: with_work
{with_logged_names}, readers AS (
    SELECT name, subscriber, position FROM postroom.routing_cursors
    UNION ALL
    SELECT n.name, '', 0 FROM names n
    WHERE NOT EXISTS (SELECT 1 FROM postroom.routing_cursors WHERE name = n.name AND subscriber = '')
        AND (SELECT kind FROM postroom.messages WHERE seq = (
            SELECT seq FROM postroom.log WHERE name >= n.name ORDER BY name, position LIMIT 1)) = 'command'
), work AS (
    SELECT seq, name, version, subscriber, handler, {shown_state} AS state,
        (SELECT {since} FROM postroom.messages m WHERE m.seq = d.seq) AS since
    FROM postroom.deliveries d WHERE state <> 'suspended'
    UNION ALL
    SELECT seq, name, version, subscriber, subscriber, 'unrouted', since FROM ({unrouted}) AS u
    WHERE NOT EXISTS (SELECT 1 FROM postroom.routed_ahead a WHERE a.seq = u.seq AND a.subscriber = u.subscriber)
)

-- name: work
-- One snapshot, or a message could slip from unrouted to delivered between two counts.
{with_work}, by_subscriber AS (
    SELECT name, subscriber, max(version) AS version FROM ({live_capabilities}) AS a GROUP BY name, subscriber
), by_name AS (
    SELECT name, max(version) AS version FROM by_subscriber GROUP BY name
)
SELECT 'handler', handler, name, subscriber, state, 0, 0, count(*), min(since)
FROM work GROUP BY handler, name, subscriber, state
UNION ALL
SELECT 'handler', handler, name, subscriber, 'suspended', 0, 0, count(*), NULL
FROM postroom.deliveries WHERE state = 'suspended' GROUP BY handler, name, subscriber
UNION ALL
SELECT 'unrouted', NULL, NULL, NULL, NULL, 0, 0, count(DISTINCT seq), {now} FROM work WHERE state = 'unrouted'
UNION ALL
SELECT 'unknown', NULL, w.name, NULL, NULL, w.version, max(coalesce(s.version, n.version)),
    count(DISTINCT w.seq), NULL
FROM work w
LEFT JOIN by_subscriber s ON s.name = w.name AND s.subscriber = w.subscriber
LEFT JOIN by_name n ON n.name = w.name
WHERE w.state <> 'dead' AND w.version > coalesce(s.version, n.version, 0)
GROUP BY w.name, w.version;

-- name: with_node_work
-- The open work as the flowchart divides it. A step's task comes first in its payload.
{with_work}, node_work AS (
    SELECT seq, CASE state WHEN 'dead' THEN 'dead' ELSE 'waiting' END AS state, handler, name,
        CASE WHEN name IN :steps THEN coalesce((
            SELECT CAST(m.payload AS text) LIKE '{"task":"undo"%' FROM postroom.messages m WHERE m.seq = work.seq
        ), false) ELSE false END AS undoes
    FROM work
    UNION ALL
    SELECT seq, 'under way', handler, name, false FROM postroom.deliveries WHERE state = 'suspended'
)

-- name: count_node_work
{with_node_work}
SELECT state, handler, name, undoes, count(*) FROM node_work GROUP BY 1, 2, 3, 4;

-- name: list_node_work
-- A page of the messages, the oldest first. :groups joins the columns that `count_node_work` groups by.
{with_node_work}
SELECT seq, (SELECT id FROM postroom.messages m WHERE m.seq = page.seq) FROM (
    SELECT DISTINCT seq FROM node_work
    WHERE state = :state AND seq > :after
        AND (CASE WHEN undoes THEN 'undo' ELSE '' END || ' ' || handler || ' ' || name) IN :groups
    ORDER BY seq LIMIT :limit
) AS page ORDER BY seq;

-- name: epoch (sqlite)
CAST(strftime('%s', substr(since, 1, 19)) AS INTEGER)

-- name: epoch (postgres)
floor(extract(epoch FROM since))::bigint

-- name: open_since
-- The backlog by the step of time in which it began to wait, and then its oldest message.
{with_work}
SELECT ({epoch} - :first) / :step,
    count(*) FILTER (WHERE state <> 'unrouted') + count(DISTINCT seq) FILTER (WHERE state = 'unrouted'),
    NULL, NULL, NULL
FROM work WHERE state <> 'dead' GROUP BY 1
UNION ALL
SELECT 0, 0, (SELECT CAST(id AS text) FROM postroom.messages WHERE seq = oldest.seq), name, since
FROM (SELECT seq, name, since FROM work WHERE state <> 'dead' ORDER BY since, seq LIMIT 1) AS oldest;

-- name: handlers
SELECT subscriber, false FROM postroom.routing_cursors WHERE subscriber <> ''
UNION
SELECT handler, true FROM postroom.paused_handlers
WHERE handler NOT IN (SELECT model FROM postroom.read_model_checkpoints);

-- name: served
SELECT DISTINCT name, subscriber FROM ({live_capabilities}) AS a WHERE runs;

-- name: workers
SELECT id, app, host, pid, concurrency,
    coalesce(running, 0),
    started_at, expires_at, expires_at > {real_now}
FROM postroom.worker_leases
LEFT JOIN (SELECT claimed_by, count(*) AS running FROM ({running}) AS claims GROUP BY 1) AS r ON claimed_by = id
ORDER BY started_at, id;

-- name: timers
SELECT count(*), min(due_at) FROM postroom.delayed_messages WHERE name NOT LIKE :of_schedules;

-- name: oldest_transaction (sqlite)
SELECT NULL;

-- name: oldest_transaction (postgres)
-- A writer in any database of the server holds back the snapshots of this one. Of another role's session, one
-- without pg_read_all_stats sees that it does so, but neither its type nor since when. Then the age is unknown.
SELECT CASE WHEN count(*) = count(xact_start) THEN greatest(0, extract(epoch FROM {real_now} - least(
    min(xact_start), (SELECT min(prepared) FROM pg_prepared_xacts))))::float8 END
FROM pg_stat_activity
WHERE pid <> pg_backend_pid()
    AND (backend_type = 'client backend' AND xact_start IS NOT NULL OR backend_type IS NULL AND usesysid IS NOT NULL)
    AND (backend_xid IS NOT NULL OR backend_xmin IS NOT NULL AND datname = current_database());
