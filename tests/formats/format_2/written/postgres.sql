SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE SCHEMA postroom;


SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE postroom.actions (
    id bigint NOT NULL,
    action text NOT NULL,
    subject text NOT NULL COLLATE pg_catalog."C",
    actor text,
    done_at timestamp with time zone NOT NULL,
    revision bigint,
    format integer NOT NULL
);

ALTER TABLE postroom.actions ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME postroom.actions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE postroom.aggregate_snapshots (
    stream text NOT NULL COLLATE pg_catalog."C",
    stream_version integer NOT NULL,
    event_id text NOT NULL,
    shape text NOT NULL,
    state text NOT NULL
);

CREATE TABLE postroom.cancellations (
    seq bigint NOT NULL,
    cause text NOT NULL,
    due_at timestamp with time zone NOT NULL
);

CREATE TABLE postroom.class_shapes (
    id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    app text NOT NULL,
    version integer NOT NULL,
    fields text NOT NULL
);

ALTER TABLE postroom.class_shapes ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME postroom.class_shapes_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE postroom.delayed_messages (
    seq bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    due_at timestamp with time zone NOT NULL
);

CREATE TABLE postroom.deliveries (
    id bigint NOT NULL,
    seq bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    version integer NOT NULL,
    subscriber text NOT NULL COLLATE pg_catalog."C",
    handler text NOT NULL COLLATE pg_catalog."C",
    keys text[] COLLATE pg_catalog."C",
    links text[] NOT NULL COLLATE pg_catalog."C",
    place bigint NOT NULL,
    holds_keys boolean DEFAULT true NOT NULL,
    blockers integer NOT NULL,
    state text NOT NULL,
    ticket bigint,
    claimed_by text COLLATE pg_catalog."C",
    resumes_at timestamp with time zone,
    overdue boolean DEFAULT false NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    crashes integer DEFAULT 0 NOT NULL,
    error text,
    created_at timestamp with time zone NOT NULL,
    lane bigint DEFAULT 0 NOT NULL,
    priority integer DEFAULT 0 NOT NULL,
    fair bigint DEFAULT 0 NOT NULL,
    limits text[] COLLATE pg_catalog."C",
    deferred_at timestamp with time zone
);

CREATE TABLE postroom.ended_sessions (
    id text NOT NULL COLLATE pg_catalog."C",
    expires_at bigint NOT NULL
);

CREATE TABLE postroom.failures (
    seq bigint NOT NULL,
    delivery bigint NOT NULL,
    ticket bigint NOT NULL,
    attempt integer NOT NULL,
    error text NOT NULL,
    traceback text NOT NULL,
    failed_at timestamp with time zone NOT NULL
);

CREATE TABLE postroom.format_2 (
);

CREATE TABLE postroom.handler_activity (
    minute bigint NOT NULL,
    handler text NOT NULL COLLATE pg_catalog."C",
    calls bigint NOT NULL,
    failures bigint NOT NULL,
    run_time double precision NOT NULL,
    longest_run double precision NOT NULL,
    waits bigint NOT NULL,
    wait_time double precision NOT NULL
);

CREATE TABLE postroom.handler_owners (
    name text NOT NULL COLLATE pg_catalog."C",
    app text NOT NULL
);

CREATE TABLE postroom.key_queue (
    key text NOT NULL COLLATE pg_catalog."C",
    place bigint NOT NULL,
    delivery bigint NOT NULL,
    waits boolean NOT NULL
);

CREATE TABLE postroom.lanes (
    id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    version integer NOT NULL,
    subscriber text NOT NULL COLLATE pg_catalog."C",
    handler text NOT NULL COLLATE pg_catalog."C",
    priority integer NOT NULL,
    fair bigint NOT NULL,
    limits text[] COLLATE pg_catalog."C",
    head bigint NOT NULL,
    turn bigint NOT NULL,
    waits_for text COLLATE pg_catalog."C",
    woken_by text COLLATE pg_catalog."C",
    keeps boolean DEFAULT false NOT NULL
);

CREATE TABLE postroom.limits (
    key text NOT NULL COLLATE pg_catalog."C",
    closed_until bigint NOT NULL,
    pace bigint NOT NULL,
    due_at bigint NOT NULL,
    lacks integer
);

CREATE TABLE postroom.log (
    "position" bigint NOT NULL,
    seq bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C"
);

CREATE TABLE postroom.lost_places (
    delivery bigint NOT NULL,
    key text NOT NULL COLLATE pg_catalog."C",
    later_delivery bigint,
    later_handler text,
    later_name text,
    later_message text
);

CREATE TABLE postroom.messages (
    seq bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    version integer NOT NULL,
    kind text NOT NULL,
    payload json,
    size integer NOT NULL,
    created_at timestamp with time zone NOT NULL,
    actor text COLLATE pg_catalog."C",
    correlation_id text NOT NULL COLLATE pg_catalog."C",
    causation_id text COLLATE pg_catalog."C",
    sender text,
    saga_id text,
    headers json,
    ancestry json,
    stream text COLLATE pg_catalog."C",
    stream_version integer,
    digest text,
    nonce bigint,
    due_at timestamp with time zone
);

ALTER TABLE postroom.messages ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME postroom.messages_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE postroom.migrations (
    number integer NOT NULL
);

CREATE TABLE postroom.named_timers (
    name text NOT NULL COLLATE pg_catalog."C",
    seq bigint NOT NULL,
    since timestamp with time zone NOT NULL
)
WITH (fillfactor='50');

CREATE TABLE postroom.outcomes (
    seq bigint NOT NULL,
    delivery bigint NOT NULL,
    handler text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL,
    attempts integer NOT NULL,
    keys text[] COLLATE pg_catalog."C",
    error text,
    code text,
    result json,
    finished_at timestamp with time zone NOT NULL,
    early_error text
);

CREATE TABLE postroom.paused_handlers (
    handler text NOT NULL COLLATE pg_catalog."C"
);

CREATE SEQUENCE postroom.places
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

CREATE TABLE postroom.position_gaps (
    after bigint NOT NULL,
    drawn bigint NOT NULL,
    until bigint NOT NULL
);

CREATE SEQUENCE postroom.positions
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

CREATE TABLE postroom.process_states (
    collection text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    revision bigint NOT NULL,
    version integer NOT NULL,
    status text NOT NULL COLLATE pg_catalog."C",
    data json NOT NULL,
    correlation_id text NOT NULL COLLATE pg_catalog."C",
    updated_at timestamp with time zone NOT NULL,
    assignee text GENERATED ALWAYS AS (
CASE
    WHEN ((collection = 'work_item'::text) AND (status = 'open'::text)) THEN (data ->> 'assignee'::text)
    ELSE NULL::text
END) STORED COLLATE pg_catalog."C"
)
WITH (fillfactor='80');

CREATE TABLE postroom.prune_horizon (
    seq bigint NOT NULL,
    created_at timestamp with time zone NOT NULL
);

CREATE TABLE postroom.pruned_outcomes (
    seq bigint NOT NULL,
    delivery bigint NOT NULL,
    handler text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL
);

CREATE TABLE postroom.read_model_checkpoints (
    generation bigint NOT NULL,
    model text NOT NULL COLLATE pg_catalog."C",
    version integer NOT NULL,
    kind text NOT NULL,
    state text DEFAULT 'new'::text NOT NULL,
    "position" bigint DEFAULT 0 NOT NULL,
    owner text COLLATE pg_catalog."C",
    error text,
    revision bigint DEFAULT 0 NOT NULL
)
WITH (fillfactor='50');

ALTER TABLE postroom.read_model_checkpoints ALTER COLUMN generation ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME postroom.read_model_checkpoints_generation_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE postroom.read_model_documents (
    generation bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    body json NOT NULL
)
WITH (fillfactor='80');

CREATE TABLE postroom.read_model_events (
    model text NOT NULL COLLATE pg_catalog."C",
    version integer NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    methods integer DEFAULT 1 NOT NULL,
    base text,
    has_changed boolean DEFAULT false NOT NULL
);

CREATE TABLE postroom.read_model_index_entries (
    id text NOT NULL COLLATE pg_catalog."C",
    index_id bigint NOT NULL,
    key text NOT NULL COLLATE pg_catalog."C"
);

CREATE TABLE postroom.read_model_indexes (
    id bigint NOT NULL,
    generation bigint NOT NULL,
    definition text NOT NULL COLLATE pg_catalog."C",
    state text DEFAULT 'building'::text NOT NULL COLLATE pg_catalog."C",
    built_to text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C"
);

CREATE TABLE postroom.read_model_workers (
    model text NOT NULL COLLATE pg_catalog."C",
    version integer NOT NULL,
    worker text NOT NULL COLLATE pg_catalog."C",
    methods text DEFAULT '{}'::text NOT NULL
);

CREATE TABLE postroom.released_keys (
    place bigint NOT NULL,
    keys text[] NOT NULL COLLATE pg_catalog."C",
    wake boolean DEFAULT false NOT NULL,
    xid xid8 DEFAULT pg_current_xact_id() NOT NULL
);

CREATE TABLE postroom.routed_ahead (
    seq bigint NOT NULL,
    subscriber text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C"
);

CREATE TABLE postroom.routing_cursors (
    name text NOT NULL COLLATE pg_catalog."C",
    subscriber text NOT NULL COLLATE pg_catalog."C",
    "position" bigint NOT NULL,
    since bigint NOT NULL,
    app text NOT NULL
)
WITH (fillfactor='50');

CREATE UNLOGGED TABLE postroom.server_epoch (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    server text
);

CREATE TABLE postroom.store_manifest (
    number integer NOT NULL,
    record text NOT NULL
);

CREATE SEQUENCE postroom.tickets
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

CREATE TABLE postroom.unnumbered_messages (
    seq bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    xid xid8 DEFAULT pg_current_xact_id() NOT NULL
);

CREATE TABLE postroom.unstarted_commands (
    seq bigint NOT NULL,
    timer text COLLATE pg_catalog."C",
    expires_at timestamp with time zone
);

CREATE TABLE postroom.worker_capabilities (
    worker text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    subscriber text NOT NULL COLLATE pg_catalog."C",
    version integer NOT NULL,
    runs boolean NOT NULL,
    handles integer,
    keyed boolean DEFAULT true NOT NULL,
    handler_name text COLLATE pg_catalog."C"
);

CREATE VIEW postroom.worker_cursors AS
 SELECT a.worker,
    c.name,
    c.subscriber,
    c."position"
   FROM (postroom.worker_capabilities a
     JOIN postroom.routing_cursors c USING (name, subscriber));

CREATE TABLE postroom.worker_leases (
    id text NOT NULL COLLATE pg_catalog."C",
    app text NOT NULL,
    host text NOT NULL,
    pid integer NOT NULL,
    concurrency integer NOT NULL,
    lease double precision NOT NULL,
    started_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    limits jsonb DEFAULT '[]'::jsonb NOT NULL
);

CREATE TABLE public.ledger (
    stream text,
    version integer,
    amount text
);

INSERT INTO postroom.actions OVERRIDING SYSTEM VALUE VALUES
	(1, 'prune', '2026-12-31 07:53:53.688774+00:00', NULL, '2026-12-31 07:53:53.694127+00', NULL, 2),
	(2, 'pause', 'shop.print_label', 'operator', '2026-12-31 07:53:54.200772+00', NULL, 2),
	(3, 'claim', 'slip/answered', 'picker', '2026-12-31 07:53:54.436043+00', 1345159057130801331, 2),
	(4, 'erase', 'member/cy', 'operator', '2026-12-31 07:53:55.438236+00', NULL, 2),
	(5, 'erase', 'member/dee', 'operator', '2026-12-31 07:53:55.70919+00', NULL, 2),
	(6, 'set', 'schedule/club/set', NULL, '2026-12-31 07:53:55.809452+00', 3968416650310699687, 2),
	(7, 'set', 'schedule/club/paused', NULL, '2026-12-31 07:53:55.839145+00', 1961348252717089688, 2),
	(8, 'pause', 'schedule/club/paused', 'operator', '2026-12-31 07:53:55.853702+00', 1747874047051652620, 2),
	(9, 'abort', 'aborted', 'operator', '2026-12-31 07:53:55.890419+00', NULL, 2),
	(10, 'pause', 'club.do', NULL, '2026-12-31 07:53:56.020622+00', NULL, 2),
	(11, 'pause', 'club.newsletter', NULL, '2026-12-31 07:53:56.022203+00', NULL, 2),
	(12, 'abort', 'aborting', NULL, '2026-12-31 07:53:59.113367+00', NULL, 2);

INSERT INTO postroom.aggregate_snapshots VALUES
	('Account/ada', 5, '01a2cb17-5415-7d59-9a12-7762c33d22dc', '["b3772aa9e23b00aea271485e2efa590e","Deposited"]', '{"amounts":["1.00","2.00","3.00","4.00","5.00"]}');



INSERT INTO postroom.class_shapes OVERRIDING SYSTEM VALUE VALUES
	(1, 'Roster', '', 1, '{"":["email","fee"]}'),
	(2, 'Trial', 'club', 1, '{"":["member"]}'),
	(3, 'CollectDues', 'club', 1, '{"":["member"]}'),
	(4, 'DuesPaid', 'club', 1, '{"":["cents","member"]}'),
	(5, 'Refund', 'club', 1, '{"":["member"]}'),
	(6, 'Outing', 'club', 1, '{"":["id","needs"]}'),
	(7, 'Import', 'club', 1, '{"":["file"]}'),
	(8, 'Book', 'club', 1, '{"":["what"]}'),
	(9, 'Unbook', 'club', 1, '{"":["code"]}'),
	(10, 'ImportRow', 'club', 1, '{"":["number"]}'),
	(11, 'Do', 'club', 1, '{"":["what"]}'),
	(12, 'Report', 'club', 1, '{"":["name"]}'),
	(13, 'Charge', 'club', 1, '{"":["member"]}'),
	(14, 'FetchStatement', 'club', 1, '{"":["is_ever_out"]}'),
	(15, 'Newsletter', 'club', 1, '{"":["branch"]}'),
	(16, 'Visited', 'club', 1, '{"":["member"]}'),
	(17, 'Applied', 'club', 1, '{"":["member"]}'),
	(18, 'SetMotto', 'club', 1, '{"":["text"]}'),
	(19, 'Join', 'club', 1, '{"":["email","fee","member"]}'),
	(20, 'Joined', 'club', 1, '{"":["email","fee"]}'),
	(21, 'Did', 'club', 1, '{"":["what"]}'),
	(22, 'Checkout', '', 1, '{"":["steps"]}'),
	(23, 'Balance', '', 1, '{"":["total"]}'),
	(24, 'SoldOut', 'shop', 1, '{"":["item"]}'),
	(25, 'Reorder', 'shop', 1, '{"":["item"]}'),
	(26, 'Expired', 'shop', 1, '{"":[]}'),
	(27, 'Labelled', 'shop', 1, '{"":[]}'),
	(28, 'Ordered', 'shop', 1, '{"":["order"]}'),
	(29, 'Paid', 'shop', 1, '{"":["order"]}'),
	(30, 'Deposit', 'shop', 1, '{"":["account","amount"]}'),
	(31, 'Invoiced', 'shop', 1, '{"":["number"]}'),
	(32, 'PrintLabel', 'shop', 1, '{"":[]}'),
	(33, 'Deposited', 'shop', 1, '{"":["amount"]}'),
	(34, 'Noted', 'shop', 1, '{"":["text"]}'),
	(35, 'TokenKept', 'shop', 1, '{"":["token"]}');

INSERT INTO postroom.delayed_messages VALUES
	(1, 'postroom.schedules.club', '2026-12-31 08:00:00+00'),
	(136, 'Expired', '2027-01-02 07:53:54.310048+00'),
	(138, 'Expired', '2027-01-02 07:53:54.310048+00'),
	(143, 'app://pick', '2027-01-07 07:53:54.399746+00'),
	(144, 'app://pick', '2027-01-07 07:53:54.402033+00'),
	(145, 'app://pick', '2027-01-07 07:53:54.402249+00'),
	(156, 'postroom.workflows.club.trial', '2026-12-31 10:53:54.820209+00'),
	(159, 'postroom.workflows.club.collect_dues', '2026-12-31 10:53:54.849954+00'),
	(183, 'postroom.workflows.club.collect_dues', '2026-12-31 10:53:55.161651+00'),
	(191, 'Join', '2026-12-31 10:53:55.271406+00'),
	(193, 'postroom.schedules.club', '2026-12-31 09:53:55.808686+00'),
	(221, 'Deposit', '2027-01-01 07:53:58.888885+00'),
	(226, 'Do', '2026-12-31 10:53:59.058349+00'),
	(227, 'Do', '2026-12-31 10:53:59.082633+00'),
	(228, 'Do', '2026-12-31 09:53:59.093485+00');

