-- Adding the tables of named timers, expiry and cancellations
CREATE TABLE postroom_unstarted_commands (
    seq INTEGER PRIMARY KEY,
    timer TEXT,
    expires_at TEXT
);
CREATE INDEX postroom_unstarted_commands_by_expiry ON postroom_unstarted_commands (expires_at)
WHERE expires_at IS NOT NULL;
CREATE TABLE postroom_named_timers (
    name TEXT PRIMARY KEY,
    seq INTEGER NOT NULL,
    since TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE postroom_cancellations (
    seq INTEGER NOT NULL,
    cause TEXT NOT NULL,
    due_at TEXT NOT NULL,
    PRIMARY KEY (seq, cause)
) WITHOUT ROWID;
CREATE INDEX postroom_cancellations_by_time ON postroom_cancellations (due_at);
