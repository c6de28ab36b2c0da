-- name: blocking_letter
SELECT d.id, coalesce(d.ticket, 0) FROM postroom.key_queue t CROSS JOIN postroom.deliveries d
WHERE t.key = :key AND d.id = t.delivery AND (d.state = 'dead' AND d.holds_keys) IS TRUE;
