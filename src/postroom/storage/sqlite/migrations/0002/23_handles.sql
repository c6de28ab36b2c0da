-- Recording which handlers need a database handle

ALTER TABLE postroom_worker_capabilities ADD COLUMN handles INTEGER;
