-- name: dead_turns
-- The dead letters of postroom's own commands, with their payloads, and those of events that block a line.
SELECT d.id, d.handler, d.keys, d.name,
    CASE WHEN d.subscriber = '' THEN (SELECT CAST(payload AS text) FROM postroom.messages WHERE seq = d.seq) END
FROM postroom.deliveries d
WHERE d.id IN :ids AND d.state = 'dead' AND CASE WHEN d.subscriber = '' THEN d.name LIKE 'postroom.%' ELSE d.holds_keys END;

-- name: diverged
-- A turn that meets a Divergence is a dead letter at once, with that error's text.
SELECT count(*) FROM postroom.deliveries WHERE state = 'dead' AND error LIKE 'The run % differs from its history.%';
