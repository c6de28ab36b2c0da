-- Recording which handlers need a database handle

ALTER TABLE postroom.worker_capabilities ADD COLUMN handles integer;
