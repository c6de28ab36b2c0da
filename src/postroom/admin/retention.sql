-- name: next_message
SELECT seq, created_at FROM postroom.messages WHERE seq >= :seq ORDER BY seq LIMIT 1;

-- name: names_of_others
-- The messages that other apps handle, and the sagas and workflows that they own.
SELECT name FROM postroom.routing_cursors WHERE NOT app IN :apps
UNION
SELECT name FROM postroom.handler_owners WHERE NOT app IN :apps;
