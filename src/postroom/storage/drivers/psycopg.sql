-- name: begin
-- A cursor WITH HOLD is read at COMMIT and not before, so a COMMIT fails until this one is closed.
BEGIN ISOLATION LEVEL READ COMMITTED, READ WRITE;
DECLARE postroom_guard NO SCROLL CURSOR WITH HOLD FOR SELECT postroom.refuse_commit();
SELECT set_config('idle_in_transaction_session_timeout', :milliseconds::text, true),
    -- A long statement ends when its client has gone. Servers on some other systems refuse the setting.
    CASE WHEN version() LIKE '%linux%' THEN set_config('client_connection_check_interval', '1s', true) END;

-- name: commit
-- In any transaction but the one that was begun, there is no such cursor.
CLOSE postroom_guard;
SELECT postroom.be_durable();
COMMIT;
