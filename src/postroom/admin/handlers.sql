-- name: known
SELECT subscriber FROM postroom.routing_cursors WHERE subscriber <> ''
UNION SELECT handler FROM postroom.paused_handlers
UNION SELECT name FROM postroom.handler_owners
UNION SELECT model FROM postroom.read_model_checkpoints
UNION SELECT handler FROM postroom.deliveries;

-- name: live_names
SELECT DISTINCT name FROM ({live_capabilities}) AS a WHERE subscriber = :handler;

-- name: leftover
SELECT 1 FROM postroom.routing_cursors WHERE {dropped_cursor}
UNION ALL
SELECT 1 FROM postroom.deliveries WHERE {dropped_delivery}
LIMIT 1;
