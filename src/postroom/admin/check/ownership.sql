-- name: owners
SELECT name, app FROM postroom.handler_owners ORDER BY name;

-- name: cursors
SELECT name, subscriber, app, position FROM postroom.routing_cursors;

-- name: served_by_others
SELECT DISTINCT a.name, a.subscriber FROM ({live_capabilities}) AS a JOIN postroom.worker_leases w ON w.id = a.worker
WHERE NOT w.app IN :apps;
