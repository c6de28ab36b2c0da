-- The tables. Indexed text has the collation "C", so that it sorts as on SQLite, whatever the locale.

-- IF NOT EXISTS would need the right to create schemas even where the owner has made this one for us.
DO $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_catalog.pg_namespace WHERE nspname = 'postroom') THEN
        CREATE SCHEMA postroom;
    END IF;
END $$;

-- The migrations that were applied. Every release reads the highest number, so this table keeps its shape.
CREATE TABLE postroom.migrations (
    number integer PRIMARY KEY
);

-- Everything that was ever sent. A message's content does not change until it is pruned.
CREATE TABLE postroom.messages (
    seq bigint GENERATED ALWAYS AS IDENTITY (CACHE 1) PRIMARY KEY,  -- emit order, not commit order
    id text COLLATE "C" NOT NULL UNIQUE,
    name text COLLATE "C" NOT NULL,
    version integer NOT NULL,
    kind text NOT NULL,  -- command or event
    payload json,  -- NULL once pruned
    size integer NOT NULL,
    created_at timestamptz NOT NULL,
    actor text COLLATE "C",
    correlation_id text COLLATE "C" NOT NULL,
    causation_id text COLLATE "C",
    sender text,  -- the handler whose own code sent it
    saga_id text,
    headers json,
    sagas json,  -- the sagas among its causes
    stream text COLLATE "C",
    stream_version integer,
    digest text,  -- of the content, where the sender chose the id
    nonce bigint,  -- tells a duplicate from our own commit whose reply was lost
    due_at timestamptz  -- with no timer and no position, it was cancelled
);
CREATE INDEX messages_by_cause ON postroom.messages (causation_id, seq) WHERE causation_id IS NOT NULL;
CREATE INDEX messages_by_chain ON postroom.messages (correlation_id, seq) WHERE causation_id IS NOT NULL;
-- What handlers send inherits its actor, and is found through its chain.
CREATE INDEX messages_by_actor ON postroom.messages (actor, seq) WHERE actor IS NOT NULL AND causation_id IS NULL;
CREATE UNIQUE INDEX messages_by_stream ON postroom.messages (stream, stream_version) WHERE stream IS NOT NULL;

-- Messages that have no position yet. `xid` lets a tick skip the rows that an earlier one saw.
CREATE TABLE postroom.arrivals (
    seq bigint PRIMARY KEY,
    name text COLLATE "C" NOT NULL,
    xid xid8 NOT NULL DEFAULT pg_current_xact_id()
);
CREATE INDEX arrivals_by_writer ON postroom.arrivals (xid, seq);

-- One random value, drawn anew after each crash or promotion, since those empty an unlogged table.
CREATE UNLOGGED TABLE postroom.incarnation (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid()
);

-- A cache of aggregates' state. Any row may be deleted at any time.
CREATE TABLE postroom.snapshots (
    stream text COLLATE "C" PRIMARY KEY,
    stream_version integer NOT NULL,
    event_id text NOT NULL,  -- of that version, so that a snapshot is never put before another history
    shape text NOT NULL,  -- a digest of the classes' code, and the names of the events folded
    state text NOT NULL
);

-- Which locations make up the store that open_store keeps here.
CREATE TABLE postroom.manifest (
    number integer PRIMARY KEY,
    record text NOT NULL
);

-- Delayed messages. They join the log when they are due.
CREATE TABLE postroom.timers (
    seq bigint PRIMARY KEY,
    name text COLLATE "C" NOT NULL,
    due_at timestamptz NOT NULL
);
CREATE INDEX timers_by_time ON postroom.timers (due_at, (seq + 0));  -- so that no search by seq takes it

-- The one order of all messages. Positions are drawn under the tick's lock, so they commit in order.
CREATE SEQUENCE postroom.positions;
CREATE TABLE postroom.log (
    position bigint PRIMARY KEY,
    seq bigint NOT NULL UNIQUE,
    name text COLLATE "C" NOT NULL
);
CREATE INDEX log_by_name ON postroom.log (name, position);

