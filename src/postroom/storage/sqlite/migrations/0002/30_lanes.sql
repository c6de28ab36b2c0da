-- Putting deliveries into lanes

ALTER TABLE postroom_deliveries ADD COLUMN lane INTEGER NOT NULL DEFAULT 0;
ALTER TABLE postroom_deliveries ADD COLUMN priority INTEGER NOT NULL DEFAULT 0;
ALTER TABLE postroom_deliveries ADD COLUMN fair INTEGER NOT NULL DEFAULT 0;
ALTER TABLE postroom_deliveries ADD COLUMN limits TEXT;
UPDATE postroom_deliveries SET lane = -alike.first
FROM (
    SELECT id, min(id) OVER (PARTITION BY name, version, subscriber, handler) AS first FROM postroom_deliveries
) AS alike WHERE postroom_deliveries.id = alike.id;
