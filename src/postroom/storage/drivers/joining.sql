-- name: identity
-- A copy, whether from a template, a dump or the disk, differs in one of these. It needs no table, so it
-- cannot fail, and so abort the transaction, in a database that has none of ours.
SELECT json_build_array(current_database(), extract(epoch FROM pg_postmaster_start_time()))::text;

-- name: commit
SELECT json_build_array(postroom.commit(:batch::jsonb), pg_current_xact_id()::text)::text;

-- name: as_json (postgres)
SELECT coalesce(json_agg(json_build_array($columns)), '[]')::text FROM ($query) AS found ($columns);

-- name: ended
SELECT id FROM unnest(:ids::text[]) AS id WHERE pg_visible_in_snapshot(id::xid8, pg_current_snapshot());

-- name: lock
-- It changes nothing. As any write does, it takes the write lock, and has the driver begin a transaction
-- unless the connection is in autocommit.
UPDATE postroom.migrations SET number = number WHERE 0;

-- name: lock_without_tables
-- A write that names no table and changes no data. At most it gives one free page back to the disk.
PRAGMA incremental_vacuum(1);

-- name: as_json (sqlite)
WITH found ($columns) AS ($query) SELECT json_group_array(json_array($columns)) FROM found;
