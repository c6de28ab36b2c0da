-- name: session
-- Its process id, and the name that it was started with. PgBouncer starts sessions with none, and sets one later.
SELECT pg_backend_pid(), (
    SELECT setting FROM pg_catalog.pg_settings WHERE name = 'application_name' AND source = 'client');

-- name: rename
SELECT set_config('application_name', :name, false);

-- name: assume_role
SELECT set_config('role', :role, :local);

-- name: prepare
-- Not for a pooler's sessions. A stricter isolation level would break the tick. Estimates for fast-growing tables
-- run high, and compiling a look-up then takes a thousand times as long as running it.
-- A commit or a tick that passed a time limit would be sent again for ever. The URL's own limits stand.
SELECT set_config('default_transaction_isolation', 'read committed', false), set_config('jit', 'off', false), ARRAY(
    SELECT set_config(name, '0', false) FROM pg_catalog.pg_settings
    WHERE name IN ('statement_timeout', 'transaction_timeout', 'idle_session_timeout') AND source <> 'client');

-- name: now
SELECT clock_timestamp();
