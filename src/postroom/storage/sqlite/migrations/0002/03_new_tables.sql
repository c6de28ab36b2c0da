-- Creating the new tables
--
-- schema.sql says what they hold.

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

CREATE TABLE postroom_position_gaps (
    after INTEGER NOT NULL,
    drawn INTEGER NOT NULL,
    until INTEGER PRIMARY KEY
);

CREATE TABLE postroom_routed_ahead (
    seq INTEGER NOT NULL,
    subscriber TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (seq, subscriber)
) WITHOUT ROWID;

CREATE TABLE postroom_lanes (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    subscriber TEXT NOT NULL,
    handler TEXT NOT NULL,
    priority INTEGER NOT NULL,
    fair INTEGER NOT NULL,
    limits TEXT,
    head INTEGER NOT NULL,
    turn INTEGER NOT NULL,
    waits_for TEXT,
    woken_by TEXT,
    keeps INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX postroom_lanes_open ON postroom_lanes (priority, handler, fair, head) WHERE waits_for IS NULL;
CREATE INDEX postroom_lanes_waiting ON postroom_lanes (waits_for, priority DESC, turn) WHERE waits_for IS NOT NULL;
CREATE INDEX postroom_lanes_keeping ON postroom_lanes (waits_for) WHERE keeps;

CREATE TABLE postroom_limits (
    key TEXT PRIMARY KEY,
    closed_until INTEGER NOT NULL,
    pace INTEGER NOT NULL,
    due_at INTEGER NOT NULL,
    lacks INTEGER
) WITHOUT ROWID;
CREATE INDEX postroom_limits_due ON postroom_limits (due_at, key);

CREATE TABLE postroom_lost_places (
    delivery INTEGER NOT NULL,
    key TEXT NOT NULL,
    later_delivery INTEGER,
    later_handler TEXT,
    later_name TEXT,
    later_message TEXT,
    PRIMARY KEY (delivery, key)
) WITHOUT ROWID;
CREATE INDEX postroom_lost_places_open ON postroom_lost_places (key) WHERE later_delivery IS NULL;

CREATE TABLE postroom_pruned_outcomes (
    seq INTEGER NOT NULL,
    delivery INTEGER NOT NULL,
    handler TEXT NOT NULL,
    state TEXT NOT NULL,
    PRIMARY KEY (seq, delivery)
) WITHOUT ROWID;

CREATE TABLE postroom_prune_horizon (
    seq INTEGER PRIMARY KEY,
    created_at TEXT NOT NULL
);

CREATE TABLE postroom_handler_owners (
    name TEXT PRIMARY KEY,
    app TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE postroom_class_shapes (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    app TEXT NOT NULL,
    version INTEGER NOT NULL,
    fields TEXT NOT NULL
);

CREATE TABLE postroom_read_model_indexes (
    id INTEGER PRIMARY KEY,
    generation INTEGER NOT NULL,
    definition TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'building',
    built_to TEXT NOT NULL DEFAULT ''
);
CREATE INDEX postroom_read_model_indexes_by_generation ON postroom_read_model_indexes (generation);

CREATE TABLE postroom_read_model_index_entries (
    id TEXT NOT NULL,
    index_id INTEGER NOT NULL,
    key TEXT NOT NULL,
    PRIMARY KEY (id, index_id)
) WITHOUT ROWID;
CREATE INDEX postroom_read_model_index_entries_by_key ON postroom_read_model_index_entries (index_id, key, id);

CREATE TABLE postroom_handler_activity (
    minute INTEGER NOT NULL,
    handler TEXT NOT NULL,
    calls INTEGER NOT NULL,
    failures INTEGER NOT NULL,
    run_time REAL NOT NULL,
    longest_run REAL NOT NULL,
    waits INTEGER NOT NULL,
    wait_time REAL NOT NULL,
    PRIMARY KEY (minute, handler)
) WITHOUT ROWID;

CREATE TABLE postroom_ended_sessions (
    id TEXT PRIMARY KEY,
    expires_at INTEGER NOT NULL
) WITHOUT ROWID;
