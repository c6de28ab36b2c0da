-- name: log_after
SELECT {message} FROM postroom.log l JOIN postroom.messages m ON m.seq = l.seq
WHERE l.position > :after AND m.payload IS NOT NULL ORDER BY l.position;
