-- name: is_unfinished
-- A dead letter has ended, as only an operator could make it run.
SELECT m.seq FROM postroom.messages m LEFT JOIN postroom.log l ON l.seq = m.seq
WHERE m.seq IN :seqs AND (
    (SELECT count(*) FROM postroom.deliveries WHERE seq = m.seq AND state <> 'dead') > 0
    OR (SELECT count(*) FROM postroom.delayed_messages WHERE seq = m.seq) > 0
    OR EXISTS ({unrouted_subscribers}));

-- name: running
-- A ticket stands for one attempt, or one run of them with its follow-ups. An aborted one cannot commit.
SELECT ticket, min(handler) FROM postroom.deliveries WHERE state = 'running' AND ticket >= 0 GROUP BY ticket;

-- name: error_totals
-- They change whenever an attempt ends with an error.
SELECT count(*), max(failed_at) FROM postroom.failures
UNION ALL SELECT count(*), max(finished_at) FROM postroom.outcomes WHERE error IS NOT NULL;

-- name: content
SELECT name, version, CAST(payload AS text), stream, saga_id FROM postroom.messages

-- name: by_seq
{content} WHERE seq = :seq;

-- name: by_id
{content} WHERE id = :id;

-- name: senders
SELECT id, stream, saga_id FROM postroom.messages WHERE id IN :ids;

-- name: views
SELECT generation, model, version FROM postroom.read_model_checkpoints WHERE kind = 'view';

-- name: busy_views
-- Those of which a worker may be applying a batch.
SELECT generation, model, position FROM postroom.read_model_checkpoints c
WHERE kind = 'view' AND state IN ('building', 'serving') AND error IS NULL AND {is_unpaused}
    AND {next_event} IS NOT NULL
    AND EXISTS (SELECT 1 FROM postroom.worker_leases w WHERE w.id = c.owner AND w.expires_at > {real_now});

-- name: as_read
generation = :generation AND id = :id AND CAST(body AS text) = :before

-- name: fence
-- A batch or an index build that has read the old body then fails to commit.
UPDATE postroom.read_model_checkpoints SET revision = revision + 1 WHERE generation = :generation

-- name: clear_keys
-- They hold the document's values. An empty one is unknown, and a worker computes it again.
UPDATE postroom.read_model_index_entries SET key = ''
WHERE id = :id AND index_id IN (SELECT id FROM postroom.read_model_indexes WHERE generation = :generation)

-- name: save_view (sqlite)
{fence};
{clear_keys};
UPDATE postroom.read_model_documents SET body = :after WHERE {as_read} RETURNING id;

-- name: save_view (postgres)
-- It locks the checkpoint first, as a batch does.
WITH fenced AS ({fence} RETURNING 1), cleared AS ({clear_keys} AND EXISTS (TABLE fenced))
UPDATE postroom.read_model_documents SET body = :after::json WHERE {as_read} AND EXISTS (TABLE fenced) RETURNING id;

-- name: strike_checkpoint
UPDATE postroom.read_model_checkpoints SET error = :after WHERE generation = :generation AND error = :before;

-- name: record
INSERT INTO postroom.actions (format, action, subject, actor, done_at) VALUES (2, 'erase', :subject, :actor, {now});

-- name: last_recorded
SELECT actor, done_at FROM postroom.actions WHERE subject = :subject AND action = 'erase' ORDER BY id + 0 DESC LIMIT 1;

-- name: drop_snapshot
DELETE FROM postroom.aggregate_snapshots WHERE stream = :stream;

-- name: pruned_names
SELECT DISTINCT name FROM postroom.messages WHERE payload IS NULL AND digest <> 'erased';
