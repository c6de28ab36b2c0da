-- name: middle
(low + high + 1) / 2

-- name: is_old
(SELECT created_at FROM postroom.messages WHERE seq >= {middle} ORDER BY seq LIMIT 1) <= :cutoff

-- name: last_old
WITH RECURSIVE bounds (low, high) AS (
    SELECT CAST(:low AS bigint), CAST(:high AS bigint)
    UNION ALL
    SELECT CASE WHEN {is_old} THEN {middle} ELSE low END, CASE WHEN {is_old} THEN high ELSE {middle} - 1 END
    FROM bounds WHERE low < high
)
SELECT max(low) FROM bounds;

-- name: names_of_others
-- The messages that other apps handle, and the sagas and workflows that they own.
SELECT name FROM postroom.routing_cursors WHERE NOT app IN :apps
UNION
SELECT name FROM postroom.handler_owners WHERE NOT app IN :apps;
