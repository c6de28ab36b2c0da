-- name: by_seq
SELECT {message} FROM postroom.messages m LEFT JOIN postroom.log l ON l.seq = m.seq WHERE m.seq IN :seqs;

-- name: sent_by
SELECT 1 FROM postroom.messages WHERE id = :id AND actor = :actor;

-- name: ancestry
SELECT sagas FROM postroom.messages WHERE id = :id;

-- name: cancel
DELETE FROM postroom.timers WHERE seq = (SELECT seq FROM postroom.messages WHERE id = :id) RETURNING seq;
