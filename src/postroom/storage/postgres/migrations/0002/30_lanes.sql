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
