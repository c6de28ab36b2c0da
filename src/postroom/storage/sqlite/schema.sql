-- name: tables
SELECT EXISTS (SELECT 1 FROM sqlite_master WHERE name = 'postroom_migrations'),
    EXISTS (SELECT 1 FROM sqlite_master WHERE name = 'postroom_messages');

-- name: format
SELECT max(number) FROM postroom.migrations;
