-- name: paused
SELECT handler FROM postroom.paused_handlers;
