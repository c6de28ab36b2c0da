-- name: settings
-- One side waits while the other works, and a statement reads a whole table. The settings end with the
-- transaction, so that a pooler's session keeps none.
SELECT set_config(name, value, true) FROM (VALUES
    ('statement_timeout', '0'), ('transaction_timeout', '0'), ('idle_in_transaction_session_timeout', '0'),
    ('lock_timeout', :lock_timeout), ('jit', 'off'), ('row_security', 'off')
) AS wanted (name, value) WHERE current_setting(name, true) IS NOT NULL;

-- name: be_durable
SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off';

-- name: columns
SELECT c.relname::text, a.attname::text, t.typname::text
FROM pg_catalog.pg_class c JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid JOIN pg_catalog.pg_type t ON t.oid = a.atttypid
WHERE c.relnamespace = 'postroom'::regnamespace AND c.relkind = 'r' AND a.attnum > 0 AND NOT a.attisdropped
ORDER BY c.relname, a.attnum;

-- name: user_tables
SELECT schemaname || '.' || tablename FROM pg_catalog.pg_tables
WHERE schemaname NOT IN ('postroom', 'information_schema') AND NOT starts_with(schemaname, 'pg_') ORDER BY 1;

-- name: sequences
-- Under the names that `counters` gives them.
VALUES ('log', 'postroom.positions'), ('places', 'postroom.places'), ('tickets', 'postroom.tickets')
UNION ALL
SELECT table_name::text, pg_get_serial_sequence(format('postroom.%I', table_name), column_name)
FROM information_schema.columns WHERE table_schema = 'postroom' AND is_identity = 'YES';

-- name: set_sequence
SELECT setval(:sequence, :drawn);

-- name: count_unnumbered
SELECT count(*), (extract(epoch FROM clock_timestamp()) * 1000000)::bigint FROM postroom.unnumbered_messages;

-- name: end_epoch
-- The first tick begins a new one, in which positions jump past all that the source may still give.
DELETE FROM postroom.server_epoch;