INSERT INTO postroom.deliveries VALUES
	(4, 6, 'Import', 1, '', 'club.import_file', '{postroom:workflow:club.import_file:members.csv}', '{}', 4, false, 0, 'suspended', 4, NULL, NULL, false, 1, 0, NULL, '2026-12-31 07:53:52.636955+00', 2909298752361872554, 0, 0, NULL, NULL),
	(149, 216, 'Visited', 1, 'club.count_visits', 'club.count_visits', '{}', '{}', 149, true, 0, 'ready', 117, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:53:56.132236+00', 320584615854924644, 0, 0, NULL, NULL),
	(150, 217, 'Visited', 1, 'club.count_visits', 'club.count_visits', '{}', '{}', 150, true, 0, 'ready', 118, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:53:56.132236+00', 320584615854924644, 0, 0, NULL, NULL),
	(37, 39, 'ImportRow', 1, '', 'club.import_row', '{}', '{}', 37, true, 0, 'deferred', 37, NULL, '2026-12-31 09:53:52.719658+00', false, 0, 0, 'It asked to run again after 7200 s.', '2026-12-31 07:53:52.697904+00', 1778712552659000092, 0, 0, NULL, '2026-12-31 07:53:52.719658+00'),
	(39, 41, 'ImportRow', 1, '', 'club.import_row', '{}', '{}', 39, true, 0, 'deferred', 39, NULL, '2026-12-31 09:53:52.736232+00', false, 0, 0, 'It asked to run again after 7200 s.', '2026-12-31 07:53:52.697904+00', 1778712552659000092, 0, 0, NULL, '2026-12-31 07:53:52.736232+00'),
	(41, 43, 'ImportRow', 1, '', 'club.import_row', '{}', '{}', 41, true, 0, 'deferred', 41, NULL, '2026-12-31 09:53:52.736232+00', false, 0, 0, 'It asked to run again after 7200 s.', '2026-12-31 07:53:52.697904+00', 1778712552659000092, 0, 0, NULL, '2026-12-31 07:53:52.736232+00'),
	(40, 42, 'ImportRow', 1, '', 'club.import_row', '{}', '{}', 40, true, 0, 'deferred', 40, NULL, '2026-12-31 09:53:52.736232+00', false, 0, 0, 'It asked to run again after 7200 s.', '2026-12-31 07:53:52.697904+00', 1778712552659000092, 0, 0, NULL, '2026-12-31 07:53:52.736232+00'),
	(38, 40, 'ImportRow', 1, '', 'club.import_row', '{}', '{}', 38, true, 0, 'deferred', 38, NULL, '2026-12-31 09:53:52.749178+00', false, 0, 0, 'It asked to run again after 7200 s.', '2026-12-31 07:53:52.697904+00', 1778712552659000092, 0, 0, NULL, '2026-12-31 07:53:52.749178+00'),
	(43, 45, 'ImportRow', 1, '', 'club.import_row', '{}', '{}', 43, true, 0, 'deferred', 43, NULL, '2026-12-31 09:53:52.736232+00', false, 0, 0, 'It asked to run again after 7200 s.', '2026-12-31 07:53:52.697904+00', 1778712552659000092, 0, 0, NULL, '2026-12-31 07:53:52.736232+00'),
	(44, 46, 'ImportRow', 1, '', 'club.import_row', '{}', '{}', 44, true, 0, 'deferred', 44, NULL, '2026-12-31 09:53:52.736232+00', false, 0, 0, 'It asked to run again after 7200 s.', '2026-12-31 07:53:52.697904+00', 1778712552659000092, 0, 0, NULL, '2026-12-31 07:53:52.736232+00'),
	(42, 44, 'ImportRow', 1, '', 'club.import_row', '{}', '{}', 42, true, 0, 'deferred', 42, NULL, '2026-12-31 09:53:52.736232+00', false, 0, 0, 'It asked to run again after 7200 s.', '2026-12-31 07:53:52.697904+00', 1778712552659000092, 0, 0, NULL, '2026-12-31 07:53:52.736232+00'),
	(45, 47, 'ImportRow', 1, '', 'club.import_row', '{}', '{}', 45, true, 0, 'deferred', 45, NULL, '2026-12-31 09:53:52.744312+00', false, 0, 0, 'It asked to run again after 7200 s.', '2026-12-31 07:53:52.697904+00', 1778712552659000092, 0, 0, NULL, '2026-12-31 07:53:52.744312+00'),
	(46, 48, 'ImportRow', 1, '', 'club.import_row', '{}', '{}', 46, true, 0, 'deferred', 46, NULL, '2026-12-31 09:53:52.744312+00', false, 0, 0, 'It asked to run again after 7200 s.', '2026-12-31 07:53:52.697904+00', 1778712552659000092, 0, 0, NULL, '2026-12-31 07:53:52.744312+00'),
	(151, 218, 'Deposit', 1, '', 'shop.deposit', '{bob}', '{}', 151, true, 0, 'running', 119, '01a2cb17-681d-72bd-9d8a-93826ee887a5', NULL, false, 0, 0, NULL, '2026-12-31 07:53:58.671698+00', 1923993488085552758, 0, 0, NULL, NULL),
	(88, 127, 'Invoiced', 1, 'shop.archive', 'shop.archive', '{}', '{postroom:after:127:shop.mail>shop.archive}', 88, true, 1, 'waiting', NULL, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:53:54.251817+00', 775275523523764619, 0, 0, NULL, NULL),
	(87, 127, 'Invoiced', 1, 'shop.mail', 'shop.mail', '{}', '{postroom:after:127:shop.mail>shop.archive}', 87, false, 0, 'dead', 58, NULL, NULL, false, 1, 0, 'ConnectionError: The mail server does not answer.', '2026-12-31 07:53:54.251817+00', 1222792847654116848, 0, 0, NULL, NULL),
	(91, 130, 'Paid', 1, 'Checkout', 'Checkout', '{"postroom:saga:Checkout:paid early"}', '{}', 91, false, 0, 'parked', 61, NULL, '2027-01-30 07:53:54.310048+00', false, 0, 0, 'Checkout ''paid early'' has not started.', '2026-12-31 07:53:54.251817+00', 2846585184068485241, 0, 0, NULL, NULL),
	(96, 135, 'PrintLabel', 1, '', 'shop.print_label', '{}', '{}', 96, true, 0, 'ready', 66, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:53:54.353937+00', 2916640673541991274, 0, 0, NULL, NULL),
	(97, 137, 'PrintLabel', 1, '', 'shop.print_label', '{}', '{}', 97, true, 0, 'ready', 67, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:53:54.353937+00', 2916640673541991274, 0, 0, NULL, NULL),
	(103, 148, 'Deposit', 1, '', 'shop.deposit', '{ada}', '{}', 103, true, 1, 'waiting', NULL, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:53:54.45402+00', 1923993488085552758, 0, 0, NULL, NULL),
	(104, 149, 'Deposit', 1, '', 'shop.deposit', '{ada}', '{}', 104, true, 1, 'waiting', NULL, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:53:54.45402+00', 1923993488085552758, 0, 0, NULL, NULL),
	(102, 147, 'Deposit', 1, '', 'shop.deposit', '{ada}', '{}', 102, true, 0, 'retrying', 72, NULL, '2026-12-31 07:57:59.410431+00', false, 1, 0, 'ConnectionError: The bank does not answer.', '2026-12-31 07:53:54.45402+00', 1923993488085552758, 0, 0, NULL, NULL),
	(105, 150, 'SoldOut', 1, 'shop.forward.SoldOut', 'shop.forward.SoldOut', '{}', '{}', 105, true, 0, 'retrying', 73, NULL, '2026-12-31 07:58:12.907575+00', false, 1, 0, 'ConnectionError: The partner does not answer.', '2026-12-31 07:53:54.485485+00', 4067055714068731655, 0, 0, NULL, NULL),
	(106, 151, 'Reorder', 1, '', 'shop.forward.Reorder', '{}', '{}', 106, true, 0, 'retrying', 74, NULL, '2026-12-31 07:58:21.942709+00', false, 1, 0, 'ConnectionError: The partner does not answer.', '2026-12-31 07:53:54.485485+00', 999722108704840590, 0, 0, NULL, NULL),
	(107, 152, 'Trial', 1, '', 'club.trial', '{postroom:workflow:club.trial:ann}', '{}', 107, false, 0, 'suspended', 75, NULL, NULL, false, 1, 0, NULL, '2026-12-31 07:53:54.798557+00', 4286871697159900277, 0, 0, NULL, NULL),
	(110, 155, 'Refund', 1, '', 'club.refund', '{postroom:workflow:club.refund:ann}', '{}', 110, false, 0, 'suspended', 78, NULL, NULL, false, 1, 0, NULL, '2026-12-31 07:53:54.852942+00', 2920061258114966440, 0, 0, NULL, NULL),
	(108, 153, 'CollectDues', 1, '', 'club.collect_dues', '{postroom:workflow:club.collect_dues:ann}', '{}', 108, false, 0, 'suspended', 76, NULL, NULL, false, 1, 0, NULL, '2026-12-31 07:53:54.841402+00', 1205531442734487049, 0, 0, NULL, NULL),
	(109, 154, 'CollectDues', 1, '', 'club.collect_dues', '{postroom:workflow:club.collect_dues:bob}', '{}', 109, false, 0, 'suspended', 77, NULL, NULL, false, 1, 0, NULL, '2026-12-31 07:53:54.841402+00', 1205531442734487049, 0, 0, NULL, NULL),
	(111, 157, 'Outing', 1, '', 'club.outing', '{postroom:workflow:club.outing:lake}', '{}', 111, false, 0, 'suspended', 79, NULL, NULL, false, 1, 0, NULL, '2026-12-31 07:53:54.875001+00', 2807024346247780797, 0, 0, NULL, NULL),
	(112, 160, 'Outing', 1, '', 'club.outing', '{postroom:workflow:club.outing:ball}', '{}', 112, false, 0, 'suspended', 80, NULL, NULL, false, 1, 0, NULL, '2026-12-31 07:53:54.902799+00', 2807024346247780797, 0, 0, NULL, NULL),
	(116, 165, 'Book', 1, '', 'club.book', '{}', '{}', 116, true, 0, 'deferred', 84, NULL, '2026-12-31 09:53:54.974564+00', false, 0, 0, 'The harbour is closed.', '2026-12-31 07:53:54.963994+00', 4217383245103820834, 0, 0, NULL, '2026-12-31 07:53:54.974564+00'),
	(126, 180, 'Unbook', 1, '', 'club.unbook', '{}', '{}', 126, true, 0, 'deferred', 94, NULL, '2026-12-31 09:53:55.133449+00', false, 0, 0, 'The band is on tour.', '2026-12-31 07:53:55.089809+00', 1245395412723832776, 0, 0, NULL, '2026-12-31 07:53:55.133449+00'),
	(132, 195, 'FetchStatement', 1, '', 'club.fetch_statement', '{}', '{}', 132, true, 0, 'deferred', 100, NULL, '2026-12-31 09:53:55.885297+00', false, 0, 0, 'It is not out yet.', '2026-12-31 07:53:55.869165+00', 1871877016174547693, 0, 0, NULL, '2026-12-31 07:53:55.885297+00'),
	(133, 196, 'FetchStatement', 1, '', 'club.fetch_statement', '{}', '{}', 133, true, 0, 'deferred', 101, NULL, '2026-12-31 09:53:55.885297+00', false, 0, 0, 'It is not out yet.', '2026-12-31 07:53:55.869165+00', 1871877016174547693, 0, 0, NULL, '2026-12-31 07:53:55.885297+00'),
	(134, 197, 'SetMotto', 1, '', 'club.set_motto', '{motto}', '{}', 134, false, 0, 'dead', 102, NULL, NULL, false, 1, 0, 'ConnectionError: The printer does not answer.', '2026-12-31 07:53:55.885858+00', 3765155585566810222, 0, 0, NULL, NULL),
	(136, 202, 'Do', 1, '', 'club.do', '{}', '{}', 136, true, 0, 'ready', 104, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:53:56.039228+00', 3409084369278211789, 0, 0, NULL, NULL),
	(137, 203, 'Do', 1, '', 'club.do', '{}', '{}', 137, true, 0, 'ready', 105, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:53:56.039228+00', 3409084369278211789, 0, 0, NULL, NULL),
	(140, 206, 'Newsletter', 1, '', 'club.newsletter', '{}', '{}', 140, true, 0, 'ready', 108, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:53:56.07316+00', 2704228451213723927, 0, 1376940125425072470, '{mail}', NULL),
	(141, 207, 'Newsletter', 1, '', 'club.newsletter', '{}', '{}', 141, true, 0, 'ready', 109, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:53:56.07316+00', 2704228451213723927, 0, 1376940125425072470, '{mail}', NULL),
	(142, 208, 'Newsletter', 1, '', 'club.newsletter', '{}', '{}', 142, true, 0, 'ready', 110, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:53:56.07316+00', 2704228451213723927, 0, 1376940125425072470, '{mail}', NULL),
	(143, 209, 'Newsletter', 1, '', 'club.newsletter', '{}', '{}', 143, true, 0, 'ready', 111, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:53:56.07316+00', 2704228451213723927, 0, 1376940125425072470, '{mail}', NULL),
	(144, 210, 'Newsletter', 1, '', 'club.newsletter', '{}', '{}', 144, true, 0, 'ready', 112, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:53:56.07316+00', 2508280205575817045, 0, 3110852296979723392, '{mail}', NULL),
	(145, 211, 'Newsletter', 1, '', 'club.newsletter', '{}', '{}', 145, true, 0, 'ready', 113, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:53:56.07316+00', 1445191878211535960, 10, 914658588210566514, '{mail}', NULL),
	(147, 214, 'Charge', 1, '', 'club.charge', '{}', '{}', 147, true, 0, 'ready', 115, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:53:56.114078+00', 3227652835841312695, 0, 0, '{bank}', NULL),
	(148, 215, 'Charge', 1, '', 'club.charge', '{}', '{}', 148, true, 0, 'ready', 116, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:53:56.114078+00', 3227652835841312695, 0, 0, '{bank}', NULL);



INSERT INTO postroom.failures VALUES
	(127, 87, 58, 1, 'ConnectionError: The mail server does not answer.', 'Traceback (most recent call last):
  File "runner.py", line 285, in run
    result = await attempt.step.run(message, attempt)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  File "shop.py", line 194, in mail
    raise ConnectionError("The mail server does not answer.")
ConnectionError: The mail server does not answer.
', '2026-12-31 07:53:54.298772+00'),
	(147, 102, 72, 1, 'ConnectionError: The bank does not answer.', 'Traceback (most recent call last):
  File "runner.py", line 285, in run
    result = await attempt.step.run(message, attempt)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  File "shop.py", line 184, in deposit
    raise ConnectionError("The bank does not answer.")
ConnectionError: The bank does not answer.
', '2026-12-31 07:53:54.481957+00'),
	(150, 105, 73, 1, 'ConnectionError: The partner does not answer.', 'Traceback (most recent call last):
  File "runner.py", line 285, in run
    result = await attempt.step.run(message, attempt)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  File "forwarding.py", line 194, in forward
    answer = await _send(attempt, address, waits)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  File "forwarding.py", line 214, in _send
    return await transport.send(address, body, headers)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  File "shop.py", line 165, in send
    raise ConnectionError("The partner does not answer.")
ConnectionError: The partner does not answer.
', '2026-12-31 07:53:54.508675+00'),
	(151, 106, 74, 1, 'ConnectionError: The partner does not answer.', 'Traceback (most recent call last):
  File "runner.py", line 285, in run
    result = await attempt.step.run(message, attempt)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  File "forwarding.py", line 194, in forward
    answer = await _send(attempt, address, waits)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  File "forwarding.py", line 214, in _send
    return await transport.send(address, body, headers)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  File "shop.py", line 165, in send
    raise ConnectionError("The partner does not answer.")
ConnectionError: The partner does not answer.
', '2026-12-31 07:53:54.546263+00'),
	(197, 134, 102, 1, 'ConnectionError: The printer does not answer.', 'Traceback (most recent call last):
  File "runner.py", line 285, in run
    result = await attempt.step.run(message, attempt)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  File "club.py", line 258, in set_motto
    raise ConnectionError("The printer does not answer.")
ConnectionError: The printer does not answer.
', '2026-12-31 07:53:55.933877+00');



INSERT INTO postroom.handler_activity VALUES
	(29978393, 'club.import_file', 31, 0, 0.019999414998892462, 0.009010469999338966, 31, 1.597084),
	(29978393, 'club.import_row', 40, 0, 0.0018168180004067835, 0.00028684800054179505, 40, 1.354304),
	(29978393, 'club.vet', 2, 0, 0.00028167900018161163, 0.0002658660005181446, 2, 0.090055),
	(29978393, 'shop.print_label', 1, 0, 0.00020331300038378686, 0.00020331300038378686, 0, 0),
	(29978393, 'Checkout', 5, 0, 0.06615213599980052, 0.017923055999744975, 5, 0.175213),
	(29978393, 'app://pick', 3, 0, 0.024897494000470033, 0.009133840000686178, 3, 0.149505),
	(29978393, 'app://reserve', 4, 0, 0.013495858999704069, 0.003594723999412963, 4, 0.321565),
	(29978393, 'postroom.remote_step', 1, 0, 0.008726712999305164, 0.008726712999305164, 1, 0.049461),
	(29978393, 'shop.deposit', 7, 1, 0.10351435800021136, 0.02922082499935641, 7, 0.480485),
	(29978393, 'shop.forward.Reorder', 1, 1, 0.03838051399998221, 0.03838051399998221, 1, 0.044171),
	(29978393, 'shop.forward.SoldOut', 1, 1, 0.0003309439998702146, 0.0003309439998702146, 1, 0.045448),
	(29978393, 'shop.mail', 1, 1, 5.243899977358524e-05, 5.243899977358524e-05, 1, 0.084744),
	(29978393, 'club.book', 7, 0, 0.0015287189999071416, 0.00038099799985502614, 7, 0.152713),
	(29978393, 'club.charge', 1, 0, 0.00021889600066060666, 0.00021889600066060666, 1, 0.025795),
	(29978393, 'club.collect_dues', 3, 0, 0.03131323800062091, 0.017050684000423644, 3, 0.117765),
	(29978393, 'club.fetch_statement', 2, 0, 0.00014583699976356002, 8.741999954509083e-05, 2, 0.037173),
	(29978393, 'club.join', 4, 0, 0.02248586099995009, 0.013435906000268005, 4, 0.048445999999999996),
	(29978393, 'club.outing', 10, 0, 0.05381693700019241, 0.015634731000318425, 10, 0.278159),
	(29978393, 'club.refund', 1, 0, 0.004454873000213411, 0.004454873000213411, 1, 0.017507),
	(29978393, 'club.set_motto', 2, 1, 0.00018616800025483826, 0.00011318900033074897, 2, 0.15722399999999997),
	(29978393, 'club.trial', 1, 0, 0.009543811999719765, 0.009543811999719765, 1, 0.06283),
	(29978393, 'club.unbook', 2, 0, 0.00035737199959839927, 0.0002531469999667024, 2, 0.04627);

INSERT INTO postroom.handler_owners VALUES
	('Roster', 'club'),
	('club.book', 'club'),
	('club.charge', 'club'),
	('club.collect_dues', 'club'),
	('club.count_visits', 'club'),
	('club.do', 'club'),
	('club.fetch_statement', 'club'),
	('club.import_file', 'club'),
	('club.import_row', 'club'),
	('club.join', 'club'),
	('club.newsletter', 'club'),
	('club.outing', 'club'),
	('club.refund', 'club'),
	('club.report', 'club'),
	('club.set_motto', 'club'),
	('club.trial', 'club'),
	('club.unbook', 'club'),
	('club.vet', 'club'),
	('Balance', 'shop'),
	('Checkout', 'shop'),
	('app://pick', 'shop'),
	('app://reserve', 'shop'),
	('app://ship', 'shop'),
	('ledger', 'shop'),
	('shop.archive', 'shop'),
	('shop.deposit', 'shop'),
	('shop.forward.Reorder', 'shop'),
	('shop.forward.SoldOut', 'shop'),
	('shop.mail', 'shop'),
	('shop.print_label', 'shop');

INSERT INTO postroom.key_queue VALUES
	('postroom:after:127:shop.mail>shop.archive', 87, 87, false),
	('postroom:after:127:shop.mail>shop.archive', 88, 88, true),
	('ada', 102, 102, false),
	('ada', 103, 103, true),
	('ada', 104, 104, true),
	('bob', 151, 151, false);

INSERT INTO postroom.lanes VALUES
	(2916640673541991274, 'PrintLabel', 1, '', 'shop.print_label', 0, 0, NULL, 66, 66, NULL, NULL, false),
	(3409084369278211789, 'Do', 1, '', 'club.do', 0, 0, NULL, 104, 104, NULL, NULL, false),
	(1445191878211535960, 'Newsletter', 1, '', 'club.newsletter', 10, 914658588210566514, '{mail}', 113, 113, NULL, NULL, false),
	(2508280205575817045, 'Newsletter', 1, '', 'club.newsletter', 0, 3110852296979723392, '{mail}', 112, 112, NULL, NULL, false),
	(2704228451213723927, 'Newsletter', 1, '', 'club.newsletter', 0, 1376940125425072470, '{mail}', 108, 108, NULL, NULL, false),
	(3227652835841312695, 'Charge', 1, '', 'club.charge', 0, 0, '{bank}', 115, 115, 'bank', NULL, false),
	(320584615854924644, 'Visited', 1, 'club.count_visits', 'club.count_visits', 0, 0, NULL, 117, 117, NULL, '	298567689', false);

INSERT INTO postroom.limits VALUES
	('bank', 1798704237074584, 601000000, 1798704237054584, NULL),
	('	298567689', 0, 0, 0, 3);

INSERT INTO postroom.log VALUES
	(1798703632434403, 6, 'Import'),
	(1798703632434404, 7, 'Applied'),
	(1798703632434405, 8, 'Applied'),
	(1798703632434406, 9, 'ImportRow'),
	(1798703632434407, 10, 'ImportRow'),
	(1798703632434408, 11, 'ImportRow'),
	(1798703632434409, 12, 'ImportRow'),
	(1798703632434410, 13, 'ImportRow'),
	(1798703632434411, 14, 'ImportRow'),
	(1798703632434412, 15, 'ImportRow'),
	(1798703632434413, 16, 'ImportRow'),
	(1798703632434414, 17, 'ImportRow'),
	(1798703632434415, 18, 'ImportRow'),
	(1798703632434416, 19, 'ImportRow'),
	(1798703632434417, 20, 'ImportRow'),
	(1798703632434418, 21, 'ImportRow'),
	(1798703632434419, 22, 'ImportRow'),
	(1798703632434420, 23, 'ImportRow'),
	(1798703632434421, 24, 'ImportRow'),
	(1798703632434422, 25, 'ImportRow'),
	(1798703632434423, 26, 'ImportRow'),
	(1798703632434424, 27, 'ImportRow'),
	(1798703632434425, 28, 'ImportRow'),
	(1798703632434426, 29, 'ImportRow'),
	(1798703632434427, 30, 'ImportRow'),
	(1798703632434428, 31, 'ImportRow'),
	(1798703632434429, 32, 'ImportRow'),
	(1798703632434430, 33, 'ImportRow'),
	(1798703632434431, 34, 'ImportRow'),
	(1798703632434432, 35, 'ImportRow'),
	(1798703632434433, 36, 'ImportRow'),
	(1798703632434434, 37, 'ImportRow'),
	(1798703632434435, 38, 'ImportRow'),
	(1798703632434436, 39, 'ImportRow'),
	(1798703632434437, 40, 'ImportRow'),
	(1798703632434438, 41, 'ImportRow'),
	(1798703632434439, 42, 'ImportRow'),
	(1798703632434440, 43, 'ImportRow'),
	(1798703632434441, 44, 'ImportRow'),
	(1798703632434442, 45, 'ImportRow'),
	(1798703632434443, 46, 'ImportRow'),
	(1798703632434444, 47, 'ImportRow'),
	(1798703632434445, 48, 'ImportRow'),
	(1798703632434446, 49, 'Did'),
	(1798703632434447, 50, 'postroom.calls.club.import_file'),
	(1798703632434448, 51, 'Did'),
	(1798703632434449, 52, 'postroom.calls.club.import_file'),
	(1798703632434450, 53, 'Did'),
	(1798703632434451, 54, 'postroom.calls.club.import_file'),
	(1798703632434452, 55, 'Did'),
	(1798703632434453, 56, 'postroom.calls.club.import_file'),
	(1798703632434454, 57, 'Did'),
	(1798703632434455, 58, 'postroom.calls.club.import_file'),
	(1798703632434456, 59, 'Did'),
	(1798703632434457, 60, 'postroom.calls.club.import_file'),
	(1798703632434458, 61, 'Did'),
	(1798703632434459, 62, 'postroom.calls.club.import_file'),
	(1798703632434460, 63, 'Did'),
	(1798703632434461, 64, 'postroom.calls.club.import_file'),
	(1798703632434462, 65, 'Did'),
	(1798703632434463, 66, 'postroom.calls.club.import_file'),
	(1798703632434464, 67, 'Did'),
	(1798703632434465, 68, 'postroom.calls.club.import_file'),
	(1798703632434466, 69, 'Did'),
	(1798703632434467, 70, 'postroom.calls.club.import_file'),
	(1798703632434468, 71, 'Did'),
	(1798703632434469, 72, 'postroom.calls.club.import_file'),
	(1798703632434470, 73, 'Did'),
	(1798703632434471, 74, 'postroom.calls.club.import_file'),
	(1798703632434472, 75, 'Did'),
	(1798703632434473, 76, 'postroom.calls.club.import_file'),
	(1798703632434474, 77, 'Did'),
	(1798703632434475, 78, 'postroom.calls.club.import_file'),
	(1798703632434476, 79, 'Did'),
	(1798703632434477, 80, 'postroom.calls.club.import_file'),
	(1798703632434478, 81, 'Did'),
	(1798703632434479, 82, 'postroom.calls.club.import_file'),
	(1798703632434480, 83, 'Did'),
	(1798703632434481, 84, 'postroom.calls.club.import_file'),
	(1798703632434482, 85, 'Did'),
	(1798703632434483, 86, 'postroom.calls.club.import_file'),
	(1798703632434484, 87, 'Did'),
	(1798703632434485, 88, 'postroom.calls.club.import_file'),
	(1798703632434486, 89, 'Did'),
	(1798703632434487, 90, 'postroom.calls.club.import_file'),
	(1798703632434488, 91, 'Did'),
	(1798703632434489, 92, 'postroom.calls.club.import_file'),
	(1798703632434490, 93, 'Did'),
	(1798703632434491, 94, 'postroom.calls.club.import_file'),
	(1798703632434492, 95, 'Did'),
	(1798703632434493, 96, 'postroom.calls.club.import_file'),
	(1798703632434494, 97, 'Did'),
	(1798703632434495, 98, 'postroom.calls.club.import_file'),
	(1798703632434496, 99, 'Did'),
	(1798703632434497, 100, 'postroom.calls.club.import_file'),
	(1798703632434498, 101, 'Did'),
	(1798703632434499, 102, 'postroom.calls.club.import_file'),
	(1798703632434500, 103, 'Did'),
	(1798703632434501, 104, 'postroom.calls.club.import_file'),
	(1798703632434502, 105, 'Did'),
	(1798703632434503, 106, 'postroom.calls.club.import_file'),
	(1798703632434504, 107, 'Did'),
	(1798703632434505, 108, 'postroom.calls.club.import_file'),
	(1798703632434507, 110, 'Deposited'),
	(1798703632434509, 112, 'Deposited'),
	(1798703632434511, 114, 'Deposited'),
	(1798703632434513, 116, 'Deposited'),
	(1798703632434515, 118, 'Deposited'),
	(1798703632434516, 119, 'Ordered'),
	(1798703632434518, 122, 'Labelled'),
	(1798703632434519, 123, 'Paid'),
	(1798703632434520, 124, 'Deposit'),
	(1798703632434521, 125, 'Deposited'),
	(1798703632434522, 126, 'Deposited'),
	(1798703632434523, 127, 'Invoiced'),
	(1798703632434524, 128, 'Ordered'),
	(1798703632434525, 129, 'Ordered'),
	(1798703632434526, 130, 'Paid'),
	(1798703632434527, 131, 'app://reserve'),
	(1798703632434528, 132, 'app://reserve'),
	(1798703632434529, 133, 'app://reserve'),
	(1798703632434530, 134, 'app://reserve'),
	(1798703632434531, 135, 'PrintLabel'),
	(1798703632434532, 137, 'PrintLabel'),
	(1798703632434533, 139, 'app://pick'),
	(1798703632434534, 140, 'app://pick'),
	(1798703632434535, 141, 'app://pick'),
	(1798703632434536, 142, 'postroom.remote_step.shop'),
	(1798703632434537, 146, 'TokenKept'),
	(1798703632434538, 147, 'Deposit'),
	(1798703632434539, 148, 'Deposit'),
	(1798703632434540, 149, 'Deposit'),
	(1798703632434541, 150, 'SoldOut'),
	(1798703632434542, 151, 'Reorder'),
	(1798703632434543, 152, 'Trial'),
	(1798703632434544, 153, 'CollectDues'),
	(1798703632434545, 154, 'CollectDues'),
	(1798703632434546, 155, 'Refund'),
	(1798703632434547, 157, 'Outing'),
	(1798703632434548, 160, 'Outing'),
	(1798703632434549, 161, 'Book'),
	(1798703632434550, 162, 'Did'),
	(1798703632434551, 163, 'postroom.calls.club.outing'),
	(1798703632434552, 164, 'Book'),
	(1798703632434553, 165, 'Book'),
	(1798703632434554, 166, 'Did'),
	(1798703632434555, 167, 'postroom.calls.club.outing'),
	(1798703632434556, 168, 'Book'),
	(1798703632434557, 169, 'Did'),
	(1798703632434558, 170, 'postroom.calls.club.outing'),
	(1798703632434559, 171, 'Book'),
	(1798703632434560, 172, 'Did'),
	(1798703632434561, 173, 'postroom.calls.club.outing'),
	(1798703632434562, 174, 'Book'),
	(1798703632434563, 175, 'CommandFailed'),
	(1798703632434564, 176, 'postroom.calls.club.outing'),
	(1798703632434565, 177, 'Unbook'),
	(1798703632434566, 178, 'Did'),
	(1798703632434567, 179, 'postroom.calls.club.outing'),
	(1798703632434568, 180, 'Unbook'),
	(1798703632434569, 181, 'DuesPaid'),
	(1798703632434570, 182, 'Join'),
	(1798703632434571, 184, 'Joined'),
	(1798703632434572, 185, 'Join'),
	(1798703632434573, 186, 'Joined'),
	(1798703632434574, 187, 'Join'),
	(1798703632434575, 188, 'Joined'),
	(1798703632434576, 189, 'Join'),
	(1798703632434577, 190, 'Joined'),
	(1798703632434578, 192, 'postroom.SubjectErased'),
	(1798703632434579, 195, 'FetchStatement'),
	(1798703632434580, 196, 'FetchStatement'),
	(1798703632434581, 197, 'SetMotto'),
	(1798703632434582, 198, 'SetMotto'),
	(1798703632434583, 200, 'CommandFailed'),
	(1798703632434584, 201, 'CommandFailed'),
	(1798703632434585, 202, 'Do'),
	(1798703632434586, 203, 'Do'),
	(1798703632434587, 204, 'Do'),
	(1798703632434588, 205, 'Do'),
	(1798703632434589, 206, 'Newsletter'),
	(1798703632434590, 207, 'Newsletter'),
	(1798703632434591, 208, 'Newsletter'),
	(1798703632434592, 209, 'Newsletter'),
	(1798703632434593, 210, 'Newsletter'),
	(1798703632434594, 211, 'Newsletter'),
	(1798703632434595, 212, 'Charge'),
	(1798703632434596, 213, 'Did'),
	(1798703632434597, 214, 'Charge'),
	(1798703632434598, 215, 'Charge'),
	(1798703632434599, 216, 'Visited'),
	(1798703632434600, 217, 'Visited'),
	(1798703632434601, 218, 'Deposit');

INSERT INTO postroom.lost_places VALUES
	(134, 'motto', 135, 'club.set_motto', 'SetMotto', '01a2cb17-5d9c-7ef6-be80-82f3c48da2d0');

INSERT INTO postroom.messages OVERRIDING SYSTEM VALUE VALUES
	(1, '01a2cb17-504f-7ace-a560-dbab484a6231', 'postroom.schedules.club', 1, 'command', '{"schedule":"hourly","ended":""}', 32, '2026-12-31 07:53:52.463366+00', NULL, '01a2cb17-504f-7ace-a560-dbab484a6231', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 08:00:00+00'),
	(6, 'fanning out', 'Import', 1, 'command', '{"file":"members.csv"}', 22, '2026-12-31 07:53:52.62141+00', NULL, 'fanning out', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '41444452f36b10c385d19fd1ed48d3ff 0.0', 353183858448249650, NULL),
	(7, '01a2cb17-50ff-78bc-be99-ee900a14f7b0', 'Applied', 1, 'event', '{"member":"max"}', 16, '2026-12-31 07:53:52.639446+00', NULL, '01a2cb17-50ff-78bc-be99-ee900a14f7b0', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(8, '01a2cb17-50ff-797d-892f-83b19bef5adf', 'Applied', 1, 'event', '{"member":"ann"}', 16, '2026-12-31 07:53:52.639446+00', NULL, '01a2cb17-50ff-797d-892f-83b19bef5adf', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(9, '01a2cb17-512a-7391-8f7f-5222e12907fc', 'ImportRow', 1, 'command', '{"number":0}', 12, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",0,""]]}', NULL, NULL, NULL, NULL, NULL),
	(10, '01a2cb17-512a-74e8-8dad-207aec6cdacb', 'ImportRow', 1, 'command', '{"number":1}', 12, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",1,""]]}', NULL, NULL, NULL, NULL, NULL),
	(11, '01a2cb17-512a-753b-a19e-e5079d9837fc', 'ImportRow', 1, 'command', '{"number":2}', 12, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",2,""]]}', NULL, NULL, NULL, NULL, NULL),
	(12, '01a2cb17-512a-7575-8413-0bb4f5d10418', 'ImportRow', 1, 'command', '{"number":3}', 12, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",3,""]]}', NULL, NULL, NULL, NULL, NULL),
	(13, '01a2cb17-512a-75b7-a73b-dae6b4aa4e89', 'ImportRow', 1, 'command', '{"number":4}', 12, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",4,""]]}', NULL, NULL, NULL, NULL, NULL),
	(14, '01a2cb17-512a-75e3-b76c-03d2eb7a9503', 'ImportRow', 1, 'command', '{"number":5}', 12, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",5,""]]}', NULL, NULL, NULL, NULL, NULL),
	(15, '01a2cb17-512a-7610-b41c-5464d413eec9', 'ImportRow', 1, 'command', '{"number":6}', 12, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",6,""]]}', NULL, NULL, NULL, NULL, NULL),
	(16, '01a2cb17-512a-763a-a352-f88e4179b2a3', 'ImportRow', 1, 'command', '{"number":7}', 12, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",7,""]]}', NULL, NULL, NULL, NULL, NULL),
	(17, '01a2cb17-512a-7664-af24-f23475f6c77e', 'ImportRow', 1, 'command', '{"number":8}', 12, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",8,""]]}', NULL, NULL, NULL, NULL, NULL),
	(18, '01a2cb17-512a-768e-be4e-f53c5b9c0161', 'ImportRow', 1, 'command', '{"number":9}', 12, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",9,""]]}', NULL, NULL, NULL, NULL, NULL),
	(19, '01a2cb17-512a-76b3-b4f3-12fe4b4f4b12', 'ImportRow', 1, 'command', '{"number":10}', 13, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",10,""]]}', NULL, NULL, NULL, NULL, NULL),
	(20, '01a2cb17-512a-76e4-a591-4d6845d697ce', 'ImportRow', 1, 'command', '{"number":11}', 13, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",11,""]]}', NULL, NULL, NULL, NULL, NULL),
	(21, '01a2cb17-512a-770d-a3ea-91f0cf76acc4', 'ImportRow', 1, 'command', '{"number":12}', 13, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",12,""]]}', NULL, NULL, NULL, NULL, NULL),
	(22, '01a2cb17-512a-7734-940d-4d14e469d7fa', 'ImportRow', 1, 'command', '{"number":13}', 13, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",13,""]]}', NULL, NULL, NULL, NULL, NULL),
	(23, '01a2cb17-512a-7760-aaab-3b932e837aee', 'ImportRow', 1, 'command', '{"number":14}', 13, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",14,""]]}', NULL, NULL, NULL, NULL, NULL),
	(24, '01a2cb17-512a-7786-a082-c9dc88261f6d', 'ImportRow', 1, 'command', '{"number":15}', 13, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",15,""]]}', NULL, NULL, NULL, NULL, NULL),
	(25, '01a2cb17-512a-77b7-9476-eaef595d13e4', 'ImportRow', 1, 'command', '{"number":16}', 13, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",16,""]]}', NULL, NULL, NULL, NULL, NULL),
	(26, '01a2cb17-512a-77ea-a906-2dbba6aa77c2', 'ImportRow', 1, 'command', '{"number":17}', 13, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",17,""]]}', NULL, NULL, NULL, NULL, NULL),
	(27, '01a2cb17-512a-7811-b398-7f520d437811', 'ImportRow', 1, 'command', '{"number":18}', 13, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",18,""]]}', NULL, NULL, NULL, NULL, NULL),
	(28, '01a2cb17-512a-7839-881f-7125884361f0', 'ImportRow', 1, 'command', '{"number":19}', 13, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",19,""]]}', NULL, NULL, NULL, NULL, NULL),
	(29, '01a2cb17-512a-7862-9ba3-c821a92ed283', 'ImportRow', 1, 'command', '{"number":20}', 13, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",20,""]]}', NULL, NULL, NULL, NULL, NULL),
	(30, '01a2cb17-512a-788b-a843-ef4586eda799', 'ImportRow', 1, 'command', '{"number":21}', 13, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",21,""]]}', NULL, NULL, NULL, NULL, NULL),
	(31, '01a2cb17-512a-78b5-82c7-a79909f32c43', 'ImportRow', 1, 'command', '{"number":22}', 13, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",22,""]]}', NULL, NULL, NULL, NULL, NULL),
	(32, '01a2cb17-512a-78db-8520-208800c1f04d', 'ImportRow', 1, 'command', '{"number":23}', 13, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",23,""]]}', NULL, NULL, NULL, NULL, NULL),
	(33, '01a2cb17-512a-790b-9456-800fbc7c96a3', 'ImportRow', 1, 'command', '{"number":24}', 13, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",24,""]]}', NULL, NULL, NULL, NULL, NULL),
	(34, '01a2cb17-512a-7935-9d05-2b7872038334', 'ImportRow', 1, 'command', '{"number":25}', 13, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",25,""]]}', NULL, NULL, NULL, NULL, NULL),
	(35, '01a2cb17-512a-795b-abf6-cbdfdf1c7527', 'ImportRow', 1, 'command', '{"number":26}', 13, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",26,""]]}', NULL, NULL, NULL, NULL, NULL),
	(36, '01a2cb17-512a-7981-8362-7dffe451191f', 'ImportRow', 1, 'command', '{"number":27}', 13, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",27,""]]}', NULL, NULL, NULL, NULL, NULL),
	(37, '01a2cb17-512a-79a7-bd8f-0c30481ecc78', 'ImportRow', 1, 'command', '{"number":28}', 13, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",28,""]]}', NULL, NULL, NULL, NULL, NULL),
	(38, '01a2cb17-512a-79cd-adfd-bad147bab3e8', 'ImportRow', 1, 'command', '{"number":29}', 13, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",29,""]]}', NULL, NULL, NULL, NULL, NULL),
	(39, '01a2cb17-512a-7a06-9d01-8bf014325955', 'ImportRow', 1, 'command', '{"number":30}', 13, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",30,""]]}', NULL, NULL, NULL, NULL, NULL),
	(40, '01a2cb17-512a-7a37-adc9-593f91f6ebe6', 'ImportRow', 1, 'command', '{"number":31}', 13, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",31,""]]}', NULL, NULL, NULL, NULL, NULL),
	(41, '01a2cb17-512a-7a61-9936-ff8a4cad3e9d', 'ImportRow', 1, 'command', '{"number":32}', 13, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",32,""]]}', NULL, NULL, NULL, NULL, NULL),
	(42, '01a2cb17-512a-7a89-b501-88e4a5d7b7f8', 'ImportRow', 1, 'command', '{"number":33}', 13, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",33,""]]}', NULL, NULL, NULL, NULL, NULL),
	(43, '01a2cb17-512a-7abc-a554-e0c4a4c96eb5', 'ImportRow', 1, 'command', '{"number":34}', 13, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",34,""]]}', NULL, NULL, NULL, NULL, NULL),
	(44, '01a2cb17-512a-7ae5-946f-62d57fc9de73', 'ImportRow', 1, 'command', '{"number":35}', 13, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",35,""]]}', NULL, NULL, NULL, NULL, NULL),
	(45, '01a2cb17-512a-7b0b-af58-bdf875976cd8', 'ImportRow', 1, 'command', '{"number":36}', 13, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",36,""]]}', NULL, NULL, NULL, NULL, NULL),
	(46, '01a2cb17-512a-7b3b-a115-995fe61d8c64', 'ImportRow', 1, 'command', '{"number":37}', 13, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",37,""]]}', NULL, NULL, NULL, NULL, NULL),
	(47, '01a2cb17-512a-7b64-9573-0bb424fa09f3', 'ImportRow', 1, 'command', '{"number":38}', 13, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",38,""]]}', NULL, NULL, NULL, NULL, NULL),
	(48, '01a2cb17-512a-7b8e-b66d-6476a749cdba', 'ImportRow', 1, 'command', '{"number":39}', 13, '2026-12-31 07:53:52.673849+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","20cd3f268dcf5703",39,""]]}', NULL, NULL, NULL, NULL, NULL),
	(49, '01a2cb17-5141-74e4-84f7-270defc7cf9e', 'Did', 1, 'event', '{"what":"imported 0"}', 21, '2026-12-31 07:53:52.705126+00', NULL, 'fanning out', '01a2cb17-512a-7391-8f7f-5222e12907fc', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(50, '01a2cb17-5141-76d7-8652-969c9ef2b0c2', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","20cd3f268dcf5703",0,""],"id":"01a2cb17-512a-7391-8f7f-5222e12907fc","name":"ImportRow","state":"done","result":"0","reason":"","code":""}', 159, '2026-12-31 07:53:52.705392+00', NULL, 'fanning out', '01a2cb17-512a-7391-8f7f-5222e12907fc', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(51, '01a2cb17-5141-7865-b075-bb8e947ee163', 'Did', 1, 'event', '{"what":"imported 1"}', 21, '2026-12-31 07:53:52.705498+00', NULL, 'fanning out', '01a2cb17-512a-74e8-8dad-207aec6cdacb', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(52, '01a2cb17-5141-78e0-b842-b5c41975b1d0', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","20cd3f268dcf5703",1,""],"id":"01a2cb17-512a-74e8-8dad-207aec6cdacb","name":"ImportRow","state":"done","result":"1","reason":"","code":""}', 159, '2026-12-31 07:53:52.705545+00', NULL, 'fanning out', '01a2cb17-512a-74e8-8dad-207aec6cdacb', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(53, '01a2cb17-5141-7997-82f4-bd9c49d09ef7', 'Did', 1, 'event', '{"what":"imported 2"}', 21, '2026-12-31 07:53:52.705582+00', NULL, 'fanning out', '01a2cb17-512a-753b-a19e-e5079d9837fc', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(54, '01a2cb17-5141-79f3-97f2-538b1e1b5fed', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","20cd3f268dcf5703",2,""],"id":"01a2cb17-512a-753b-a19e-e5079d9837fc","name":"ImportRow","state":"done","result":"2","reason":"","code":""}', 159, '2026-12-31 07:53:52.705614+00', NULL, 'fanning out', '01a2cb17-512a-753b-a19e-e5079d9837fc', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(55, '01a2cb17-5141-7a86-99de-5e3b5c8c0250', 'Did', 1, 'event', '{"what":"imported 3"}', 21, '2026-12-31 07:53:52.705642+00', NULL, 'fanning out', '01a2cb17-512a-7575-8413-0bb4f5d10418', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(56, '01a2cb17-5141-7adf-9b09-a925416f832e', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","20cd3f268dcf5703",3,""],"id":"01a2cb17-512a-7575-8413-0bb4f5d10418","name":"ImportRow","state":"done","result":"3","reason":"","code":""}', 159, '2026-12-31 07:53:52.705672+00', NULL, 'fanning out', '01a2cb17-512a-7575-8413-0bb4f5d10418', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(57, '01a2cb17-5141-7b6b-920d-461ecb6790df', 'Did', 1, 'event', '{"what":"imported 4"}', 21, '2026-12-31 07:53:52.705699+00', NULL, 'fanning out', '01a2cb17-512a-75b7-a73b-dae6b4aa4e89', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(58, '01a2cb17-5141-7bd5-93d4-5a612a4bc832', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","20cd3f268dcf5703",4,""],"id":"01a2cb17-512a-75b7-a73b-dae6b4aa4e89","name":"ImportRow","state":"done","result":"4","reason":"","code":""}', 159, '2026-12-31 07:53:52.705731+00', NULL, 'fanning out', '01a2cb17-512a-75b7-a73b-dae6b4aa4e89', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(59, '01a2cb17-5141-7f13-a4bf-602225799d2a', 'Did', 1, 'event', '{"what":"imported 5"}', 21, '2026-12-31 07:53:52.705921+00', NULL, 'fanning out', '01a2cb17-512a-75e3-b76c-03d2eb7a9503', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(60, '01a2cb17-5141-7f8b-8d23-6985bb3651d0', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","20cd3f268dcf5703",5,""],"id":"01a2cb17-512a-75e3-b76c-03d2eb7a9503","name":"ImportRow","state":"done","result":"5","reason":"","code":""}', 159, '2026-12-31 07:53:52.705964+00', NULL, 'fanning out', '01a2cb17-512a-75e3-b76c-03d2eb7a9503', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(61, '01a2cb17-5142-702d-8035-852fe7336ce7', 'Did', 1, 'event', '{"what":"imported 6"}', 21, '2026-12-31 07:53:52.705994+00', NULL, 'fanning out', '01a2cb17-512a-7610-b41c-5464d413eec9', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(62, '01a2cb17-5142-707a-a614-0b61656e08e3', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","20cd3f268dcf5703",6,""],"id":"01a2cb17-512a-7610-b41c-5464d413eec9","name":"ImportRow","state":"done","result":"6","reason":"","code":""}', 159, '2026-12-31 07:53:52.706023+00', NULL, 'fanning out', '01a2cb17-512a-7610-b41c-5464d413eec9', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(63, '01a2cb17-5142-710b-9b88-8e0c9d1229aa', 'Did', 1, 'event', '{"what":"imported 7"}', 21, '2026-12-31 07:53:52.706049+00', NULL, 'fanning out', '01a2cb17-512a-763a-a352-f88e4179b2a3', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(64, '01a2cb17-5142-7161-b93c-0acfa132a8df', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","20cd3f268dcf5703",7,""],"id":"01a2cb17-512a-763a-a352-f88e4179b2a3","name":"ImportRow","state":"done","result":"7","reason":"","code":""}', 159, '2026-12-31 07:53:52.706079+00', NULL, 'fanning out', '01a2cb17-512a-763a-a352-f88e4179b2a3', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(65, '01a2cb17-5142-71de-985d-c54d3a759b99', 'Did', 1, 'event', '{"what":"imported 8"}', 21, '2026-12-31 07:53:52.706102+00', NULL, 'fanning out', '01a2cb17-512a-7664-af24-f23475f6c77e', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(66, '01a2cb17-5142-7221-ba1b-8552b2e99c0f', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","20cd3f268dcf5703",8,""],"id":"01a2cb17-512a-7664-af24-f23475f6c77e","name":"ImportRow","state":"done","result":"8","reason":"","code":""}', 159, '2026-12-31 07:53:52.706127+00', NULL, 'fanning out', '01a2cb17-512a-7664-af24-f23475f6c77e', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(67, '01a2cb17-5142-729b-8378-b29a70e9d988', 'Did', 1, 'event', '{"what":"imported 9"}', 21, '2026-12-31 07:53:52.706149+00', NULL, 'fanning out', '01a2cb17-512a-768e-be4e-f53c5b9c0161', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(68, '01a2cb17-5142-72e0-bac8-f281fd567b50', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","20cd3f268dcf5703",9,""],"id":"01a2cb17-512a-768e-be4e-f53c5b9c0161","name":"ImportRow","state":"done","result":"9","reason":"","code":""}', 159, '2026-12-31 07:53:52.706173+00', NULL, 'fanning out', '01a2cb17-512a-768e-be4e-f53c5b9c0161', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(69, '01a2cb17-5142-736c-9401-ea5b1e81185c', 'Did', 1, 'event', '{"what":"imported 10"}', 22, '2026-12-31 07:53:52.706199+00', NULL, 'fanning out', '01a2cb17-512a-76b3-b4f3-12fe4b4f4b12', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(70, '01a2cb17-5142-73b8-86d0-577513532a78', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","20cd3f268dcf5703",10,""],"id":"01a2cb17-512a-76b3-b4f3-12fe4b4f4b12","name":"ImportRow","state":"done","result":"10","reason":"","code":""}', 161, '2026-12-31 07:53:52.706226+00', NULL, 'fanning out', '01a2cb17-512a-76b3-b4f3-12fe4b4f4b12', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(71, '01a2cb17-5142-7432-99d1-a8b0aac1a43d', 'Did', 1, 'event', '{"what":"imported 11"}', 22, '2026-12-31 07:53:52.706249+00', NULL, 'fanning out', '01a2cb17-512a-76e4-a591-4d6845d697ce', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(72, '01a2cb17-5142-747a-8c71-c43f90fb7aa7', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","20cd3f268dcf5703",11,""],"id":"01a2cb17-512a-76e4-a591-4d6845d697ce","name":"ImportRow","state":"done","result":"11","reason":"","code":""}', 161, '2026-12-31 07:53:52.706274+00', NULL, 'fanning out', '01a2cb17-512a-76e4-a591-4d6845d697ce', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(73, '01a2cb17-5142-74fe-99fd-806b45d798bb', 'Did', 1, 'event', '{"what":"imported 12"}', 22, '2026-12-31 07:53:52.706298+00', NULL, 'fanning out', '01a2cb17-512a-770d-a3ea-91f0cf76acc4', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(74, '01a2cb17-5142-754d-8651-a549196f51d5', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","20cd3f268dcf5703",12,""],"id":"01a2cb17-512a-770d-a3ea-91f0cf76acc4","name":"ImportRow","state":"done","result":"12","reason":"","code":""}', 161, '2026-12-31 07:53:52.706326+00', NULL, 'fanning out', '01a2cb17-512a-770d-a3ea-91f0cf76acc4', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(75, '01a2cb17-5142-75d7-94fd-954a011bc57b', 'Did', 1, 'event', '{"what":"imported 13"}', 22, '2026-12-31 07:53:52.706349+00', NULL, 'fanning out', '01a2cb17-512a-7734-940d-4d14e469d7fa', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(76, '01a2cb17-5142-7629-8dfc-e67dc07b705c', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","20cd3f268dcf5703",13,""],"id":"01a2cb17-512a-7734-940d-4d14e469d7fa","name":"ImportRow","state":"done","result":"13","reason":"","code":""}', 161, '2026-12-31 07:53:52.706379+00', NULL, 'fanning out', '01a2cb17-512a-7734-940d-4d14e469d7fa', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(77, '01a2cb17-5142-76a3-8794-00b2567c85b6', 'Did', 1, 'event', '{"what":"imported 14"}', 22, '2026-12-31 07:53:52.706402+00', NULL, 'fanning out', '01a2cb17-512a-7760-aaab-3b932e837aee', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(78, '01a2cb17-5142-76ed-b2af-d98ff31460b7', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","20cd3f268dcf5703",14,""],"id":"01a2cb17-512a-7760-aaab-3b932e837aee","name":"ImportRow","state":"done","result":"14","reason":"","code":""}', 161, '2026-12-31 07:53:52.706427+00', NULL, 'fanning out', '01a2cb17-512a-7760-aaab-3b932e837aee', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(79, '01a2cb17-5142-7765-9934-46cb7efc5f72', 'Did', 1, 'event', '{"what":"imported 15"}', 22, '2026-12-31 07:53:52.706449+00', NULL, 'fanning out', '01a2cb17-512a-7786-a082-c9dc88261f6d', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(80, '01a2cb17-5142-77ac-85b2-0eb5452aa527', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","20cd3f268dcf5703",15,""],"id":"01a2cb17-512a-7786-a082-c9dc88261f6d","name":"ImportRow","state":"done","result":"15","reason":"","code":""}', 161, '2026-12-31 07:53:52.706474+00', NULL, 'fanning out', '01a2cb17-512a-7786-a082-c9dc88261f6d', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(81, '01a2cb17-5142-7821-81d0-06bdebc9fe8b', 'Did', 1, 'event', '{"what":"imported 16"}', 22, '2026-12-31 07:53:52.706496+00', NULL, 'fanning out', '01a2cb17-512a-77b7-9476-eaef595d13e4', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(82, '01a2cb17-5142-7880-8171-408bce81ecdf', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","20cd3f268dcf5703",16,""],"id":"01a2cb17-512a-77b7-9476-eaef595d13e4","name":"ImportRow","state":"done","result":"16","reason":"","code":""}', 161, '2026-12-31 07:53:52.706523+00', NULL, 'fanning out', '01a2cb17-512a-77b7-9476-eaef595d13e4', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(83, '01a2cb17-5142-78fa-b3b0-56d944b1474e', 'Did', 1, 'event', '{"what":"imported 17"}', 22, '2026-12-31 07:53:52.706548+00', NULL, 'fanning out', '01a2cb17-512a-77ea-a906-2dbba6aa77c2', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(84, '01a2cb17-5142-793f-a593-a5c6c93d7fd3', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","20cd3f268dcf5703",17,""],"id":"01a2cb17-512a-77ea-a906-2dbba6aa77c2","name":"ImportRow","state":"done","result":"17","reason":"","code":""}', 161, '2026-12-31 07:53:52.706573+00', NULL, 'fanning out', '01a2cb17-512a-77ea-a906-2dbba6aa77c2', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(85, '01a2cb17-5142-79b2-8c66-9faba39da25d', 'Did', 1, 'event', '{"what":"imported 18"}', 22, '2026-12-31 07:53:52.706594+00', NULL, 'fanning out', '01a2cb17-512a-7811-b398-7f520d437811', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(86, '01a2cb17-5142-79f7-82b0-25e8663a3b0b', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","20cd3f268dcf5703",18,""],"id":"01a2cb17-512a-7811-b398-7f520d437811","name":"ImportRow","state":"done","result":"18","reason":"","code":""}', 161, '2026-12-31 07:53:52.706618+00', NULL, 'fanning out', '01a2cb17-512a-7811-b398-7f520d437811', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(87, '01a2cb17-5142-7a78-a47a-cba4de2e28bb', 'Did', 1, 'event', '{"what":"imported 19"}', 22, '2026-12-31 07:53:52.706643+00', NULL, 'fanning out', '01a2cb17-512a-7839-881f-7125884361f0', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(88, '01a2cb17-5142-7ac6-abab-7678d25ec920', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","20cd3f268dcf5703",19,""],"id":"01a2cb17-512a-7839-881f-7125884361f0","name":"ImportRow","state":"done","result":"19","reason":"","code":""}', 161, '2026-12-31 07:53:52.706669+00', NULL, 'fanning out', '01a2cb17-512a-7839-881f-7125884361f0', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(89, '01a2cb17-5142-7b4a-b471-785dbcc99428', 'Did', 1, 'event', '{"what":"imported 20"}', 22, '2026-12-31 07:53:52.706694+00', NULL, 'fanning out', '01a2cb17-512a-7862-9ba3-c821a92ed283', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(90, '01a2cb17-5142-7b8c-a2ea-75464b791972', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","20cd3f268dcf5703",20,""],"id":"01a2cb17-512a-7862-9ba3-c821a92ed283","name":"ImportRow","state":"done","result":"20","reason":"","code":""}', 161, '2026-12-31 07:53:52.706718+00', NULL, 'fanning out', '01a2cb17-512a-7862-9ba3-c821a92ed283', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(91, '01a2cb17-5142-7bff-95b0-b21c7103ccb6', 'Did', 1, 'event', '{"what":"imported 21"}', 22, '2026-12-31 07:53:52.706739+00', NULL, 'fanning out', '01a2cb17-512a-788b-a843-ef4586eda799', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(92, '01a2cb17-5142-7c4b-a813-e7c008bf57a2', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","20cd3f268dcf5703",21,""],"id":"01a2cb17-512a-788b-a843-ef4586eda799","name":"ImportRow","state":"done","result":"21","reason":"","code":""}', 161, '2026-12-31 07:53:52.706762+00', NULL, 'fanning out', '01a2cb17-512a-788b-a843-ef4586eda799', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(93, '01a2cb17-5142-7cbf-a145-80463b4d4194', 'Did', 1, 'event', '{"what":"imported 22"}', 22, '2026-12-31 07:53:52.706785+00', NULL, 'fanning out', '01a2cb17-512a-78b5-82c7-a79909f32c43', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(94, '01a2cb17-5142-7d03-b3ff-8eb8039d9c5e', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","20cd3f268dcf5703",22,""],"id":"01a2cb17-512a-78b5-82c7-a79909f32c43","name":"ImportRow","state":"done","result":"22","reason":"","code":""}', 161, '2026-12-31 07:53:52.706809+00', NULL, 'fanning out', '01a2cb17-512a-78b5-82c7-a79909f32c43', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(95, '01a2cb17-5142-7d7d-8e00-079f73348d48', 'Did', 1, 'event', '{"what":"imported 23"}', 22, '2026-12-31 07:53:52.706832+00', NULL, 'fanning out', '01a2cb17-512a-78db-8520-208800c1f04d', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(96, '01a2cb17-5142-7dbf-a78d-e16ebee97a00', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","20cd3f268dcf5703",23,""],"id":"01a2cb17-512a-78db-8520-208800c1f04d","name":"ImportRow","state":"done","result":"23","reason":"","code":""}', 161, '2026-12-31 07:53:52.706856+00', NULL, 'fanning out', '01a2cb17-512a-78db-8520-208800c1f04d', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(97, '01a2cb17-5142-7e33-b359-09eb4d42d4a3', 'Did', 1, 'event', '{"what":"imported 24"}', 22, '2026-12-31 07:53:52.706877+00', NULL, 'fanning out', '01a2cb17-512a-790b-9456-800fbc7c96a3', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(98, '01a2cb17-5142-7e74-9a84-72b714427ce7', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","20cd3f268dcf5703",24,""],"id":"01a2cb17-512a-790b-9456-800fbc7c96a3","name":"ImportRow","state":"done","result":"24","reason":"","code":""}', 161, '2026-12-31 07:53:52.706901+00', NULL, 'fanning out', '01a2cb17-512a-790b-9456-800fbc7c96a3', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(99, '01a2cb17-5142-7ef6-98ba-01a0d66a1d8a', 'Did', 1, 'event', '{"what":"imported 25"}', 22, '2026-12-31 07:53:52.706923+00', NULL, 'fanning out', '01a2cb17-512a-7935-9d05-2b7872038334', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(100, '01a2cb17-5142-7f60-9244-01614b711495', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","20cd3f268dcf5703",25,""],"id":"01a2cb17-512a-7935-9d05-2b7872038334","name":"ImportRow","state":"done","result":"25","reason":"","code":""}', 161, '2026-12-31 07:53:52.706948+00', NULL, 'fanning out', '01a2cb17-512a-7935-9d05-2b7872038334', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(101, '01a2cb17-5142-7fcf-9fc3-16ecb53a3932', 'Did', 1, 'event', '{"what":"imported 26"}', 22, '2026-12-31 07:53:52.706979+00', NULL, 'fanning out', '01a2cb17-512a-795b-abf6-cbdfdf1c7527', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(102, '01a2cb17-5143-7039-b3e3-dbe0f881b590', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","20cd3f268dcf5703",26,""],"id":"01a2cb17-512a-795b-abf6-cbdfdf1c7527","name":"ImportRow","state":"done","result":"26","reason":"","code":""}', 161, '2026-12-31 07:53:52.707007+00', NULL, 'fanning out', '01a2cb17-512a-795b-abf6-cbdfdf1c7527', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(103, '01a2cb17-5143-70a8-95c6-84b866c9e5c9', 'Did', 1, 'event', '{"what":"imported 27"}', 22, '2026-12-31 07:53:52.707028+00', NULL, 'fanning out', '01a2cb17-512a-7981-8362-7dffe451191f', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(104, '01a2cb17-5143-70ee-b23c-532781888900', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","20cd3f268dcf5703",27,""],"id":"01a2cb17-512a-7981-8362-7dffe451191f","name":"ImportRow","state":"done","result":"27","reason":"","code":""}', 161, '2026-12-31 07:53:52.707051+00', NULL, 'fanning out', '01a2cb17-512a-7981-8362-7dffe451191f', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(105, '01a2cb17-5143-715c-8e2e-86372f02a5fd', 'Did', 1, 'event', '{"what":"imported 28"}', 22, '2026-12-31 07:53:52.707072+00', NULL, 'fanning out', '01a2cb17-512a-79a7-bd8f-0c30481ecc78', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(106, '01a2cb17-5143-719f-870b-f6a0c699a325', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","20cd3f268dcf5703",28,""],"id":"01a2cb17-512a-79a7-bd8f-0c30481ecc78","name":"ImportRow","state":"done","result":"28","reason":"","code":""}', 161, '2026-12-31 07:53:52.707095+00', NULL, 'fanning out', '01a2cb17-512a-79a7-bd8f-0c30481ecc78', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(107, '01a2cb17-5143-720d-b1f7-841a0543d220', 'Did', 1, 'event', '{"what":"imported 29"}', 22, '2026-12-31 07:53:52.707115+00', NULL, 'fanning out', '01a2cb17-512a-79cd-adfd-bad147bab3e8', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(108, '01a2cb17-5143-725a-86b8-a0dfe2cdb685', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","20cd3f268dcf5703",29,""],"id":"01a2cb17-512a-79cd-adfd-bad147bab3e8","name":"ImportRow","state":"done","result":"29","reason":"","code":""}', 161, '2026-12-31 07:53:52.707141+00', NULL, 'fanning out', '01a2cb17-512a-79cd-adfd-bad147bab3e8', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(110, '01a2cb17-52db-70d2-8686-8f88a5369090', 'Deposited', 1, 'event', '{"amount":"1.00"}', 17, '2026-12-31 07:53:53.090334+00', NULL, 'pruned', 'pruned', 'shop.deposit', NULL, NULL, NULL, 'Account/ada', 1, NULL, NULL, NULL),
	(112, '01a2cb17-5338-779d-ba58-4075448bf567', 'Deposited', 1, 'event', '{"amount":"2.00"}', 17, '2026-12-31 07:53:53.202114+00', NULL, 'deposit-2.00', 'deposit-2.00', 'shop.deposit', NULL, NULL, NULL, 'Account/ada', 2, NULL, NULL, NULL),
	(114, '01a2cb17-537e-7480-95d8-bd8b02d7d850', 'Deposited', 1, 'event', '{"amount":"3.00"}', 17, '2026-12-31 07:53:53.264826+00', NULL, 'deposit-3.00', 'deposit-3.00', 'shop.deposit', NULL, NULL, NULL, 'Account/ada', 3, NULL, NULL, NULL),
	(116, '01a2cb17-53d6-7f1f-a971-964b878cad16', 'Deposited', 1, 'event', '{"amount":"4.00"}', 17, '2026-12-31 07:53:53.351673+00', NULL, 'deposit-4.00', 'deposit-4.00', 'shop.deposit', NULL, NULL, NULL, 'Account/ada', 4, NULL, NULL, NULL),
	(118, '01a2cb17-5415-7d59-9a12-7762c33d22dc', 'Deposited', 1, 'event', '{"amount":"5.00"}', 17, '2026-12-31 07:53:53.413413+00', NULL, 'deposit-5.00', 'deposit-5.00', 'shop.deposit', NULL, NULL, NULL, 'Account/ada', 5, NULL, NULL, NULL),
	(119, '01a2cb17-5435-7c62-be3a-6d671899c5e0', 'Ordered', 1, 'event', '{"order":"long ago"}', 20, '2026-12-31 07:53:53.461711+00', NULL, '01a2cb17-5435-7c62-be3a-6d671899c5e0', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(122, '01a2cb17-5475-7687-bc43-d7ab3f38d479', 'Labelled', 1, 'event', '{}', 2, '2026-12-31 07:53:53.525259+00', NULL, '01a2cb17-5435-7c62-be3a-6d671899c5e0', '01a2cb17-5450-7c5d-b7e5-8753b458f47c', 'shop.print_label', 'long ago', NULL, '{"instances":{"Checkout":["long ago","cdd7d012ef9e"]}}', NULL, NULL, NULL, NULL, NULL),
	(123, '01a2cb17-5499-7e85-b03b-4853c51e65b3', 'Paid', 1, 'event', '{"order":"long ago"}', 20, '2026-12-31 07:53:53.561833+00', NULL, '01a2cb17-5499-7e85-b03b-4853c51e65b3', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(2, 'pruned run', 'Outing', 1, 'command', NULL, 34, '2026-12-31 07:53:52.471457+00', NULL, 'pruned run', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '396a8bb97035b67da6b002127a363e8c 0.0', 3097505153222408491, NULL),
	(109, 'pruned', 'Deposit', 1, 'command', NULL, 33, '2026-12-31 07:53:52.949571+00', NULL, 'pruned', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'f725ea6282485275a3f47f46505bf725 0.0', 1766350583224774962, NULL),
	(111, 'deposit-2.00', 'Deposit', 1, 'command', NULL, 33, '2026-12-31 07:53:53.144431+00', NULL, 'deposit-2.00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '6be6f67dd58b17dac9506c46d6d693bc 0.0', 1911989476136257879, NULL),
	(113, 'deposit-3.00', 'Deposit', 1, 'command', NULL, 33, '2026-12-31 07:53:53.22492+00', NULL, 'deposit-3.00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '874c9de7d67f181c622c7799a764b2e2 0.0', 1521643044605307177, NULL),
	(115, 'deposit-4.00', 'Deposit', 1, 'command', NULL, 33, '2026-12-31 07:53:53.306864+00', NULL, 'deposit-4.00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '436271147cd656242a8421bca03e66b2 0.0', 720061486394162400, NULL),
	(117, 'deposit-5.00', 'Deposit', 1, 'command', NULL, 33, '2026-12-31 07:53:53.386337+00', NULL, 'deposit-5.00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '25ee7971eb3e790a07351d1f66675052 0.0', 1077652653680647574, NULL),
	(124, 'done', 'Deposit', 1, 'command', '{"account":"bob","amount":"20.00"}', 34, '2026-12-31 07:53:53.964978+00', NULL, 'done', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '01942e81ee707652837216385c1098f9 0.0', 1819393546115274197, NULL),
	(125, '01a2cb17-56c7-7691-b7d1-70c052d66ec3', 'Deposited', 1, 'event', '{"amount":"20.00"}', 18, '2026-12-31 07:53:54.097174+00', NULL, 'done', 'done', 'shop.deposit', NULL, NULL, NULL, 'Account/bob', 1, NULL, NULL, NULL),
	(126, '01a2cb17-56e9-7601-831f-8dd1b19f73ca', 'Deposited', 1, 'event', '{"amount":"6.00"}', 17, '2026-12-31 07:53:54.153258+00', 'teller', '01a2cb17-56e9-7601-831f-8dd1b19f73ca', NULL, NULL, NULL, NULL, NULL, 'Account/ada', 6, NULL, NULL, NULL),
	(127, 'dead', 'Invoiced', 1, 'event', '{"number":7}', 12, '2026-12-31 07:53:54.204713+00', 'ada', 'dead', NULL, NULL, NULL, '{"language":"Español"}', NULL, NULL, NULL, '0018d09b9eab5cddac271acc061c59d8 0.0', 3883656073353199281, NULL),
	(128, 'paused', 'Ordered', 1, 'event', '{"order":"paid in time"}', 24, '2026-12-31 07:53:54.227041+00', NULL, 'paused', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '59184cdd78298f8b392e593f679d9734 0.0', 4455089337405780839, NULL),
	(129, '01a2cb17-5739-786e-8629-2213ba2d7e77', 'Ordered', 1, 'event', '{"order":"never paid"}', 22, '2026-12-31 07:53:54.233472+00', NULL, '01a2cb17-5739-786e-8629-2213ba2d7e77', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(130, 'parked', 'Paid', 1, 'event', '{"order":"paid early"}', 22, '2026-12-31 07:53:54.237076+00', NULL, 'parked', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '24de4ef6abc53d1ce3d3b5ba4492619f 0.0', 3901570098161667859, NULL),
	(131, 'answered', 'app://reserve', 1, 'command', '{"task":"run","slip_id":null,"document":{"price":"39.90","stamps":[]},"kind":"Parcel","version":1,"plan":"a84c118c651b943ac41b0bb13e0eb030"}', 140, '2026-12-31 07:53:54.241993+00', NULL, 'answered', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'b321a7442d19b7ab1e08dde28d333d78 0.0', 392030847678778558, NULL),
	(132, 'cancelled', 'app://reserve', 1, 'command', '{"task":"run","slip_id":null,"document":{"price":"39.90","stamps":[]},"kind":"Parcel","version":1,"plan":"a84c118c651b943ac41b0bb13e0eb030"}', 140, '2026-12-31 07:53:54.254963+00', NULL, 'cancelled', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'b321a7442d19b7ab1e08dde28d333d78 0.0', 206326827851096215, NULL),
	(133, 'missed', 'app://reserve', 1, 'command', '{"task":"run","slip_id":null,"document":{"price":"39.90","stamps":[]},"kind":"Parcel","version":1,"plan":"a84c118c651b943ac41b0bb13e0eb030"}', 140, '2026-12-31 07:53:54.263361+00', NULL, 'missed', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'b321a7442d19b7ab1e08dde28d333d78 0.0', 2281628246473660972, NULL),
	(134, 'at customs', 'app://reserve', 1, 'command', '{"task":"run","slip_id":null,"document":{"price":"39.90","stamps":[]},"kind":"Parcel","version":1,"plan":"fa6e89b201fc26d6cd7948e155820c77"}', 140, '2026-12-31 07:53:54.27759+00', NULL, 'at customs', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'c753ef979bbef42800b6ea4e75036af6 0.0', 4526799002934942008, NULL),
	(135, '01a2cb17-5783-78d5-b222-22b2e4264b06', 'PrintLabel', 1, 'command', '{}', 2, '2026-12-31 07:53:54.289966+00', NULL, 'paused', 'paused', 'Checkout', 'paid in time', NULL, '{"instances":{"Checkout":["paid in time","66508aed8cc9"]},"sender":["Checkout","paid in time","66508aed8cc9"]}', NULL, NULL, NULL, NULL, NULL),
	(136, '01a2cb17-5783-7b57-984e-387970bc273b', 'Expired', 1, 'event', '{}', 2, '2026-12-31 07:53:54.289966+00', NULL, 'paused', 'paused', 'Checkout', 'paid in time', NULL, '{"instances":{"Checkout":["paid in time","66508aed8cc9"]},"sender":["Checkout","paid in time","66508aed8cc9"],"to":["Checkout","paid in time","66508aed8cc9"],"timeout":true}', NULL, NULL, NULL, NULL, '2027-01-02 07:53:54.310048+00'),
	(137, '01a2cb17-5783-7e86-9889-09b216747e50', 'PrintLabel', 1, 'command', '{}', 2, '2026-12-31 07:53:54.290046+00', NULL, '01a2cb17-5739-786e-8629-2213ba2d7e77', '01a2cb17-5739-786e-8629-2213ba2d7e77', 'Checkout', 'never paid', NULL, '{"instances":{"Checkout":["never paid","2473dc36889d"]},"sender":["Checkout","never paid","2473dc36889d"]}', NULL, NULL, NULL, NULL, NULL),
	(138, '01a2cb17-5783-7ef4-a84a-738489c6a228', 'Expired', 1, 'event', '{}', 2, '2026-12-31 07:53:54.290046+00', NULL, '01a2cb17-5739-786e-8629-2213ba2d7e77', '01a2cb17-5739-786e-8629-2213ba2d7e77', 'Checkout', 'never paid', NULL, '{"instances":{"Checkout":["never paid","2473dc36889d"]},"sender":["Checkout","never paid","2473dc36889d"],"to":["Checkout","never paid","2473dc36889d"],"timeout":true}', NULL, NULL, NULL, NULL, '2027-01-02 07:53:54.310048+00'),
	(139, '01a2cb17-57a7-7024-90e8-c167c84231c1', 'app://pick', 1, 'command', '{"task":"run","slip_id":"answered","document":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel","version":1,"plan":""}', 124, '2026-12-31 07:53:54.342884+00', NULL, 'answered', 'answered', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(140, '01a2cb17-57a7-74b2-a031-32902743dbde', 'app://pick', 1, 'command', '{"task":"run","slip_id":"cancelled","document":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel","version":1,"plan":""}', 125, '2026-12-31 07:53:54.343247+00', NULL, 'cancelled', 'cancelled', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(151, 'addressed', 'Reorder', 1, 'command', '{"item":"lamp"}', 15, '2026-12-31 07:53:54.462755+00', NULL, 'addressed', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '15a208c0ea8538cb9c9065305cd7799f 0.0', 4516605939784744762, NULL),
	(141, '01a2cb17-57a7-7707-bdce-eb8c613a2912', 'app://pick', 1, 'command', '{"task":"run","slip_id":"missed","document":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel","version":1,"plan":""}', 122, '2026-12-31 07:53:54.343411+00', NULL, 'missed', 'missed', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(142, '01a2cb17-57a7-79ec-bc1f-f4151dbc8188', 'postroom.remote_step.shop', 1, 'command', '{"task":"run","slip_id":"at customs","document":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel","version":1,"plan":""}', 126, '2026-12-31 07:53:54.343525+00', NULL, 'at customs', 'at customs', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(150, 'forwarded', 'SoldOut', 1, 'event', '{"item":"lamp"}', 15, '2026-12-31 07:53:54.460621+00', NULL, 'forwarded', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '15a208c0ea8538cb9c9065305cd7799f 0.0', 844193832619598887, NULL),
	(143, '01a2cb17-57df-7e2c-8446-78663da25ed1', 'app://pick', 1, 'command', '{"task":"deadline","slip_id":"answered","document":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel","version":1,"plan":""}', 129, '2026-12-31 07:53:54.399746+00', NULL, 'answered', '01a2cb17-57a7-7024-90e8-c167c84231c1', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2027-01-07 07:53:54.399746+00'),
	(144, '01a2cb17-57e2-719d-ad04-2695ab0c3188', 'app://pick', 1, 'command', '{"task":"deadline","slip_id":"cancelled","document":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel","version":1,"plan":""}', 130, '2026-12-31 07:53:54.402033+00', NULL, 'cancelled', '01a2cb17-57a7-74b2-a031-32902743dbde', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2027-01-07 07:53:54.402033+00'),
	(145, '01a2cb17-57e2-7476-845a-a209c88ca498', 'app://pick', 1, 'command', '{"task":"deadline","slip_id":"missed","document":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel","version":1,"plan":""}', 127, '2026-12-31 07:53:54.402249+00', NULL, 'missed', '01a2cb17-57a7-7707-bdce-eb8c613a2912', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2027-01-07 07:53:54.402249+00'),
	(146, 'token', 'TokenKept', 1, 'event', '{"token":"YXQgY3VzdG9tcw.tnKwaT1CV_DY1dnkPS5Xb9mPYyLFSxH1"}', 59, '2026-12-31 07:53:54.422391+00', NULL, 'token', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '6c11e19960ea08afba8fe729e974156f 0.0', 1846280995568257885, NULL),
	(147, 'retrying', 'Deposit', 1, 'command', '{"account":"ada","amount":"8.00"}', 33, '2026-12-31 07:53:54.439298+00', NULL, 'retrying', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '9943d705203b7744e2a25aa47ac4a2ae 0.0', 511001777684451299, NULL),
	(148, 'second', 'Deposit', 1, 'command', '{"account":"ada","amount":"9.00"}', 33, '2026-12-31 07:53:54.439298+00', NULL, 'second', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '3fa545dd4eb53801007d0e80dfbd6968 0.0', 529964780890473778, NULL),
	(149, 'third', 'Deposit', 1, 'command', '{"account":"ada","amount":"10.00"}', 34, '2026-12-31 07:53:54.439298+00', NULL, 'third', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '7768abe3355685afedf04f8e22eb8bb6 0.0', 112864701293637880, NULL),
	(152, 'sleeping', 'Trial', 1, 'command', '{"member":"ann"}', 16, '2026-12-31 07:53:54.757379+00', NULL, 'sleeping', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '28925a8d0cfd904ee4412108a9c1d65f 0.0', 2617354064270060020, NULL),
	(153, 'receiving', 'CollectDues', 1, 'command', '{"member":"ann"}', 16, '2026-12-31 07:53:54.795373+00', NULL, 'receiving', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '28925a8d0cfd904ee4412108a9c1d65f 0.0', 1056876884782626842, NULL),
	(154, 'timing out', 'CollectDues', 1, 'command', '{"member":"bob"}', 16, '2026-12-31 07:53:54.795373+00', NULL, 'timing out', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '268d05ff2425e9c76e64de38c5936a19 0.0', 1913467058403010073, NULL),
	(155, 'asking', 'Refund', 1, 'command', '{"member":"ann"}', 16, '2026-12-31 07:53:54.83977+00', 'ann', 'asking', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '28925a8d0cfd904ee4412108a9c1d65f 0.0', 4052683987215570642, NULL),
	(156, '01a2cb17-598d-79c6-bcff-5a31cb09953c', 'postroom.workflows.club.trial', 1, 'command', '{"kind":"due","id":"ann","run":"147d7d667f041ea3","step":0,"fair":"","text":"","subject":""}', 92, '2026-12-31 07:53:54.820209+00', NULL, 'sleeping', 'sleeping', 'club.trial', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 10:53:54.820209+00'),
	(157, 'calling', 'Outing', 1, 'command', '{"id":"lake","needs":["bus","boat","lunch"]}', 44, '2026-12-31 07:53:54.841475+00', NULL, 'calling', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '1157323d26ce6ce44a1b2499552b161a 0.0', 3387715486746412366, NULL),
	(158, '01a2cb17-59a8-7b0d-94fc-1157bee39c6b', 'postroom.workflows.club.collect_dues', 1, 'command', '{"kind":"due","id":"ann","run":"28ca29234d5144fb","step":0,"fair":"","text":"","subject":""}', 92, '2026-12-31 07:53:54.849829+00', NULL, 'receiving', 'receiving', 'club.collect_dues', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 10:53:54.849829+00'),
	(159, '01a2cb17-59a9-721f-a467-281e7268b943', 'postroom.workflows.club.collect_dues', 1, 'command', '{"kind":"due","id":"bob","run":"245c3707b39d2897","step":0,"fair":"","text":"","subject":""}', 92, '2026-12-31 07:53:54.849954+00', NULL, 'timing out', 'timing out', 'club.collect_dues', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 10:53:54.849954+00'),
	(160, 'undoing', 'Outing', 1, 'command', '{"id":"ball","needs":["cook","band","choir","castle"]}', 54, '2026-12-31 07:53:54.862361+00', NULL, 'undoing', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'e68f0de549c04c82beabf4366eabee1f 0.0', 3702973432992656229, NULL),
	(161, '01a2cb17-59de-7aff-a340-9a50979ff3d7', 'Book', 1, 'command', '{"what":"bus"}', 14, '2026-12-31 07:53:54.899705+00', NULL, 'calling', 'calling', 'club.outing', NULL, NULL, '{"reports_to":["postroom.calls.club.outing",["lake","3fe87eaf0cadc9a5",0,""]]}', NULL, NULL, NULL, NULL, NULL),
	(162, '01a2cb17-5a07-70d3-8066-ab9d4d2525ad', 'Did', 1, 'event', '{"what":"booked bus"}', 21, '2026-12-31 07:53:54.950918+00', NULL, 'calling', '01a2cb17-59de-7aff-a340-9a50979ff3d7', 'club.book', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(163, '01a2cb17-5a07-728d-808f-a2437a9d1ab9', 'postroom.calls.club.outing', 1, 'command', '{"to":["lake","3fe87eaf0cadc9a5",0,""],"id":"01a2cb17-59de-7aff-a340-9a50979ff3d7","name":"Book","state":"done","result":"\"BUS\"","reason":"","code":""}', 153, '2026-12-31 07:53:54.951128+00', NULL, 'calling', '01a2cb17-59de-7aff-a340-9a50979ff3d7', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(164, '01a2cb17-5a08-7988-bd50-4aeeec62aef9', 'Book', 1, 'command', '{"what":"cook"}', 15, '2026-12-31 07:53:54.94734+00', NULL, 'undoing', 'undoing', 'club.outing', NULL, NULL, '{"reports_to":["postroom.calls.club.outing",["ball","386a4291dcfb18c3",0,""]]}', NULL, NULL, NULL, NULL, NULL),
	(165, '01a2cb17-5a10-7807-a52f-12fde8565571', 'Book', 1, 'command', '{"what":"boat"}', 15, '2026-12-31 07:53:54.957024+00', NULL, 'calling', 'calling', 'club.outing', NULL, NULL, '{"reports_to":["postroom.calls.club.outing",["lake","3fe87eaf0cadc9a5",1,""]]}', NULL, NULL, NULL, NULL, NULL),
	(166, '01a2cb17-5a12-7a2b-b9d8-2dfae1fe8fb7', 'Did', 1, 'event', '{"what":"booked cook"}', 22, '2026-12-31 07:53:54.962514+00', NULL, 'undoing', '01a2cb17-5a08-7988-bd50-4aeeec62aef9', 'club.book', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(167, '01a2cb17-5a12-7ba5-a859-bd088c3046f3', 'postroom.calls.club.outing', 1, 'command', '{"to":["ball","386a4291dcfb18c3",0,""],"id":"01a2cb17-5a08-7988-bd50-4aeeec62aef9","name":"Book","state":"done","result":"\"COOK\"","reason":"","code":""}', 154, '2026-12-31 07:53:54.962696+00', NULL, 'undoing', '01a2cb17-5a08-7988-bd50-4aeeec62aef9', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(168, '01a2cb17-5a1f-7afa-99ba-a8c6806d4a34', 'Book', 1, 'command', '{"what":"band"}', 15, '2026-12-31 07:53:54.972625+00', NULL, 'undoing', 'undoing', 'club.outing', NULL, NULL, '{"reports_to":["postroom.calls.club.outing",["ball","386a4291dcfb18c3",1,""]]}', NULL, NULL, NULL, NULL, NULL),
	(169, '01a2cb17-5a26-7549-90b7-e210d669455e', 'Did', 1, 'event', '{"what":"booked band"}', 22, '2026-12-31 07:53:54.982197+00', NULL, 'undoing', '01a2cb17-5a1f-7afa-99ba-a8c6806d4a34', 'club.book', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(170, '01a2cb17-5a26-774a-b7a2-a914219bb473', 'postroom.calls.club.outing', 1, 'command', '{"to":["ball","386a4291dcfb18c3",1,""],"id":"01a2cb17-5a1f-7afa-99ba-a8c6806d4a34","name":"Book","state":"done","result":"\"BAND\"","reason":"","code":""}', 154, '2026-12-31 07:53:54.982423+00', NULL, 'undoing', '01a2cb17-5a1f-7afa-99ba-a8c6806d4a34', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(171, '01a2cb17-5a2d-733d-a8b7-858b14b239d7', 'Book', 1, 'command', '{"what":"choir"}', 16, '2026-12-31 07:53:54.98671+00', NULL, 'undoing', 'undoing', 'club.outing', NULL, NULL, '{"reports_to":["postroom.calls.club.outing",["ball","386a4291dcfb18c3",2,""]]}', NULL, NULL, NULL, NULL, NULL),
	(172, '01a2cb17-5a34-7113-b815-3a1c306d797a', 'Did', 1, 'event', '{"what":"booked choir"}', 23, '2026-12-31 07:53:54.995788+00', NULL, 'undoing', '01a2cb17-5a2d-733d-a8b7-858b14b239d7', 'club.book', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(173, '01a2cb17-5a34-72df-8103-7e3480c56894', 'postroom.calls.club.outing', 1, 'command', '{"to":["ball","386a4291dcfb18c3",2,""],"id":"01a2cb17-5a2d-733d-a8b7-858b14b239d7","name":"Book","state":"done","result":"\"CHOIR\"","reason":"","code":""}', 155, '2026-12-31 07:53:54.996145+00', NULL, 'undoing', '01a2cb17-5a2d-733d-a8b7-858b14b239d7', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(174, '01a2cb17-5a39-788c-938b-7637a428a911', 'Book', 1, 'command', '{"what":"castle"}', 17, '2026-12-31 07:53:55.000663+00', NULL, 'undoing', 'undoing', 'club.outing', NULL, NULL, '{"reports_to":["postroom.calls.club.outing",["ball","386a4291dcfb18c3",3,""]]}', NULL, NULL, NULL, NULL, NULL),
	(175, '01a2cb17-5a41-7307-aeac-7078cdac06bf', 'CommandFailed', 1, 'event', '{"command_id":"01a2cb17-5a39-788c-938b-7637a428a911","command_name":"Book","status":"rejected","reason":"It is not for rent.","code":"taken"}', 141, '2026-12-31 07:53:55.009096+00', NULL, 'undoing', '01a2cb17-5a39-788c-938b-7637a428a911', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(176, '01a2cb17-5a41-742c-ac26-dccbbece91a3', 'postroom.calls.club.outing', 1, 'command', '{"to":["ball","386a4291dcfb18c3",3,""],"id":"01a2cb17-5a39-788c-938b-7637a428a911","name":"Book","state":"rejected","result":null,"reason":"It is not for rent.","code":"taken"}', 176, '2026-12-31 07:53:55.009232+00', NULL, 'undoing', '01a2cb17-5a39-788c-938b-7637a428a911', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(177, '01a2cb17-5a5a-76db-befb-a556c9ad0c89', 'Unbook', 1, 'command', '{"code":"CHOIR"}', 16, '2026-12-31 07:53:55.02902+00', NULL, 'undoing', 'undoing', 'club.outing', NULL, NULL, '{"reports_to":["postroom.calls.club.outing",["ball","386a4291dcfb18c3",4,""]]}', NULL, NULL, NULL, NULL, NULL),
	(178, '01a2cb17-5a73-7af2-b639-32a3463fc1e3', 'Did', 1, 'event', '{"what":"unbooked CHOIR"}', 25, '2026-12-31 07:53:55.05952+00', NULL, 'undoing', '01a2cb17-5a5a-76db-befb-a556c9ad0c89', 'club.unbook', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(179, '01a2cb17-5a73-7c93-9f7e-06c8193d4975', 'postroom.calls.club.outing', 1, 'command', '{"to":["ball","386a4291dcfb18c3",4,""],"id":"01a2cb17-5a5a-76db-befb-a556c9ad0c89","name":"Unbook","state":"done","result":null,"reason":"","code":""}', 150, '2026-12-31 07:53:55.059754+00', NULL, 'undoing', '01a2cb17-5a5a-76db-befb-a556c9ad0c89', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(180, '01a2cb17-5a8c-7db7-a399-6dd6c5f884e0', 'Unbook', 1, 'command', '{"code":"BAND"}', 15, '2026-12-31 07:53:55.08063+00', NULL, 'undoing', 'undoing', 'club.outing', NULL, NULL, '{"reports_to":["postroom.calls.club.outing",["ball","386a4291dcfb18c3",5,""]]}', NULL, NULL, NULL, NULL, NULL),
	(193, '01a2cb17-5d60-7c76-9b6b-b7676f8aac86', 'postroom.schedules.club', 1, 'command', '{"schedule":"set","ended":""}', 29, '2026-12-31 07:53:55.808686+00', NULL, '01a2cb17-5d60-7c76-9b6b-b7676f8aac86', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 09:53:55.808686+00'),
	(194, '01a2cb17-5d7e-760f-9a70-d146bfca6944', 'postroom.schedules.club', 1, 'command', '{"schedule":"paused","ended":""}', 32, '2026-12-31 07:53:55.838293+00', NULL, '01a2cb17-5d7e-760f-9a70-d146bfca6944', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 09:53:55.838293+00'),
	(195, 'deferred', 'FetchStatement', 1, 'command', '{"is_ever_out":true}', 20, '2026-12-31 07:53:55.858026+00', NULL, 'deferred', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'c2a67ef3df4184d981f6d912418d07d1 0.0', 3526310162214403946, NULL),
	(196, 'given up', 'FetchStatement', 1, 'command', '{"is_ever_out":false}', 21, '2026-12-31 07:53:55.858026+00', NULL, 'given up', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'c7f672d1f3c37540dabbb5ad500f3c66 0.0', 1568241443525820753, NULL),
	(197, '01a2cb17-5d9c-7e4c-b234-b73cfc1aa3a3', 'SetMotto', 1, 'command', '{"text":"older"}', 16, '2026-12-31 07:53:55.868825+00', NULL, '01a2cb17-5d9c-7e4c-b234-b73cfc1aa3a3', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(198, '01a2cb17-5d9c-7ef6-be80-82f3c48da2d0', 'SetMotto', 1, 'command', '{"text":"newer"}', 16, '2026-12-31 07:53:55.868825+00', NULL, '01a2cb17-5d9c-7ef6-be80-82f3c48da2d0', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(200, '01a2cb17-5db0-7d8e-9b4b-42fba4ab05ac', 'CommandFailed', 1, 'event', '{"command_id":"aborted","command_name":"Do","status":"rejected","reason":"Sent by mistake.","code":"aborted"}', 109, '2026-12-31 07:53:55.88874+00', NULL, 'aborted', 'aborted', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(202, 'expiring', 'Do', 1, 'command', '{"what":"expired"}', 18, '2026-12-31 07:53:56.022996+00', NULL, 'expiring', NULL, NULL, NULL, NULL, '{"has_terms":true}', NULL, NULL, '7eb14de3916926e960374b814061f727 0.0', 202410410047697009, NULL),
	(203, 'in time', 'Do', 1, 'command', '{"what":"in time"}', 18, '2026-12-31 07:53:56.030827+00', NULL, 'in time', NULL, NULL, NULL, NULL, '{"has_terms":true}', NULL, NULL, '9429a3fdb5a914c1a0ddda44b7a5c5cd 0.0', 551090274760604972, NULL),
	(206, '01a2cb17-5e59-7586-af88-caa51dfe2396', 'Newsletter', 1, 'command', '{"branch":"city"}', 17, '2026-12-31 07:53:56.057263+00', NULL, '01a2cb17-5e59-7586-af88-caa51dfe2396', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(207, '01a2cb17-5e59-7641-8a19-744c8250009c', 'Newsletter', 1, 'command', '{"branch":"city"}', 17, '2026-12-31 07:53:56.057263+00', NULL, '01a2cb17-5e59-7641-8a19-744c8250009c', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(208, '01a2cb17-5e59-7666-90f8-4983b604836d', 'Newsletter', 1, 'command', '{"branch":"city"}', 17, '2026-12-31 07:53:56.057263+00', NULL, '01a2cb17-5e59-7666-90f8-4983b604836d', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(209, '01a2cb17-5e59-767e-984a-9fee8ac828ed', 'Newsletter', 1, 'command', '{"branch":"city"}', 17, '2026-12-31 07:53:56.057263+00', NULL, '01a2cb17-5e59-767e-984a-9fee8ac828ed', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(210, '01a2cb17-5e59-7698-850b-1cf6bf7fe3d1', 'Newsletter', 1, 'command', '{"branch":"village"}', 20, '2026-12-31 07:53:56.057263+00', NULL, '01a2cb17-5e59-7698-850b-1cf6bf7fe3d1', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(211, '01a2cb17-5e5b-7429-9d8b-c60eab106b02', 'Newsletter', 1, 'command', '{"branch":"board"}', 18, '2026-12-31 07:53:56.059195+00', NULL, '01a2cb17-5e5b-7429-9d8b-c60eab106b02', NULL, NULL, NULL, NULL, '{"priority":10}', NULL, NULL, NULL, NULL, NULL),
	(212, 'charged', 'Charge', 1, 'command', '{"member":"ann"}', 16, '2026-12-31 07:53:56.064108+00', NULL, 'charged', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '28925a8d0cfd904ee4412108a9c1d65f 0.0', 1475485133072489973, NULL),
	(214, 'limited', 'Charge', 1, 'command', '{"member":"bob"}', 16, '2026-12-31 07:53:56.109786+00', NULL, 'limited', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '268d05ff2425e9c76e64de38c5936a19 0.0', 1677702057744405295, NULL),
	(215, 'limited too', 'Charge', 1, 'command', '{"member":"cy"}', 15, '2026-12-31 07:53:56.109786+00', NULL, 'limited too', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '57a44e663b688e194914c0feee29b745 0.0', 1010629609604493664, NULL),
	(181, '01a2cb17-5ad1-700a-9c85-fefa1603a59a', 'DuesPaid', 1, 'event', '{"member":"ann","cents":100}', 28, '2026-12-31 07:53:55.152923+00', NULL, '01a2cb17-5ad1-700a-9c85-fefa1603a59a', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(182, 'ann joins', 'Join', 1, 'command', '{"member":"ann","email":"ann@example.com","fee":"9.50"}', 55, '2026-12-31 07:53:55.158976+00', NULL, 'ann joins', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '262a0713690e814b870ec1fee097cbbb 0.0', 2931889964997729021, NULL),
	(183, '01a2cb17-5ae9-7489-8b37-10d1e5f95311', 'postroom.workflows.club.collect_dues', 1, 'command', '{"kind":"due","id":"ann","run":"28ca29234d5144fb","step":1,"fair":"","text":"","subject":""}', 92, '2026-12-31 07:53:55.161651+00', NULL, 'receiving', 'receiving', 'club.collect_dues', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 10:53:55.161651+00'),
	(184, '01a2cb17-5af9-76cb-807a-32463e1b7423', 'Joined', 1, 'event', '{"email":"ann@example.com","fee":"9.50"}', 40, '2026-12-31 07:53:55.18006+00', NULL, 'ann joins', 'ann joins', 'club.join', NULL, NULL, NULL, 'Member/ann', 1, NULL, NULL, NULL),
	(185, 'bob joins', 'Join', 1, 'command', '{"member":"bob","email":"bob@example.com","fee":"100"}', 54, '2026-12-31 07:53:55.198184+00', NULL, 'bob joins', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'bb0eed2c3858dfc0f1f4d84a94a35c93 0.0', 2529135708610665064, NULL),
	(186, '01a2cb17-5b09-737b-9d10-30755f116e85', 'Joined', 1, 'event', '{"email":"bob@example.com","fee":"100"}', 39, '2026-12-31 07:53:55.205005+00', NULL, 'bob joins', 'bob joins', 'club.join', NULL, NULL, NULL, 'Member/bob', 1, NULL, NULL, NULL),
	(191, 'dee joins again', 'Join', 1, 'command', '{"member":"dee","email":"dee@example.org","fee":"30"}', 53, '2026-12-31 07:53:55.270853+00', NULL, 'dee joins again', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'b17df2c8f50ac00e43c07b62f2ab1c25 10800.0', 841048028815543550, '2026-12-31 10:53:55.271406+00'),
	(188, '01a2cb17-5b23-717c-b1d4-1c7151927691', 'Joined', 1, 'event', '{"email":null,"fee":"20"}', 25, '2026-12-31 07:53:55.23336+00', NULL, 'cy joins', 'cy joins', 'club.join', NULL, NULL, NULL, 'Member/cy', 1, NULL, NULL, NULL),
	(187, 'cy joins', 'Join', 1, 'command', '{"member":"cy","email":"","fee":"20"}', 37, '2026-12-31 07:53:55.224307+00', NULL, 'cy joins', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'erased', 4336892604488291288, NULL),
	(192, '01a2cb17-5c93-770f-8741-adc2d3e0a962', 'postroom.SubjectErased', 1, 'event', '{"kind":"member","id":"cy"}', 27, '2026-12-31 07:53:55.603353+00', 'operator', '01a2cb17-5c93-770f-8741-adc2d3e0a962', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(189, 'dee joins', 'Join', 1, 'command', '{"member":"dee","email":"","fee":"10"}', 38, '2026-12-31 07:53:55.249423+00', NULL, 'dee joins', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'erased', 931726266470250522, NULL),
	(190, '01a2cb17-5b3f-7c17-a5ab-eebd1290f34b', 'Joined', 1, 'event', '{"email":null,"fee":"10"}', 25, '2026-12-31 07:53:55.260911+00', NULL, 'dee joins', 'dee joins', 'club.join', NULL, NULL, NULL, 'Member/dee', 1, NULL, NULL, NULL),
	(199, 'aborted', 'Do', 1, 'command', '{"what":"aborted"}', 18, '2026-12-31 07:53:55.880244+00', NULL, 'aborted', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'aa5057816c3258ea782c3531ac0c7455 3600.0', 271771216051905266, '2026-12-31 08:53:55.884594+00'),
	(201, '01a2cb17-5db7-706d-98f4-1787ca1f9c55', 'CommandFailed', 1, 'event', '{"command_id":"01a2cb17-5d9c-7e4c-b234-b73cfc1aa3a3","command_name":"SetMotto","status":"failed","reason":"ConnectionError: The printer does not answer.","code":""}', 164, '2026-12-31 07:53:55.894942+00', NULL, '01a2cb17-5d9c-7e4c-b234-b73cfc1aa3a3', '01a2cb17-5d9c-7e4c-b234-b73cfc1aa3a3', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(204, 'aborting', 'Do', 1, 'command', '{"what":"aborted late"}', 23, '2026-12-31 07:53:56.040729+00', NULL, 'aborting', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'dd38a908381e2caf38b3bbacdc4eb131 0.0', 1127048486475030967, NULL),
	(205, 'withdrawing', 'Do', 1, 'command', '{"what":"withdrawn"}', 20, '2026-12-31 07:53:56.048643+00', NULL, 'withdrawing', NULL, NULL, NULL, NULL, '{"has_terms":true}', NULL, NULL, '3ffd1213e19d34c9b2d9d556eab3723a 0.0', 3903555452479179124, NULL),
	(213, '01a2cb17-5e7a-716f-96a3-4d5ec772bed0', 'Did', 1, 'event', '{"what":"charged ann"}', 22, '2026-12-31 07:53:56.089903+00', NULL, 'charged', 'charged', 'club.charge', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(216, '01a2cb17-5e99-736a-a3c7-297169c050d6', 'Visited', 1, 'event', '{"member":"ann"}', 16, '2026-12-31 07:53:56.121117+00', NULL, '01a2cb17-5e99-736a-a3c7-297169c050d6', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(217, '01a2cb17-5e99-742a-ac5e-400b608d1c04', 'Visited', 1, 'event', '{"member":"bob"}', 16, '2026-12-31 07:53:56.121117+00', NULL, '01a2cb17-5e99-742a-ac5e-400b608d1c04', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(218, 'running', 'Deposit', 1, 'command', '{"account":"bob","amount":"13.00"}', 34, '2026-12-31 07:53:58.578356+00', NULL, 'running', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '32b44106bce35439d68149fa5a80c142 0.0', 3891443654567114773, NULL),
	(219, '01a2cb17-6936-737b-a402-048ef3b1978a', 'Deposited', 1, 'event', '{"amount":"7.00"}', 17, '2026-12-31 07:53:58.83805+00', 'teller', '01a2cb17-6936-737b-a402-048ef3b1978a', NULL, NULL, NULL, NULL, NULL, 'Account/ada', 7, NULL, NULL, NULL),
	(220, 'queued', 'Deposit', 1, 'command', '{"account":"ada","amount":"11.00"}', 34, '2026-12-31 07:53:58.851204+00', NULL, 'queued', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'daa0d27ba13e0d3d8295c0809ed3a351 0.0', 1435957487514501104, NULL),
	(221, 'delayed', 'Deposit', 1, 'command', '{"account":"ada","amount":"12.00"}', 34, '2026-12-31 07:53:58.886269+00', NULL, 'delayed', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'defbc729657f850f9f3ad71502fb5244 86400.0', 116404920357655115, '2027-01-01 07:53:58.888885+00'),
	(222, 'withdrawn', 'Deposit', 1, 'command', '{"account":"ada","amount":"99.00"}', 34, '2026-12-31 07:53:58.894893+00', NULL, 'withdrawn', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '38018e347d290b7ea93516750d603c1f 86400.0', 513507028085172199, '2027-01-01 07:53:58.895731+00'),
	(223, 'unaddressed', 'Reorder', 1, 'command', '{"item":"cup"}', 14, '2026-12-31 07:53:58.911798+00', NULL, 'unaddressed', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '318b851f12de6ecd7f55078069a11818 0.0', 2016248177700341893, NULL),
	(224, 'unsent', 'postroom.remote_step.shop', 1, 'command', '{"task":"run","slip_id":null,"document":{"price":"39.90","stamps":[]},"kind":"Parcel","version":1,"plan":"53974e2a49b3b632850d0e478b8e21f1"}', 140, '2026-12-31 07:53:58.923451+00', NULL, 'unsent', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '31739b6e50d564f0b5c4362239e7c39c 0.0', 3113073685052607382, NULL),
	(225, 'replaced', 'Do', 1, 'command', '{"what":"replaced"}', 19, '2026-12-31 07:53:59.03494+00', NULL, 'replaced', NULL, NULL, NULL, NULL, '{"has_terms":true}', NULL, NULL, 'bbabef993df2b6f52ad9bee0c8d6f170 7200.0', 4042037632181915881, '2026-12-31 09:53:59.039167+00'),
	(226, 'kept', 'Do', 1, 'command', '{"what":"kept"}', 15, '2026-12-31 07:53:59.057283+00', NULL, 'kept', NULL, NULL, NULL, NULL, '{"has_terms":true}', NULL, NULL, '98c843f5731469c5fbf3b25d3ef80e94 10800.0', 4220804339171228932, '2026-12-31 10:53:59.058349+00'),
	(227, 'to be moved', 'Do', 1, 'command', '{"what":"to be moved"}', 22, '2026-12-31 07:53:59.081581+00', NULL, 'to be moved', NULL, NULL, NULL, NULL, '{"has_terms":true}', NULL, NULL, '83de46a914c1a0ca37b7a86d657debc2 10800.0', 243941250363004013, '2026-12-31 10:53:59.082633+00'),
	(228, '01a2cb17-6a35-7024-bdd4-a262dbf777c6', 'Do', 1, 'command', '{"what":"replacing"}', 20, '2026-12-31 07:53:59.09291+00', NULL, '01a2cb17-6a35-7024-bdd4-a262dbf777c6', NULL, NULL, NULL, NULL, '{"has_terms":true}', NULL, NULL, NULL, NULL, '2026-12-31 09:53:59.093485+00'),
	(229, '01a2cb17-6a47-79ea-be69-25ce6cbb44f2', 'CommandFailed', 1, 'event', '{"command_id":"aborting","command_name":"Do","status":"rejected","reason":"Too late.","code":"aborted"}', 103, '2026-12-31 07:53:59.111491+00', NULL, 'aborting', 'aborting', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(230, '01a2cb17-6a50-7e06-8938-dff41ef2f38b', 'Newsletter', 1, 'command', '{"branch":"chair"}', 18, '2026-12-31 07:53:59.120792+00', NULL, '01a2cb17-6a50-7e06-8938-dff41ef2f38b', NULL, NULL, NULL, NULL, '{"priority":20}', NULL, NULL, NULL, NULL, NULL),
	(231, '01a2cb17-6a5b-73ca-9ce3-df6818d771db', 'Join', 1, 'command', '{"member":"eve","email":"eve@example.com","fee":"15"}', 53, '2026-12-31 07:53:59.131116+00', NULL, '01a2cb17-6a5b-73ca-9ce3-df6818d771db', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);

INSERT INTO postroom.migrations VALUES
	(2);

INSERT INTO postroom.named_timers VALUES
	('kept', 226, '2026-12-31 07:53:59.039167+00'),
	('moved', 227, '2026-12-31 07:53:59.082633+00'),
	('due', 228, '2026-12-31 07:53:56.049156+00');

INSERT INTO postroom.outcomes VALUES
	(9, 7, 'club.import_row', 'done', 1, '{}', NULL, NULL, '0', '2026-12-31 07:53:52.715904+00', NULL),
	(10, 8, 'club.import_row', 'done', 1, '{}', NULL, NULL, '1', '2026-12-31 07:53:52.715904+00', NULL),
	(11, 9, 'club.import_row', 'done', 1, '{}', NULL, NULL, '2', '2026-12-31 07:53:52.715904+00', NULL),
	(12, 10, 'club.import_row', 'done', 1, '{}', NULL, NULL, '3', '2026-12-31 07:53:52.715904+00', NULL),
	(13, 11, 'club.import_row', 'done', 1, '{}', NULL, NULL, '4', '2026-12-31 07:53:52.715904+00', NULL),
	(14, 12, 'club.import_row', 'done', 1, '{}', NULL, NULL, '5', '2026-12-31 07:53:52.715904+00', NULL),
	(15, 13, 'club.import_row', 'done', 1, '{}', NULL, NULL, '6', '2026-12-31 07:53:52.715904+00', NULL),
	(16, 14, 'club.import_row', 'done', 1, '{}', NULL, NULL, '7', '2026-12-31 07:53:52.715904+00', NULL),
	(17, 15, 'club.import_row', 'done', 1, '{}', NULL, NULL, '8', '2026-12-31 07:53:52.715904+00', NULL),
	(18, 16, 'club.import_row', 'done', 1, '{}', NULL, NULL, '9', '2026-12-31 07:53:52.715904+00', NULL),
	(19, 17, 'club.import_row', 'done', 1, '{}', NULL, NULL, '10', '2026-12-31 07:53:52.715904+00', NULL),
	(20, 18, 'club.import_row', 'done', 1, '{}', NULL, NULL, '11', '2026-12-31 07:53:52.715904+00', NULL),
	(21, 19, 'club.import_row', 'done', 1, '{}', NULL, NULL, '12', '2026-12-31 07:53:52.715904+00', NULL),
	(22, 20, 'club.import_row', 'done', 1, '{}', NULL, NULL, '13', '2026-12-31 07:53:52.715904+00', NULL),
	(23, 21, 'club.import_row', 'done', 1, '{}', NULL, NULL, '14', '2026-12-31 07:53:52.715904+00', NULL),
	(24, 22, 'club.import_row', 'done', 1, '{}', NULL, NULL, '15', '2026-12-31 07:53:52.715904+00', NULL),
	(25, 23, 'club.import_row', 'done', 1, '{}', NULL, NULL, '16', '2026-12-31 07:53:52.715904+00', NULL),
	(26, 24, 'club.import_row', 'done', 1, '{}', NULL, NULL, '17', '2026-12-31 07:53:52.715904+00', NULL),
	(27, 25, 'club.import_row', 'done', 1, '{}', NULL, NULL, '18', '2026-12-31 07:53:52.715904+00', NULL),
	(28, 26, 'club.import_row', 'done', 1, '{}', NULL, NULL, '19', '2026-12-31 07:53:52.715904+00', NULL),
	(29, 27, 'club.import_row', 'done', 1, '{}', NULL, NULL, '20', '2026-12-31 07:53:52.715904+00', NULL),
	(30, 28, 'club.import_row', 'done', 1, '{}', NULL, NULL, '21', '2026-12-31 07:53:52.715904+00', NULL),
	(31, 29, 'club.import_row', 'done', 1, '{}', NULL, NULL, '22', '2026-12-31 07:53:52.715904+00', NULL),
	(32, 30, 'club.import_row', 'done', 1, '{}', NULL, NULL, '23', '2026-12-31 07:53:52.715904+00', NULL),
	(33, 31, 'club.import_row', 'done', 1, '{}', NULL, NULL, '24', '2026-12-31 07:53:52.715904+00', NULL),
	(34, 32, 'club.import_row', 'done', 1, '{}', NULL, NULL, '25', '2026-12-31 07:53:52.715904+00', NULL),
	(35, 33, 'club.import_row', 'done', 1, '{}', NULL, NULL, '26', '2026-12-31 07:53:52.715904+00', NULL),
	(36, 34, 'club.import_row', 'done', 1, '{}', NULL, NULL, '27', '2026-12-31 07:53:52.715904+00', NULL),
	(37, 35, 'club.import_row', 'done', 1, '{}', NULL, NULL, '28', '2026-12-31 07:53:52.715904+00', NULL),
	(38, 36, 'club.import_row', 'done', 1, '{}', NULL, NULL, '29', '2026-12-31 07:53:52.715904+00', NULL),
	(50, 47, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:53:52.762647+00', NULL),
	(52, 48, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:53:52.762647+00', NULL),
	(54, 49, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:53:52.762647+00', NULL),
	(56, 50, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:53:52.762647+00', NULL),
	(58, 51, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:53:52.762647+00', NULL),
	(60, 52, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:53:52.762647+00', NULL),
	(62, 53, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:53:52.762647+00', NULL),
	(64, 54, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:53:52.762647+00', NULL),
	(66, 55, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:53:52.762647+00', NULL),
	(68, 56, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:53:52.762647+00', NULL),
	(70, 57, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:53:52.762647+00', NULL),
	(72, 58, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:53:52.762647+00', NULL),
	(74, 59, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:53:52.762647+00', NULL),
	(76, 60, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:53:52.762647+00', NULL),
	(78, 61, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:53:52.762647+00', NULL),
	(80, 62, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:53:52.762647+00', NULL),
	(82, 63, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:53:52.762647+00', NULL),
	(84, 64, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:53:52.762647+00', NULL),
	(86, 65, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:53:52.762647+00', NULL),
	(88, 66, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:53:52.762647+00', NULL),
	(90, 67, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:53:52.762647+00', NULL),
	(92, 68, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:53:52.762647+00', NULL),
	(94, 69, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:53:52.762647+00', NULL),
	(96, 70, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:53:52.762647+00', NULL),
	(98, 71, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:53:52.762647+00', NULL),
	(100, 72, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:53:52.762647+00', NULL),
	(102, 73, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:53:52.762647+00', NULL),
	(104, 74, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:53:52.762647+00', NULL),
	(106, 75, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:53:52.762647+00', NULL),
	(108, 76, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:53:52.762647+00', NULL),
	(124, 86, 'shop.deposit', 'done', 1, '{bob}', NULL, NULL, '1', '2026-12-31 07:53:54.120305+00', NULL),
	(128, 89, 'Checkout', 'done', 1, '{"postroom:saga:Checkout:paid in time"}', NULL, NULL, NULL, '2026-12-31 07:53:54.310048+00', NULL),
	(129, 90, 'Checkout', 'done', 1, '{"postroom:saga:Checkout:never paid"}', NULL, NULL, NULL, '2026-12-31 07:53:54.310048+00', NULL),
	(131, 92, 'app://reserve', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-31 07:53:54.344235+00', NULL),
	(132, 93, 'app://reserve', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-31 07:53:54.344235+00', NULL),
	(133, 94, 'app://reserve', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-31 07:53:54.344235+00', NULL),
	(134, 95, 'app://reserve', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-31 07:53:54.344235+00', NULL),
	(139, 98, 'app://pick', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-31 07:53:54.403033+00', NULL),
	(142, 101, 'postroom.remote_step', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-31 07:53:54.403033+00', NULL),
	(140, 99, 'app://pick', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-31 07:53:54.403033+00', NULL),
	(141, 100, 'app://pick', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-31 07:53:54.403033+00', NULL),
	(161, 113, 'club.book', 'done', 1, '{}', NULL, NULL, '"BUS"', '2026-12-31 07:53:54.951455+00', NULL),
	(163, 114, 'club.outing', 'done', 1, '{postroom:workflow:club.outing:lake}', NULL, NULL, NULL, '2026-12-31 07:53:54.960964+00', NULL),
	(164, 115, 'club.book', 'done', 1, '{}', NULL, NULL, '"COOK"', '2026-12-31 07:53:54.963247+00', NULL),
	(167, 117, 'club.outing', 'done', 1, '{postroom:workflow:club.outing:ball}', NULL, NULL, NULL, '2026-12-31 07:53:54.977671+00', NULL),
	(168, 118, 'club.book', 'done', 1, '{}', NULL, NULL, '"BAND"', '2026-12-31 07:53:54.982779+00', NULL),
	(170, 119, 'club.outing', 'done', 1, '{postroom:workflow:club.outing:ball}', NULL, NULL, NULL, '2026-12-31 07:53:54.989611+00', NULL),
	(171, 120, 'club.book', 'done', 1, '{}', NULL, NULL, '"CHOIR"', '2026-12-31 07:53:54.996608+00', NULL),
	(173, 121, 'club.outing', 'done', 1, '{postroom:workflow:club.outing:ball}', NULL, NULL, NULL, '2026-12-31 07:53:55.002016+00', NULL),
	(174, 122, 'club.book', 'rejected', 1, '{}', 'It is not for rent.', 'taken', NULL, '2026-12-31 07:53:55.009638+00', NULL),
	(176, 123, 'club.outing', 'done', 1, '{postroom:workflow:club.outing:ball}', NULL, NULL, NULL, '2026-12-31 07:53:55.035618+00', NULL),
	(177, 124, 'club.unbook', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-31 07:53:55.060319+00', NULL),
	(179, 125, 'club.outing', 'done', 1, '{postroom:workflow:club.outing:ball}', NULL, NULL, NULL, '2026-12-31 07:53:55.085477+00', NULL),
	(181, 127, 'club.collect_dues', 'done', 1, '{postroom:workflow:club.collect_dues:ann}', NULL, NULL, NULL, '2026-12-31 07:53:55.182873+00', NULL),
	(182, 128, 'club.join', 'done', 1, '{ann}', NULL, NULL, NULL, '2026-12-31 07:53:55.194437+00', NULL),
	(185, 129, 'club.join', 'done', 1, '{bob}', NULL, NULL, NULL, '2026-12-31 07:53:55.209626+00', NULL),
	(187, 130, 'club.join', 'done', 1, '{cy}', NULL, NULL, NULL, '2026-12-31 07:53:55.235461+00', NULL),
	(189, 131, 'club.join', 'done', 1, '{dee}', NULL, NULL, NULL, '2026-12-31 07:53:55.264277+00', NULL),
	(199, 0, '', 'cancelled', 0, NULL, 'Sent by mistake.', 'aborted', NULL, '2026-12-31 07:53:55.890419+00', NULL),
	(198, 135, 'club.set_motto', 'done', 1, '{motto}', NULL, NULL, NULL, '2026-12-31 07:53:56.00432+00', NULL),
	(212, 146, 'club.charge', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-31 07:53:56.092609+00', NULL),
	(205, 139, 'club.do', 'cancelled', 0, '{}', 'Its timer was replaced or cancelled.', 'withdrawn', NULL, '2026-12-31 07:53:59.09623+00', NULL),
	(204, 138, 'club.do', 'cancelled', 0, '{}', 'Too late.', 'aborted', NULL, '2026-12-31 07:53:59.113367+00', NULL);

INSERT INTO postroom.paused_handlers VALUES
	('shop.print_label'),
	('club.do'),
	('club.newsletter');

INSERT INTO postroom.position_gaps VALUES
	(0, 0, 1798703632434398);

INSERT INTO postroom.process_states VALUES
	('workflow_history', '20cd3f268dcf5703/0', 3721099090707411914, 1, '', '[[4258411265456470001,1798703632673849,["start",-1,"Import",1,"{\"file\":\"members.csv\"}","fanning out","",["2026-12-31T07:53:52.621410+00:00",null,"fanning out",null,null,{},null]],[["","call","ImportRow",1,1,"{\"number\":0}","01a2cb17-512a-7391-8f7f-5222e12907fc"],["","call","ImportRow",2,1,"{\"number\":1}","01a2cb17-512a-74e8-8dad-207aec6cdacb"],["","call","ImportRow",3,1,"{\"number\":2}","01a2cb17-512a-753b-a19e-e5079d9837fc"],["","call","ImportRow",4,1,"{\"number\":3}","01a2cb17-512a-7575-8413-0bb4f5d10418"],["","call","ImportRow",5,1,"{\"number\":4}","01a2cb17-512a-75b7-a73b-dae6b4aa4e89"],["","call","ImportRow",6,1,"{\"number\":5}","01a2cb17-512a-75e3-b76c-03d2eb7a9503"],["","call","ImportRow",7,1,"{\"number\":6}","01a2cb17-512a-7610-b41c-5464d413eec9"],["","call","ImportRow",8,1,"{\"number\":7}","01a2cb17-512a-763a-a352-f88e4179b2a3"],["","call","ImportRow",9,1,"{\"number\":8}","01a2cb17-512a-7664-af24-f23475f6c77e"],["","call","ImportRow",10,1,"{\"number\":9}","01a2cb17-512a-768e-be4e-f53c5b9c0161"],["","call","ImportRow",11,1,"{\"number\":10}","01a2cb17-512a-76b3-b4f3-12fe4b4f4b12"],["","call","ImportRow",12,1,"{\"number\":11}","01a2cb17-512a-76e4-a591-4d6845d697ce"],["","call","ImportRow",13,1,"{\"number\":12}","01a2cb17-512a-770d-a3ea-91f0cf76acc4"],["","call","ImportRow",14,1,"{\"number\":13}","01a2cb17-512a-7734-940d-4d14e469d7fa"],["","call","ImportRow",15,1,"{\"number\":14}","01a2cb17-512a-7760-aaab-3b932e837aee"],["","call","ImportRow",16,1,"{\"number\":15}","01a2cb17-512a-7786-a082-c9dc88261f6d"],["","call","ImportRow",17,1,"{\"number\":16}","01a2cb17-512a-77b7-9476-eaef595d13e4"],["","call","ImportRow",18,1,"{\"number\":17}","01a2cb17-512a-77ea-a906-2dbba6aa77c2"],["","call","ImportRow",19,1,"{\"number\":18}","01a2cb17-512a-7811-b398-7f520d437811"],["","call","ImportRow",20,1,"{\"number\":19}","01a2cb17-512a-7839-881f-7125884361f0"],["","call","ImportRow",21,1,"{\"number\":20}","01a2cb17-512a-7862-9ba3-c821a92ed283"],["","call","ImportRow",22,1,"{\"number\":21}","01a2cb17-512a-788b-a843-ef4586eda799"],["","call","ImportRow",23,1,"{\"number\":22}","01a2cb17-512a-78b5-82c7-a79909f32c43"],["","call","ImportRow",24,1,"{\"number\":23}","01a2cb17-512a-78db-8520-208800c1f04d"],["","call","ImportRow",25,1,"{\"number\":24}","01a2cb17-512a-790b-9456-800fbc7c96a3"],["","call","ImportRow",26,1,"{\"number\":25}","01a2cb17-512a-7935-9d05-2b7872038334"],["","call","ImportRow",27,1,"{\"number\":26}","01a2cb17-512a-795b-abf6-cbdfdf1c7527"],["","call","ImportRow",28,1,"{\"number\":27}","01a2cb17-512a-7981-8362-7dffe451191f"],["","call","ImportRow",29,1,"{\"number\":28}","01a2cb17-512a-79a7-bd8f-0c30481ecc78"],["","call","ImportRow",30,1,"{\"number\":29}","01a2cb17-512a-79cd-adfd-bad147bab3e8"],["","call","ImportRow",31,1,"{\"number\":30}","01a2cb17-512a-7a06-9d01-8bf014325955"],["","call","ImportRow",32,1,"{\"number\":31}","01a2cb17-512a-7a37-adc9-593f91f6ebe6"],["","call","ImportRow",33,1,"{\"number\":32}","01a2cb17-512a-7a61-9936-ff8a4cad3e9d"],["","call","ImportRow",34,1,"{\"number\":33}","01a2cb17-512a-7a89-b501-88e4a5d7b7f8"],["","call","ImportRow",35,1,"{\"number\":34}","01a2cb17-512a-7abc-a554-e0c4a4c96eb5"],["","call","ImportRow",36,1,"{\"number\":35}","01a2cb17-512a-7ae5-946f-62d57fc9de73"],["","call","ImportRow",37,1,"{\"number\":36}","01a2cb17-512a-7b0b-af58-bdf875976cd8"],["","call","ImportRow",38,1,"{\"number\":37}","01a2cb17-512a-7b3b-a115-995fe61d8c64"],["","call","ImportRow",39,1,"{\"number\":38}","01a2cb17-512a-7b64-9573-0bb424fa09f3"],["","call","ImportRow",40,1,"{\"number\":39}","01a2cb17-512a-7b8e-b66d-6476a749cdba"]],[],[]],[579433161464727576,1798703632750237,["done",0,"ImportRow",0,"0","","",null],[],[],[]],[1112559557286056013,1798703632755010,["done",1,"ImportRow",0,"1","","",null],[],[],[]],[1420280039843801226,1798703632755211,["done",2,"ImportRow",0,"2","","",null],[],[],[]],[4419346497818876150,1798703632755320,["done",3,"ImportRow",0,"3","","",null],[],[],[]],[819651528190122101,1798703632755403,["done",4,"ImportRow",0,"4","","",null],[],[],[]],[4024289431870728271,1798703632755481,["done",5,"ImportRow",0,"5","","",null],[],[],[]]]', 'fanning out', '2026-12-31 07:53:52.762647+00', DEFAULT),
	('workflow:club.import_file', 'members.csv', 2299567361392893495, 1, 'running', '{"run":"20cd3f268dcf5703","command":"fanning out","command_name":"Import","mark":2662129578326084092,"turns":31,"size":6254,"has_unsent":false,"pages":1,"tail_turns":24,"cancellations":0,"calls":{"ImportRow":{"done":30,"rejected":0,"pending":10}},"waiting_for":["10 calls of ImportRow"],"result":null,"reason":"","code":"","has_diverged":false,"tail":[[1170497458366876679,1798703632755588,["done",6,"ImportRow",0,"6","","",null],[],[],[]],[497140540904352003,1798703632755660,["done",7,"ImportRow",0,"7","","",null],[],[],[]],[416669285991859484,1798703632755728,["done",8,"ImportRow",0,"8","","",null],[],[],[]],[4451951793114990860,1798703632755794,["done",9,"ImportRow",0,"9","","",null],[],[],[]],[4161124426682685634,1798703632755863,["done",10,"ImportRow",0,"10","","",null],[],[],[]],[1198848211484622601,1798703632755939,["done",11,"ImportRow",0,"11","","",null],[],[],[]],[3780275362870574539,1798703632756011,["done",12,"ImportRow",0,"12","","",null],[],[],[]],[4357472888678578675,1798703632756079,["done",13,"ImportRow",0,"13","","",null],[],[],[]],[3742144706521549322,1798703632756146,["done",14,"ImportRow",0,"14","","",null],[],[],[]],[2047467344070332813,1798703632756215,["done",15,"ImportRow",0,"15","","",null],[],[],[]],[2354597495946428189,1798703632756290,["done",16,"ImportRow",0,"16","","",null],[],[],[]],[1709035777283846691,1798703632760236,["done",17,"ImportRow",0,"17","","",null],[],[],[]],[2458993980101114237,1798703632760696,["done",18,"ImportRow",0,"18","","",null],[],[],[]],[3495171302933334256,1798703632760828,["done",19,"ImportRow",0,"19","","",null],[],[],[]],[473834384146972925,1798703632760913,["done",20,"ImportRow",0,"20","","",null],[],[],[]],[190455660574358790,1798703632760992,["done",21,"ImportRow",0,"21","","",null],[],[],[]],[492206214148359961,1798703632761064,["done",22,"ImportRow",0,"22","","",null],[],[],[]],[3126801172744264017,1798703632761131,["done",23,"ImportRow",0,"23","","",null],[],[],[]],[4421348440611842760,1798703632761202,["done",24,"ImportRow",0,"24","","",null],[],[],[]],[4380723044106515821,1798703632761270,["done",25,"ImportRow",0,"25","","",null],[],[],[]],[1184697147731442984,1798703632761339,["done",26,"ImportRow",0,"26","","",null],[],[],[]],[4564996984720814960,1798703632761417,["done",27,"ImportRow",0,"27","","",null],[],[],[]],[1966865644147387660,1798703632761785,["done",28,"ImportRow",0,"28","","",null],[],[],[]],[2662129578326084092,1798703632761894,["done",29,"ImportRow",0,"29","","",null],[],[],[]]]}', 'fanning out', '2026-12-31 07:53:52.762647+00', DEFAULT),
	('workflow:club.outing', 'long ago', 411155045861292586, 1, 'pruned', '{}', 'pruned run', '2026-12-31 07:53:52.606577+00', DEFAULT),
	('schedule', 'club/hourly', 3253217694888809656, 1, 'due 2026-12-31 08:00:00.000000+00:00', '{"periods":[{"definition":{"recurrence":{"cron":"0 * * * *","tz":"Europe/Berlin","every":0.0},"missed":"all","overlap":false,"message":"Report","version":1,"kind":"command","payload":"{\"name\":\"hourly\"}"},"next_at":"2026-12-31T08:00:00Z","until":null}],"declarers":[{"worker":"01a2cb17-590c-7f76-a8f1-f2e2dbdd6b16","started_at":"2026-12-31T07:53:54.730947Z","definition":{"recurrence":{"cron":"0 * * * *","tz":"Europe/Berlin","every":0.0},"missed":"all","overlap":false,"message":"Report","version":1,"kind":"command","payload":"{\"name\":\"hourly\"}"}}],"paused":false,"missed":0,"last_at":null,"last_id":null,"last_sent_at":null,"blocked_since":null,"retry_at":null,"timer":"01a2cb17-504f-7ace-a560-dbab484a6231"}', '', '2026-12-31 07:53:54.751593+00', DEFAULT),
	('saga:Checkout', 'long ago', 2664514690936103812, 1, 'pruned', '{}', '01a2cb17-5435-7c62-be3a-6d671899c5e0', '2026-12-31 07:53:53.605368+00', DEFAULT),
	('saga:Checkout', 'paid in time', 3641971297262470795, 1, 'running', '{"state":{"steps":["ordered"]},"run":"66508aed8cc9","timeouts":["01a2cb17-5783-7b57-984e-387970bc273b"],"parents":{}}', 'paused', '2026-12-31 07:53:54.310048+00', DEFAULT),
	('saga:Checkout', 'never paid', 4547430638442355290, 1, 'running', '{"state":{"steps":["ordered"]},"run":"2473dc36889d","timeouts":["01a2cb17-5783-7ef4-a84a-738489c6a228"],"parents":{}}', '01a2cb17-5739-786e-8629-2213ba2d7e77', '2026-12-31 07:53:54.310048+00', DEFAULT),
	('slip', 'answered', 1345159057130801331, 1, 'held', '{"id":"answered","document":{"data":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel"},"routes":[{"uri":"app://reserve","completed_at":"2026-12-31T07:53:54.342884Z"},{"uri":"app://pick"},{"uri":"app://ship"}],"on_error":null,"on_complete":null,"origin":{"correlation_id":"answered","actor":null,"headers":{},"sagas":{"saga_id":null,"sagas":{}}},"step":"01a2cb17-57df-7e2c-8446-78663da25ed1","cause":"01a2cb17-57a7-7024-90e8-c167c84231c1","status":"held","undos":[{"uri":"app://reserve","completed":true}],"item":{"id":"01a2cb17-57df-7ced-a35e-fbd51f81b405","title":"Pick a parcel","form":{"type":"object","properties":{"bin":{"type":"integer","title":"Bin"}},"required":["bin"],"additionalProperties":false,"title":"Picked"},"form_name":"Picked","assignee":"pickers","deadline":"2027-01-07T07:53:54.399746Z","created_at":"2026-12-31T07:53:54.399746Z","claimed_by":"picker"},"history":[{"at":"2026-12-31T07:53:54.241993Z","action":"started"},{"at":"2026-12-31T07:53:54.342884Z","action":"done","uri":"app://reserve"},{"at":"2026-12-31T07:53:54.399746Z","action":"held","uri":"app://pick","detail":"Pick a parcel"},{"at":"2026-12-31T07:53:54.435123Z","action":"claimed","uri":"app://pick","actor":"picker"}],"app":"shop"}', 'answered', '2026-12-31 07:53:54.436043+00', DEFAULT),
	('work_item', '01a2cb17-57df-7ced-a35e-fbd51f81b405', 1412975706395655528, 1, 'open', '{"slip_id":"answered","entries":4,"uri":"app://pick","assignee":"pickers","claimed_by":"picker"}', 'answered', '2026-12-31 07:53:54.436043+00', DEFAULT),
	('forward', 'addressed', 2076592855100578005, 1, 'sent', '{"to": "partner://east"}', 'addressed', '2026-12-31 07:53:54.534439+00', DEFAULT),
	('work_item', '01a2cb17-57e2-70ed-892b-f3b64dd72150', 2912888920466958338, 1, 'open', '{"slip_id":"cancelled","entries":3,"uri":"app://pick","assignee":"pickers","claimed_by":null}', 'cancelled', '2026-12-31 07:53:54.403033+00', DEFAULT),
	('work_item', '01a2cb17-57e2-742d-9d66-ff1f112664f1', 3154413142510781991, 1, 'open', '{"slip_id":"missed","entries":3,"uri":"app://pick","assignee":"pickers","claimed_by":null}', 'missed', '2026-12-31 07:53:54.403033+00', DEFAULT),
	('slip', 'at customs', 4423654119215955976, 1, 'running', '{"id":"at customs","document":{"data":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel"},"routes":[{"uri":"app://reserve","completed_at":"2026-12-31T07:53:54.343525Z"},{"uri":"partner://customs"},{"uri":"app://ship"}],"on_error":null,"on_complete":null,"origin":{"correlation_id":"at customs","actor":null,"headers":{},"sagas":{"saga_id":null,"sagas":{}}},"step":null,"cause":"01a2cb17-57a7-79ec-bc1f-f4151dbc8188","undos":[{"uri":"app://reserve","completed":true},{"uri":"partner://customs","completed":false,"call":"2b4980f75358bef16a61fe19c8873f6d"}],"history":[{"at":"2026-12-31T07:53:54.277590Z","action":"started"},{"at":"2026-12-31T07:53:54.343525Z","action":"done","uri":"app://reserve"},{"at":"2026-12-31T07:53:54.401744Z","action":"sent","uri":"partner://customs"}],"call":{"secret":"tnKwaT1CV_DY1dnkPS5Xb9mPYyLFSxH1","since":"2026-12-31T07:53:54.343525Z"},"calls":{"2b4980f75358bef16a61fe19c8873f6d":false},"app":"shop"}', 'at customs', '2026-12-31 07:53:54.403033+00', DEFAULT),
	('slip', 'cancelled', 3788357565565478128, 1, 'held', '{"id":"cancelled","document":{"data":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel"},"routes":[{"uri":"app://reserve","completed_at":"2026-12-31T07:53:54.343247Z"},{"uri":"app://pick"},{"uri":"app://ship"}],"on_error":null,"on_complete":null,"origin":{"correlation_id":"cancelled","actor":null,"headers":{},"sagas":{"saga_id":null,"sagas":{}}},"step":"01a2cb17-57e2-719d-ad04-2695ab0c3188","cause":"01a2cb17-57a7-74b2-a031-32902743dbde","status":"held","undos":[{"uri":"app://reserve","completed":true}],"item":{"id":"01a2cb17-57e2-70ed-892b-f3b64dd72150","title":"Pick a parcel","form":{"type":"object","properties":{"bin":{"type":"integer","title":"Bin"}},"required":["bin"],"additionalProperties":false,"title":"Picked"},"form_name":"Picked","assignee":"pickers","deadline":"2027-01-07T07:53:54.402033Z","created_at":"2026-12-31T07:53:54.402033Z"},"history":[{"at":"2026-12-31T07:53:54.254963Z","action":"started"},{"at":"2026-12-31T07:53:54.343247Z","action":"done","uri":"app://reserve"},{"at":"2026-12-31T07:53:54.402033Z","action":"held","uri":"app://pick","detail":"Pick a parcel"}],"app":"shop"}', 'cancelled', '2026-12-31 07:53:54.403033+00', DEFAULT),
	('slip', 'missed', 2376409399507750881, 1, 'held', '{"id":"missed","document":{"data":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel"},"routes":[{"uri":"app://reserve","completed_at":"2026-12-31T07:53:54.343411Z"},{"uri":"app://pick"},{"uri":"app://ship"}],"on_error":null,"on_complete":null,"origin":{"correlation_id":"missed","actor":null,"headers":{},"sagas":{"saga_id":null,"sagas":{}}},"step":"01a2cb17-57e2-7476-845a-a209c88ca498","cause":"01a2cb17-57a7-7707-bdce-eb8c613a2912","status":"held","undos":[{"uri":"app://reserve","completed":true}],"item":{"id":"01a2cb17-57e2-742d-9d66-ff1f112664f1","title":"Pick a parcel","form":{"type":"object","properties":{"bin":{"type":"integer","title":"Bin"}},"required":["bin"],"additionalProperties":false,"title":"Picked"},"form_name":"Picked","assignee":"pickers","deadline":"2027-01-07T07:53:54.402249Z","created_at":"2026-12-31T07:53:54.402249Z"},"history":[{"at":"2026-12-31T07:53:54.263361Z","action":"started"},{"at":"2026-12-31T07:53:54.343411Z","action":"done","uri":"app://reserve"},{"at":"2026-12-31T07:53:54.402249Z","action":"held","uri":"app://pick","detail":"Pick a parcel"}],"app":"shop"}', 'missed', '2026-12-31 07:53:54.403033+00', DEFAULT),
	('workflow:club.trial', 'ann', 966662022568532952, 1, 'running', '{"run":"147d7d667f041ea3","command":"sleeping","command_name":"Trial","mark":3874529945644194556,"turns":1,"size":260,"has_unsent":false,"pages":0,"tail_turns":1,"cancellations":0,"calls":{},"waiting_for":["the end of a sleep, at 2026-12-31 10:53:54 UTC"],"result":null,"reason":"","code":"","has_diverged":false,"tail":[[3874529945644194556,1798703634820209,["start",-1,"Trial",1,"{\"member\":\"ann\"}","sleeping","",["2026-12-31T07:53:54.757379+00:00",null,"sleeping",null,null,{},null]],[["","sleep","",1,1,"{\"seconds\":10800.0}","01a2cb17-598d-79c6-bcff-5a31cb09953c"]],[],[]]]}', 'sleeping', '2026-12-31 07:53:54.84329+00', DEFAULT),
	('work_item', '01a2cb17-59ad-7943-9d39-9bb2942d6332', 871321503023656771, 1, 'open', '{"assignee":"board","claimed_by":null,"uri":"workflow:club.refund","workflow_id":"ann","address":["club.refund","ann","37fb70aed66d0574",0,""],"origin":"asking","headers":{},"item":{"id":"01a2cb17-59ad-7943-9d39-9bb2942d6332","title":"Approve a refund","form":{"type":"object","properties":{"approved":{"type":"boolean","title":"Approved"}},"required":["approved"],"additionalProperties":false,"title":"Verdict"},"form_name":"Verdict","assignee":"board","deadline":null,"created_at":"2026-12-31T07:53:54.857277Z","claimed_by":null,"reason":null,"answer":null,"excluded":["ann"],"submission":""},"document":{"member":"ann"},"timer":null,"cause":"","decision":null}', 'asking', '2026-12-31 07:53:54.862637+00', DEFAULT),
	('workflow:club.refund', 'ann', 4245236958265403673, 1, 'running', '{"run":"37fb70aed66d0574","command":"asking","command_name":"Refund","mark":4436487309627332860,"turns":1,"size":368,"has_unsent":false,"pages":0,"tail_turns":1,"cancellations":0,"calls":{},"waiting_for":["an answer to ''Approve a refund''"],"result":null,"reason":"","code":"","has_diverged":false,"tail":[[4436487309627332860,1798703634857277,["start",-1,"Refund",1,"{\"member\":\"ann\"}","asking","",["2026-12-31T07:53:54.839770+00:00","ann","asking",null,null,{},null]],[["","ask","",1,1,"{\"title\":\"Approve a refund\",\"form\":\"Verdict\",\"assignee\":\"board\",\"excluded\":[\"ann\"],\"document\":{\"member\":\"ann\"}}","01a2cb17-59ad-7943-9d39-9bb2942d6332"]],[],[]]]}', 'asking', '2026-12-31 07:53:54.862637+00', DEFAULT),
	('workflow:club.collect_dues', 'bob', 3198936437770343694, 1, 'running', '{"run":"245c3707b39d2897","command":"timing out","command_name":"CollectDues","mark":3820801169015351763,"turns":1,"size":294,"has_unsent":false,"pages":0,"tail_turns":1,"cancellations":0,"calls":{},"waiting_for":["the event DuesPaid, until 2026-12-31 10:53:54 UTC"],"result":null,"reason":"","code":"","has_diverged":false,"tail":[[3820801169015351763,1798703634849954,["start",-1,"CollectDues",1,"{\"member\":\"bob\"}","timing out","",["2026-12-31T07:53:54.795373+00:00",null,"timing out",null,null,{},null]],[["","receive","",1,1,"{\"of\":[\"DuesPaid\"],\"seconds\":10800.0}","01a2cb17-59a9-721f-a467-281e7268b943"]],[],[]]]}', 'timing out', '2026-12-31 07:53:54.862637+00', DEFAULT),
	('workflow:club.outing', 'lake', 44923717544546814, 1, 'running', '{"run":"3fe87eaf0cadc9a5","command":"calling","command_name":"Outing","mark":1266312136875323388,"turns":2,"size":466,"has_unsent":false,"pages":0,"tail_turns":2,"cancellations":0,"calls":{"Book":{"done":1,"rejected":0,"pending":1}},"waiting_for":["the call Book"],"result":null,"reason":"","code":"","has_diverged":false,"tail":[[1165934423770745602,1798703634899705,["start",-1,"Outing",1,"{\"id\":\"lake\",\"needs\":[\"bus\",\"boat\",\"lunch\"]}","calling","",["2026-12-31T07:53:54.841475+00:00",null,"calling",null,null,{},null]],[["","call","Book",1,1,"{\"what\":\"bus\"}","01a2cb17-59de-7aff-a340-9a50979ff3d7"]],[],[]],[1266312136875323388,1798703634957024,["done",0,"Book",0,"\"BUS\"","","",null],[["","call","Book",2,1,"{\"what\":\"boat\"}","01a2cb17-5a10-7807-a52f-12fde8565571"]],[],[]]]}', 'calling', '2026-12-31 07:53:54.960964+00', DEFAULT),
	('workflow:club.collect_dues', 'ann', 3900265833530374688, 1, 'running', '{"run":"28ca29234d5144fb","command":"receiving","command_name":"CollectDues","mark":1684602659506452059,"turns":2,"size":555,"has_unsent":false,"pages":0,"tail_turns":2,"cancellations":0,"calls":{},"waiting_for":["the event DuesPaid, until 2026-12-31 10:53:55 UTC"],"result":null,"reason":"","code":"","has_diverged":false,"tail":[[171830975338171848,1798703634849829,["start",-1,"CollectDues",1,"{\"member\":\"ann\"}","receiving","",["2026-12-31T07:53:54.795373+00:00",null,"receiving",null,null,{},null]],[["","receive","",1,1,"{\"of\":[\"DuesPaid\"],\"seconds\":10800.0}","01a2cb17-59a8-7b0d-94fc-1157bee39c6b"]],[],[]],[1684602659506452059,1798703635161651,["event",-1,"DuesPaid",1,"{\"member\":\"ann\",\"cents\":100}","01a2cb17-5ad1-700a-9c85-fefa1603a59a","",null],[["","receive","",2,1,"{\"of\":[\"DuesPaid\"],\"seconds\":10800.0}","01a2cb17-5ae9-7489-8b37-10d1e5f95311"]],[0],[]]]}', 'receiving', '2026-12-31 07:53:55.182873+00', DEFAULT),
	('workflow:club.outing', 'ball', 3096027071368930818, 1, 'undoing', '{"run":"386a4291dcfb18c3","command":"undoing","command_name":"Outing","mark":1162344678386245912,"turns":6,"size":1192,"has_unsent":false,"pages":0,"tail_turns":6,"cancellations":0,"calls":{"Book":{"done":3,"rejected":1,"pending":0},"Unbook":{"done":1,"rejected":0,"pending":1}},"waiting_for":["the call Unbook"],"result":null,"reason":"","code":"","has_diverged":false,"tail":[[2407608552224676871,1798703634947340,["start",-1,"Outing",1,"{\"id\":\"ball\",\"needs\":[\"cook\",\"band\",\"choir\",\"castle\"]}","undoing","",["2026-12-31T07:53:54.862361+00:00",null,"undoing",null,null,{},null]],[["","call","Book",1,1,"{\"what\":\"cook\"}","01a2cb17-5a08-7988-bd50-4aeeec62aef9"]],[],[]],[4012495831556893163,1798703634972625,["done",0,"Book",0,"\"COOK\"","","",null],[["","call","Book",2,1,"{\"what\":\"band\"}","01a2cb17-5a1f-7afa-99ba-a8c6806d4a34"]],[],[]],[1426864579181925681,1798703634986710,["done",1,"Book",0,"\"BAND\"","","",null],[["","call","Book",3,1,"{\"what\":\"choir\"}","01a2cb17-5a2d-733d-a8b7-858b14b239d7"]],[],[]],[1410412178583840838,1798703635000663,["done",2,"Book",0,"\"CHOIR\"","","",null],[["","call","Book",4,1,"{\"what\":\"castle\"}","01a2cb17-5a39-788c-938b-7637a428a911"]],[],[]],[928849215376226127,1798703635029020,["rejected",3,"Book",0,"It is not for rent.","","taken",null],[["","undo","Unbook",1,1,"{\"code\":\"CHOIR\"}","01a2cb17-5a5a-76db-befb-a556c9ad0c89"]],[],[]],[1162344678386245912,1798703635080630,["done",4,"Unbook",0,null,"","",null],[["","undo","Unbook",2,1,"{\"code\":\"BAND\"}","01a2cb17-5a8c-7db7-a399-6dd6c5f884e0"]],[],[]]]}', 'undoing', '2026-12-31 07:53:55.085477+00', DEFAULT),
	('erased_stream', 'Member/cy', 2640423466371322550, 1, '', '{}', '', '2026-12-31 07:53:55.528555+00', DEFAULT),
	('erased_stream', 'Member/dee', 2948322327518291159, 1, '', '{}', '', '2026-12-31 07:53:55.743756+00', DEFAULT),
	('erasure', '5e84d8cbc8c359f4d0df2ffb88435941', 3990195317503553166, 1, 'pending', '["club","member","dee","operator",4197794806116327695,"2026-12-31 07:53:57.621441+00:00",[191],[]]', '', '2026-12-31 07:53:55.798143+00', DEFAULT),
	('schedule', 'club/set', 3968416650310699687, 1, 'due 2026-12-31 09:53:55.808686+00:00', '{"periods":[{"definition":{"recurrence":{"cron":"","tz":"UTC","every":7200.0},"missed":"latest","overlap":false,"message":"Report","version":1,"kind":"command","payload":"{\"name\":\"set\"}"},"next_at":"2026-12-31T09:53:55.808686Z","until":null}],"declarers":null,"paused":false,"missed":0,"last_at":null,"last_id":null,"last_sent_at":null,"blocked_since":null,"retry_at":null,"timer":"01a2cb17-5d60-7c76-9b6b-b7676f8aac86"}', '', '2026-12-31 07:53:55.809452+00', DEFAULT),
	('schedule', 'club/paused', 1747874047051652620, 1, 'idle', '{"periods":[{"definition":{"recurrence":{"cron":"","tz":"UTC","every":7200.0},"missed":"latest","overlap":false,"message":"Report","version":1,"kind":"command","payload":"{\"name\":\"paused\"}"},"next_at":"2026-12-31T09:53:55.838293Z","until":null}],"declarers":null,"paused":true,"missed":0,"last_at":null,"last_id":null,"last_sent_at":null,"blocked_since":null,"retry_at":null,"timer":null}', '', '2026-12-31 07:53:55.853702+00', DEFAULT),
	('slip', 'unsent', 298826436684804321, 1, 'running', '{"id":"unsent","document":{"data":{"price":"39.90","stamps":[]},"kind":"Parcel"},"routes":[{"uri":"partner://customs"}],"on_error":null,"on_complete":null,"origin":{"correlation_id":"unsent","actor":null,"headers":{},"sagas":{"saga_id":null,"sagas":{}}},"step":"unsent","cause":"unsent","history":[{"at":"2026-12-31T07:53:58.923451Z","action":"started"}],"call":{"secret":"7OJjojR_zSKQX5e4ctE3H_42wbZi4vLk","since":"2026-12-31T07:53:58.923451Z"},"calls":{"c32d6e79ed5dcd69a03fbcc943b7c4e3":false},"app":"shop"}', 'unsent', '2026-12-31 07:53:58.924804+00', DEFAULT);

INSERT INTO postroom.prune_horizon VALUES
	(121, '2026-12-31 07:53:53.473523+00');

INSERT INTO postroom.pruned_outcomes VALUES
	(7, 5, 'club.vet', 'rejected');

INSERT INTO postroom.read_model_checkpoints OVERRIDING SYSTEM VALUE VALUES
	(3, 'ledger', 1, 'projection', 'serving', 1798703632434522, '01a2cb17-55df-7bca-8227-babd7260bb93', NULL, 0),
	(1, 'Roster', 1, 'view', 'serving', 1798703632434577, '01a2cb17-590c-7f76-a8f1-f2e2dbdd6b16', NULL, 6),
	(2, 'Balance', 1, 'view', 'serving', 1798703632434522, '01a2cb17-55df-7bca-8227-babd7260bb93', NULL, 0);

INSERT INTO postroom.read_model_documents VALUES
	(2, 'bob', '{"total":"20.00"}'),
	(2, 'ada', '{"total":"21.00"}'),
	(1, 'ann', '{"email":"ann@example.com","fee":"9.50"}'),
	(1, 'bob', '{"email":"bob@example.com","fee":"100"}'),
	(1, 'cy', '{"email":null,"fee":"20"}'),
	(1, 'dee', '{"email":null,"fee":"10"}');

INSERT INTO postroom.read_model_events VALUES
	('Roster', 1, 'Joined', 1, NULL, false),
	('Balance', 1, 'Deposited', 1, NULL, false),
	('ledger', 1, 'Deposited', 1, NULL, false);

INSERT INTO postroom.read_model_index_entries VALUES
	('ann', 4265200390569534649, '29980a60'),
	('bob', 4265200390569534649, '2998220'),
	('cy', 4265200390569534649, '2998130'),
	('dee', 4265200390569534649, '2998120');

INSERT INTO postroom.read_model_indexes VALUES
	(4265200390569534649, 1, 'e4f5c4e188451aa1', 'ready', '');

INSERT INTO postroom.read_model_workers VALUES
	('Roster', 1, '01a2cb17-590c-7f76-a8f1-f2e2dbdd6b16', '{"Joined":1}'),
	('Balance', 1, '01a2cb17-681d-72bd-9d8a-93826ee887a5', '{"Deposited":1}'),
	('ledger', 1, '01a2cb17-681d-72bd-9d8a-93826ee887a5', '{"Deposited":1}');





INSERT INTO postroom.routing_cursors VALUES
	('postroom.workflows.club.trial', '', 0, 0, 'club'),
	('postroom.calls.club.trial', '', 0, 0, 'club'),
	('postroom.workflows.club.collect_dues', '', 0, 0, 'club'),
	('postroom.calls.club.collect_dues', '', 0, 0, 'club'),
	('postroom.workflows.club.refund', '', 0, 0, 'club'),
	('postroom.calls.club.refund', '', 0, 0, 'club'),
	('postroom.workflows.club.outing', '', 0, 0, 'club'),
	('postroom.workflows.club.import_file', '', 0, 0, 'club'),
	('Report', '', 0, 0, 'club'),
	('postroom.cancel_slip', '', 0, 0, 'club'),
	('postroom.remote_step.club', '', 0, 0, 'club'),
	('postroom.remote_step', '', 0, 0, 'club'),
	('postroom.withdraw_step.club', '', 0, 0, 'club'),
	('postroom.withdraw_step', '', 0, 0, 'club'),
	('postroom.schedules.club', '', 0, 0, 'club'),
	('*DuesPaid', 'club.collect_dues', 0, 0, 'club'),
	('*Visited', 'club.count_visits', 0, 0, 'club'),
	('*Applied', 'club.vet', 0, 0, 'club'),
	('Charge', '', 1798703632434598, 0, 'club'),
	('Book', '', 1798703632434562, 0, 'club'),
	('Visited', 'club.count_visits', 1798703632434600, 0, 'club'),
	('Import', '', 1798703632434403, 0, 'club'),
	('Applied', 'club.vet', 1798703632434405, 0, 'club'),
	('ImportRow', '', 1798703632434445, 0, 'club'),
	('postroom.calls.club.import_file', '', 1798703632434505, 0, 'club'),
	('Expired', 'Checkout', 1798703632434505, 1798703632434505, 'shop'),
	('Trial', '', 1798703632434543, 0, 'club'),
	('Paid', 'Checkout', 1798703632434526, 1798703632434505, 'shop'),
	('Invoiced', 'shop.mail', 1798703632434523, 1798703632434505, 'shop'),
	('Ordered', 'Checkout', 1798703632434525, 1798703632434505, 'shop'),
	('CollectDues', '', 1798703632434545, 0, 'club'),
	('Refund', '', 1798703632434546, 0, 'club'),
	('Deposit', '', 1798703632434601, 0, 'shop'),
	('Labelled', 'Checkout', 1798703632434518, 1798703632434505, 'shop'),
	('Outing', '', 1798703632434548, 0, 'club'),
	('Invoiced', 'shop.archive', 1798703632434523, 1798703632434505, 'shop'),
	('PrintLabel', '', 1798703632434532, 0, 'shop'),
	('Reorder', '', 1798703632434542, 0, 'shop'),
	('SoldOut', 'shop.forward.SoldOut', 1798703632434541, 1798703632434505, 'shop'),
	('postroom.calls.club.outing', '', 1798703632434567, 0, 'club'),
	('Unbook', '', 1798703632434568, 0, 'club'),
	('DuesPaid', 'club.collect_dues', 1798703632434569, 0, 'club'),
	('Join', '', 1798703632434576, 0, 'club'),
	('FetchStatement', '', 1798703632434580, 0, 'club'),
	('SetMotto', '', 1798703632434582, 0, 'club'),
	('Do', '', 1798703632434588, 0, 'club'),
	('Newsletter', '', 1798703632434594, 0, 'club'),
	('app://ship', '', 0, 0, 'shop'),
	('postroom.withdraw_step.shop', '', 0, 0, 'shop'),
	('postroom.schedules.shop', '', 0, 0, 'shop'),
	('*SoldOut', 'shop.forward.SoldOut', 1798703632434505, 1798703632434505, 'shop'),
	('*Expired', 'Checkout', 1798703632434505, 1798703632434505, 'shop'),
	('*Labelled', 'Checkout', 1798703632434505, 1798703632434505, 'shop'),
	('*Ordered', 'Checkout', 1798703632434505, 1798703632434505, 'shop'),
	('*Paid', 'Checkout', 1798703632434505, 1798703632434505, 'shop'),
	('*Invoiced', 'shop.mail', 1798703632434505, 1798703632434505, 'shop'),
	('*Invoiced', 'shop.archive', 1798703632434505, 1798703632434505, 'shop'),
	('app://reserve', '', 1798703632434530, 0, 'shop'),
	('postroom.remote_step.shop', '', 1798703632434536, 0, 'shop'),
	('app://pick', '', 1798703632434535, 0, 'shop');

INSERT INTO postroom.server_epoch VALUES
	('40afde8a-d6ed-453a-87a2-b7ae4ca8ff8e', '1798703632.060248 base/16384/16419');



INSERT INTO postroom.unnumbered_messages VALUES
	(219, 'Deposited', '1274'),
	(220, 'Deposit', '1277'),
	(223, 'Reorder', '1287'),
	(224, 'postroom.remote_step.shop', '1290'),
	(229, 'CommandFailed', '1305'),
	(230, 'Newsletter', '1306'),
	(231, 'Join', '1308');

INSERT INTO postroom.unstarted_commands VALUES
	(202, NULL, '2026-12-31 08:53:56.023423+00'),
	(203, NULL, '2026-12-31 19:53:56.031648+00'),
	(226, 'kept', NULL),
	(227, 'moved', NULL),
	(228, 'due', NULL);

INSERT INTO postroom.worker_capabilities VALUES
	('01a2cb17-681d-72bd-9d8a-93826ee887a5', 'SoldOut', 'shop.forward.SoldOut', 1, true, NULL, false, 'shop.forward.SoldOut'),
	('01a2cb17-681d-72bd-9d8a-93826ee887a5', 'Reorder', '', 1, true, NULL, false, 'shop.forward.Reorder'),
	('01a2cb17-681d-72bd-9d8a-93826ee887a5', 'Expired', 'Checkout', 1, true, NULL, true, 'Checkout'),
	('01a2cb17-681d-72bd-9d8a-93826ee887a5', 'Labelled', 'Checkout', 1, true, NULL, true, 'Checkout'),
	('01a2cb17-681d-72bd-9d8a-93826ee887a5', 'Ordered', 'Checkout', 1, true, NULL, true, 'Checkout'),
	('01a2cb17-681d-72bd-9d8a-93826ee887a5', 'Paid', 'Checkout', 1, true, NULL, true, 'Checkout'),
	('01a2cb17-681d-72bd-9d8a-93826ee887a5', 'Deposit', '', 1, true, NULL, true, 'shop.deposit'),
	('01a2cb17-681d-72bd-9d8a-93826ee887a5', 'Invoiced', 'shop.mail', 1, true, NULL, false, 'shop.mail'),
	('01a2cb17-681d-72bd-9d8a-93826ee887a5', 'Invoiced', 'shop.archive', 1, true, NULL, false, 'shop.archive'),
	('01a2cb17-681d-72bd-9d8a-93826ee887a5', 'PrintLabel', '', 1, true, NULL, false, 'shop.print_label'),
	('01a2cb17-681d-72bd-9d8a-93826ee887a5', 'app://reserve', '', 1, true, NULL, false, 'app://reserve'),
	('01a2cb17-681d-72bd-9d8a-93826ee887a5', 'app://pick', '', 1, true, NULL, false, 'app://pick'),
	('01a2cb17-681d-72bd-9d8a-93826ee887a5', 'app://ship', '', 1, true, NULL, false, 'app://ship'),
	('01a2cb17-681d-72bd-9d8a-93826ee887a5', 'postroom.cancel_slip', '', 1, true, NULL, false, 'postroom.cancel_slip'),
	('01a2cb17-681d-72bd-9d8a-93826ee887a5', 'postroom.remote_step.shop', '', 1, true, NULL, false, 'postroom.remote_step'),
	('01a2cb17-681d-72bd-9d8a-93826ee887a5', 'postroom.remote_step', '', 1, true, NULL, false, 'postroom.remote_step'),
	('01a2cb17-681d-72bd-9d8a-93826ee887a5', 'postroom.withdraw_step.shop', '', 1, true, NULL, false, 'postroom.withdraw_step'),
	('01a2cb17-681d-72bd-9d8a-93826ee887a5', 'postroom.withdraw_step', '', 1, true, NULL, false, 'postroom.withdraw_step'),
	('01a2cb17-681d-72bd-9d8a-93826ee887a5', 'postroom.schedules.shop', '', 1, true, NULL, false, 'postroom.schedules.shop');

INSERT INTO postroom.worker_leases VALUES
	('01a2cb17-681d-72bd-9d8a-93826ee887a5', 'shop', 'host', 1, 64, 0.5, '2000-01-01 00:00:00+00', '2000-01-01 00:00:00+00', '[]');

INSERT INTO public.ledger VALUES
	('Account/ada', 1, '1.00'),
	('Account/ada', 2, '2.00'),
	('Account/ada', 3, '3.00'),
	('Account/ada', 4, '4.00'),
	('Account/ada', 5, '5.00'),
	('Account/bob', 1, '20.00'),
	('Account/ada', 6, '6.00');

SELECT pg_catalog.setval('postroom.actions_id_seq', 12, true);

SELECT pg_catalog.setval('postroom.class_shapes_id_seq', 35, true);

SELECT pg_catalog.setval('postroom.messages_seq_seq', 231, true);

SELECT pg_catalog.setval('postroom.places', 151, true);

SELECT pg_catalog.setval('postroom.positions', 1798703632434601, true);

SELECT pg_catalog.setval('postroom.read_model_checkpoints_generation_seq', 3, true);

SELECT pg_catalog.setval('postroom.tickets', 119, true);

ALTER TABLE ONLY postroom.actions
    ADD CONSTRAINT actions_pkey PRIMARY KEY (id);

ALTER TABLE ONLY postroom.aggregate_snapshots
    ADD CONSTRAINT aggregate_snapshots_pkey PRIMARY KEY (stream);

ALTER TABLE ONLY postroom.cancellations
    ADD CONSTRAINT cancellations_pkey PRIMARY KEY (seq, cause);

ALTER TABLE ONLY postroom.class_shapes
    ADD CONSTRAINT class_shapes_pkey PRIMARY KEY (id);

ALTER TABLE ONLY postroom.delayed_messages
    ADD CONSTRAINT delayed_messages_pkey PRIMARY KEY (seq);

ALTER TABLE ONLY postroom.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (id);

ALTER TABLE ONLY postroom.ended_sessions
    ADD CONSTRAINT ended_sessions_pkey PRIMARY KEY (id);

ALTER TABLE ONLY postroom.failures
    ADD CONSTRAINT failures_pkey PRIMARY KEY (seq, delivery, ticket);

ALTER TABLE ONLY postroom.handler_activity
    ADD CONSTRAINT handler_activity_pkey PRIMARY KEY (minute, handler);

ALTER TABLE ONLY postroom.handler_owners
    ADD CONSTRAINT handler_owners_pkey PRIMARY KEY (name);

ALTER TABLE ONLY postroom.key_queue
    ADD CONSTRAINT key_queue_pkey PRIMARY KEY (key, place);

ALTER TABLE ONLY postroom.lanes
    ADD CONSTRAINT lanes_pkey PRIMARY KEY (id);

ALTER TABLE ONLY postroom.limits
    ADD CONSTRAINT limits_pkey PRIMARY KEY (key);

ALTER TABLE ONLY postroom.log
    ADD CONSTRAINT log_pkey PRIMARY KEY ("position");

ALTER TABLE ONLY postroom.log
    ADD CONSTRAINT log_seq_key UNIQUE (seq);

ALTER TABLE ONLY postroom.lost_places
    ADD CONSTRAINT lost_places_pkey PRIMARY KEY (delivery, key);

ALTER TABLE ONLY postroom.messages
    ADD CONSTRAINT messages_id_key UNIQUE (id);

ALTER TABLE ONLY postroom.messages
    ADD CONSTRAINT messages_pkey PRIMARY KEY (seq);

ALTER TABLE ONLY postroom.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (number);

ALTER TABLE ONLY postroom.named_timers
    ADD CONSTRAINT named_timers_pkey PRIMARY KEY (name);

ALTER TABLE ONLY postroom.outcomes
    ADD CONSTRAINT outcomes_pkey PRIMARY KEY (seq, delivery);

ALTER TABLE ONLY postroom.paused_handlers
    ADD CONSTRAINT paused_handlers_pkey PRIMARY KEY (handler);

ALTER TABLE ONLY postroom.position_gaps
    ADD CONSTRAINT position_gaps_pkey PRIMARY KEY (until);

ALTER TABLE ONLY postroom.process_states
    ADD CONSTRAINT process_states_pkey PRIMARY KEY (collection, id);

ALTER TABLE ONLY postroom.prune_horizon
    ADD CONSTRAINT prune_horizon_pkey PRIMARY KEY (seq);

ALTER TABLE ONLY postroom.pruned_outcomes
    ADD CONSTRAINT pruned_outcomes_pkey PRIMARY KEY (seq, delivery);

ALTER TABLE ONLY postroom.read_model_checkpoints
    ADD CONSTRAINT read_model_checkpoints_pkey PRIMARY KEY (generation);

ALTER TABLE ONLY postroom.read_model_documents
    ADD CONSTRAINT read_model_documents_pkey PRIMARY KEY (generation, id);

ALTER TABLE ONLY postroom.read_model_events
    ADD CONSTRAINT read_model_events_pkey PRIMARY KEY (model, version, name);

ALTER TABLE ONLY postroom.read_model_index_entries
    ADD CONSTRAINT read_model_index_entries_pkey PRIMARY KEY (id, index_id);

ALTER TABLE ONLY postroom.read_model_indexes
    ADD CONSTRAINT read_model_indexes_pkey PRIMARY KEY (id);

ALTER TABLE ONLY postroom.read_model_workers
    ADD CONSTRAINT read_model_workers_pkey PRIMARY KEY (model, version, worker);

ALTER TABLE ONLY postroom.released_keys
    ADD CONSTRAINT released_keys_pkey PRIMARY KEY (xid, place);

ALTER TABLE ONLY postroom.routed_ahead
    ADD CONSTRAINT routed_ahead_pkey PRIMARY KEY (seq, subscriber);

ALTER TABLE ONLY postroom.routing_cursors
    ADD CONSTRAINT routing_cursors_pkey PRIMARY KEY (name, subscriber);

ALTER TABLE ONLY postroom.server_epoch
    ADD CONSTRAINT server_epoch_pkey PRIMARY KEY (id);

ALTER TABLE ONLY postroom.store_manifest
    ADD CONSTRAINT store_manifest_pkey PRIMARY KEY (number);

ALTER TABLE ONLY postroom.unnumbered_messages
    ADD CONSTRAINT unnumbered_messages_pkey PRIMARY KEY (seq);

ALTER TABLE ONLY postroom.unstarted_commands
    ADD CONSTRAINT unstarted_commands_pkey PRIMARY KEY (seq);

ALTER TABLE ONLY postroom.worker_capabilities
    ADD CONSTRAINT worker_capabilities_pkey PRIMARY KEY (worker, name, subscriber);

ALTER TABLE ONLY postroom.worker_leases
    ADD CONSTRAINT worker_leases_pkey PRIMARY KEY (id);

CREATE INDEX actions_by_subject ON postroom.actions USING btree (subject, id);

CREATE INDEX cancellations_by_time ON postroom.cancellations USING btree (due_at);

CREATE INDEX delayed_messages_by_time ON postroom.delayed_messages USING btree (due_at, ((seq + 0)));

CREATE INDEX deliveries_by_lane ON postroom.deliveries USING btree (lane, ticket) WHERE (state = 'ready'::text);

CREATE INDEX deliveries_by_message ON postroom.deliveries USING btree (seq);

CREATE INDEX deliveries_dead ON postroom.deliveries USING btree (id) WHERE (state = 'dead'::text);

CREATE INDEX deliveries_due ON postroom.deliveries USING btree (resumes_at) WHERE (resumes_at IS NOT NULL);

CREATE INDEX deliveries_limited ON postroom.deliveries USING btree (claimed_by) WHERE ((state = 'running'::text) AND (limits IS NOT NULL));

CREATE INDEX deliveries_parked ON postroom.deliveries USING btree ((keys[1])) WHERE (state = 'parked'::text);

CREATE INDEX deliveries_ready ON postroom.deliveries USING btree (ticket) WHERE (state = 'ready'::text);

CREATE INDEX deliveries_running ON postroom.deliveries USING btree (claimed_by) WHERE (state = 'running'::text);

CREATE INDEX lanes_keeping ON postroom.lanes USING btree (waits_for) WHERE keeps;

CREATE INDEX lanes_open ON postroom.lanes USING btree (priority, handler, fair, head) WHERE (waits_for IS NULL);

CREATE INDEX lanes_waiting ON postroom.lanes USING btree (waits_for, priority DESC, turn) WHERE (waits_for IS NOT NULL);

CREATE INDEX limits_due ON postroom.limits USING btree (due_at, key);

CREATE INDEX log_by_name ON postroom.log USING btree (name, "position");

CREATE INDEX lost_places_open ON postroom.lost_places USING btree (key) WHERE (later_delivery IS NULL);

CREATE INDEX messages_by_actor ON postroom.messages USING btree (actor, seq) WHERE ((actor IS NOT NULL) AND (causation_id IS NULL));

CREATE INDEX messages_by_cause ON postroom.messages USING btree (causation_id, seq) WHERE (causation_id IS NOT NULL);

CREATE INDEX messages_by_chain ON postroom.messages USING btree (correlation_id, seq) WHERE (causation_id IS NOT NULL);

CREATE UNIQUE INDEX messages_by_stream ON postroom.messages USING btree (stream, stream_version) WHERE (stream IS NOT NULL);

CREATE INDEX messages_with_priority ON postroom.messages USING btree (name, seq) WHERE ((ancestry)::text ~~ '%"priority":%'::text);

CREATE INDEX outcomes_by_saga ON postroom.outcomes USING btree ((keys[1]), delivery) WHERE (keys[1] ~~ 'postroom:saga:%'::text);

CREATE INDEX outcomes_early ON postroom.outcomes USING btree ((keys[1])) WHERE (early_error IS NOT NULL);

CREATE INDEX process_states_by_assignee ON postroom.process_states USING btree (assignee, id) WHERE (assignee IS NOT NULL);

CREATE INDEX process_states_by_status ON postroom.process_states USING btree (collection, status, id) WHERE (status <> ''::text);

CREATE UNIQUE INDEX read_model_checkpoints_building ON postroom.read_model_checkpoints USING btree (model, version) WHERE (state = ANY (ARRAY['new'::text, 'building'::text]));

CREATE INDEX read_model_events_by_name ON postroom.read_model_events USING btree (name);

CREATE INDEX read_model_index_entries_by_key ON postroom.read_model_index_entries USING btree (index_id, key, id);

CREATE INDEX read_model_indexes_by_generation ON postroom.read_model_indexes USING btree (generation);

CREATE INDEX unnumbered_messages_by_name ON postroom.unnumbered_messages USING btree (name, seq);

CREATE INDEX unnumbered_messages_by_writer ON postroom.unnumbered_messages USING btree (xid, seq);

CREATE INDEX unstarted_commands_by_expiry ON postroom.unstarted_commands USING btree (expires_at) WHERE (expires_at IS NOT NULL);

CREATE INDEX worker_capabilities_by_handler ON postroom.worker_capabilities USING btree (handler_name, worker) WHERE (handler_name IS NOT NULL);
