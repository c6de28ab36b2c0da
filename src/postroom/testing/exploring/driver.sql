-- name: any_cancellation_due
SELECT {any_cancellation};
