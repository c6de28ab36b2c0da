-- name: latest
SELECT id, action, subject, actor, done_at FROM postroom.actions WHERE id < :before ORDER BY id DESC LIMIT :limit;

-- name: on_deliveries
SELECT id, action, subject, actor, done_at FROM postroom.actions
WHERE subject IN :ids AND action IN ('retry', 'discard') ORDER BY id + 0 DESC LIMIT :limit;
