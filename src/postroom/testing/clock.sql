-- name: next
SELECT (SELECT min(due_at) FROM postroom.delayed_messages),
    (SELECT min(due_at) FROM postroom.deliveries WHERE due_at IS NOT NULL),
    EXISTS (SELECT 1 FROM postroom.deliveries WHERE due_at IS NOT NULL AND state = 'retrying');
