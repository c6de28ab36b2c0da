-- name: identity
-- A copy, whether from a template, a dump or the disk, differs in one of these. It needs no table, so it
-- cannot fail, and so abort the transaction, in a database that has none of ours.
SELECT json_build_array(current_database(), extract(epoch FROM pg_postmaster_start_time()))::text;

-- name: commit
SELECT json_build_array(postroom.commit(:batch::jsonb), pg_current_xact_id()::text)::text;

-- name: as_json (postgres)
SELECT coalesce(json_agg(json_build_array({columns})), '[]')::text FROM ({query}) AS found ({columns});

-- name: ended
SELECT id FROM unnest(:ids::text[]) AS id WHERE pg_visible_in_snapshot(id::xid8, pg_current_snapshot());
