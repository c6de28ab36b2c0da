-- name: server
SELECT current_setting('server_version_num')::integer, current_setting('server_encoding'),
    current_setting('default_transaction_isolation');

-- name: commit
SELECT postroom.commit(:batch::jsonb);

-- name: peek
SELECT * FROM postroom.peek(:worker, :frontier, :stalled::text[], :batch, :bytes, :watermarks::jsonb);

-- name: tick
SELECT postroom.tick(:request::jsonb, :routes::jsonb, :watermarks::jsonb);

-- name: notify
SELECT pg_notify(:channel, :sender);
