-- name: deferred_constraints
SELECT 1 FROM (SELECT sql FROM sqlite_master UNION ALL SELECT sql FROM sqlite_temp_master)
WHERE sql LIKE '%INITIALLY%DEFERRED%' LIMIT 1;
