-- Finding the dead letters that later work has passed

-- A saga's event that was parked too long had no place to lose.
INSERT INTO postroom_lost_places (delivery, key)
SELECT d.id, k.value FROM postroom_deliveries d, json_each(d.keys) AS k
WHERE state = 'dead' AND NOT holds_keys AND k.value NOT GLOB 'postroom:serial:*'
    AND NOT (overdue AND error GLOB '* did not start within *');

UPDATE postroom_lost_places AS p
SET later_delivery = later.delivery, later_handler = later.handler, later_name = m.name, later_message = m.id
FROM (
    SELECT k.value AS key, max(delivery) AS delivery, handler, seq FROM postroom_outcomes o, json_each(o.keys) AS k
    WHERE state = 'done' AND delivery > (SELECT min(delivery) FROM postroom_lost_places)
        AND k.value IN (SELECT key FROM postroom_lost_places)
    GROUP BY k.value
) AS later JOIN postroom_messages m USING (seq)
WHERE p.key = later.key AND p.delivery < later.delivery;

-- The subject of a prune is its cut-off time.
UPDATE postroom_lost_places AS p SET later_delivery = 0 FROM postroom_deliveries d
WHERE d.id = p.delivery AND later_delivery IS NULL
    AND d.created_at <= (SELECT max(subject) FROM postroom_actions WHERE action = 'prune');
