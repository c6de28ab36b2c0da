-- Putting deliveries into lanes

ALTER TABLE postroom.deliveries
    ADD COLUMN lane bigint NOT NULL DEFAULT 0,
    ADD COLUMN priority integer NOT NULL DEFAULT 0,
    ADD COLUMN fair bigint NOT NULL DEFAULT 0,
    ADD COLUMN limits text[] COLLATE "C";
UPDATE postroom.deliveries d SET lane = -alike.first
FROM (
    SELECT id, min(id) OVER (PARTITION BY name, version, subscriber, handler) AS first FROM postroom.deliveries
) AS alike WHERE d.id = alike.id;
CREATE INDEX deliveries_by_lane ON postroom.deliveries (lane, ticket) WHERE state = 'ready';
CREATE INDEX deliveries_limited ON postroom.deliveries (claimed_by) WHERE state = 'running' AND limits IS NOT NULL;

CREATE TABLE postroom.lanes (
    id bigint PRIMARY KEY,
    name text COLLATE "C" NOT NULL,
    version integer NOT NULL,
    subscriber text COLLATE "C" NOT NULL,
    handler text COLLATE "C" NOT NULL,
    priority integer NOT NULL,
    fair bigint NOT NULL,
    limits text[] COLLATE "C",
    head bigint NOT NULL,
    turn bigint NOT NULL,
    waits_for text COLLATE "C",
    woken_by text COLLATE "C",
    keeps boolean NOT NULL DEFAULT false
);
CREATE INDEX lanes_open ON postroom.lanes (priority, handler, fair, head) WHERE waits_for IS NULL;
CREATE INDEX lanes_waiting ON postroom.lanes (waits_for, priority DESC, turn) WHERE waits_for IS NOT NULL;
CREATE INDEX lanes_keeping ON postroom.lanes (waits_for) WHERE keeps;

CREATE TABLE postroom.limits (
    key text COLLATE "C" PRIMARY KEY,
    closed_until bigint NOT NULL,
    pace bigint NOT NULL,
    due_at bigint NOT NULL,
    lacks integer
);
CREATE INDEX limits_due ON postroom.limits (due_at, key);

ALTER TABLE postroom.worker_leases ADD COLUMN limits jsonb NOT NULL DEFAULT '[]';
ALTER TABLE postroom.worker_capabilities ADD COLUMN handler_name text COLLATE "C";
CREATE INDEX worker_capabilities_by_handler ON postroom.worker_capabilities (handler_name, worker) WHERE handler_name IS NOT NULL;