-- How far each name is routed. The subscriber is an event's handler, or '' for a command.
-- A cursor named `*Name` never moves. It records since when the handler takes that class's subclasses.
CREATE TABLE postroom.cursors (
    name text COLLATE "C" NOT NULL,
    subscriber text COLLATE "C" NOT NULL,
    position bigint NOT NULL,
    since bigint NOT NULL,  -- where it joined the log
    app text NOT NULL,
    PRIMARY KEY (name, subscriber)
) WITH (fillfactor = 50);

-- Unfinished work: one message for one handler.
CREATE SEQUENCE postroom.places;
CREATE SEQUENCE postroom.tickets;
CREATE TABLE postroom.deliveries (
    id bigint PRIMARY KEY,
    seq bigint NOT NULL,
    name text COLLATE "C" NOT NULL,
    version integer NOT NULL,
    subscriber text COLLATE "C" NOT NULL,
    handler text COLLATE "C" NOT NULL,
    keys text[] COLLATE "C",  -- NULL if they could not be computed
    links text[] COLLATE "C" NOT NULL,  -- the keys that after= adds
    place bigint NOT NULL,  -- the same in the line of every key, so no cycle can form
    in_line boolean NOT NULL DEFAULT true,  -- false once it has let go of its keys
    blockers integer NOT NULL,  -- the lines that it does not head yet
    state text NOT NULL,  -- waiting, ready, running, retrying, parked or dead
    ticket bigint,  -- drawn each time it becomes ready; with `worker`, the fencing token
    worker text COLLATE "C",
    due_at timestamptz,
    overdue boolean NOT NULL DEFAULT false,  -- it was parked, and nothing woke it in time
    attempts integer NOT NULL DEFAULT 0,
    crashes integer NOT NULL DEFAULT 0,
    error text,
    created_at timestamptz NOT NULL
);
CREATE INDEX deliveries_by_message ON postroom.deliveries (seq);
CREATE INDEX deliveries_ready ON postroom.deliveries (ticket) WHERE state = 'ready';
CREATE INDEX deliveries_running ON postroom.deliveries (worker) WHERE state = 'running';
CREATE INDEX deliveries_due ON postroom.deliveries (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX deliveries_parked ON postroom.deliveries ((keys[1])) WHERE state = 'parked';
CREATE INDEX deliveries_dead ON postroom.deliveries (id) WHERE state = 'dead';

-- Each key's line. Only a tick changes it, so no wake-up is lost.
CREATE TABLE postroom.turns (
    key text COLLATE "C" NOT NULL,
    place bigint NOT NULL,
    delivery bigint NOT NULL,
    waits boolean NOT NULL,  -- false at the head of the line
    PRIMARY KEY (key, place)
);

-- Turns that commits have given up, for the next tick to pass on.
CREATE TABLE postroom.vacancies (
    place bigint NOT NULL,
    keys text[] COLLATE "C" NOT NULL,
    wake boolean NOT NULL DEFAULT false,  -- deliveries parked on the first key come next
    xid xid8 NOT NULL DEFAULT pg_current_xact_id(),
    PRIMARY KEY (xid, place)
);

-- Finished deliveries.
CREATE TABLE postroom.outcomes (
    seq bigint NOT NULL,
    delivery bigint NOT NULL,
    handler text COLLATE "C" NOT NULL,
    state text NOT NULL,  -- done, rejected, skipped or discarded
    attempts integer NOT NULL,
    keys text[] COLLATE "C",
    error text,
    code text,
    result json,
    finished_at timestamptz NOT NULL,
    PRIMARY KEY (seq, delivery)
);
CREATE INDEX outcomes_by_saga ON postroom.outcomes ((keys[1]), delivery) WHERE keys[1] LIKE 'postroom:saga:%';

-- Failed attempts.
CREATE TABLE postroom.failures (
    seq bigint NOT NULL,
    delivery bigint NOT NULL,
    ticket bigint NOT NULL,
    attempt integer NOT NULL,
    error text NOT NULL,
    traceback text NOT NULL,
    failed_at timestamptz NOT NULL,
    PRIMARY KEY (seq, delivery, ticket)
);

CREATE TABLE postroom.workers (
    id text COLLATE "C" PRIMARY KEY,
    app text NOT NULL,
    host text NOT NULL,
    pid integer NOT NULL,
    concurrency integer NOT NULL,
    lease double precision NOT NULL,  -- seconds
    started_at timestamptz NOT NULL,
    expires_at timestamptz NOT NULL
);

-- What each worker knows. It routes all of it, and claims what it `runs`.
CREATE TABLE postroom.abilities (
    worker text COLLATE "C" NOT NULL,
    name text COLLATE "C" NOT NULL,
    subscriber text COLLATE "C" NOT NULL,
    version integer NOT NULL,
    runs boolean NOT NULL,
    PRIMARY KEY (worker, name, subscriber)
);

-- The cursors that each worker moves.
CREATE VIEW postroom.worker_cursors AS
SELECT a.worker, c.name, c.subscriber, c.position
FROM postroom.abilities a JOIN postroom.cursors c USING (name, subscriber);

CREATE TABLE postroom.pauses (
    handler text COLLATE "C" PRIMARY KEY
);

-- How far each generation of a view or projection has applied the log.
CREATE TABLE postroom.checkpoints (
    generation bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    model text COLLATE "C" NOT NULL,
    version integer NOT NULL,
    kind text NOT NULL,  -- view or projection
    state text NOT NULL DEFAULT 'new',  -- new, building, serving or retired
    position bigint NOT NULL DEFAULT 0,
    owner text COLLATE "C",  -- the worker that does the work
    error text  -- why it has stopped
) WITH (fillfactor = 50);
CREATE UNIQUE INDEX checkpoints_building ON postroom.checkpoints (model, version)
WHERE state IN ('new', 'building');

-- The events that each read model applies. A worker that lacks one stops there, and does not step over it.
CREATE TABLE postroom.followed (
    model text COLLATE "C" NOT NULL,
    version integer NOT NULL,
    name text COLLATE "C" NOT NULL,
    PRIMARY KEY (model, version, name)
);
CREATE INDEX followed_by_name ON postroom.followed (name);

-- The workers that have each read model.
CREATE TABLE postroom.followers (
    model text COLLATE "C" NOT NULL,
    version integer NOT NULL,
    worker text COLLATE "C" NOT NULL,
    PRIMARY KEY (model, version, worker)
);

-- The documents of views.
CREATE TABLE postroom.view_documents (
    generation bigint NOT NULL,
    id text COLLATE "C" NOT NULL,
    body json NOT NULL,
    PRIMARY KEY (generation, id)
) WITH (fillfactor = 80);

-- The state of sagas, slips and work items.
CREATE TABLE postroom.process_documents (
    collection text COLLATE "C" NOT NULL,
    id text COLLATE "C" NOT NULL,
    revision bigint NOT NULL,  -- random, and new with every write
    version integer NOT NULL,
    status text COLLATE "C" NOT NULL,
    data json NOT NULL,
    correlation_id text COLLATE "C" NOT NULL,
    updated_at timestamptz NOT NULL,
    PRIMARY KEY (collection, id)
) WITH (fillfactor = 80);
-- Its predicate is always true. It keeps a look-up by id, planned while the table is tiny, off this index.
CREATE INDEX process_documents_by_status ON postroom.process_documents (collection, status, id)
WHERE status <> '';

-- What operators did.
CREATE TABLE postroom.actions (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    action text NOT NULL,
    subject text COLLATE "C" NOT NULL,
    actor text,
    done_at timestamptz NOT NULL,
    revision bigint  -- of the document that it wrote, if any
);
CREATE INDEX actions_by_subject ON postroom.actions (subject, id);
