-- name: known
SELECT subscriber FROM postroom.cursors WHERE subscriber <> ''
UNION SELECT handler FROM postroom.pauses
UNION SELECT model FROM postroom.checkpoints
UNION SELECT handler FROM postroom.deliveries;

-- name: record
INSERT INTO postroom.actions (action, subject, actor, done_at) SELECT :action, :handler, :actor, {now}

-- name: pause (sqlite)
INSERT OR IGNORE INTO postroom.pauses VALUES (:handler);
{record};

-- name: pause (postgres)
WITH paused AS (INSERT INTO postroom.pauses VALUES (:handler) ON CONFLICT DO NOTHING) {record};

-- name: resume (sqlite)
DELETE FROM postroom.pauses WHERE handler = :handler;
{record};

-- name: resume (postgres)
WITH resumed AS (DELETE FROM postroom.pauses WHERE handler = :handler) {record};
