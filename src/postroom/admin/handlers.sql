-- name: known
SELECT subscriber FROM postroom.routing_cursors WHERE subscriber <> ''
UNION SELECT handler FROM postroom.paused_handlers
UNION SELECT model FROM postroom.read_model_checkpoints
UNION SELECT handler FROM postroom.deliveries;

-- name: record
INSERT INTO postroom.actions (action, subject, actor, done_at) SELECT :action, :handler, :actor, {now}

-- name: pause (sqlite)
INSERT OR IGNORE INTO postroom.paused_handlers VALUES (:handler);
{record};

-- name: pause (postgres)
WITH paused AS (INSERT INTO postroom.paused_handlers VALUES (:handler) ON CONFLICT DO NOTHING) {record};

-- name: resume (sqlite)
DELETE FROM postroom.paused_handlers WHERE handler = :handler;
{record};

-- name: resume (postgres)
WITH resumed AS (DELETE FROM postroom.paused_handlers WHERE handler = :handler) {record};

-- name: dropped_cursor
-- The marker `*Name` goes or stays with its class.
subscriber = :handler AND NOT (name IN :kept OR ltrim(name, '*') IN :kept)

-- name: dropped_delivery
handler = :handler AND NOT name IN :kept

-- name: live_names
SELECT DISTINCT name FROM ({live_abilities}) AS a WHERE subscriber = :handler;

-- name: leftover
SELECT 1 FROM postroom.routing_cursors WHERE {dropped_cursor}
UNION ALL
SELECT 1 FROM postroom.deliveries WHERE {dropped_delivery}
LIMIT 1;

-- name: users
-- The live workers that have what would go. A command's handler is known only by its deliveries.
SELECT host, pid FROM postroom.worker_leases w
WHERE expires_at > {real_now} AND (
    EXISTS (SELECT 1 FROM postroom.worker_capabilities WHERE worker = w.id AND {dropped_cursor})
    OR EXISTS (
        SELECT 1 FROM postroom.deliveries JOIN postroom.worker_capabilities a USING (name, subscriber)
        WHERE a.worker = w.id AND {dropped_delivery}))

-- name: unused
NOT EXISTS (SELECT 1 FROM temp.postroom.users)

-- name: forget (sqlite)
-- Leases run out while this runs, so the workers are looked at once.
-- In SQLite 3.35, RETURNING gives no rows for a temporary table.
CREATE TEMP TABLE IF NOT EXISTS postroom.users (host, pid);
DELETE FROM temp.postroom.users;
INSERT INTO temp.postroom.users {users};
INSERT INTO postroom.outcomes (seq, delivery, handler, state, attempts, keys, error, finished_at)
SELECT seq, id, handler, 'discarded', attempts, keys, coalesce(error, 'its handler was forgotten'), {now}
FROM postroom.deliveries WHERE {dropped_delivery} AND {unused};
INSERT INTO postroom.released_keys (place, keys)
SELECT place, {turns_held} FROM postroom.deliveries d
WHERE {dropped_delivery} AND {unused} AND {turns_held} <> '[]';
DELETE FROM postroom.deliveries WHERE {dropped_delivery} AND {unused};
DELETE FROM postroom.routing_cursors WHERE {dropped_cursor} AND {unused};
DELETE FROM postroom.paused_handlers WHERE handler = :handler AND :whole AND {unused};
INSERT INTO postroom.actions (action, subject, actor, done_at) SELECT 'forget', :handler, :actor, {now} WHERE {unused};
SELECT host, pid FROM temp.postroom.users;

-- name: forget (postgres)
SELECT * FROM postroom.forget(:handler, :kept::text[], :whole, :actor, {now});
