-- name: last
SELECT actor, done_at FROM postroom.actions WHERE subject = :subject AND action = 'erase' ORDER BY id + 0 DESC LIMIT 1;
