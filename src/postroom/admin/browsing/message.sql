-- name: message_itself
SELECT seq, CAST(payload AS text), stream, stream_version FROM postroom.messages WHERE id = :id;

-- name: failures
-- Each delivery's latest.
SELECT delivery, attempt, error, traceback, failed_at, total FROM (
    SELECT *, count(*) OVER (PARTITION BY delivery) AS total,
        row_number() OVER (PARTITION BY delivery ORDER BY failed_at DESC, ticket DESC) AS age
    FROM postroom.failures WHERE seq = :seq
) AS f WHERE age <= :limit ORDER BY delivery, age;

-- name: outcomes
SELECT delivery, finished_at, code, CAST(result AS text) FROM postroom.outcomes WHERE seq = :seq;
