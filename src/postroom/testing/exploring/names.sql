-- name: last_seq
SELECT coalesce(max(seq), 0) FROM postroom.messages;

-- name: stored_after
SELECT m.due_at IS NOT NULL, {message} FROM postroom.messages m LEFT JOIN postroom.log l ON l.seq = m.seq
WHERE m.seq > :after ORDER BY m.seq;
