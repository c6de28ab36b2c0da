-- name: catalog
SELECT EXISTS (SELECT 1 FROM sqlite_master WHERE name = 'postroom_migrations'),
    EXISTS (SELECT 1 FROM sqlite_master WHERE name = 'postroom_messages');

-- name: storage_format
SELECT max(number) FROM postroom.migrations;

-- name: later_format
SELECT number FROM postroom.migrations WHERE number > :format;

-- name: peek
SELECT {message}
FROM postroom.log l CROSS JOIN postroom.messages m
WHERE l.position > :frontier AND l.position <= (
        SELECT max(position)
        FROM (SELECT position FROM postroom.log WHERE position > :frontier ORDER BY position LIMIT :batch))
    AND NOT l.name IN :stalled AND EXISTS (
        SELECT 1 FROM postroom.worker_cursors c
        WHERE c.worker = :worker AND c.name = l.name AND c.position < l.position)
    AND m.seq = l.seq
ORDER BY l.position;
