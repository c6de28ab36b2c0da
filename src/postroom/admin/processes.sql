-- name: unfinished
{collection_names}
SELECT collection, status, count(*) FROM postroom.process_states
WHERE collection IN (SELECT name FROM collections) AND status IN :statuses AND status <> ''
GROUP BY collection, status;

-- name: of_instance (sqlite)
json_extract(o.keys, '$[0]') = :key AND json_extract(o.keys, '$[0]') GLOB 'postroom:saga:*'

-- name: of_instance (postgres)
o.keys[1] = :key AND o.keys[1] LIKE 'postroom:saga:%'

-- name: history
SELECT o.delivery, m.id, m.name, m.actor, o.state, o.error, o.finished_at
FROM (
    SELECT * FROM postroom.outcomes o WHERE {of_instance} AND o.delivery < :before
    ORDER BY o.delivery DESC LIMIT :limit
) AS o JOIN postroom.messages m ON m.seq = o.seq
ORDER BY o.delivery DESC;

-- name: pending
SELECT d.id, m.id, m.name, m.actor, d.state, d.error, d.created_at
FROM (SELECT place, delivery FROM postroom.key_queue WHERE key = :key ORDER BY place LIMIT :limit) AS t
JOIN postroom.deliveries d ON d.id = t.delivery JOIN postroom.messages m ON m.seq = d.seq
ORDER BY t.place;

-- name: timers
SELECT m.id, m.name, m.due_at FROM postroom.messages m WHERE m.id IN :ids ORDER BY m.due_at LIMIT :limit;

-- name: cancellation
SELECT actor FROM postroom.actions WHERE subject = :subject AND action = 'cancel' ORDER BY id DESC LIMIT 1;

-- name: first_key (sqlite)
json_extract(d.keys, '$[0]')

-- name: first_key (postgres)
d.keys[1]

-- name: stuck_sagas
SELECT d.handler, {first_key}, d.id, (SELECT m.id FROM postroom.messages m WHERE m.seq = d.seq), d.name,
    substr(coalesce(d.error, ''), 1, 200)
FROM postroom.deliveries d WHERE d.state = 'dead' AND d.holds_keys AND {first_key} LIKE :keys ORDER BY d.id;
