-- name: save_counters
UPDATE postroom.counters SET place = :place, ticket = :ticket;

-- name: released
SELECT json_group_array({pack ReleasedKeys WITH keys := json(keys)}) FROM postroom.released_keys;

-- name: clear_released
DELETE FROM postroom.released_keys;

-- name: parked
SELECT json_group_array({pack ParkedDelivery WITH keys := json(keys), waker := given.place})
FROM {rows} CROSS JOIN postroom.deliveries INDEXED BY postroom.deliveries_parked
WHERE state = 'parked' AND json_extract(keys, '$[0]') = +given.first_key AND place < given.place;

-- name: unpark
UPDATE postroom.deliveries
SET state = 'waiting', holds_keys = 1, resumes_at = NULL, keys = given.keys, blockers = json_array_length(given.keys)
FROM {rows} WHERE id = given.id;

-- name: remove_entries
-- Without the casts SQLite searches by key alone, and reads the key's whole queue.
DELETE FROM postroom.key_queue
WHERE (key, place) IN (SELECT CAST(given.key AS TEXT), CAST(given.place AS INTEGER) FROM {rows});

-- name: new_heads
-- The first entry of each of these keys, if it is still marked as waiting.
SELECT json_group_array({pack QueueHead FROM t WITH blockers := d.blockers, lane := d.lane})
FROM {rows} CROSS JOIN postroom.key_queue t LEFT JOIN postroom.deliveries d ON d.id = t.delivery AND d.state = 'waiting'
WHERE t.key = given.key AND t.place = (SELECT min(place) FROM postroom.key_queue WHERE key = given.key) AND t.waits;

-- name: promote
UPDATE postroom.key_queue SET waits = 0 FROM {rows} WHERE key = given.key AND place = given.place;

-- name: unblock
UPDATE postroom.deliveries
SET blockers = given.blockers, ticket = given.ticket, state = CASE WHEN given.blockers = 0 THEN 'ready' ELSE state END
FROM {rows} WHERE id = given.id;

-- name: occupied
SELECT json_group_array(given.key) FROM {rows} WHERE EXISTS (SELECT 1 FROM postroom.key_queue WHERE key = given.key);

-- name: add_entries
INSERT INTO postroom.key_queue (key, place, delivery, waits) {values};

-- name: siblings
-- A delivery, and the waiting deliveries of the same message.
SELECT {fields QueuedDelivery} FROM postroom.deliveries
WHERE seq = (SELECT seq FROM postroom.deliveries WHERE id = :id) AND (id = :id OR state = 'waiting')
ORDER BY place;

-- name: move
UPDATE postroom.deliveries
SET place = given.place, blockers = given.blockers, state = given.state, ticket = given.ticket, holds_keys = 1,
    resumes_at = NULL, overdue = overdue OR state = 'parked'
FROM {rows} WHERE id = given.id;

-- name: due_deliveries
-- One that was claimed with a run still has the blockers that it had then, so they are counted anew.
SELECT json_group_array({pack DueDelivery})
FROM (
    SELECT {fields DueDelivery WITH blockers := CASE WHEN blockers = 0 THEN 0 ELSE (
        SELECT count(*) FROM json_each(d.keys) AS k CROSS JOIN postroom.key_queue t
        WHERE t.key = k.value AND t.place = d.place AND t.waits) END AS blockers}
    FROM postroom.deliveries d WHERE resumes_at <= :moment ORDER BY resumes_at LIMIT {BATCH});

-- name: resume
UPDATE postroom.deliveries
SET state = CASE WHEN given.blockers = 0 THEN 'ready' ELSE 'waiting' END, blockers = given.blockers, resumes_at = NULL,
    ticket = given.ticket
FROM {rows} WHERE id = given.id;

-- name: counters
SELECT place, ticket FROM postroom.counters;

-- name: dead_letters
SELECT id, holds_keys, coalesce(ticket, 0) FROM postroom.deliveries WHERE id IN :ids AND state = 'dead' ORDER BY id;

-- name: is_place_free
-- Whether a dead or parked delivery can have its old place back, as nothing later is in its keys' queues. What runs
-- after= it then keeps its place too. A dead letter may be a waker, and would not wake what is parked at a later place.
SELECT links <> '[]'
    AND NOT EXISTS (
        SELECT 1 FROM json_each(d.keys) AS k CROSS JOIN postroom.key_queue t
        WHERE t.key = k.value AND t.place >= d.place)
    AND (d.state = 'parked' OR NOT EXISTS (
        SELECT 1 FROM postroom.deliveries
        WHERE state = 'parked' AND json_extract(keys, '$[0]') = json_extract(d.keys, '$[0]')))
