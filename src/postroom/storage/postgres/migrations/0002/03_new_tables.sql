-- Creating the new tables
--
-- schema.sql says what they hold.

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

CREATE TABLE postroom.position_gaps (
    after bigint NOT NULL,
    drawn bigint NOT NULL,
    until bigint PRIMARY KEY
);

CREATE TABLE postroom.routed_ahead (
    seq bigint NOT NULL,
    subscriber text COLLATE "C" NOT NULL,
    name text COLLATE "C" NOT NULL,
    PRIMARY KEY (seq, subscriber)
);

CREATE TABLE postroom.lanes (
    id bigint PRIMARY KEY,
    name text COLLATE "C" NOT NULL,
    version integer NOT NULL,
    subscriber text COLLATE "C" NOT NULL,
    handler text COLLATE "C" NOT NULL,
    priority integer NOT NULL,
    fair bigint NOT NULL,
    limits text[] COLLATE "C",
    head bigint NOT NULL,
    turn bigint NOT NULL,
    waits_for text COLLATE "C",
    woken_by text COLLATE "C",
    keeps boolean NOT NULL DEFAULT false
);
CREATE INDEX lanes_open ON postroom.lanes (priority, handler, fair, head) WHERE waits_for IS NULL;
CREATE INDEX lanes_waiting ON postroom.lanes (waits_for, priority DESC, turn) WHERE waits_for IS NOT NULL;
CREATE INDEX lanes_keeping ON postroom.lanes (waits_for) WHERE keeps;

CREATE TABLE postroom.limits (
    key text COLLATE "C" PRIMARY KEY,
    closed_until bigint NOT NULL,
    pace bigint NOT NULL,
    due_at bigint NOT NULL,
    lacks integer
);
CREATE INDEX limits_due ON postroom.limits (due_at, key);

CREATE TABLE postroom.lost_places (
    delivery bigint NOT NULL,
    key text COLLATE "C" NOT NULL,
    later_delivery bigint,
    later_handler text,
    later_name text,
    later_message text,
    PRIMARY KEY (delivery, key)
);
CREATE INDEX lost_places_open ON postroom.lost_places (key) WHERE later_delivery IS NULL;

CREATE TABLE postroom.pruned_outcomes (
    seq bigint NOT NULL,
    delivery bigint NOT NULL,
    handler text COLLATE "C" NOT NULL,
    state text NOT NULL,
    PRIMARY KEY (seq, delivery)
);

CREATE TABLE postroom.prune_horizon (
    seq bigint PRIMARY KEY,
    created_at timestamptz NOT NULL
);

CREATE TABLE postroom.handler_owners (
    name text COLLATE "C" PRIMARY KEY,
    app text NOT NULL
);

CREATE TABLE postroom.class_shapes (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text COLLATE "C" NOT NULL,
    app text NOT NULL,
    version integer NOT NULL,
    fields text NOT NULL
);

CREATE TABLE postroom.read_model_indexes (
    id bigint PRIMARY KEY,
    generation bigint NOT NULL,
    definition text COLLATE "C" NOT NULL,
    state text COLLATE "C" NOT NULL DEFAULT 'building',
    built_to text COLLATE "C" NOT NULL DEFAULT ''
);
CREATE INDEX read_model_indexes_by_generation ON postroom.read_model_indexes (generation);

CREATE TABLE postroom.read_model_index_entries (
    id text COLLATE "C" NOT NULL,
    index_id bigint NOT NULL,
    key text COLLATE "C" NOT NULL,
    PRIMARY KEY (id, index_id)
);
CREATE INDEX read_model_index_entries_by_key ON postroom.read_model_index_entries (index_id, key, id);

CREATE TABLE postroom.handler_activity (
    minute bigint NOT NULL,
    handler text COLLATE "C" NOT NULL,
    calls bigint NOT NULL,
    failures bigint NOT NULL,
    run_time double precision NOT NULL,
    longest_run double precision NOT NULL,
    waits bigint NOT NULL,
    wait_time double precision NOT NULL,
    PRIMARY KEY (minute, handler)
);

CREATE TABLE postroom.ended_sessions (
    id text COLLATE "C" PRIMARY KEY,
    expires_at bigint NOT NULL
);
