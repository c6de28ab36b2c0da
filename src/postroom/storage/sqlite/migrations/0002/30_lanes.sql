-- Putting deliveries into lanes

ALTER TABLE postroom_deliveries ADD COLUMN lane INTEGER NOT NULL DEFAULT 0;
ALTER TABLE postroom_deliveries ADD COLUMN priority INTEGER NOT NULL DEFAULT 0;
ALTER TABLE postroom_deliveries ADD COLUMN fair INTEGER NOT NULL DEFAULT 0;
ALTER TABLE postroom_deliveries ADD COLUMN limits TEXT;
UPDATE postroom_deliveries SET lane = -alike.first
FROM (
    SELECT id, min(id) OVER (PARTITION BY name, version, subscriber, handler) AS first FROM postroom_deliveries
) AS alike WHERE postroom_deliveries.id = alike.id;
CREATE INDEX postroom_deliveries_by_lane ON postroom_deliveries (lane, ticket) WHERE state = 'ready';
CREATE INDEX postroom_deliveries_limited ON postroom_deliveries (claimed_by) WHERE state = 'running' AND limits IS NOT NULL;

CREATE TABLE postroom_lanes (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    subscriber TEXT NOT NULL,
    handler TEXT NOT NULL,
    priority INTEGER NOT NULL,
    fair INTEGER NOT NULL,
    limits TEXT,
    head INTEGER NOT NULL,
    turn INTEGER NOT NULL,
    waits_for TEXT,
    woken_by TEXT,
    keeps INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX postroom_lanes_open ON postroom_lanes (priority, handler, fair, head) WHERE waits_for IS NULL;
CREATE INDEX postroom_lanes_waiting ON postroom_lanes (waits_for, priority DESC, turn) WHERE waits_for IS NOT NULL;
CREATE INDEX postroom_lanes_keeping ON postroom_lanes (waits_for) WHERE keeps;

CREATE TABLE postroom_limits (
    key TEXT PRIMARY KEY,
    closed_until INTEGER NOT NULL,
    pace INTEGER NOT NULL,
    due_at INTEGER NOT NULL,
    lacks INTEGER
) WITHOUT ROWID;
CREATE INDEX postroom_limits_due ON postroom_limits (due_at, key);

ALTER TABLE postroom_worker_leases ADD COLUMN limits TEXT NOT NULL DEFAULT '[]';
ALTER TABLE postroom_worker_capabilities ADD COLUMN handler_name TEXT;
CREATE INDEX postroom_worker_capabilities_by_handler ON postroom_worker_capabilities (handler_name, worker) WHERE handler_name IS NOT NULL;
