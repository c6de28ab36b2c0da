-- Adding the tables of named timers, expiry and cancellations
CREATE TABLE postroom.unstarted_commands (
    seq bigint PRIMARY KEY,
    timer text COLLATE "C",
    expires_at timestamptz
);
CREATE INDEX unstarted_commands_by_expiry ON postroom.unstarted_commands (expires_at) WHERE expires_at IS NOT NULL;
CREATE TABLE postroom.named_timers (
    name text COLLATE "C" PRIMARY KEY,
    seq bigint NOT NULL,
    since timestamptz NOT NULL
) WITH (fillfactor = 50);
CREATE TABLE postroom.cancellations (
    seq bigint NOT NULL,
    cause text NOT NULL,
    due_at timestamptz NOT NULL,
    PRIMARY KEY (seq, cause)
);
CREATE INDEX cancellations_by_time ON postroom.cancellations (due_at);
