-- name: is_analysed
SELECT 1 FROM sqlite_master WHERE name = 'sqlite_stat1';

-- name: delete
DELETE FROM sqlite_stat1 WHERE tbl GLOB 'postroom_*' RETURNING 1;

-- name: reload
-- Other connections read the statistics again when the schema has changed, and this one when it is told to.
CREATE VIEW postroom.replanning AS SELECT 1;
DROP VIEW postroom.replanning;
PRAGMA writable_schema = RESET;
