-- Preparing unfinished work for priorities and limits

ALTER TABLE postroom.deliveries
    ADD COLUMN lane bigint NOT NULL DEFAULT 0,
    ADD COLUMN priority integer NOT NULL DEFAULT 0,
    ADD COLUMN fair bigint NOT NULL DEFAULT 0,
    ADD COLUMN limits text[] COLLATE "C",
    ADD COLUMN deferred_at timestamptz;

-- Deliveries of one message class and handler share a lane, whose id comes from the first of them.
UPDATE postroom.deliveries d SET lane = -alike.first
FROM (
    SELECT id, min(id) OVER (PARTITION BY name, version, subscriber, handler) AS first FROM postroom.deliveries
) AS alike WHERE d.id = alike.id;

CREATE INDEX deliveries_by_lane ON postroom.deliveries (lane, ticket) WHERE state = 'ready';
CREATE INDEX deliveries_limited ON postroom.deliveries (claimed_by) WHERE state = 'running' AND limits IS NOT NULL;
