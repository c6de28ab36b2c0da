-- name: tables
-- A query on the catalog sees a table that another process has just committed; to_regclass may not.
SELECT count(*) FILTER (WHERE tablename = 'migrations') > 0, count(*) FILTER (WHERE tablename = 'messages') > 0
FROM pg_catalog.pg_tables WHERE schemaname = 'postroom';

-- name: format
SELECT max(number) FROM postroom.migrations;

-- name: role
SELECT quote_ident(current_user);

-- name: lock
SELECT set_config('idle_in_transaction_session_timeout', '30s', true),
    pg_advisory_xact_lock(x'706f7374726f6f6e'::bigint);
