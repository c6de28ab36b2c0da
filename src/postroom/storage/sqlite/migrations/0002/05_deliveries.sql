-- Preparing unfinished work for priorities and limits

ALTER TABLE postroom_deliveries ADD COLUMN lane INTEGER NOT NULL DEFAULT 0;
ALTER TABLE postroom_deliveries ADD COLUMN priority INTEGER NOT NULL DEFAULT 0;
ALTER TABLE postroom_deliveries ADD COLUMN fair INTEGER NOT NULL DEFAULT 0;
ALTER TABLE postroom_deliveries ADD COLUMN limits TEXT;
ALTER TABLE postroom_deliveries ADD COLUMN deferred_at TEXT;

-- Deliveries of one message class and handler share a lane, whose id comes from the first of them.
UPDATE postroom_deliveries SET lane = -alike.first
FROM (
    SELECT id, min(id) OVER (PARTITION BY name, version, subscriber, handler) AS first FROM postroom_deliveries
) AS alike WHERE postroom_deliveries.id = alike.id;

CREATE INDEX postroom_deliveries_by_lane ON postroom_deliveries (lane, ticket) WHERE state = 'ready';
CREATE INDEX postroom_deliveries_limited ON postroom_deliveries (claimed_by) WHERE state = 'running' AND limits IS NOT NULL;
