-- name: own_session
-- A pooler gives out process ids of its own. Its sessions are shared, so they must be left as they are.
pg_backend_pid() = :pid

-- name: is_direct
SELECT {own_session};

-- name: prepare
-- The only session state. A stricter isolation level would break the tick. Estimates for fast-growing tables
-- run high, and compiling a look-up then takes a thousand times as long as running it.
-- A commit or a tick that passed a time limit would be sent again for ever. The URL's own limits stand.
SELECT set_config('default_transaction_isolation', 'read committed', false), set_config('jit', 'off', false), ARRAY(
    SELECT set_config(name, '0', false) FROM pg_catalog.pg_settings
    WHERE name IN ('statement_timeout', 'transaction_timeout', 'idle_session_timeout') AND source <> 'client')
WHERE {own_session};

-- name: now
SELECT clock_timestamp();
