-- name: begin
-- Old code that only reads does not bring back a version that a newer one has replaced.
INSERT INTO postroom.read_model_checkpoints (model, version, kind)
SELECT :model, :version, :kind WHERE NOT EXISTS (
    SELECT 1 FROM postroom.read_model_checkpoints
    WHERE model = :model AND state <> 'retired' AND (version = :version OR version > :version AND NOT :working))
ON CONFLICT DO NOTHING;

-- name: add_worker
INSERT INTO postroom.read_model_workers VALUES (:model, :version, :worker, :methods) ON CONFLICT DO NOTHING;

-- name: remove_dead_workers
DELETE FROM postroom.read_model_workers WHERE model = :model AND worker NOT IN (SELECT id FROM postroom.worker_leases);

-- name: restart
UPDATE postroom.read_model_checkpoints SET error = NULL, owner = NULL WHERE generation IN (
    SELECT generation FROM postroom.read_model_checkpoints WHERE model = :model AND error IS NOT NULL {skip_locked});

-- name: is_free
-- Whether a worker may claim it. Any may claim one that has stopped, as its code may be newer than the
-- owner's.
(c.error IS NOT NULL
    OR NOT EXISTS (SELECT 1 FROM postroom.worker_leases w WHERE w.id = c.owner AND w.expires_at > {real_now}))

-- name: is_replaced
c.state <> 'retired' AND (c.model IN :aliases OR c.model = :model AND c.version < :version) AND NOT {is_followed}
AND EXISTS (SELECT 1 FROM postroom.read_model_checkpoints WHERE model = :model AND version = :version AND state = 'serving')

-- name: own_events (sqlite)
SELECT key, value FROM json_each(:methods)

-- name: own_events (postgres)
SELECT key, value::integer FROM json_each_text(:methods::json)

-- name: followed_events
-- One that is not settled matches no worker's.
SELECT name, CASE WHEN has_changed THEN 0 ELSE methods END FROM postroom.read_model_events
WHERE model = :model AND version = :version

-- name: stored_indexes
SELECT definition FROM postroom.read_model_indexes WHERE generation = c.generation AND state <> 'dropped'

-- name: first_key
(SELECT min(key) FROM postroom.read_model_index_entries WHERE index_id = i.id)

-- name: has_index_work
EXISTS (SELECT 1 FROM postroom.read_model_indexes i WHERE i.generation = c.generation AND (i.state <> 'ready' OR {first_key} = ''))

-- name: needs_indexing
-- A generation that has stopped passes between workers, whose releases may have different indexes.
(c.error IS NULL AND ({has_index_work} OR EXISTS ({names} EXCEPT {stored_indexes}) OR EXISTS ({stored_indexes} EXCEPT {names})))

-- name: read
SELECT c.generation, c.state, c.position, c.model = :model AND c.version = :version AND c.state <> 'retired',
    NOT EXISTS ({own_events} EXCEPT {followed_events}) AND NOT EXISTS ({followed_events} EXCEPT {own_events}),
    c.error, coalesce(c.owner = :worker, false), {is_free}, ({has_work} OR {needs_indexing}) AND {is_unpaused}, {is_replaced},
    {needs_indexing}
FROM postroom.read_model_checkpoints c WHERE c.model = :model OR c.model IN :aliases ORDER BY c.generation;

-- name: claim
UPDATE postroom.read_model_checkpoints SET owner = :worker WHERE generation IN (
    SELECT generation FROM postroom.read_model_checkpoints c WHERE generation = :generation AND {is_free} {skip_locked})
RETURNING generation;

-- name: advance
{advance_checkpoint};

-- name: stop
UPDATE postroom.read_model_checkpoints SET error = :error WHERE generation IN (
    SELECT generation FROM postroom.read_model_checkpoints WHERE {checkpoint_stands} {skip_locked});

-- name: has_caught_up
-- A build is served only once it has reached the served generation, so that readers never go back in time.
generation = :generation AND state = 'building' AND NOT EXISTS (
    SELECT 1 FROM postroom.read_model_checkpoints old
    WHERE old.model = :model AND old.version = :version AND old.state = 'serving' AND old.position >= {next_event})

-- name: serve (sqlite)
UPDATE postroom.read_model_checkpoints AS c SET state = 'serving' WHERE {has_caught_up};
UPDATE postroom.read_model_checkpoints SET state = 'retired'
WHERE model = :model AND version = :version AND generation < :generation
    AND EXISTS (SELECT 1 FROM postroom.read_model_checkpoints WHERE generation = :generation AND state = 'serving');

-- name: serve (postgres)
WITH served AS (UPDATE postroom.read_model_checkpoints AS c SET state = 'serving' WHERE {has_caught_up} RETURNING 1)
UPDATE postroom.read_model_checkpoints SET state = 'retired'
WHERE model = :model AND version = :version AND generation < :generation AND EXISTS (TABLE served);

-- name: retire_replaced
UPDATE postroom.read_model_checkpoints AS c SET state = 'retired' WHERE {is_replaced};

-- name: some_documents
SELECT id FROM postroom.read_model_documents WHERE generation = :generation ORDER BY id LIMIT 5000

-- name: delete_documents
-- They outlast their entries, since an erasure finds the keys to clear by the documents.
DELETE FROM postroom.read_model_documents
WHERE generation = :generation AND id <= (SELECT max(id) FROM ({some_documents}) AS first)
    AND NOT EXISTS (SELECT 1 FROM postroom.read_model_indexes WHERE generation = :generation);

-- name: delete_checkpoint
DELETE FROM postroom.read_model_checkpoints
WHERE generation = :generation AND (SELECT min(id) FROM postroom.read_model_documents WHERE generation = :generation) IS NULL
    AND NOT EXISTS (SELECT 1 FROM postroom.read_model_indexes WHERE generation = :generation);

-- name: unused_indexes
SELECT i.id FROM postroom.read_model_indexes i JOIN postroom.read_model_checkpoints c ON c.generation = i.generation
WHERE i.generation = :generation AND (i.state = 'dropped' OR c.state = 'retired');

-- name: some_entries
FROM postroom.read_model_index_entries WHERE index_id = :index ORDER BY key, id LIMIT (SELECT 5000)

-- name: delete_entries (sqlite)
DELETE FROM postroom.read_model_index_entries WHERE (id, index_id) IN (SELECT id, index_id {some_entries});

-- name: delete_entries (postgres)
DELETE FROM postroom.read_model_index_entries WHERE ctid = ANY(ARRAY(SELECT ctid {some_entries}));

-- name: delete_index
DELETE FROM postroom.read_model_indexes AS i WHERE id = :index AND {first_key} IS NULL;

-- name: unfollow
DELETE FROM postroom.read_model_events AS f
WHERE NOT EXISTS (SELECT 1 FROM postroom.read_model_checkpoints c WHERE c.model = f.model AND c.version = f.version);

-- name: lease
SELECT w.lease FROM postroom.read_model_checkpoints c JOIN postroom.worker_leases w ON w.id = c.owner WHERE c.generation = :generation;
