-- Finding the dead letters that later work has passed

-- A saga's event that was parked too long had no place to lose.
INSERT INTO postroom.lost_places (delivery, key)
SELECT id, key FROM postroom.deliveries, unnest(keys) AS key
WHERE state = 'dead' AND NOT holds_keys AND key NOT LIKE 'postroom:serial:%'
    AND NOT (overdue AND error LIKE '% did not start within %');

UPDATE postroom.lost_places p
SET later_delivery = later.delivery, later_handler = later.handler, later_name = m.name, later_message = m.id
FROM (
    SELECT DISTINCT ON (key) key, delivery, handler, seq FROM postroom.outcomes, unnest(keys) AS key
    WHERE state = 'done' AND delivery > (SELECT min(delivery) FROM postroom.lost_places)
        AND key IN (SELECT key FROM postroom.lost_places)
    ORDER BY key, delivery DESC
) AS later JOIN postroom.messages m USING (seq)
WHERE p.key = later.key AND p.delivery < later.delivery;

-- The subject of a prune is its cut-off time.
UPDATE postroom.lost_places p SET later_delivery = 0 FROM postroom.deliveries d
WHERE d.id = p.delivery AND later_delivery IS NULL
    AND d.created_at <= (SELECT max(subject)::timestamptz FROM postroom.actions WHERE action = 'prune');
