-- name: known
-- The names of the signals that any app's workers have taken. They all begin with :prefix.
SELECT DISTINCT name FROM postroom.routing_cursors WHERE name > :prefix AND name < :past_prefix;
