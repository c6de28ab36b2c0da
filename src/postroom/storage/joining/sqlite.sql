-- name: lock
-- It changes nothing. As any write does, it takes the write lock, and has the driver begin a transaction
-- unless the connection is in autocommit.
UPDATE postroom.migrations SET number = number WHERE 0;

-- name: lock_without_tables
-- A write that names no table and changes no data. At most it gives one free page back to the disk.
PRAGMA incremental_vacuum(1);

-- name: as_json (sqlite)
WITH found ({columns}) AS ({query}) SELECT json_group_array(json_array({columns})) FROM found;