FROM postroom.deliveries d WHERE id = :id;

-- name: add_old_entries
INSERT INTO postroom.key_queue (key, place, delivery, waits)
SELECT k.value, d.place, d.id, EXISTS (SELECT 1 FROM postroom.key_queue WHERE key = k.value)
FROM postroom.deliveries d CROSS JOIN json_each(d.keys) AS k WHERE d.id = :id
RETURNING waits;

-- name: take_old_place
UPDATE postroom.deliveries
SET holds_keys = 1, blockers = :blockers, resumes_at = NULL, ticket = :ticket, overdue = overdue OR state = 'parked',
    state = CASE WHEN :blockers = 0 THEN 'ready' ELSE 'waiting' END
WHERE id = :id;

-- name: followers
postroom.deliveries letter CROSS JOIN postroom.outcomes o WHERE letter.id = :id AND {follows_early_letter}

-- name: restore_followers
-- Makes deliveries again of what was skipped because it runs after= an early event's dead letter. They share one
-- new link with the letter, so they rejoin the queues behind it.
INSERT INTO postroom.deliveries (
    id, seq, name, version, subscriber, handler, keys, links, place, holds_keys, blockers, state, created_at, lane)
SELECT o.delivery, o.seq, letter.name, letter.version, o.handler, o.handler, o.keys,
    json_array('postroom:after:' || letter.id), o.delivery, 0, 0, 'waiting', :moment, -o.delivery
FROM {followers};
UPDATE postroom.deliveries SET links = json_array('postroom:after:' || id)
WHERE id = :id AND EXISTS (SELECT 1 FROM {followers});
DELETE FROM postroom.outcomes WHERE (seq, delivery) IN (SELECT o.seq, o.delivery FROM {followers});

-- name: later_work
-- Later work on a key whose queue has moved past a dead letter: done, or in the queue and so ahead of its retry.
-- What runs after= the letter stays behind it. If the letter moves to the back, that goes too, so what waits
-- behind it on its own keys is later work as well. A letter without keys moves once it has computed them.
SELECT {fields LaterWork WITH dead_letter := :id} FROM (
    SELECT key, 1 AS has_committed, later_delivery AS delivery, later_handler AS handler, later_name AS name,
        later_message AS message_id
    FROM postroom.lost_places WHERE delivery = :id AND later_delivery IS NOT NULL
    UNION ALL
    SELECT p.key, 0, d.id, d.handler, d.name, (SELECT id FROM postroom.messages WHERE seq = d.seq)
    FROM postroom.deliveries letter CROSS JOIN postroom.lost_places p CROSS JOIN postroom.key_queue t
    CROSS JOIN postroom.deliveries d
    WHERE letter.id = :id AND NOT letter.holds_keys AND p.delivery = letter.id
        AND t.key = p.key AND t.delivery > letter.id AND d.id = t.delivery AND d.holds_keys
        AND NOT (d.seq = letter.seq AND d.state = 'waiting' AND d.links <> '[]' AND letter.links <> '[]')
    UNION ALL
    SELECT t.key, 0, d.id, d.handler, d.name, (SELECT id FROM postroom.messages WHERE seq = d.seq)
    FROM postroom.deliveries letter CROSS JOIN postroom.deliveries f CROSS JOIN json_each(f.keys) AS k
    CROSS JOIN postroom.key_queue t CROSS JOIN postroom.deliveries d
    WHERE letter.id = :id AND (:moves OR letter.keys IS NULL) AND letter.links <> '[]'
        AND f.seq = letter.seq AND f.place > letter.place
        AND f.state || '' = 'waiting' AND f.links <> '[]' AND k.value NOT GLOB 'postroom:serial:*'
        AND t.key = k.value AND t.place > f.place AND d.id = t.delivery AND d.seq <> letter.seq
) LIMIT 1;

-- name: regain_places
DELETE FROM postroom.lost_places WHERE delivery = :id;

-- name: revive
UPDATE postroom.deliveries SET state = 'retrying', resumes_at = :moment, attempts = 0, crashes = 0, overdue = 0
WHERE id = :id;
INSERT INTO postroom.actions (format, action, subject, actor, done_at) VALUES (2, 'retry', :id, :actor, :moment);
