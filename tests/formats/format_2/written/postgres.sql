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
	(1, 'prune', '2026-12-31 07:35:35.883559+00:00', NULL, '2026-12-31 07:35:35.884232+00', NULL, 2),
	(2, 'pause', 'shop.print_label', 'operator', '2026-12-31 07:35:36.42109+00', NULL, 2),
	(3, 'claim', 'slip/answered', 'picker', '2026-12-31 07:35:36.922945+00', 4543991962837464713, 2),
	(4, 'erase', 'member/cy', 'operator', '2026-12-31 07:35:38.49363+00', NULL, 2),
	(5, 'erase', 'member/dee', 'operator', '2026-12-31 07:35:38.898001+00', NULL, 2),
	(6, 'set', 'schedule/club/set', NULL, '2026-12-31 07:35:39.049131+00', 3548725846365988118, 2),
	(7, 'set', 'schedule/club/paused', NULL, '2026-12-31 07:35:39.057467+00', 4431907044173259245, 2),
	(8, 'pause', 'schedule/club/paused', 'operator', '2026-12-31 07:35:39.098714+00', 4404960445324758678, 2),
	(9, 'abort', 'aborted', 'operator', '2026-12-31 07:35:39.137052+00', NULL, 2),
	(10, 'pause', 'club.do', NULL, '2026-12-31 07:35:39.297219+00', NULL, 2),
	(11, 'pause', 'club.newsletter', NULL, '2026-12-31 07:35:39.299065+00', NULL, 2),
	(12, 'abort', 'aborting', NULL, '2026-12-31 07:35:43.052575+00', NULL, 2);

INSERT INTO postroom.aggregate_snapshots VALUES
	('Account/ada', 5, '01a2cb06-93a3-76c6-8dee-1e4ae835f01b', '["b3772aa9e23b00aea271485e2efa590e","Deposited"]', '{"amounts":["1.00","2.00","3.00","4.00","5.00"]}');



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
	(136, 'Expired', '2027-01-02 07:35:36.71887+00'),
	(139, 'Expired', '2027-01-02 07:35:36.71887+00'),
	(143, 'app://pick', '2027-01-07 07:35:36.82011+00'),
	(144, 'app://pick', '2027-01-07 07:35:36.821296+00'),
	(145, 'app://pick', '2027-01-07 07:35:36.821498+00'),
	(160, 'postroom.workflows.club.trial', '2026-12-31 10:35:37.645008+00'),
	(162, 'postroom.workflows.club.collect_dues', '2026-12-31 10:35:37.645225+00'),
	(183, 'postroom.workflows.club.collect_dues', '2026-12-31 10:35:38.19151+00'),
	(191, 'Join', '2026-12-31 10:35:38.335678+00'),
	(193, 'postroom.schedules.club', '2026-12-31 09:35:39.047066+00'),
	(221, 'Deposit', '2027-01-01 07:35:42.79772+00'),
	(226, 'Do', '2026-12-31 10:35:42.979045+00'),
	(227, 'Do', '2026-12-31 10:35:43.016154+00'),
	(228, 'Do', '2026-12-31 09:35:43.021909+00');

INSERT INTO postroom.deliveries VALUES
	(4, 6, 'Import', 1, '', 'club.import_file', '{postroom:workflow:club.import_file:members.csv}', '{}', 4, false, 0, 'suspended', 4, NULL, NULL, false, 1, 0, NULL, '2026-12-31 07:35:34.317085+00', 2909298752361872554, 0, 0, NULL, NULL),
	(96, 135, 'PrintLabel', 1, '', 'shop.print_label', '{}', '{}', 96, true, 0, 'ready', 66, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:35:36.734538+00', 2916640673541991274, 0, 0, NULL, NULL),
	(98, 138, 'PrintLabel', 1, '', 'shop.print_label', '{}', '{}', 98, true, 0, 'ready', 68, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:35:36.734538+00', 2916640673541991274, 0, 0, NULL, NULL),
	(103, 148, 'Deposit', 1, '', 'shop.deposit', '{ada}', '{}', 103, true, 1, 'waiting', NULL, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:35:36.952842+00', 1923993488085552758, 0, 0, NULL, NULL),
	(104, 149, 'Deposit', 1, '', 'shop.deposit', '{ada}', '{}', 104, true, 1, 'waiting', NULL, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:35:36.952842+00', 1923993488085552758, 0, 0, NULL, NULL),
	(102, 147, 'Deposit', 1, '', 'shop.deposit', '{ada}', '{}', 102, true, 0, 'retrying', 72, NULL, '2026-12-31 07:39:54.911571+00', false, 1, 0, 'ConnectionError: The bank does not answer.', '2026-12-31 07:35:36.952842+00', 1923993488085552758, 0, 0, NULL, NULL),
	(105, 150, 'SoldOut', 1, 'shop.forward.SoldOut', 'shop.forward.SoldOut', '{}', '{}', 105, true, 0, 'retrying', 73, NULL, '2026-12-31 07:39:31.651214+00', false, 1, 0, 'ConnectionError: The partner does not answer.', '2026-12-31 07:35:36.97945+00', 4067055714068731655, 0, 0, NULL, NULL),
	(106, 151, 'Reorder', 1, '', 'shop.forward.Reorder', '{}', '{}', 106, true, 0, 'retrying', 74, NULL, '2026-12-31 07:39:37.259841+00', false, 1, 0, 'ConnectionError: The partner does not answer.', '2026-12-31 07:35:36.97945+00', 999722108704840590, 0, 0, NULL, NULL),
	(37, 39, 'ImportRow', 1, '', 'club.import_row', '{}', '{}', 37, true, 0, 'deferred', 37, NULL, '2026-12-31 09:35:34.40445+00', false, 0, 0, 'It asked to run again after 7200 s.', '2026-12-31 07:35:34.364902+00', 1778712552659000092, 0, 0, NULL, '2026-12-31 07:35:34.40445+00'),
	(39, 41, 'ImportRow', 1, '', 'club.import_row', '{}', '{}', 39, true, 0, 'deferred', 39, NULL, '2026-12-31 09:35:34.424976+00', false, 0, 0, 'It asked to run again after 7200 s.', '2026-12-31 07:35:34.364902+00', 1778712552659000092, 0, 0, NULL, '2026-12-31 07:35:34.424976+00'),
	(40, 42, 'ImportRow', 1, '', 'club.import_row', '{}', '{}', 40, true, 0, 'deferred', 40, NULL, '2026-12-31 09:35:34.424976+00', false, 0, 0, 'It asked to run again after 7200 s.', '2026-12-31 07:35:34.364902+00', 1778712552659000092, 0, 0, NULL, '2026-12-31 07:35:34.424976+00'),
	(41, 43, 'ImportRow', 1, '', 'club.import_row', '{}', '{}', 41, true, 0, 'deferred', 41, NULL, '2026-12-31 09:35:34.424976+00', false, 0, 0, 'It asked to run again after 7200 s.', '2026-12-31 07:35:34.364902+00', 1778712552659000092, 0, 0, NULL, '2026-12-31 07:35:34.424976+00'),
	(38, 40, 'ImportRow', 1, '', 'club.import_row', '{}', '{}', 38, true, 0, 'deferred', 38, NULL, '2026-12-31 09:35:34.448621+00', false, 0, 0, 'It asked to run again after 7200 s.', '2026-12-31 07:35:34.364902+00', 1778712552659000092, 0, 0, NULL, '2026-12-31 07:35:34.448621+00'),
	(44, 46, 'ImportRow', 1, '', 'club.import_row', '{}', '{}', 44, true, 0, 'deferred', 44, NULL, '2026-12-31 09:35:34.436684+00', false, 0, 0, 'It asked to run again after 7200 s.', '2026-12-31 07:35:34.364902+00', 1778712552659000092, 0, 0, NULL, '2026-12-31 07:35:34.436684+00'),
	(43, 45, 'ImportRow', 1, '', 'club.import_row', '{}', '{}', 43, true, 0, 'deferred', 43, NULL, '2026-12-31 09:35:34.436684+00', false, 0, 0, 'It asked to run again after 7200 s.', '2026-12-31 07:35:34.364902+00', 1778712552659000092, 0, 0, NULL, '2026-12-31 07:35:34.436684+00'),
	(42, 44, 'ImportRow', 1, '', 'club.import_row', '{}', '{}', 42, true, 0, 'deferred', 42, NULL, '2026-12-31 09:35:34.436684+00', false, 0, 0, 'It asked to run again after 7200 s.', '2026-12-31 07:35:34.364902+00', 1778712552659000092, 0, 0, NULL, '2026-12-31 07:35:34.436684+00'),
	(46, 48, 'ImportRow', 1, '', 'club.import_row', '{}', '{}', 46, true, 0, 'deferred', 46, NULL, '2026-12-31 09:35:34.436684+00', false, 0, 0, 'It asked to run again after 7200 s.', '2026-12-31 07:35:34.364902+00', 1778712552659000092, 0, 0, NULL, '2026-12-31 07:35:34.436684+00'),
	(45, 47, 'ImportRow', 1, '', 'club.import_row', '{}', '{}', 45, true, 0, 'deferred', 45, NULL, '2026-12-31 09:35:34.436684+00', false, 0, 0, 'It asked to run again after 7200 s.', '2026-12-31 07:35:34.364902+00', 1778712552659000092, 0, 0, NULL, '2026-12-31 07:35:34.436684+00'),
	(88, 127, 'Invoiced', 1, 'shop.archive', 'shop.archive', '{}', '{postroom:after:127:shop.mail>shop.archive}', 88, true, 1, 'waiting', NULL, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:35:36.598934+00', 775275523523764619, 0, 0, NULL, NULL),
	(87, 127, 'Invoiced', 1, 'shop.mail', 'shop.mail', '{}', '{postroom:after:127:shop.mail>shop.archive}', 87, false, 0, 'dead', 58, NULL, NULL, false, 1, 0, 'ConnectionError: The mail server does not answer.', '2026-12-31 07:35:36.598934+00', 1222792847654116848, 0, 0, NULL, NULL),
	(91, 130, 'Paid', 1, 'Checkout', 'Checkout', '{"postroom:saga:Checkout:paid early"}', '{}', 91, false, 0, 'parked', 61, NULL, '2027-01-30 07:35:36.71887+00', false, 0, 0, 'Checkout ''paid early'' has not started.', '2026-12-31 07:35:36.598934+00', 2846585184068485241, 0, 0, NULL, NULL),
	(110, 155, 'Refund', 1, '', 'club.refund', '{postroom:workflow:club.refund:ann}', '{}', 110, false, 0, 'suspended', 78, NULL, NULL, false, 1, 0, NULL, '2026-12-31 07:35:37.599847+00', 2920061258114966440, 0, 0, NULL, NULL),
	(111, 156, 'Outing', 1, '', 'club.outing', '{postroom:workflow:club.outing:lake}', '{}', 111, false, 0, 'suspended', 79, NULL, NULL, false, 1, 0, NULL, '2026-12-31 07:35:37.599847+00', 2807024346247780797, 0, 0, NULL, NULL),
	(112, 157, 'Outing', 1, '', 'club.outing', '{postroom:workflow:club.outing:ball}', '{}', 112, false, 0, 'suspended', 80, NULL, NULL, false, 1, 0, NULL, '2026-12-31 07:35:37.599847+00', 2807024346247780797, 0, 0, NULL, NULL),
	(107, 152, 'Trial', 1, '', 'club.trial', '{postroom:workflow:club.trial:ann}', '{}', 107, false, 0, 'suspended', 75, NULL, NULL, false, 1, 0, NULL, '2026-12-31 07:35:37.599847+00', 4286871697159900277, 0, 0, NULL, NULL),
	(108, 153, 'CollectDues', 1, '', 'club.collect_dues', '{postroom:workflow:club.collect_dues:ann}', '{}', 108, false, 0, 'suspended', 76, NULL, NULL, false, 1, 0, NULL, '2026-12-31 07:35:37.599847+00', 1205531442734487049, 0, 0, NULL, NULL),
	(109, 154, 'CollectDues', 1, '', 'club.collect_dues', '{postroom:workflow:club.collect_dues:bob}', '{}', 109, false, 0, 'suspended', 77, NULL, NULL, false, 1, 0, NULL, '2026-12-31 07:35:37.599847+00', 1205531442734487049, 0, 0, NULL, NULL),
	(117, 167, 'Book', 1, '', 'club.book', '{}', '{}', 117, true, 0, 'deferred', 85, NULL, '2026-12-31 09:35:37.95363+00', false, 0, 0, 'The harbour is closed.', '2026-12-31 07:35:37.908772+00', 4217383245103820834, 0, 0, NULL, '2026-12-31 07:35:37.95363+00'),
	(126, 180, 'Unbook', 1, '', 'club.unbook', '{}', '{}', 126, true, 0, 'deferred', 94, NULL, '2026-12-31 09:35:38.14364+00', false, 0, 0, 'The band is on tour.', '2026-12-31 07:35:38.132135+00', 1245395412723832776, 0, 0, NULL, '2026-12-31 07:35:38.14364+00'),
	(132, 195, 'FetchStatement', 1, '', 'club.fetch_statement', '{}', '{}', 132, true, 0, 'deferred', 100, NULL, '2026-12-31 09:35:39.142973+00', false, 0, 0, 'It is not out yet.', '2026-12-31 07:35:39.116513+00', 1871877016174547693, 0, 0, NULL, '2026-12-31 07:35:39.142973+00'),
	(134, 197, 'SetMotto', 1, '', 'club.set_motto', '{motto}', '{}', 134, false, 0, 'dead', 102, NULL, NULL, false, 1, 0, 'ConnectionError: The printer does not answer.', '2026-12-31 07:35:39.17259+00', 3765155585566810222, 0, 0, NULL, NULL),
	(133, 196, 'FetchStatement', 1, '', 'club.fetch_statement', '{}', '{}', 133, true, 0, 'deferred', 101, NULL, '2026-12-31 09:35:39.19721+00', false, 0, 0, 'It is not out yet.', '2026-12-31 07:35:39.116513+00', 1871877016174547693, 0, 0, NULL, '2026-12-31 07:35:39.19721+00'),
	(136, 202, 'Do', 1, '', 'club.do', '{}', '{}', 136, true, 0, 'ready', 104, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:35:39.334564+00', 3409084369278211789, 0, 0, NULL, NULL),
	(137, 203, 'Do', 1, '', 'club.do', '{}', '{}', 137, true, 0, 'ready', 105, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:35:39.350245+00', 3409084369278211789, 0, 0, NULL, NULL),
	(140, 206, 'Newsletter', 1, '', 'club.newsletter', '{}', '{}', 140, true, 0, 'ready', 108, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:35:39.359133+00', 2704228451213723927, 0, 1376940125425072470, '{mail}', NULL),
	(141, 207, 'Newsletter', 1, '', 'club.newsletter', '{}', '{}', 141, true, 0, 'ready', 109, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:35:39.359133+00', 2704228451213723927, 0, 1376940125425072470, '{mail}', NULL),
	(142, 208, 'Newsletter', 1, '', 'club.newsletter', '{}', '{}', 142, true, 0, 'ready', 110, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:35:39.359133+00', 2704228451213723927, 0, 1376940125425072470, '{mail}', NULL),
	(143, 209, 'Newsletter', 1, '', 'club.newsletter', '{}', '{}', 143, true, 0, 'ready', 111, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:35:39.359133+00', 2704228451213723927, 0, 1376940125425072470, '{mail}', NULL),
	(144, 210, 'Newsletter', 1, '', 'club.newsletter', '{}', '{}', 144, true, 0, 'ready', 112, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:35:39.359133+00', 2508280205575817045, 0, 3110852296979723392, '{mail}', NULL),
	(145, 211, 'Newsletter', 1, '', 'club.newsletter', '{}', '{}', 145, true, 0, 'ready', 113, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:35:39.359133+00', 1445191878211535960, 10, 914658588210566514, '{mail}', NULL),
	(147, 214, 'Charge', 1, '', 'club.charge', '{}', '{}', 147, true, 0, 'ready', 115, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:35:39.445374+00', 3227652835841312695, 0, 0, '{bank}', NULL),
	(148, 215, 'Charge', 1, '', 'club.charge', '{}', '{}', 148, true, 0, 'ready', 116, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:35:39.445374+00', 3227652835841312695, 0, 0, '{bank}', NULL),
	(149, 216, 'Visited', 1, 'club.count_visits', 'club.count_visits', '{}', '{}', 149, true, 0, 'ready', 117, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:35:39.469538+00', 320584615854924644, 0, 0, NULL, NULL),
	(150, 217, 'Visited', 1, 'club.count_visits', 'club.count_visits', '{}', '{}', 150, true, 0, 'ready', 118, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:35:39.469538+00', 320584615854924644, 0, 0, NULL, NULL),
	(151, 218, 'Deposit', 1, '', 'shop.deposit', '{bob}', '{}', 151, true, 0, 'running', 119, '01a2cb06-ae05-7d22-97f3-c5c362c439da', NULL, false, 0, 0, NULL, '2026-12-31 07:35:42.49601+00', 1923993488085552758, 0, 0, NULL, NULL);



INSERT INTO postroom.failures VALUES
	(127, 87, 58, 1, 'ConnectionError: The mail server does not answer.', 'Traceback (most recent call last):
  File "runner.py", line 285, in run
    result = await attempt.step.run(message, attempt)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  File "shop.py", line 194, in mail
    raise ConnectionError("The mail server does not answer.")
ConnectionError: The mail server does not answer.
', '2026-12-31 07:35:36.685808+00'),
	(147, 102, 72, 1, 'ConnectionError: The bank does not answer.', 'Traceback (most recent call last):
  File "runner.py", line 285, in run
    result = await attempt.step.run(message, attempt)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  File "shop.py", line 184, in deposit
    raise ConnectionError("The bank does not answer.")
ConnectionError: The bank does not answer.
', '2026-12-31 07:35:36.980613+00'),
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
', '2026-12-31 07:35:36.998644+00'),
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
', '2026-12-31 07:35:37.067734+00'),
	(197, 134, 102, 1, 'ConnectionError: The printer does not answer.', 'Traceback (most recent call last):
  File "runner.py", line 285, in run
    result = await attempt.step.run(message, attempt)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  File "club.py", line 258, in set_motto
    raise ConnectionError("The printer does not answer.")
ConnectionError: The printer does not answer.
', '2026-12-31 07:35:39.182584+00');



INSERT INTO postroom.handler_activity VALUES
	(29978375, 'club.import_file', 31, 0, 0.0396570289981355, 0.016705769999589393, 31, 3.351835),
	(29978375, 'club.import_row', 40, 0, 0.0021142879995750263, 0.0002638440000737319, 40, 1.715392),
	(29978375, 'club.vet', 2, 0, 5.793699983769329e-05, 4.5727999804512365e-05, 2, 0.03901),
	(29978375, 'shop.print_label', 1, 0, 0.00019466999992800993, 0.00019466999992800993, 0, 0),
	(29978375, 'Checkout', 5, 0, 0.05327366699975755, 0.016406162999828666, 5, 0.521371),
	(29978375, 'app://pick', 3, 0, 0.053843518999656226, 0.018381679999947664, 3, 0.327136),
	(29978375, 'app://reserve', 4, 0, 0.06609365800022715, 0.016817095000078552, 4, 0.710985),
	(29978375, 'postroom.remote_step', 1, 0, 0.01811295900006371, 0.01811295900006371, 1, 0.108522),
	(29978375, 'shop.deposit', 7, 1, 0.1281296440006372, 0.029289136999977927, 7, 0.70558),
	(29978375, 'shop.forward.Reorder', 1, 1, 0.05827893799960293, 0.05827893799960293, 1, 0.038536),
	(29978375, 'shop.forward.SoldOut', 1, 1, 0.00032787999998618034, 0.00032787999998618034, 1, 0.043964),
	(29978375, 'shop.mail', 1, 1, 8.523699989382294e-05, 8.523699989382294e-05, 1, 0.245987),
	(29978375, 'club.book', 7, 0, 0.0015847660006329534, 0.0004444129999683355, 7, 0.545192),
	(29978375, 'club.charge', 1, 0, 0.0002480699999978242, 0.0002480699999978242, 1, 0.059461),
	(29978375, 'club.collect_dues', 3, 0, 0.039012666999497014, 0.019552306999685243, 3, 0.24570199999999998),
	(29978375, 'club.fetch_statement', 2, 0, 0.00011571299955903669, 8.9633999778016e-05, 2, 0.024343999999999998),
	(29978375, 'club.join', 4, 0, 0.03734884400046212, 0.020530567000150768, 4, 0.059041),
	(29978375, 'club.outing', 10, 0, 0.10843484399993031, 0.01994843900001797, 10, 0.556784),
	(29978375, 'club.refund', 1, 0, 0.013615808999929868, 0.013615808999929868, 1, 0.075467),
	(29978375, 'club.set_motto', 2, 1, 0.0001763429995662591, 0.00011932799998248811, 2, 0.207769),
	(29978375, 'club.trial', 1, 0, 0.013080519000141066, 0.013080519000141066, 1, 0.178379),
	(29978375, 'club.unbook', 2, 0, 0.0003360020004947728, 0.0002401390001978143, 2, 0.045612);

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
	('bank', 1798703140360004, 601000000, 1798703140340004, NULL),
	('	298567689', 0, 0, 0, 3);

INSERT INTO postroom.log VALUES
	(1798702533899093, 6, 'Import'),
	(1798702533899094, 7, 'Applied'),
	(1798702533899095, 8, 'Applied'),
	(1798702533899096, 9, 'ImportRow'),
	(1798702533899097, 10, 'ImportRow'),
	(1798702533899098, 11, 'ImportRow'),
	(1798702533899099, 12, 'ImportRow'),
	(1798702533899100, 13, 'ImportRow'),
	(1798702533899101, 14, 'ImportRow'),
	(1798702533899102, 15, 'ImportRow'),
	(1798702533899103, 16, 'ImportRow'),
	(1798702533899104, 17, 'ImportRow'),
	(1798702533899105, 18, 'ImportRow'),
	(1798702533899106, 19, 'ImportRow'),
	(1798702533899107, 20, 'ImportRow'),
	(1798702533899108, 21, 'ImportRow'),
	(1798702533899109, 22, 'ImportRow'),
	(1798702533899110, 23, 'ImportRow'),
	(1798702533899111, 24, 'ImportRow'),
	(1798702533899112, 25, 'ImportRow'),
	(1798702533899113, 26, 'ImportRow'),
	(1798702533899114, 27, 'ImportRow'),
	(1798702533899115, 28, 'ImportRow'),
	(1798702533899116, 29, 'ImportRow'),
	(1798702533899117, 30, 'ImportRow'),
	(1798702533899118, 31, 'ImportRow'),
	(1798702533899119, 32, 'ImportRow'),
	(1798702533899120, 33, 'ImportRow'),
	(1798702533899121, 34, 'ImportRow'),
	(1798702533899122, 35, 'ImportRow'),
	(1798702533899123, 36, 'ImportRow'),
	(1798702533899124, 37, 'ImportRow'),
	(1798702533899125, 38, 'ImportRow'),
	(1798702533899126, 39, 'ImportRow'),
	(1798702533899127, 40, 'ImportRow'),
	(1798702533899128, 41, 'ImportRow'),
	(1798702533899129, 42, 'ImportRow'),
	(1798702533899130, 43, 'ImportRow'),
	(1798702533899131, 44, 'ImportRow'),
	(1798702533899132, 45, 'ImportRow'),
	(1798702533899133, 46, 'ImportRow'),
	(1798702533899134, 47, 'ImportRow'),
	(1798702533899135, 48, 'ImportRow'),
	(1798702533899136, 49, 'Did'),
	(1798702533899137, 50, 'postroom.calls.club.import_file'),
	(1798702533899138, 51, 'Did'),
	(1798702533899139, 52, 'postroom.calls.club.import_file'),
	(1798702533899140, 53, 'Did'),
	(1798702533899141, 54, 'postroom.calls.club.import_file'),
	(1798702533899142, 55, 'Did'),
	(1798702533899143, 56, 'postroom.calls.club.import_file'),
	(1798702533899144, 57, 'Did'),
	(1798702533899145, 58, 'postroom.calls.club.import_file'),
	(1798702533899146, 59, 'Did'),
	(1798702533899147, 60, 'postroom.calls.club.import_file'),
	(1798702533899148, 61, 'Did'),
	(1798702533899149, 62, 'postroom.calls.club.import_file'),
	(1798702533899150, 63, 'Did'),
	(1798702533899151, 64, 'postroom.calls.club.import_file'),
	(1798702533899152, 65, 'Did'),
	(1798702533899153, 66, 'postroom.calls.club.import_file'),
	(1798702533899154, 67, 'Did'),
	(1798702533899155, 68, 'postroom.calls.club.import_file'),
	(1798702533899156, 69, 'Did'),
	(1798702533899157, 70, 'postroom.calls.club.import_file'),
	(1798702533899158, 71, 'Did'),
	(1798702533899159, 72, 'postroom.calls.club.import_file'),
	(1798702533899160, 73, 'Did'),
	(1798702533899161, 74, 'postroom.calls.club.import_file'),
	(1798702533899162, 75, 'Did'),
	(1798702533899163, 76, 'postroom.calls.club.import_file'),
	(1798702533899164, 77, 'Did'),
	(1798702533899165, 78, 'postroom.calls.club.import_file'),
	(1798702533899166, 79, 'Did'),
	(1798702533899167, 80, 'postroom.calls.club.import_file'),
	(1798702533899168, 81, 'Did'),
	(1798702533899169, 82, 'postroom.calls.club.import_file'),
	(1798702533899170, 83, 'Did'),
	(1798702533899171, 84, 'postroom.calls.club.import_file'),
	(1798702533899172, 85, 'Did'),
	(1798702533899173, 86, 'postroom.calls.club.import_file'),
	(1798702533899174, 87, 'Did'),
	(1798702533899175, 88, 'postroom.calls.club.import_file'),
	(1798702533899176, 89, 'Did'),
	(1798702533899177, 90, 'postroom.calls.club.import_file'),
	(1798702533899178, 91, 'Did'),
	(1798702533899179, 92, 'postroom.calls.club.import_file'),
	(1798702533899180, 93, 'Did'),
	(1798702533899181, 94, 'postroom.calls.club.import_file'),
	(1798702533899182, 95, 'Did'),
	(1798702533899183, 96, 'postroom.calls.club.import_file'),
	(1798702533899184, 97, 'Did'),
	(1798702533899185, 98, 'postroom.calls.club.import_file'),
	(1798702533899186, 99, 'Did'),
	(1798702533899187, 100, 'postroom.calls.club.import_file'),
	(1798702533899188, 101, 'Did'),
	(1798702533899189, 102, 'postroom.calls.club.import_file'),
	(1798702533899190, 103, 'Did'),
	(1798702533899191, 104, 'postroom.calls.club.import_file'),
	(1798702533899192, 105, 'Did'),
	(1798702533899193, 106, 'postroom.calls.club.import_file'),
	(1798702533899194, 107, 'Did'),
	(1798702533899195, 108, 'postroom.calls.club.import_file'),
	(1798702533899197, 110, 'Deposited'),
	(1798702533899199, 112, 'Deposited'),
	(1798702533899201, 114, 'Deposited'),
	(1798702533899203, 116, 'Deposited'),
	(1798702533899205, 118, 'Deposited'),
	(1798702533899206, 119, 'Ordered'),
	(1798702533899208, 122, 'Labelled'),
	(1798702533899209, 123, 'Paid'),
	(1798702533899210, 124, 'Deposit'),
	(1798702533899211, 125, 'Deposited'),
	(1798702533899212, 126, 'Deposited'),
	(1798702533899213, 127, 'Invoiced'),
	(1798702533899214, 128, 'Ordered'),
	(1798702533899215, 129, 'Ordered'),
	(1798702533899216, 130, 'Paid'),
	(1798702533899217, 131, 'app://reserve'),
	(1798702533899218, 132, 'app://reserve'),
	(1798702533899219, 133, 'app://reserve'),
	(1798702533899220, 134, 'app://reserve'),
	(1798702533899221, 135, 'PrintLabel'),
	(1798702533899222, 137, 'app://pick'),
	(1798702533899223, 138, 'PrintLabel'),
	(1798702533899224, 140, 'app://pick'),
	(1798702533899225, 141, 'app://pick'),
	(1798702533899226, 142, 'postroom.remote_step'),
	(1798702533899227, 146, 'TokenKept'),
	(1798702533899228, 147, 'Deposit'),
	(1798702533899229, 148, 'Deposit'),
	(1798702533899230, 149, 'Deposit'),
	(1798702533899231, 150, 'SoldOut'),
	(1798702533899232, 151, 'Reorder'),
	(1798702533899233, 152, 'Trial'),
	(1798702533899234, 153, 'CollectDues'),
	(1798702533899235, 154, 'CollectDues'),
	(1798702533899236, 155, 'Refund'),
	(1798702533899237, 156, 'Outing'),
	(1798702533899238, 157, 'Outing'),
	(1798702533899239, 158, 'Book'),
	(1798702533899240, 159, 'Book'),
	(1798702533899241, 163, 'Did'),
	(1798702533899242, 164, 'postroom.calls.club.outing'),
	(1798702533899243, 165, 'Did'),
	(1798702533899244, 166, 'postroom.calls.club.outing'),
	(1798702533899245, 167, 'Book'),
	(1798702533899246, 168, 'Book'),
	(1798702533899247, 169, 'Did'),
	(1798702533899248, 170, 'postroom.calls.club.outing'),
	(1798702533899249, 171, 'Book'),
	(1798702533899250, 172, 'Did'),
	(1798702533899251, 173, 'postroom.calls.club.outing'),
	(1798702533899252, 174, 'Book'),
	(1798702533899253, 175, 'CommandFailed'),
	(1798702533899254, 176, 'postroom.calls.club.outing'),
	(1798702533899255, 177, 'Unbook'),
	(1798702533899256, 178, 'Did'),
	(1798702533899257, 179, 'postroom.calls.club.outing'),
	(1798702533899258, 180, 'Unbook'),
	(1798702533899259, 181, 'DuesPaid'),
	(1798702533899260, 182, 'Join'),
	(1798702533899261, 184, 'Joined'),
	(1798702533899262, 185, 'Join'),
	(1798702533899263, 186, 'Joined'),
	(1798702533899264, 187, 'Join'),
	(1798702533899265, 188, 'Joined'),
	(1798702533899266, 189, 'Join'),
	(1798702533899267, 190, 'Joined'),
	(1798702533899268, 192, 'postroom.SubjectErased'),
	(1798702533899269, 195, 'FetchStatement'),
	(1798702533899270, 196, 'FetchStatement'),
	(1798702533899271, 197, 'SetMotto'),
	(1798702533899272, 198, 'SetMotto'),
	(1798702533899273, 200, 'CommandFailed'),
	(1798702533899274, 201, 'CommandFailed'),
	(1798702533899275, 202, 'Do'),
	(1798702533899276, 203, 'Do'),
	(1798702533899277, 204, 'Do'),
	(1798702533899278, 205, 'Do'),
	(1798702533899279, 206, 'Newsletter'),
	(1798702533899280, 207, 'Newsletter'),
	(1798702533899281, 208, 'Newsletter'),
	(1798702533899282, 209, 'Newsletter'),
	(1798702533899283, 210, 'Newsletter'),
	(1798702533899284, 211, 'Newsletter'),
	(1798702533899285, 212, 'Charge'),
	(1798702533899286, 213, 'Did'),
	(1798702533899287, 214, 'Charge'),
	(1798702533899288, 215, 'Charge'),
	(1798702533899289, 216, 'Visited'),
	(1798702533899290, 217, 'Visited'),
	(1798702533899291, 218, 'Deposit');

INSERT INTO postroom.lost_places VALUES
	(134, 'motto', 135, 'club.set_motto', 'SetMotto', '01a2cb06-a16a-7c0d-b145-15707ad9679d');

INSERT INTO postroom.messages OVERRIDING SYSTEM VALUE VALUES
	(1, '01a2cb06-8d69-7f1f-b90f-dd7825d911b3', 'postroom.schedules.club', 1, 'command', '{"schedule":"hourly","ended":""}', 32, '2026-12-31 07:35:33.989815+00', NULL, '01a2cb06-8d69-7f1f-b90f-dd7825d911b3', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 08:00:00+00'),
	(6, 'fanning out', 'Import', 1, 'command', '{"file":"members.csv"}', 22, '2026-12-31 07:35:34.298732+00', NULL, 'fanning out', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '41444452f36b10c385d19fd1ed48d3ff 0.0', 980266302348017266, NULL),
	(7, '01a2cb06-8ea6-7212-869b-184b8ba1d596', 'Applied', 1, 'event', '{"member":"max"}', 16, '2026-12-31 07:35:34.310034+00', NULL, '01a2cb06-8ea6-7212-869b-184b8ba1d596', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(8, '01a2cb06-8ea6-72d0-90a6-4feca466eb31', 'Applied', 1, 'event', '{"member":"ann"}', 16, '2026-12-31 07:35:34.310034+00', NULL, '01a2cb06-8ea6-72d0-90a6-4feca466eb31', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(9, '01a2cb06-8ec2-727f-819f-e07d059baa0d', 'ImportRow', 1, 'command', '{"number":0}', 12, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",0,""]]}', NULL, NULL, NULL, NULL, NULL),
	(10, '01a2cb06-8ec2-7387-a862-256d088f5556', 'ImportRow', 1, 'command', '{"number":1}', 12, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",1,""]]}', NULL, NULL, NULL, NULL, NULL),
	(11, '01a2cb06-8ec2-73c5-97c1-a9e37e945a09', 'ImportRow', 1, 'command', '{"number":2}', 12, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",2,""]]}', NULL, NULL, NULL, NULL, NULL),
	(12, '01a2cb06-8ec2-73ef-8df1-226340a2949d', 'ImportRow', 1, 'command', '{"number":3}', 12, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",3,""]]}', NULL, NULL, NULL, NULL, NULL),
	(13, '01a2cb06-8ec2-7414-972b-ef160df04a76', 'ImportRow', 1, 'command', '{"number":4}', 12, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",4,""]]}', NULL, NULL, NULL, NULL, NULL),
	(14, '01a2cb06-8ec2-7437-abcc-4a6db5f3d6bd', 'ImportRow', 1, 'command', '{"number":5}', 12, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",5,""]]}', NULL, NULL, NULL, NULL, NULL),
	(15, '01a2cb06-8ec2-7458-829c-f5eb79133881', 'ImportRow', 1, 'command', '{"number":6}', 12, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",6,""]]}', NULL, NULL, NULL, NULL, NULL),
	(16, '01a2cb06-8ec2-7483-b465-59bf19b9ec7b', 'ImportRow', 1, 'command', '{"number":7}', 12, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",7,""]]}', NULL, NULL, NULL, NULL, NULL),
	(17, '01a2cb06-8ec2-74ab-9aba-2b31827b66bb', 'ImportRow', 1, 'command', '{"number":8}', 12, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",8,""]]}', NULL, NULL, NULL, NULL, NULL),
	(18, '01a2cb06-8ec2-74cd-bcd3-c396f228c14a', 'ImportRow', 1, 'command', '{"number":9}', 12, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",9,""]]}', NULL, NULL, NULL, NULL, NULL),
	(19, '01a2cb06-8ec2-74eb-affd-87267f79e32f', 'ImportRow', 1, 'command', '{"number":10}', 13, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",10,""]]}', NULL, NULL, NULL, NULL, NULL),
	(20, '01a2cb06-8ec2-750a-a753-0c004dd1e815', 'ImportRow', 1, 'command', '{"number":11}', 13, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",11,""]]}', NULL, NULL, NULL, NULL, NULL),
	(21, '01a2cb06-8ec2-752b-9393-dda17e3b1e0c', 'ImportRow', 1, 'command', '{"number":12}', 13, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",12,""]]}', NULL, NULL, NULL, NULL, NULL),
	(22, '01a2cb06-8ec2-755a-b5da-364967e3acde', 'ImportRow', 1, 'command', '{"number":13}', 13, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",13,""]]}', NULL, NULL, NULL, NULL, NULL),
	(23, '01a2cb06-8ec9-7883-a904-20faf30060d6', 'ImportRow', 1, 'command', '{"number":14}', 13, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",14,""]]}', NULL, NULL, NULL, NULL, NULL),
	(24, '01a2cb06-8ec9-7aaa-ac9a-fcb406c08aae', 'ImportRow', 1, 'command', '{"number":15}', 13, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",15,""]]}', NULL, NULL, NULL, NULL, NULL),
	(25, '01a2cb06-8ec9-7af4-bf68-1275aeb17e4a', 'ImportRow', 1, 'command', '{"number":16}', 13, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",16,""]]}', NULL, NULL, NULL, NULL, NULL),
	(26, '01a2cb06-8ec9-7b28-884d-6b63b645890b', 'ImportRow', 1, 'command', '{"number":17}', 13, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",17,""]]}', NULL, NULL, NULL, NULL, NULL),
	(27, '01a2cb06-8ec9-7b51-bb35-baf8a99008ad', 'ImportRow', 1, 'command', '{"number":18}', 13, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",18,""]]}', NULL, NULL, NULL, NULL, NULL),
	(28, '01a2cb06-8ec9-7b75-98e5-bfe80d6204e7', 'ImportRow', 1, 'command', '{"number":19}', 13, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",19,""]]}', NULL, NULL, NULL, NULL, NULL),
	(29, '01a2cb06-8ec9-7bbf-8a7d-e5171c325ade', 'ImportRow', 1, 'command', '{"number":20}', 13, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",20,""]]}', NULL, NULL, NULL, NULL, NULL),
	(30, '01a2cb06-8ec9-7be8-92f4-ca7e3b35814d', 'ImportRow', 1, 'command', '{"number":21}', 13, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",21,""]]}', NULL, NULL, NULL, NULL, NULL),
	(31, '01a2cb06-8ec9-7c10-9506-7cf4d9d24ada', 'ImportRow', 1, 'command', '{"number":22}', 13, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",22,""]]}', NULL, NULL, NULL, NULL, NULL),
	(32, '01a2cb06-8ec9-7c3b-a894-043e9ee17a26', 'ImportRow', 1, 'command', '{"number":23}', 13, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",23,""]]}', NULL, NULL, NULL, NULL, NULL),
	(33, '01a2cb06-8ec9-7c62-aa8b-684277561aa5', 'ImportRow', 1, 'command', '{"number":24}', 13, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",24,""]]}', NULL, NULL, NULL, NULL, NULL),
	(34, '01a2cb06-8ec9-7c8a-b6bd-e9da96b10f76', 'ImportRow', 1, 'command', '{"number":25}', 13, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",25,""]]}', NULL, NULL, NULL, NULL, NULL),
	(35, '01a2cb06-8ec9-7cbc-98dd-b3ba7b4c7ad0', 'ImportRow', 1, 'command', '{"number":26}', 13, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",26,""]]}', NULL, NULL, NULL, NULL, NULL),
	(36, '01a2cb06-8ec9-7cde-9959-56536414c765', 'ImportRow', 1, 'command', '{"number":27}', 13, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",27,""]]}', NULL, NULL, NULL, NULL, NULL),
	(37, '01a2cb06-8ec9-7cfe-b0aa-0abcb6fc87e7', 'ImportRow', 1, 'command', '{"number":28}', 13, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",28,""]]}', NULL, NULL, NULL, NULL, NULL),
	(38, '01a2cb06-8ec9-7d1e-ab6f-7dfaa6e05952', 'ImportRow', 1, 'command', '{"number":29}', 13, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",29,""]]}', NULL, NULL, NULL, NULL, NULL),
	(39, '01a2cb06-8ec9-7d3e-af78-f7978f5d6a46', 'ImportRow', 1, 'command', '{"number":30}', 13, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",30,""]]}', NULL, NULL, NULL, NULL, NULL),
	(40, '01a2cb06-8ec9-7d5e-9fb9-ddaed30c7ae9', 'ImportRow', 1, 'command', '{"number":31}', 13, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",31,""]]}', NULL, NULL, NULL, NULL, NULL),
	(41, '01a2cb06-8ec9-7d80-b76c-842620ab02ee', 'ImportRow', 1, 'command', '{"number":32}', 13, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",32,""]]}', NULL, NULL, NULL, NULL, NULL),
	(42, '01a2cb06-8ec9-7dac-a7ee-c9af26676dcf', 'ImportRow', 1, 'command', '{"number":33}', 13, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",33,""]]}', NULL, NULL, NULL, NULL, NULL),
	(43, '01a2cb06-8ec9-7dca-9161-003925aa892b', 'ImportRow', 1, 'command', '{"number":34}', 13, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",34,""]]}', NULL, NULL, NULL, NULL, NULL),
	(44, '01a2cb06-8ec9-7de9-9cf2-494c1d21f184', 'ImportRow', 1, 'command', '{"number":35}', 13, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",35,""]]}', NULL, NULL, NULL, NULL, NULL),
	(45, '01a2cb06-8ec9-7e07-8e12-434a237f5da7', 'ImportRow', 1, 'command', '{"number":36}', 13, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",36,""]]}', NULL, NULL, NULL, NULL, NULL),
	(46, '01a2cb06-8ec9-7e34-beb3-5438390dff3f', 'ImportRow', 1, 'command', '{"number":37}', 13, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",37,""]]}', NULL, NULL, NULL, NULL, NULL),
	(47, '01a2cb06-8ec9-7e51-88f4-3d89936426ab', 'ImportRow', 1, 'command', '{"number":38}', 13, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",38,""]]}', NULL, NULL, NULL, NULL, NULL),
	(48, '01a2cb06-8ec9-7e7b-a21d-a049ded06841', 'ImportRow', 1, 'command', '{"number":39}', 13, '2026-12-31 07:35:34.329334+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","17175de99bf8cdf4",39,""]]}', NULL, NULL, NULL, NULL, NULL),
	(49, '01a2cb06-8ee0-7952-a4da-fc3e28b56262', 'Did', 1, 'event', '{"what":"imported 0"}', 21, '2026-12-31 07:35:34.368422+00', NULL, 'fanning out', '01a2cb06-8ec2-727f-819f-e07d059baa0d', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(50, '01a2cb06-8ee0-7b2b-84cd-b2370c633bb9', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","17175de99bf8cdf4",0,""],"id":"01a2cb06-8ec2-727f-819f-e07d059baa0d","name":"ImportRow","state":"done","result":"0","reason":"","code":""}', 159, '2026-12-31 07:35:34.368665+00', NULL, 'fanning out', '01a2cb06-8ec2-727f-819f-e07d059baa0d', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(51, '01a2cb06-8ee0-7cce-9e55-4378668cb48a', 'Did', 1, 'event', '{"what":"imported 1"}', 21, '2026-12-31 07:35:34.368772+00', NULL, 'fanning out', '01a2cb06-8ec2-7387-a862-256d088f5556', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(52, '01a2cb06-8ee0-7e42-bfa0-e5548b95e0c3', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","17175de99bf8cdf4",1,""],"id":"01a2cb06-8ec2-7387-a862-256d088f5556","name":"ImportRow","state":"done","result":"1","reason":"","code":""}', 159, '2026-12-31 07:35:34.368875+00', NULL, 'fanning out', '01a2cb06-8ec2-7387-a862-256d088f5556', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(53, '01a2cb06-8ee0-7f44-8e7e-5a511468a60e', 'Did', 1, 'event', '{"what":"imported 2"}', 21, '2026-12-31 07:35:34.368932+00', NULL, 'fanning out', '01a2cb06-8ec2-73c5-97c1-a9e37e945a09', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(54, '01a2cb06-8ee0-7fb0-b962-027341cc6e59', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","17175de99bf8cdf4",2,""],"id":"01a2cb06-8ec2-73c5-97c1-a9e37e945a09","name":"ImportRow","state":"done","result":"2","reason":"","code":""}', 159, '2026-12-31 07:35:34.368974+00', NULL, 'fanning out', '01a2cb06-8ec2-73c5-97c1-a9e37e945a09', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(55, '01a2cb06-8ee1-707a-aef7-eb2ac5a6de56', 'Did', 1, 'event', '{"what":"imported 3"}', 21, '2026-12-31 07:35:34.369008+00', NULL, 'fanning out', '01a2cb06-8ec2-73ef-8df1-226340a2949d', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(56, '01a2cb06-8ee1-70e5-8474-7c6bae4ba028', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","17175de99bf8cdf4",3,""],"id":"01a2cb06-8ec2-73ef-8df1-226340a2949d","name":"ImportRow","state":"done","result":"3","reason":"","code":""}', 159, '2026-12-31 07:35:34.369045+00', NULL, 'fanning out', '01a2cb06-8ec2-73ef-8df1-226340a2949d', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(57, '01a2cb06-8ee1-7197-86f8-fc2258bafc2c', 'Did', 1, 'event', '{"what":"imported 4"}', 21, '2026-12-31 07:35:34.369079+00', NULL, 'fanning out', '01a2cb06-8ec2-7414-972b-ef160df04a76', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(58, '01a2cb06-8ee1-721a-86d9-37b0cdc23489', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","17175de99bf8cdf4",4,""],"id":"01a2cb06-8ec2-7414-972b-ef160df04a76","name":"ImportRow","state":"done","result":"4","reason":"","code":""}', 159, '2026-12-31 07:35:34.369121+00', NULL, 'fanning out', '01a2cb06-8ec2-7414-972b-ef160df04a76', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(59, '01a2cb06-8ee1-72d4-b1a7-ec2aa14aade1', 'Did', 1, 'event', '{"what":"imported 5"}', 21, '2026-12-31 07:35:34.369155+00', NULL, 'fanning out', '01a2cb06-8ec2-7437-abcc-4a6db5f3d6bd', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(60, '01a2cb06-8ee1-734a-a21c-d3c59b6b975c', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","17175de99bf8cdf4",5,""],"id":"01a2cb06-8ec2-7437-abcc-4a6db5f3d6bd","name":"ImportRow","state":"done","result":"5","reason":"","code":""}', 159, '2026-12-31 07:35:34.369194+00', NULL, 'fanning out', '01a2cb06-8ec2-7437-abcc-4a6db5f3d6bd', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(61, '01a2cb06-8ee1-73fc-9daf-ca3811746b0a', 'Did', 1, 'event', '{"what":"imported 6"}', 21, '2026-12-31 07:35:34.36923+00', NULL, 'fanning out', '01a2cb06-8ec2-7458-829c-f5eb79133881', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(62, '01a2cb06-8ee1-7463-af34-d91eb56e9b4f', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","17175de99bf8cdf4",6,""],"id":"01a2cb06-8ec2-7458-829c-f5eb79133881","name":"ImportRow","state":"done","result":"6","reason":"","code":""}', 159, '2026-12-31 07:35:34.369263+00', NULL, 'fanning out', '01a2cb06-8ec2-7458-829c-f5eb79133881', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(63, '01a2cb06-8ee1-74f2-a665-bd3aaa7074c0', 'Did', 1, 'event', '{"what":"imported 7"}', 21, '2026-12-31 07:35:34.369294+00', NULL, 'fanning out', '01a2cb06-8ec2-7483-b465-59bf19b9ec7b', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(64, '01a2cb06-8ee1-77e3-87cd-507ec6bf980b', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","17175de99bf8cdf4",7,""],"id":"01a2cb06-8ec2-7483-b465-59bf19b9ec7b","name":"ImportRow","state":"done","result":"7","reason":"","code":""}', 159, '2026-12-31 07:35:34.369484+00', NULL, 'fanning out', '01a2cb06-8ec2-7483-b465-59bf19b9ec7b', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(65, '01a2cb06-8ee1-7891-a0e8-c183bd5adee7', 'Did', 1, 'event', '{"what":"imported 8"}', 21, '2026-12-31 07:35:34.369519+00', NULL, 'fanning out', '01a2cb06-8ec2-74ab-9aba-2b31827b66bb', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(66, '01a2cb06-8ee1-78ed-8a83-c8994b47afea', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","17175de99bf8cdf4",8,""],"id":"01a2cb06-8ec2-74ab-9aba-2b31827b66bb","name":"ImportRow","state":"done","result":"8","reason":"","code":""}', 159, '2026-12-31 07:35:34.369552+00', NULL, 'fanning out', '01a2cb06-8ec2-74ab-9aba-2b31827b66bb', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(67, '01a2cb06-8ee1-796f-92d1-113b7acda083', 'Did', 1, 'event', '{"what":"imported 9"}', 21, '2026-12-31 07:35:34.369576+00', NULL, 'fanning out', '01a2cb06-8ec2-74cd-bcd3-c396f228c14a', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(68, '01a2cb06-8ee1-79bd-bc7d-e4e9ff7d1664', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","17175de99bf8cdf4",9,""],"id":"01a2cb06-8ec2-74cd-bcd3-c396f228c14a","name":"ImportRow","state":"done","result":"9","reason":"","code":""}', 159, '2026-12-31 07:35:34.369603+00', NULL, 'fanning out', '01a2cb06-8ec2-74cd-bcd3-c396f228c14a', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(69, '01a2cb06-8ee1-7a49-8478-c123817c663b', 'Did', 1, 'event', '{"what":"imported 10"}', 22, '2026-12-31 07:35:34.369628+00', NULL, 'fanning out', '01a2cb06-8ec2-74eb-affd-87267f79e32f', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(70, '01a2cb06-8ee1-7aa5-80d2-07c27694aa45', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","17175de99bf8cdf4",10,""],"id":"01a2cb06-8ec2-74eb-affd-87267f79e32f","name":"ImportRow","state":"done","result":"10","reason":"","code":""}', 161, '2026-12-31 07:35:34.36966+00', NULL, 'fanning out', '01a2cb06-8ec2-74eb-affd-87267f79e32f', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(71, '01a2cb06-8ee1-7b21-879e-c77e56865f5f', 'Did', 1, 'event', '{"what":"imported 11"}', 22, '2026-12-31 07:35:34.369683+00', NULL, 'fanning out', '01a2cb06-8ec2-750a-a753-0c004dd1e815', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(72, '01a2cb06-8ee1-7b80-84ae-35d1e56834fa', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","17175de99bf8cdf4",11,""],"id":"01a2cb06-8ec2-750a-a753-0c004dd1e815","name":"ImportRow","state":"done","result":"11","reason":"","code":""}', 161, '2026-12-31 07:35:34.369711+00', NULL, 'fanning out', '01a2cb06-8ec2-750a-a753-0c004dd1e815', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(73, '01a2cb06-8ee1-7bfb-946f-d5b3938e40af', 'Did', 1, 'event', '{"what":"imported 12"}', 22, '2026-12-31 07:35:34.369737+00', NULL, 'fanning out', '01a2cb06-8ec2-752b-9393-dda17e3b1e0c', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(74, '01a2cb06-8ee1-7c41-b10c-7aa7d5515b17', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","17175de99bf8cdf4",12,""],"id":"01a2cb06-8ec2-752b-9393-dda17e3b1e0c","name":"ImportRow","state":"done","result":"12","reason":"","code":""}', 161, '2026-12-31 07:35:34.369762+00', NULL, 'fanning out', '01a2cb06-8ec2-752b-9393-dda17e3b1e0c', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(75, '01a2cb06-8ee1-7cb6-9e24-def62a6699b8', 'Did', 1, 'event', '{"what":"imported 13"}', 22, '2026-12-31 07:35:34.369783+00', NULL, 'fanning out', '01a2cb06-8ec2-755a-b5da-364967e3acde', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(76, '01a2cb06-8ee1-7d01-9014-aff7aa16e3b9', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","17175de99bf8cdf4",13,""],"id":"01a2cb06-8ec2-755a-b5da-364967e3acde","name":"ImportRow","state":"done","result":"13","reason":"","code":""}', 161, '2026-12-31 07:35:34.369808+00', NULL, 'fanning out', '01a2cb06-8ec2-755a-b5da-364967e3acde', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(77, '01a2cb06-8ee1-7d78-b69e-0e7f1218ab5c', 'Did', 1, 'event', '{"what":"imported 14"}', 22, '2026-12-31 07:35:34.36983+00', NULL, 'fanning out', '01a2cb06-8ec9-7883-a904-20faf30060d6', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(78, '01a2cb06-8ee1-7dc8-bfd2-9bae919f55a1', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","17175de99bf8cdf4",14,""],"id":"01a2cb06-8ec9-7883-a904-20faf30060d6","name":"ImportRow","state":"done","result":"14","reason":"","code":""}', 161, '2026-12-31 07:35:34.369858+00', NULL, 'fanning out', '01a2cb06-8ec9-7883-a904-20faf30060d6', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(79, '01a2cb06-8ee1-7e42-8a14-ed85e8565ef5', 'Did', 1, 'event', '{"what":"imported 15"}', 22, '2026-12-31 07:35:34.369879+00', NULL, 'fanning out', '01a2cb06-8ec9-7aaa-ac9a-fcb406c08aae', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(80, '01a2cb06-8ee1-7e94-950e-fcb3657fca3c', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","17175de99bf8cdf4",15,""],"id":"01a2cb06-8ec9-7aaa-ac9a-fcb406c08aae","name":"ImportRow","state":"done","result":"15","reason":"","code":""}', 161, '2026-12-31 07:35:34.369905+00', NULL, 'fanning out', '01a2cb06-8ec9-7aaa-ac9a-fcb406c08aae', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(81, '01a2cb06-8ee1-7f18-93d4-9e7510122803', 'Did', 1, 'event', '{"what":"imported 16"}', 22, '2026-12-31 07:35:34.369932+00', NULL, 'fanning out', '01a2cb06-8ec9-7af4-bf68-1275aeb17e4a', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(82, '01a2cb06-8ee1-7f5f-b810-0f2bff2f9d07', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","17175de99bf8cdf4",16,""],"id":"01a2cb06-8ec9-7af4-bf68-1275aeb17e4a","name":"ImportRow","state":"done","result":"16","reason":"","code":""}', 161, '2026-12-31 07:35:34.369957+00', NULL, 'fanning out', '01a2cb06-8ec9-7af4-bf68-1275aeb17e4a', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(83, '01a2cb06-8ee1-7fd8-beb4-338cd45bc684', 'Did', 1, 'event', '{"what":"imported 17"}', 22, '2026-12-31 07:35:34.369979+00', NULL, 'fanning out', '01a2cb06-8ec9-7b28-884d-6b63b645890b', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(84, '01a2cb06-8ee2-702c-a354-98cda45c773d', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","17175de99bf8cdf4",17,""],"id":"01a2cb06-8ec9-7b28-884d-6b63b645890b","name":"ImportRow","state":"done","result":"17","reason":"","code":""}', 161, '2026-12-31 07:35:34.370004+00', NULL, 'fanning out', '01a2cb06-8ec9-7b28-884d-6b63b645890b', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(85, '01a2cb06-8ee2-70aa-be09-ad2c603cda3a', 'Did', 1, 'event', '{"what":"imported 18"}', 22, '2026-12-31 07:35:34.370027+00', NULL, 'fanning out', '01a2cb06-8ec9-7b51-bb35-baf8a99008ad', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(86, '01a2cb06-8ee2-70fe-852c-4665dc694f60', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","17175de99bf8cdf4",18,""],"id":"01a2cb06-8ec9-7b51-bb35-baf8a99008ad","name":"ImportRow","state":"done","result":"18","reason":"","code":""}', 161, '2026-12-31 07:35:34.370056+00', NULL, 'fanning out', '01a2cb06-8ec9-7b51-bb35-baf8a99008ad', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(87, '01a2cb06-8ee2-717e-96b4-771c128bd047', 'Did', 1, 'event', '{"what":"imported 19"}', 22, '2026-12-31 07:35:34.370079+00', NULL, 'fanning out', '01a2cb06-8ec9-7b75-98e5-bfe80d6204e7', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(88, '01a2cb06-8ee2-71c7-9a72-dac262c4aa4b', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","17175de99bf8cdf4",19,""],"id":"01a2cb06-8ec9-7b75-98e5-bfe80d6204e7","name":"ImportRow","state":"done","result":"19","reason":"","code":""}', 161, '2026-12-31 07:35:34.370104+00', NULL, 'fanning out', '01a2cb06-8ec9-7b75-98e5-bfe80d6204e7', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(89, '01a2cb06-8ee2-7252-8ba0-b05f262f1ebe', 'Did', 1, 'event', '{"what":"imported 20"}', 22, '2026-12-31 07:35:34.370128+00', NULL, 'fanning out', '01a2cb06-8ec9-7bbf-8a7d-e5171c325ade', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(90, '01a2cb06-8ee2-72a2-9444-285aee5a3a44', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","17175de99bf8cdf4",20,""],"id":"01a2cb06-8ec9-7bbf-8a7d-e5171c325ade","name":"ImportRow","state":"done","result":"20","reason":"","code":""}', 161, '2026-12-31 07:35:34.370156+00', NULL, 'fanning out', '01a2cb06-8ec9-7bbf-8a7d-e5171c325ade', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(91, '01a2cb06-8ee2-7326-8a26-7c513e070e37', 'Did', 1, 'event', '{"what":"imported 21"}', 22, '2026-12-31 07:35:34.370183+00', NULL, 'fanning out', '01a2cb06-8ec9-7be8-92f4-ca7e3b35814d', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(92, '01a2cb06-8ee2-736b-8f95-0af7a89d20cb', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","17175de99bf8cdf4",21,""],"id":"01a2cb06-8ec9-7be8-92f4-ca7e3b35814d","name":"ImportRow","state":"done","result":"21","reason":"","code":""}', 161, '2026-12-31 07:35:34.370208+00', NULL, 'fanning out', '01a2cb06-8ec9-7be8-92f4-ca7e3b35814d', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(93, '01a2cb06-8ee2-73ee-a0a9-4e36ce3f7a65', 'Did', 1, 'event', '{"what":"imported 22"}', 22, '2026-12-31 07:35:34.370232+00', NULL, 'fanning out', '01a2cb06-8ec9-7c10-9506-7cf4d9d24ada', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(94, '01a2cb06-8ee2-743c-b983-c477c9d39d1d', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","17175de99bf8cdf4",22,""],"id":"01a2cb06-8ec9-7c10-9506-7cf4d9d24ada","name":"ImportRow","state":"done","result":"22","reason":"","code":""}', 161, '2026-12-31 07:35:34.370256+00', NULL, 'fanning out', '01a2cb06-8ec9-7c10-9506-7cf4d9d24ada', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(95, '01a2cb06-8ee2-74be-826d-5d18308187d4', 'Did', 1, 'event', '{"what":"imported 23"}', 22, '2026-12-31 07:35:34.370283+00', NULL, 'fanning out', '01a2cb06-8ec9-7c3b-a894-043e9ee17a26', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(96, '01a2cb06-8ee2-751f-b1e0-3f9cd2aa1d85', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","17175de99bf8cdf4",23,""],"id":"01a2cb06-8ec9-7c3b-a894-043e9ee17a26","name":"ImportRow","state":"done","result":"23","reason":"","code":""}', 161, '2026-12-31 07:35:34.370308+00', NULL, 'fanning out', '01a2cb06-8ec9-7c3b-a894-043e9ee17a26', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(97, '01a2cb06-8ee2-7596-9622-79bad818b8d4', 'Did', 1, 'event', '{"what":"imported 24"}', 22, '2026-12-31 07:35:34.370337+00', NULL, 'fanning out', '01a2cb06-8ec9-7c62-aa8b-684277561aa5', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(98, '01a2cb06-8ee2-75e5-8c8f-7d002c1f20fb', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","17175de99bf8cdf4",24,""],"id":"01a2cb06-8ec9-7c62-aa8b-684277561aa5","name":"ImportRow","state":"done","result":"24","reason":"","code":""}', 161, '2026-12-31 07:35:34.370363+00', NULL, 'fanning out', '01a2cb06-8ec9-7c62-aa8b-684277561aa5', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(99, '01a2cb06-8ee2-7668-9edc-137a752cce51', 'Did', 1, 'event', '{"what":"imported 25"}', 22, '2026-12-31 07:35:34.370385+00', NULL, 'fanning out', '01a2cb06-8ec9-7c8a-b6bd-e9da96b10f76', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(100, '01a2cb06-8ee2-76bd-b875-a7bbee34e375', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","17175de99bf8cdf4",25,""],"id":"01a2cb06-8ec9-7c8a-b6bd-e9da96b10f76","name":"ImportRow","state":"done","result":"25","reason":"","code":""}', 161, '2026-12-31 07:35:34.370412+00', NULL, 'fanning out', '01a2cb06-8ec9-7c8a-b6bd-e9da96b10f76', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(101, '01a2cb06-8ee2-7732-b4b9-bea3539c4ffb', 'Did', 1, 'event', '{"what":"imported 26"}', 22, '2026-12-31 07:35:34.370437+00', NULL, 'fanning out', '01a2cb06-8ec9-7cbc-98dd-b3ba7b4c7ad0', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(102, '01a2cb06-8ee2-7776-91f5-33bfebdd61bd', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","17175de99bf8cdf4",26,""],"id":"01a2cb06-8ec9-7cbc-98dd-b3ba7b4c7ad0","name":"ImportRow","state":"done","result":"26","reason":"","code":""}', 161, '2026-12-31 07:35:34.370461+00', NULL, 'fanning out', '01a2cb06-8ec9-7cbc-98dd-b3ba7b4c7ad0', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(103, '01a2cb06-8ee2-77e9-b27e-b30bc9d2ec98', 'Did', 1, 'event', '{"what":"imported 27"}', 22, '2026-12-31 07:35:34.370482+00', NULL, 'fanning out', '01a2cb06-8ec9-7cde-9959-56536414c765', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(104, '01a2cb06-8ee2-7838-9fcd-615e36251c56', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","17175de99bf8cdf4",27,""],"id":"01a2cb06-8ec9-7cde-9959-56536414c765","name":"ImportRow","state":"done","result":"27","reason":"","code":""}', 161, '2026-12-31 07:35:34.370509+00', NULL, 'fanning out', '01a2cb06-8ec9-7cde-9959-56536414c765', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(105, '01a2cb06-8ee2-78c2-8016-ae117ff3dbbd', 'Did', 1, 'event', '{"what":"imported 28"}', 22, '2026-12-31 07:35:34.370529+00', NULL, 'fanning out', '01a2cb06-8ec9-7cfe-b0aa-0abcb6fc87e7', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(106, '01a2cb06-8ee2-791a-acf2-84fbfaa316c1', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","17175de99bf8cdf4",28,""],"id":"01a2cb06-8ec9-7cfe-b0aa-0abcb6fc87e7","name":"ImportRow","state":"done","result":"28","reason":"","code":""}', 161, '2026-12-31 07:35:34.370562+00', NULL, 'fanning out', '01a2cb06-8ec9-7cfe-b0aa-0abcb6fc87e7', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(107, '01a2cb06-8ee2-79b4-b20c-661b10a38b15', 'Did', 1, 'event', '{"what":"imported 29"}', 22, '2026-12-31 07:35:34.37059+00', NULL, 'fanning out', '01a2cb06-8ec9-7d1e-ab6f-7dfaa6e05952', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(108, '01a2cb06-8ee2-7a1b-9c64-cf11cd7a7a22', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","17175de99bf8cdf4",29,""],"id":"01a2cb06-8ec9-7d1e-ab6f-7dfaa6e05952","name":"ImportRow","state":"done","result":"29","reason":"","code":""}', 161, '2026-12-31 07:35:34.370621+00', NULL, 'fanning out', '01a2cb06-8ec9-7d1e-ab6f-7dfaa6e05952', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(110, '01a2cb06-9233-73c7-9678-de9e2d6d2b8c', 'Deposited', 1, 'event', '{"amount":"1.00"}', 17, '2026-12-31 07:35:35.190335+00', NULL, 'pruned', 'pruned', 'shop.deposit', NULL, NULL, NULL, 'Account/ada', 1, NULL, NULL, NULL),
	(112, '01a2cb06-9301-7cf2-ade6-102c106797f9', 'Deposited', 1, 'event', '{"amount":"2.00"}', 17, '2026-12-31 07:35:35.405095+00', NULL, 'deposit-2.00', 'deposit-2.00', 'shop.deposit', NULL, NULL, NULL, 'Account/ada', 2, NULL, NULL, NULL),
	(114, '01a2cb06-9329-770b-8f96-245d5ae5093f', 'Deposited', 1, 'event', '{"amount":"3.00"}', 17, '2026-12-31 07:35:35.458892+00', NULL, 'deposit-3.00', 'deposit-3.00', 'shop.deposit', NULL, NULL, NULL, 'Account/ada', 3, NULL, NULL, NULL),
	(116, '01a2cb06-935a-7d07-970b-2956fb02cc1f', 'Deposited', 1, 'event', '{"amount":"4.00"}', 17, '2026-12-31 07:35:35.496479+00', NULL, 'deposit-4.00', 'deposit-4.00', 'shop.deposit', NULL, NULL, NULL, 'Account/ada', 4, NULL, NULL, NULL),
	(118, '01a2cb06-93a3-76c6-8dee-1e4ae835f01b', 'Deposited', 1, 'event', '{"amount":"5.00"}', 17, '2026-12-31 07:35:35.563653+00', NULL, 'deposit-5.00', 'deposit-5.00', 'shop.deposit', NULL, NULL, NULL, 'Account/ada', 5, NULL, NULL, NULL),
	(119, '01a2cb06-93c9-7394-a7f6-11340bc49afe', 'Ordered', 1, 'event', '{"order":"long ago"}', 20, '2026-12-31 07:35:35.625145+00', NULL, '01a2cb06-93c9-7394-a7f6-11340bc49afe', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(122, '01a2cb06-944a-7317-a882-a96086a8284f', 'Labelled', 1, 'event', '{}', 2, '2026-12-31 07:35:35.75405+00', NULL, '01a2cb06-93c9-7394-a7f6-11340bc49afe', '01a2cb06-9409-78cb-ba6d-2cf53df4b1ac', 'shop.print_label', 'long ago', NULL, '{"instances":{"Checkout":["long ago","6b97c2c94fe9"]}}', NULL, NULL, NULL, NULL, NULL),
	(123, '01a2cb06-946c-72ca-be9d-df6e0e25cc59', 'Paid', 1, 'event', '{"order":"long ago"}', 20, '2026-12-31 07:35:35.788116+00', NULL, '01a2cb06-946c-72ca-be9d-df6e0e25cc59', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(2, 'pruned run', 'Outing', 1, 'command', NULL, 34, '2026-12-31 07:35:34.012782+00', NULL, 'pruned run', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '396a8bb97035b67da6b002127a363e8c 0.0', 1510048790599589186, NULL),
	(109, 'pruned', 'Deposit', 1, 'command', NULL, 33, '2026-12-31 07:35:34.87529+00', NULL, 'pruned', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'f725ea6282485275a3f47f46505bf725 0.0', 1550151744289718275, NULL),
	(111, 'deposit-2.00', 'Deposit', 1, 'command', NULL, 33, '2026-12-31 07:35:35.24966+00', NULL, 'deposit-2.00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '6be6f67dd58b17dac9506c46d6d693bc 0.0', 1619016446512721672, NULL),
	(113, 'deposit-3.00', 'Deposit', 1, 'command', NULL, 33, '2026-12-31 07:35:35.43753+00', NULL, 'deposit-3.00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '874c9de7d67f181c622c7799a764b2e2 0.0', 2520382065220002348, NULL),
	(115, 'deposit-4.00', 'Deposit', 1, 'command', NULL, 33, '2026-12-31 07:35:35.478524+00', NULL, 'deposit-4.00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '436271147cd656242a8421bca03e66b2 0.0', 3338256294959026669, NULL),
	(117, 'deposit-5.00', 'Deposit', 1, 'command', NULL, 33, '2026-12-31 07:35:35.536248+00', NULL, 'deposit-5.00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '25ee7971eb3e790a07351d1f66675052 0.0', 1181565542617653319, NULL),
	(124, 'done', 'Deposit', 1, 'command', '{"account":"bob","amount":"20.00"}', 34, '2026-12-31 07:35:36.174918+00', NULL, 'done', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '01942e81ee707652837216385c1098f9 0.0', 2133275280508960179, NULL),
	(125, '01a2cb06-968a-702f-8081-30296362ba58', 'Deposited', 1, 'event', '{"amount":"20.00"}', 18, '2026-12-31 07:35:36.300844+00', NULL, 'done', 'done', 'shop.deposit', NULL, NULL, NULL, 'Account/bob', 1, NULL, NULL, NULL),
	(126, '01a2cb06-96d9-74bd-8874-48707473ca3b', 'Deposited', 1, 'event', '{"amount":"6.00"}', 17, '2026-12-31 07:35:36.409152+00', 'teller', '01a2cb06-96d9-74bd-8874-48707473ca3b', NULL, NULL, NULL, NULL, NULL, 'Account/ada', 6, NULL, NULL, NULL),
	(127, 'dead', 'Invoiced', 1, 'event', '{"number":7}', 12, '2026-12-31 07:35:36.43069+00', 'ada', 'dead', NULL, NULL, NULL, '{"language":"Español"}', NULL, NULL, NULL, '0018d09b9eab5cddac271acc061c59d8 0.0', 1683158468500646560, NULL),
	(128, 'paused', 'Ordered', 1, 'event', '{"order":"paid in time"}', 24, '2026-12-31 07:35:36.44165+00', NULL, 'paused', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '59184cdd78298f8b392e593f679d9734 0.0', 1239433019914827440, NULL),
	(129, '01a2cb06-9709-7a2d-bca9-2b864d79ed2b', 'Ordered', 1, 'event', '{"order":"never paid"}', 22, '2026-12-31 07:35:36.457574+00', NULL, '01a2cb06-9709-7a2d-bca9-2b864d79ed2b', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(130, 'parked', 'Paid', 1, 'event', '{"order":"paid early"}', 22, '2026-12-31 07:35:36.472719+00', NULL, 'parked', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '24de4ef6abc53d1ce3d3b5ba4492619f 0.0', 2112562308085964202, NULL),
	(131, 'answered', 'app://reserve', 1, 'command', '{"task":"run","slip_id":null,"document":{"price":"39.90","stamps":[]},"kind":"Parcel","version":1,"plan":"a84c118c651b943ac41b0bb13e0eb030"}', 140, '2026-12-31 07:35:36.482581+00', NULL, 'answered', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'b321a7442d19b7ab1e08dde28d333d78 0.0', 1885922752786261587, NULL),
	(132, 'cancelled', 'app://reserve', 1, 'command', '{"task":"run","slip_id":null,"document":{"price":"39.90","stamps":[]},"kind":"Parcel","version":1,"plan":"a84c118c651b943ac41b0bb13e0eb030"}', 140, '2026-12-31 07:35:36.497352+00', NULL, 'cancelled', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'b321a7442d19b7ab1e08dde28d333d78 0.0', 1347807057711557320, NULL),
	(133, 'missed', 'app://reserve', 1, 'command', '{"task":"run","slip_id":null,"document":{"price":"39.90","stamps":[]},"kind":"Parcel","version":1,"plan":"a84c118c651b943ac41b0bb13e0eb030"}', 140, '2026-12-31 07:35:36.505552+00', NULL, 'missed', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'b321a7442d19b7ab1e08dde28d333d78 0.0', 2685410148061477195, NULL),
	(134, 'at customs', 'app://reserve', 1, 'command', '{"task":"run","slip_id":null,"document":{"price":"39.90","stamps":[]},"kind":"Parcel","version":1,"plan":"fa6e89b201fc26d6cd7948e155820c77"}', 140, '2026-12-31 07:35:36.513604+00', NULL, 'at customs', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'c753ef979bbef42800b6ea4e75036af6 0.0', 525507210430549264, NULL),
	(135, '01a2cb06-97f4-7f9d-9dc0-ee26c857d9ba', 'PrintLabel', 1, 'command', '{}', 2, '2026-12-31 07:35:36.677311+00', NULL, 'paused', 'paused', 'Checkout', 'paid in time', NULL, '{"instances":{"Checkout":["paid in time","47827719a03f"]},"sender":["Checkout","paid in time","47827719a03f"]}', NULL, NULL, NULL, NULL, NULL),
	(136, '01a2cb06-97f5-716c-a7a6-27e2673d6440', 'Expired', 1, 'event', '{}', 2, '2026-12-31 07:35:36.677311+00', NULL, 'paused', 'paused', 'Checkout', 'paid in time', NULL, '{"instances":{"Checkout":["paid in time","47827719a03f"]},"sender":["Checkout","paid in time","47827719a03f"],"to":["Checkout","paid in time","47827719a03f"],"timeout":true}', NULL, NULL, NULL, NULL, '2027-01-02 07:35:36.71887+00'),
	(137, '01a2cb06-97f5-7ab2-a462-876417f37779', 'app://pick', 1, 'command', '{"task":"run","slip_id":"answered","document":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel","version":1,"plan":""}', 124, '2026-12-31 07:35:36.693557+00', NULL, 'answered', 'answered', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(138, '01a2cb06-97f5-7cda-8ae8-50bb3ad8f558', 'PrintLabel', 1, 'command', '{}', 2, '2026-12-31 07:35:36.677482+00', NULL, '01a2cb06-9709-7a2d-bca9-2b864d79ed2b', '01a2cb06-9709-7a2d-bca9-2b864d79ed2b', 'Checkout', 'never paid', NULL, '{"instances":{"Checkout":["never paid","02f9ed9dc7e6"]},"sender":["Checkout","never paid","02f9ed9dc7e6"]}', NULL, NULL, NULL, NULL, NULL),
	(139, '01a2cb06-97f5-7d8a-99dc-b0b21ff7b6dd', 'Expired', 1, 'event', '{}', 2, '2026-12-31 07:35:36.677482+00', NULL, '01a2cb06-9709-7a2d-bca9-2b864d79ed2b', '01a2cb06-9709-7a2d-bca9-2b864d79ed2b', 'Checkout', 'never paid', NULL, '{"instances":{"Checkout":["never paid","02f9ed9dc7e6"]},"sender":["Checkout","never paid","02f9ed9dc7e6"],"to":["Checkout","never paid","02f9ed9dc7e6"],"timeout":true}', NULL, NULL, NULL, NULL, '2027-01-02 07:35:36.71887+00'),
	(140, '01a2cb06-97f6-70cb-85da-11483a79c2cf', 'app://pick', 1, 'command', '{"task":"run","slip_id":"cancelled","document":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel","version":1,"plan":""}', 125, '2026-12-31 07:35:36.694006+00', NULL, 'cancelled', 'cancelled', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(151, 'addressed', 'Reorder', 1, 'command', '{"item":"lamp"}', 15, '2026-12-31 07:35:36.95899+00', NULL, 'addressed', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '15a208c0ea8538cb9c9065305cd7799f 0.0', 2295581306917292364, NULL),
	(141, '01a2cb06-97f6-74bc-b451-13a8b605071b', 'app://pick', 1, 'command', '{"task":"run","slip_id":"missed","document":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel","version":1,"plan":""}', 122, '2026-12-31 07:35:36.694256+00', NULL, 'missed', 'missed', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(142, '01a2cb06-97f6-787f-93d8-97306b4417c7', 'postroom.remote_step', 1, 'command', '{"task":"run","slip_id":"at customs","document":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel","version":1,"plan":""}', 126, '2026-12-31 07:35:36.694416+00', NULL, 'at customs', 'at customs', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(143, '01a2cb06-9874-7498-bf26-c17143c9033a', 'app://pick', 1, 'command', '{"task":"deadline","slip_id":"answered","document":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel","version":1,"plan":""}', 129, '2026-12-31 07:35:36.82011+00', NULL, 'answered', '01a2cb06-97f5-7ab2-a462-876417f37779', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2027-01-07 07:35:36.82011+00'),
	(144, '01a2cb06-9875-7599-8477-235e6ec299b5', 'app://pick', 1, 'command', '{"task":"deadline","slip_id":"cancelled","document":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel","version":1,"plan":""}', 130, '2026-12-31 07:35:36.821296+00', NULL, 'cancelled', '01a2cb06-97f6-70cb-85da-11483a79c2cf', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2027-01-07 07:35:36.821296+00'),
	(145, '01a2cb06-9875-788c-b1d1-ec580ac297fa', 'app://pick', 1, 'command', '{"task":"deadline","slip_id":"missed","document":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel","version":1,"plan":""}', 127, '2026-12-31 07:35:36.821498+00', NULL, 'missed', '01a2cb06-97f6-74bc-b451-13a8b605071b', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2027-01-07 07:35:36.821498+00'),
	(146, 'token', 'TokenKept', 1, 'event', '{"token":"YXQgY3VzdG9tcw.CODK6bvBX1kwe8KNxT-c-TbgN25ZkI2M"}', 59, '2026-12-31 07:35:36.872213+00', NULL, 'token', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '8684a7283ded87f4bb46c3b78f914bbb 0.0', 2564059866127817560, NULL),
	(147, 'retrying', 'Deposit', 1, 'command', '{"account":"ada","amount":"8.00"}', 33, '2026-12-31 07:35:36.934392+00', NULL, 'retrying', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '9943d705203b7744e2a25aa47ac4a2ae 0.0', 3629970928885548342, NULL),
	(148, 'second', 'Deposit', 1, 'command', '{"account":"ada","amount":"9.00"}', 33, '2026-12-31 07:35:36.934392+00', NULL, 'second', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '3fa545dd4eb53801007d0e80dfbd6968 0.0', 882712146113058758, NULL),
	(149, 'third', 'Deposit', 1, 'command', '{"account":"ada","amount":"10.00"}', 34, '2026-12-31 07:35:36.934392+00', NULL, 'third', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '7768abe3355685afedf04f8e22eb8bb6 0.0', 3004961998343084339, NULL),
	(150, 'forwarded', 'SoldOut', 1, 'event', '{"item":"lamp"}', 15, '2026-12-31 07:35:36.94537+00', NULL, 'forwarded', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '15a208c0ea8538cb9c9065305cd7799f 0.0', 3130432845595822558, NULL),
	(152, 'sleeping', 'Trial', 1, 'command', '{"member":"ann"}', 16, '2026-12-31 07:35:37.466629+00', NULL, 'sleeping', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '28925a8d0cfd904ee4412108a9c1d65f 0.0', 1587230477443177029, NULL),
	(153, 'receiving', 'CollectDues', 1, 'command', '{"member":"ann"}', 16, '2026-12-31 07:35:37.532075+00', NULL, 'receiving', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '28925a8d0cfd904ee4412108a9c1d65f 0.0', 2503756488701597487, NULL),
	(154, 'timing out', 'CollectDues', 1, 'command', '{"member":"bob"}', 16, '2026-12-31 07:35:37.532075+00', NULL, 'timing out', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '268d05ff2425e9c76e64de38c5936a19 0.0', 2058534094230375243, NULL),
	(155, 'asking', 'Refund', 1, 'command', '{"member":"ann"}', 16, '2026-12-31 07:35:37.569706+00', 'ann', 'asking', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '28925a8d0cfd904ee4412108a9c1d65f 0.0', 187737879289859191, NULL),
	(156, 'calling', 'Outing', 1, 'command', '{"id":"lake","needs":["bus","boat","lunch"]}', 44, '2026-12-31 07:35:37.576857+00', NULL, 'calling', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '1157323d26ce6ce44a1b2499552b161a 0.0', 3766185138665015339, NULL),
	(157, 'undoing', 'Outing', 1, 'command', '{"id":"ball","needs":["cook","band","choir","castle"]}', 54, '2026-12-31 07:35:37.581+00', NULL, 'undoing', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'e68f0de549c04c82beabf4366eabee1f 0.0', 3270176704247060476, NULL),
	(158, '01a2cb06-9bbb-7036-b1eb-1f8b36b3741a', 'Book', 1, 'command', '{"what":"bus"}', 14, '2026-12-31 07:35:37.645198+00', NULL, 'calling', 'calling', 'club.outing', NULL, NULL, '{"reports_to":["postroom.calls.club.outing",["lake","3d87e184523df462",0,""]]}', NULL, NULL, NULL, NULL, NULL),
	(159, '01a2cb06-9bc1-7242-aef6-b18c2d296619', 'Book', 1, 'command', '{"what":"cook"}', 15, '2026-12-31 07:35:37.645244+00', NULL, 'undoing', 'undoing', 'club.outing', NULL, NULL, '{"reports_to":["postroom.calls.club.outing",["ball","39a84e20d8a4c797",0,""]]}', NULL, NULL, NULL, NULL, NULL),
	(160, '01a2cb06-9bb9-7f46-821b-212ab4b18071', 'postroom.workflows.club.trial', 1, 'command', '{"kind":"due","id":"ann","run":"0ca4e4b857cdb1e0","step":0,"fair":"","text":"","subject":""}', 92, '2026-12-31 07:35:37.645008+00', NULL, 'sleeping', 'sleeping', 'club.trial', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 10:35:37.645008+00'),
	(161, '01a2cb06-9bba-7646-b339-1eb51827b701', 'postroom.workflows.club.collect_dues', 1, 'command', '{"kind":"due","id":"ann","run":"074428ea9b8c0fec","step":0,"fair":"","text":"","subject":""}', 92, '2026-12-31 07:35:37.645144+00', NULL, 'receiving', 'receiving', 'club.collect_dues', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 10:35:37.645144+00'),
	(162, '01a2cb06-9bc0-7b4e-827f-e9b14802a7a0', 'postroom.workflows.club.collect_dues', 1, 'command', '{"kind":"due","id":"bob","run":"3c986b06fa922397","step":0,"fair":"","text":"","subject":""}', 92, '2026-12-31 07:35:37.645225+00', NULL, 'timing out', 'timing out', 'club.collect_dues', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 10:35:37.645225+00'),
	(163, '01a2cb06-9c38-7f7a-b89c-94ef59a43ff0', 'Did', 1, 'event', '{"what":"booked bus"}', 21, '2026-12-31 07:35:37.784794+00', NULL, 'calling', '01a2cb06-9bbb-7036-b1eb-1f8b36b3741a', 'club.book', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(164, '01a2cb06-9c39-719c-82d8-9360643a1886', 'postroom.calls.club.outing', 1, 'command', '{"to":["lake","3d87e184523df462",0,""],"id":"01a2cb06-9bbb-7036-b1eb-1f8b36b3741a","name":"Book","state":"done","result":"\"BUS\"","reason":"","code":""}', 153, '2026-12-31 07:35:37.785056+00', NULL, 'calling', '01a2cb06-9bbb-7036-b1eb-1f8b36b3741a', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(165, '01a2cb06-9c39-737e-a8d3-d75e2701f4f7', 'Did', 1, 'event', '{"what":"booked cook"}', 22, '2026-12-31 07:35:37.785178+00', NULL, 'undoing', '01a2cb06-9bc1-7242-aef6-b18c2d296619', 'club.book', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(166, '01a2cb06-9c39-79c8-ad2e-962ecd9802eb', 'postroom.calls.club.outing', 1, 'command', '{"to":["ball","39a84e20d8a4c797",0,""],"id":"01a2cb06-9bc1-7242-aef6-b18c2d296619","name":"Book","state":"done","result":"\"COOK\"","reason":"","code":""}', 154, '2026-12-31 07:35:37.785582+00', NULL, 'undoing', '01a2cb06-9bc1-7242-aef6-b18c2d296619', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(167, '01a2cb06-9c91-761d-8bdf-4bd54dad54f5', 'Book', 1, 'command', '{"what":"boat"}', 15, '2026-12-31 07:35:37.860905+00', NULL, 'calling', 'calling', 'club.outing', NULL, NULL, '{"reports_to":["postroom.calls.club.outing",["lake","3d87e184523df462",1,""]]}', NULL, NULL, NULL, NULL, NULL),
	(168, '01a2cb06-9c91-7b6b-945d-6ef15ab64b21', 'Book', 1, 'command', '{"what":"band"}', 15, '2026-12-31 07:35:37.861037+00', NULL, 'undoing', 'undoing', 'club.outing', NULL, NULL, '{"reports_to":["postroom.calls.club.outing",["ball","39a84e20d8a4c797",1,""]]}', NULL, NULL, NULL, NULL, NULL),
	(169, '01a2cb06-9cb7-7c13-ac46-af6606a5c0bb', 'Did', 1, 'event', '{"what":"booked band"}', 22, '2026-12-31 07:35:37.91167+00', NULL, 'undoing', '01a2cb06-9c91-7b6b-945d-6ef15ab64b21', 'club.book', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(170, '01a2cb06-9cb7-7da1-914b-0136e777e8c3', 'postroom.calls.club.outing', 1, 'command', '{"to":["ball","39a84e20d8a4c797",1,""],"id":"01a2cb06-9c91-7b6b-945d-6ef15ab64b21","name":"Book","state":"done","result":"\"BAND\"","reason":"","code":""}', 154, '2026-12-31 07:35:37.911825+00', NULL, 'undoing', '01a2cb06-9c91-7b6b-945d-6ef15ab64b21', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(171, '01a2cb06-9ccc-7464-938e-d5ce35bb82ae', 'Book', 1, 'command', '{"what":"choir"}', 16, '2026-12-31 07:35:37.927368+00', NULL, 'undoing', 'undoing', 'club.outing', NULL, NULL, '{"reports_to":["postroom.calls.club.outing",["ball","39a84e20d8a4c797",2,""]]}', NULL, NULL, NULL, NULL, NULL),
	(172, '01a2cb06-9cde-7b74-80a7-d23fd5022f14', 'Did', 1, 'event', '{"what":"booked choir"}', 23, '2026-12-31 07:35:37.950574+00', NULL, 'undoing', '01a2cb06-9ccc-7464-938e-d5ce35bb82ae', 'club.book', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(173, '01a2cb06-9cde-7cf7-89f8-23c2c8313c98', 'postroom.calls.club.outing', 1, 'command', '{"to":["ball","39a84e20d8a4c797",2,""],"id":"01a2cb06-9ccc-7464-938e-d5ce35bb82ae","name":"Book","state":"done","result":"\"CHOIR\"","reason":"","code":""}', 155, '2026-12-31 07:35:37.950786+00', NULL, 'undoing', '01a2cb06-9ccc-7464-938e-d5ce35bb82ae', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(174, '01a2cb06-9d0e-76e9-a82e-0a8454a84bb6', 'Book', 1, 'command', '{"what":"castle"}', 17, '2026-12-31 07:35:37.984806+00', NULL, 'undoing', 'undoing', 'club.outing', NULL, NULL, '{"reports_to":["postroom.calls.club.outing",["ball","39a84e20d8a4c797",3,""]]}', NULL, NULL, NULL, NULL, NULL),
	(177, '01a2cb06-9d61-7254-b050-74d35d8a273c', 'Unbook', 1, 'command', '{"code":"CHOIR"}', 16, '2026-12-31 07:35:38.076289+00', NULL, 'undoing', 'undoing', 'club.outing', NULL, NULL, '{"reports_to":["postroom.calls.club.outing",["ball","39a84e20d8a4c797",4,""]]}', NULL, NULL, NULL, NULL, NULL),
	(175, '01a2cb06-9d1f-7d78-8599-c9bb6c311805', 'CommandFailed', 1, 'event', '{"command_id":"01a2cb06-9d0e-76e9-a82e-0a8454a84bb6","command_name":"Book","status":"rejected","reason":"It is not for rent.","code":"taken"}', 141, '2026-12-31 07:35:38.015765+00', NULL, 'undoing', '01a2cb06-9d0e-76e9-a82e-0a8454a84bb6', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(176, '01a2cb06-9d28-786b-b5d4-f100590e492f', 'postroom.calls.club.outing', 1, 'command', '{"to":["ball","39a84e20d8a4c797",3,""],"id":"01a2cb06-9d0e-76e9-a82e-0a8454a84bb6","name":"Book","state":"rejected","result":null,"reason":"It is not for rent.","code":"taken"}', 176, '2026-12-31 07:35:38.015881+00', NULL, 'undoing', '01a2cb06-9d0e-76e9-a82e-0a8454a84bb6', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(180, '01a2cb06-9d8d-7336-95bb-7288038b43c8', 'Unbook', 1, 'command', '{"code":"BAND"}', 15, '2026-12-31 07:35:38.117508+00', NULL, 'undoing', 'undoing', 'club.outing', NULL, NULL, '{"reports_to":["postroom.calls.club.outing",["ball","39a84e20d8a4c797",5,""]]}', NULL, NULL, NULL, NULL, NULL),
	(181, '01a2cb06-9dbc-7166-93fe-9e037b5bb21f', 'DuesPaid', 1, 'event', '{"member":"ann","cents":100}', 28, '2026-12-31 07:35:38.172027+00', NULL, '01a2cb06-9dbc-7166-93fe-9e037b5bb21f', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(185, 'bob joins', 'Join', 1, 'command', '{"member":"bob","email":"bob@example.com","fee":"100"}', 54, '2026-12-31 07:35:38.23195+00', NULL, 'bob joins', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'bb0eed2c3858dfc0f1f4d84a94a35c93 0.0', 467444614670806968, NULL),
	(192, '01a2cb06-9ff0-7abb-a80b-8290815b987a', 'postroom.SubjectErased', 1, 'event', '{"kind":"member","id":"cy"}', 27, '2026-12-31 07:35:38.736595+00', 'operator', '01a2cb06-9ff0-7abb-a80b-8290815b987a', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(190, '01a2cb06-9e4f-78e5-bc3a-b78792347e8e', 'Joined', 1, 'event', '{"email":null,"fee":"10"}', 25, '2026-12-31 07:35:38.310894+00', NULL, 'dee joins', 'dee joins', 'club.join', NULL, NULL, NULL, 'Member/dee', 1, NULL, NULL, NULL),
	(201, '01a2cb06-a1ad-7b9d-8cc2-5088b86071b3', 'CommandFailed', 1, 'event', '{"command_id":"01a2cb06-a16a-7b9c-9478-aace60983161","command_name":"SetMotto","status":"failed","reason":"ConnectionError: The printer does not answer.","code":""}', 164, '2026-12-31 07:35:39.181603+00', NULL, '01a2cb06-a16a-7b9c-9478-aace60983161', '01a2cb06-a16a-7b9c-9478-aace60983161', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(202, 'expiring', 'Do', 1, 'command', '{"what":"expired"}', 18, '2026-12-31 07:35:39.317524+00', NULL, 'expiring', NULL, NULL, NULL, NULL, '{"has_terms":true}', NULL, NULL, '7eb14de3916926e960374b814061f727 0.0', 2357099872412375528, NULL),
	(214, 'limited', 'Charge', 1, 'command', '{"member":"bob"}', 16, '2026-12-31 07:35:39.428201+00', NULL, 'limited', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '268d05ff2425e9c76e64de38c5936a19 0.0', 306518057141931559, NULL),
	(215, 'limited too', 'Charge', 1, 'command', '{"member":"cy"}', 15, '2026-12-31 07:35:39.428201+00', NULL, 'limited too', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '57a44e663b688e194914c0feee29b745 0.0', 3856805565739126820, NULL),
	(178, '01a2cb06-9d76-7840-9ef4-17be4474145a', 'Did', 1, 'event', '{"what":"unbooked CHOIR"}', 25, '2026-12-31 07:35:38.102365+00', NULL, 'undoing', '01a2cb06-9d61-7254-b050-74d35d8a273c', 'club.unbook', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(179, '01a2cb06-9d76-79d9-8d6c-cb8be7bd965e', 'postroom.calls.club.outing', 1, 'command', '{"to":["ball","39a84e20d8a4c797",4,""],"id":"01a2cb06-9d61-7254-b050-74d35d8a273c","name":"Unbook","state":"done","result":null,"reason":"","code":""}', 150, '2026-12-31 07:35:38.102582+00', NULL, 'undoing', '01a2cb06-9d61-7254-b050-74d35d8a273c', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(186, '01a2cb06-9e1c-7512-8504-081b85b77d06', 'Joined', 1, 'event', '{"email":"bob@example.com","fee":"100"}', 39, '2026-12-31 07:35:38.261446+00', NULL, 'bob joins', 'bob joins', 'club.join', NULL, NULL, NULL, 'Member/bob', 1, NULL, NULL, NULL),
	(191, 'dee joins again', 'Join', 1, 'command', '{"member":"dee","email":"dee@example.org","fee":"30"}', 53, '2026-12-31 07:35:38.333712+00', NULL, 'dee joins again', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'b17df2c8f50ac00e43c07b62f2ab1c25 10800.0', 1056212278435774567, '2026-12-31 10:35:38.335678+00'),
	(188, '01a2cb06-9e33-71e2-9333-f5f98b899873', 'Joined', 1, 'event', '{"email":null,"fee":"20"}', 25, '2026-12-31 07:35:38.290091+00', NULL, 'cy joins', 'cy joins', 'club.join', NULL, NULL, NULL, 'Member/cy', 1, NULL, NULL, NULL),
	(187, 'cy joins', 'Join', 1, 'command', '{"member":"cy","email":"","fee":"20"}', 37, '2026-12-31 07:35:38.286283+00', NULL, 'cy joins', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'erased', 3212592613815728594, NULL),
	(189, 'dee joins', 'Join', 1, 'command', '{"member":"dee","email":"","fee":"10"}', 38, '2026-12-31 07:35:38.304543+00', NULL, 'dee joins', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'erased', 331363300932267649, NULL),
	(193, '01a2cb06-a127-724b-995a-a6caecdcf93a', 'postroom.schedules.club', 1, 'command', '{"schedule":"set","ended":""}', 29, '2026-12-31 07:35:39.047066+00', NULL, '01a2cb06-a127-724b-995a-a6caecdcf93a', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 09:35:39.047066+00'),
	(194, '01a2cb06-a12f-7b4a-81d1-01c22ce11531', 'postroom.schedules.club', 1, 'command', '{"schedule":"paused","ended":""}', 32, '2026-12-31 07:35:39.055645+00', NULL, '01a2cb06-a12f-7b4a-81d1-01c22ce11531', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 09:35:39.055645+00'),
	(195, 'deferred', 'FetchStatement', 1, 'command', '{"is_ever_out":true}', 20, '2026-12-31 07:35:39.11318+00', NULL, 'deferred', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'c2a67ef3df4184d981f6d912418d07d1 0.0', 441860336993311774, NULL),
	(196, 'given up', 'FetchStatement', 1, 'command', '{"is_ever_out":false}', 21, '2026-12-31 07:35:39.11318+00', NULL, 'given up', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'c7f672d1f3c37540dabbb5ad500f3c66 0.0', 1568870846043204195, NULL),
	(182, 'ann joins', 'Join', 1, 'command', '{"member":"ann","email":"ann@example.com","fee":"9.50"}', 55, '2026-12-31 07:35:38.177415+00', NULL, 'ann joins', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '262a0713690e814b870ec1fee097cbbb 0.0', 875817254745219569, NULL),
	(183, '01a2cb06-9dd5-78cc-a3fb-9f1b90f99622', 'postroom.workflows.club.collect_dues', 1, 'command', '{"kind":"due","id":"ann","run":"074428ea9b8c0fec","step":1,"fair":"","text":"","subject":""}', 92, '2026-12-31 07:35:38.19151+00', NULL, 'receiving', 'receiving', 'club.collect_dues', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 10:35:38.19151+00'),
	(184, '01a2cb06-9de9-743a-939f-69ea5ca47499', 'Joined', 1, 'event', '{"email":"ann@example.com","fee":"9.50"}', 40, '2026-12-31 07:35:38.196801+00', NULL, 'ann joins', 'ann joins', 'club.join', NULL, NULL, NULL, 'Member/ann', 1, NULL, NULL, NULL),
	(197, '01a2cb06-a16a-7b9c-9478-aace60983161', 'SetMotto', 1, 'command', '{"text":"older"}', 16, '2026-12-31 07:35:39.114686+00', NULL, '01a2cb06-a16a-7b9c-9478-aace60983161', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(198, '01a2cb06-a16a-7c0d-b145-15707ad9679d', 'SetMotto', 1, 'command', '{"text":"newer"}', 16, '2026-12-31 07:35:39.114686+00', NULL, '01a2cb06-a16a-7c0d-b145-15707ad9679d', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(199, 'aborted', 'Do', 1, 'command', '{"what":"aborted"}', 18, '2026-12-31 07:35:39.115867+00', NULL, 'aborted', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'aa5057816c3258ea782c3531ac0c7455 3600.0', 2023008224168860263, '2026-12-31 08:35:39.116204+00'),
	(200, '01a2cb06-a17f-79da-8dea-ecac66716f61', 'CommandFailed', 1, 'event', '{"command_id":"aborted","command_name":"Do","status":"rejected","reason":"Sent by mistake.","code":"aborted"}', 109, '2026-12-31 07:35:39.135512+00', NULL, 'aborted', 'aborted', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(203, 'in time', 'Do', 1, 'command', '{"what":"in time"}', 18, '2026-12-31 07:35:39.321041+00', NULL, 'in time', NULL, NULL, NULL, NULL, '{"has_terms":true}', NULL, NULL, '9429a3fdb5a914c1a0ddda44b7a5c5cd 0.0', 167072356587537191, NULL),
	(204, 'aborting', 'Do', 1, 'command', '{"what":"aborted late"}', 23, '2026-12-31 07:35:39.322658+00', NULL, 'aborting', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'dd38a908381e2caf38b3bbacdc4eb131 0.0', 1410774196256662546, NULL),
	(205, 'withdrawing', 'Do', 1, 'command', '{"what":"withdrawn"}', 20, '2026-12-31 07:35:39.329896+00', NULL, 'withdrawing', NULL, NULL, NULL, NULL, '{"has_terms":true}', NULL, NULL, '3ffd1213e19d34c9b2d9d556eab3723a 0.0', 459149172922816960, NULL),
	(206, '01a2cb06-a247-7c69-b822-58d2af61c787', 'Newsletter', 1, 'command', '{"branch":"city"}', 17, '2026-12-31 07:35:39.335697+00', NULL, '01a2cb06-a247-7c69-b822-58d2af61c787', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(207, '01a2cb06-a247-7d2d-9ee0-d3f882711e31', 'Newsletter', 1, 'command', '{"branch":"city"}', 17, '2026-12-31 07:35:39.335697+00', NULL, '01a2cb06-a247-7d2d-9ee0-d3f882711e31', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(208, '01a2cb06-a247-7d51-a26c-f94763284916', 'Newsletter', 1, 'command', '{"branch":"city"}', 17, '2026-12-31 07:35:39.335697+00', NULL, '01a2cb06-a247-7d51-a26c-f94763284916', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(209, '01a2cb06-a247-7d6b-b094-7ab9b5750b61', 'Newsletter', 1, 'command', '{"branch":"city"}', 17, '2026-12-31 07:35:39.335697+00', NULL, '01a2cb06-a247-7d6b-b094-7ab9b5750b61', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(210, '01a2cb06-a247-7d89-85dd-4d3821cab16d', 'Newsletter', 1, 'command', '{"branch":"village"}', 20, '2026-12-31 07:35:39.335697+00', NULL, '01a2cb06-a247-7d89-85dd-4d3821cab16d', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(211, '01a2cb06-a249-76d6-970e-2c424c5e877c', 'Newsletter', 1, 'command', '{"branch":"board"}', 18, '2026-12-31 07:35:39.337384+00', NULL, '01a2cb06-a249-76d6-970e-2c424c5e877c', NULL, NULL, NULL, NULL, '{"priority":10}', NULL, NULL, NULL, NULL, NULL),
	(212, 'charged', 'Charge', 1, 'command', '{"member":"ann"}', 16, '2026-12-31 07:35:39.338161+00', NULL, 'charged', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '28925a8d0cfd904ee4412108a9c1d65f 0.0', 4409891333994912233, NULL),
	(213, '01a2cb06-a285-7d08-95eb-5a0b62a71da9', 'Did', 1, 'event', '{"what":"charged ann"}', 22, '2026-12-31 07:35:39.397622+00', NULL, 'charged', 'charged', 'club.charge', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(216, '01a2cb06-a2ad-774b-8745-2487932cfc2d', 'Visited', 1, 'event', '{"member":"ann"}', 16, '2026-12-31 07:35:39.437376+00', NULL, '01a2cb06-a2ad-774b-8745-2487932cfc2d', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(217, '01a2cb06-a2ad-77f6-acfb-9933b4e54fb6', 'Visited', 1, 'event', '{"member":"bob"}', 16, '2026-12-31 07:35:39.437376+00', NULL, '01a2cb06-a2ad-77f6-acfb-9933b4e54fb6', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(218, 'running', 'Deposit', 1, 'command', '{"account":"bob","amount":"13.00"}', 34, '2026-12-31 07:35:42.43699+00', NULL, 'running', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '32b44106bce35439d68149fa5a80c142 0.0', 3887429336865122473, NULL),
	(219, '01a2cb06-af91-71fe-9bf5-dbcc2e531352', 'Deposited', 1, 'event', '{"amount":"7.00"}', 17, '2026-12-31 07:35:42.736945+00', 'teller', '01a2cb06-af91-71fe-9bf5-dbcc2e531352', NULL, NULL, NULL, NULL, NULL, 'Account/ada', 7, NULL, NULL, NULL),
	(220, 'queued', 'Deposit', 1, 'command', '{"account":"ada","amount":"11.00"}', 34, '2026-12-31 07:35:42.755128+00', NULL, 'queued', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'daa0d27ba13e0d3d8295c0809ed3a351 0.0', 2219838376996170449, NULL),
	(221, 'delayed', 'Deposit', 1, 'command', '{"account":"ada","amount":"12.00"}', 34, '2026-12-31 07:35:42.797082+00', NULL, 'delayed', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'defbc729657f850f9f3ad71502fb5244 86400.0', 504690002520640704, '2027-01-01 07:35:42.79772+00'),
	(222, 'withdrawn', 'Deposit', 1, 'command', '{"account":"ada","amount":"99.00"}', 34, '2026-12-31 07:35:42.798534+00', NULL, 'withdrawn', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '38018e347d290b7ea93516750d603c1f 86400.0', 1741809194360239421, '2027-01-01 07:35:42.80061+00'),
	(223, 'unaddressed', 'Reorder', 1, 'command', '{"item":"cup"}', 14, '2026-12-31 07:35:42.809722+00', NULL, 'unaddressed', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '318b851f12de6ecd7f55078069a11818 0.0', 4239260398466986046, NULL),
	(224, 'unsent', 'postroom.remote_step', 1, 'command', '{"task":"run","slip_id":null,"document":{"price":"39.90","stamps":[]},"kind":"Parcel","version":1,"plan":"53974e2a49b3b632850d0e478b8e21f1"}', 140, '2026-12-31 07:35:42.81688+00', NULL, 'unsent', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '31739b6e50d564f0b5c4362239e7c39c 0.0', 3043451959974291262, NULL),
	(225, 'replaced', 'Do', 1, 'command', '{"what":"replaced"}', 19, '2026-12-31 07:35:42.929291+00', NULL, 'replaced', NULL, NULL, NULL, NULL, '{"has_terms":true}', NULL, NULL, 'bbabef993df2b6f52ad9bee0c8d6f170 7200.0', 157784160223981203, '2026-12-31 09:35:42.938514+00'),
	(226, 'kept', 'Do', 1, 'command', '{"what":"kept"}', 15, '2026-12-31 07:35:42.952035+00', NULL, 'kept', NULL, NULL, NULL, NULL, '{"has_terms":true}', NULL, NULL, '98c843f5731469c5fbf3b25d3ef80e94 10800.0', 1294852785761363526, '2026-12-31 10:35:42.979045+00'),
	(227, 'to be moved', 'Do', 1, 'command', '{"what":"to be moved"}', 22, '2026-12-31 07:35:43.009715+00', NULL, 'to be moved', NULL, NULL, NULL, NULL, '{"has_terms":true}', NULL, NULL, '83de46a914c1a0ca37b7a86d657debc2 10800.0', 3566673547805852254, '2026-12-31 10:35:43.016154+00'),
	(228, '01a2cb06-b0ad-7800-a284-6d8d00b2203c', 'Do', 1, 'command', '{"what":"replacing"}', 20, '2026-12-31 07:35:43.021419+00', NULL, '01a2cb06-b0ad-7800-a284-6d8d00b2203c', NULL, NULL, NULL, NULL, '{"has_terms":true}', NULL, NULL, NULL, NULL, '2026-12-31 09:35:43.021909+00'),
	(229, '01a2cb06-b0cb-7e80-a70e-82924cb52515', 'CommandFailed', 1, 'event', '{"command_id":"aborting","command_name":"Do","status":"rejected","reason":"Too late.","code":"aborted"}', 103, '2026-12-31 07:35:43.051774+00', NULL, 'aborting', 'aborting', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(230, '01a2cb06-b0d0-7d9f-ba0f-941bfc0d879f', 'Newsletter', 1, 'command', '{"branch":"chair"}', 18, '2026-12-31 07:35:43.05678+00', NULL, '01a2cb06-b0d0-7d9f-ba0f-941bfc0d879f', NULL, NULL, NULL, NULL, '{"priority":20}', NULL, NULL, NULL, NULL, NULL),
	(231, '01a2cb06-b0d2-7b13-9072-d16b66a9ae5f', 'Join', 1, 'command', '{"member":"eve","email":"eve@example.com","fee":"15"}', 53, '2026-12-31 07:35:43.058577+00', NULL, '01a2cb06-b0d2-7b13-9072-d16b66a9ae5f', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);

INSERT INTO postroom.migrations VALUES
	(2);

INSERT INTO postroom.named_timers VALUES
	('kept', 226, '2026-12-31 07:35:42.938514+00'),
	('moved', 227, '2026-12-31 07:35:43.016154+00'),
	('due', 228, '2026-12-31 07:35:39.330527+00');

INSERT INTO postroom.outcomes VALUES
	(9, 7, 'club.import_row', 'done', 1, '{}', NULL, NULL, '0', '2026-12-31 07:35:34.387616+00', NULL),
	(10, 8, 'club.import_row', 'done', 1, '{}', NULL, NULL, '1', '2026-12-31 07:35:34.387616+00', NULL),
	(11, 9, 'club.import_row', 'done', 1, '{}', NULL, NULL, '2', '2026-12-31 07:35:34.387616+00', NULL),
	(12, 10, 'club.import_row', 'done', 1, '{}', NULL, NULL, '3', '2026-12-31 07:35:34.387616+00', NULL),
	(13, 11, 'club.import_row', 'done', 1, '{}', NULL, NULL, '4', '2026-12-31 07:35:34.387616+00', NULL),
	(14, 12, 'club.import_row', 'done', 1, '{}', NULL, NULL, '5', '2026-12-31 07:35:34.387616+00', NULL),
	(15, 13, 'club.import_row', 'done', 1, '{}', NULL, NULL, '6', '2026-12-31 07:35:34.387616+00', NULL),
	(16, 14, 'club.import_row', 'done', 1, '{}', NULL, NULL, '7', '2026-12-31 07:35:34.387616+00', NULL),
	(17, 15, 'club.import_row', 'done', 1, '{}', NULL, NULL, '8', '2026-12-31 07:35:34.387616+00', NULL),
	(18, 16, 'club.import_row', 'done', 1, '{}', NULL, NULL, '9', '2026-12-31 07:35:34.387616+00', NULL),
	(19, 17, 'club.import_row', 'done', 1, '{}', NULL, NULL, '10', '2026-12-31 07:35:34.387616+00', NULL),
	(20, 18, 'club.import_row', 'done', 1, '{}', NULL, NULL, '11', '2026-12-31 07:35:34.387616+00', NULL),
	(21, 19, 'club.import_row', 'done', 1, '{}', NULL, NULL, '12', '2026-12-31 07:35:34.387616+00', NULL),
	(22, 20, 'club.import_row', 'done', 1, '{}', NULL, NULL, '13', '2026-12-31 07:35:34.387616+00', NULL),
	(23, 21, 'club.import_row', 'done', 1, '{}', NULL, NULL, '14', '2026-12-31 07:35:34.387616+00', NULL),
	(24, 22, 'club.import_row', 'done', 1, '{}', NULL, NULL, '15', '2026-12-31 07:35:34.387616+00', NULL),
	(25, 23, 'club.import_row', 'done', 1, '{}', NULL, NULL, '16', '2026-12-31 07:35:34.387616+00', NULL),
	(26, 24, 'club.import_row', 'done', 1, '{}', NULL, NULL, '17', '2026-12-31 07:35:34.387616+00', NULL),
	(27, 25, 'club.import_row', 'done', 1, '{}', NULL, NULL, '18', '2026-12-31 07:35:34.387616+00', NULL),
	(28, 26, 'club.import_row', 'done', 1, '{}', NULL, NULL, '19', '2026-12-31 07:35:34.387616+00', NULL),
	(29, 27, 'club.import_row', 'done', 1, '{}', NULL, NULL, '20', '2026-12-31 07:35:34.387616+00', NULL),
	(30, 28, 'club.import_row', 'done', 1, '{}', NULL, NULL, '21', '2026-12-31 07:35:34.387616+00', NULL),
	(31, 29, 'club.import_row', 'done', 1, '{}', NULL, NULL, '22', '2026-12-31 07:35:34.387616+00', NULL),
	(32, 30, 'club.import_row', 'done', 1, '{}', NULL, NULL, '23', '2026-12-31 07:35:34.387616+00', NULL),
	(33, 31, 'club.import_row', 'done', 1, '{}', NULL, NULL, '24', '2026-12-31 07:35:34.387616+00', NULL),
	(34, 32, 'club.import_row', 'done', 1, '{}', NULL, NULL, '25', '2026-12-31 07:35:34.387616+00', NULL),
	(35, 33, 'club.import_row', 'done', 1, '{}', NULL, NULL, '26', '2026-12-31 07:35:34.387616+00', NULL),
	(36, 34, 'club.import_row', 'done', 1, '{}', NULL, NULL, '27', '2026-12-31 07:35:34.387616+00', NULL),
	(37, 35, 'club.import_row', 'done', 1, '{}', NULL, NULL, '28', '2026-12-31 07:35:34.387616+00', NULL),
	(38, 36, 'club.import_row', 'done', 1, '{}', NULL, NULL, '29', '2026-12-31 07:35:34.387616+00', NULL),
	(50, 47, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:35:34.487344+00', NULL),
	(52, 48, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:35:34.487344+00', NULL),
	(54, 49, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:35:34.487344+00', NULL),
	(56, 50, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:35:34.487344+00', NULL),
	(58, 51, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:35:34.487344+00', NULL),
	(60, 52, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:35:34.487344+00', NULL),
	(62, 53, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:35:34.487344+00', NULL),
	(64, 54, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:35:34.487344+00', NULL),
	(66, 55, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:35:34.487344+00', NULL),
	(68, 56, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:35:34.487344+00', NULL),
	(70, 57, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:35:34.487344+00', NULL),
	(72, 58, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:35:34.487344+00', NULL),
	(74, 59, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:35:34.487344+00', NULL),
	(76, 60, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:35:34.487344+00', NULL),
	(78, 61, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:35:34.487344+00', NULL),
	(80, 62, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:35:34.487344+00', NULL),
	(82, 63, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:35:34.487344+00', NULL),
	(84, 64, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:35:34.487344+00', NULL),
	(86, 65, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:35:34.487344+00', NULL),
	(88, 66, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:35:34.487344+00', NULL),
	(90, 67, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:35:34.487344+00', NULL),
	(92, 68, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:35:34.487344+00', NULL),
	(94, 69, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:35:34.487344+00', NULL),
	(96, 70, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:35:34.487344+00', NULL),
	(98, 71, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:35:34.487344+00', NULL),
	(100, 72, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:35:34.487344+00', NULL),
	(102, 73, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:35:34.487344+00', NULL),
	(104, 74, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:35:34.487344+00', NULL),
	(106, 75, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:35:34.487344+00', NULL),
	(108, 76, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:35:34.487344+00', NULL),
	(124, 86, 'shop.deposit', 'done', 1, '{bob}', NULL, NULL, '1', '2026-12-31 07:35:36.334084+00', NULL),
	(128, 89, 'Checkout', 'done', 1, '{"postroom:saga:Checkout:paid in time"}', NULL, NULL, NULL, '2026-12-31 07:35:36.71887+00', NULL),
	(131, 92, 'app://reserve', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-31 07:35:36.71887+00', NULL),
	(129, 90, 'Checkout', 'done', 1, '{"postroom:saga:Checkout:never paid"}', NULL, NULL, NULL, '2026-12-31 07:35:36.71887+00', NULL),
	(132, 93, 'app://reserve', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-31 07:35:36.71887+00', NULL),
	(133, 94, 'app://reserve', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-31 07:35:36.71887+00', NULL),
	(134, 95, 'app://reserve', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-31 07:35:36.71887+00', NULL),
	(137, 97, 'app://pick', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-31 07:35:36.825484+00', NULL),
	(142, 101, 'postroom.remote_step', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-31 07:35:36.825484+00', NULL),
	(140, 99, 'app://pick', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-31 07:35:36.825484+00', NULL),
	(141, 100, 'app://pick', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-31 07:35:36.825484+00', NULL),
	(158, 113, 'club.book', 'done', 1, '{}', NULL, NULL, '"BUS"', '2026-12-31 07:35:37.786292+00', NULL),
	(159, 114, 'club.book', 'done', 1, '{}', NULL, NULL, '"COOK"', '2026-12-31 07:35:37.786292+00', NULL),
	(164, 115, 'club.outing', 'done', 1, '{postroom:workflow:club.outing:lake}', NULL, NULL, NULL, '2026-12-31 07:35:37.879221+00', NULL),
	(166, 116, 'club.outing', 'done', 1, '{postroom:workflow:club.outing:ball}', NULL, NULL, NULL, '2026-12-31 07:35:37.879221+00', NULL),
	(168, 118, 'club.book', 'done', 1, '{}', NULL, NULL, '"BAND"', '2026-12-31 07:35:37.917781+00', NULL),
	(170, 119, 'club.outing', 'done', 1, '{postroom:workflow:club.outing:ball}', NULL, NULL, NULL, '2026-12-31 07:35:37.940647+00', NULL),
	(171, 120, 'club.book', 'done', 1, '{}', NULL, NULL, '"CHOIR"', '2026-12-31 07:35:37.9687+00', NULL),
	(173, 121, 'club.outing', 'done', 1, '{postroom:workflow:club.outing:ball}', NULL, NULL, NULL, '2026-12-31 07:35:38.007735+00', NULL),
	(174, 122, 'club.book', 'rejected', 1, '{}', 'It is not for rent.', 'taken', NULL, '2026-12-31 07:35:38.026213+00', NULL),
	(176, 123, 'club.outing', 'done', 1, '{postroom:workflow:club.outing:ball}', NULL, NULL, NULL, '2026-12-31 07:35:38.081628+00', NULL),
	(177, 124, 'club.unbook', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-31 07:35:38.108711+00', NULL),
	(179, 125, 'club.outing', 'done', 1, '{postroom:workflow:club.outing:ball}', NULL, NULL, NULL, '2026-12-31 07:35:38.125835+00', NULL),
	(181, 127, 'club.collect_dues', 'done', 1, '{postroom:workflow:club.collect_dues:ann}', NULL, NULL, NULL, '2026-12-31 07:35:38.205954+00', NULL),
	(182, 128, 'club.join', 'done', 1, '{ann}', NULL, NULL, NULL, '2026-12-31 07:35:38.226494+00', NULL),
	(185, 129, 'club.join', 'done', 1, '{bob}', NULL, NULL, NULL, '2026-12-31 07:35:38.269122+00', NULL),
	(187, 130, 'club.join', 'done', 1, '{cy}', NULL, NULL, NULL, '2026-12-31 07:35:38.300649+00', NULL),
	(189, 131, 'club.join', 'done', 1, '{dee}', NULL, NULL, NULL, '2026-12-31 07:35:38.32+00', NULL),
	(199, 0, '', 'cancelled', 0, NULL, 'Sent by mistake.', 'aborted', NULL, '2026-12-31 07:35:39.137052+00', NULL),
	(198, 135, 'club.set_motto', 'done', 1, '{motto}', NULL, NULL, NULL, '2026-12-31 07:35:39.269197+00', NULL),
	(212, 146, 'club.charge', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-31 07:35:39.401739+00', NULL),
	(205, 139, 'club.do', 'cancelled', 0, '{}', 'Its timer was replaced or cancelled.', 'withdrawn', NULL, '2026-12-31 07:35:43.032171+00', NULL),
	(204, 138, 'club.do', 'cancelled', 0, '{}', 'Too late.', 'aborted', NULL, '2026-12-31 07:35:43.052575+00', NULL);

INSERT INTO postroom.paused_handlers VALUES
	('shop.print_label'),
	('club.do'),
	('club.newsletter');

INSERT INTO postroom.position_gaps VALUES
	(0, 0, 1798702533899088);

INSERT INTO postroom.process_states VALUES
	('workflow_history', '17175de99bf8cdf4/0', 4098792549784410803, 1, '', '[[1285586528219593080,1798702534329334,["start",-1,"Import",1,"{\"file\":\"members.csv\"}","fanning out","",["2026-12-31T07:35:34.298732+00:00",null,"fanning out",null,null,{},null]],[["","call","ImportRow",1,1,"{\"number\":0}","01a2cb06-8ec2-727f-819f-e07d059baa0d"],["","call","ImportRow",2,1,"{\"number\":1}","01a2cb06-8ec2-7387-a862-256d088f5556"],["","call","ImportRow",3,1,"{\"number\":2}","01a2cb06-8ec2-73c5-97c1-a9e37e945a09"],["","call","ImportRow",4,1,"{\"number\":3}","01a2cb06-8ec2-73ef-8df1-226340a2949d"],["","call","ImportRow",5,1,"{\"number\":4}","01a2cb06-8ec2-7414-972b-ef160df04a76"],["","call","ImportRow",6,1,"{\"number\":5}","01a2cb06-8ec2-7437-abcc-4a6db5f3d6bd"],["","call","ImportRow",7,1,"{\"number\":6}","01a2cb06-8ec2-7458-829c-f5eb79133881"],["","call","ImportRow",8,1,"{\"number\":7}","01a2cb06-8ec2-7483-b465-59bf19b9ec7b"],["","call","ImportRow",9,1,"{\"number\":8}","01a2cb06-8ec2-74ab-9aba-2b31827b66bb"],["","call","ImportRow",10,1,"{\"number\":9}","01a2cb06-8ec2-74cd-bcd3-c396f228c14a"],["","call","ImportRow",11,1,"{\"number\":10}","01a2cb06-8ec2-74eb-affd-87267f79e32f"],["","call","ImportRow",12,1,"{\"number\":11}","01a2cb06-8ec2-750a-a753-0c004dd1e815"],["","call","ImportRow",13,1,"{\"number\":12}","01a2cb06-8ec2-752b-9393-dda17e3b1e0c"],["","call","ImportRow",14,1,"{\"number\":13}","01a2cb06-8ec2-755a-b5da-364967e3acde"],["","call","ImportRow",15,1,"{\"number\":14}","01a2cb06-8ec9-7883-a904-20faf30060d6"],["","call","ImportRow",16,1,"{\"number\":15}","01a2cb06-8ec9-7aaa-ac9a-fcb406c08aae"],["","call","ImportRow",17,1,"{\"number\":16}","01a2cb06-8ec9-7af4-bf68-1275aeb17e4a"],["","call","ImportRow",18,1,"{\"number\":17}","01a2cb06-8ec9-7b28-884d-6b63b645890b"],["","call","ImportRow",19,1,"{\"number\":18}","01a2cb06-8ec9-7b51-bb35-baf8a99008ad"],["","call","ImportRow",20,1,"{\"number\":19}","01a2cb06-8ec9-7b75-98e5-bfe80d6204e7"],["","call","ImportRow",21,1,"{\"number\":20}","01a2cb06-8ec9-7bbf-8a7d-e5171c325ade"],["","call","ImportRow",22,1,"{\"number\":21}","01a2cb06-8ec9-7be8-92f4-ca7e3b35814d"],["","call","ImportRow",23,1,"{\"number\":22}","01a2cb06-8ec9-7c10-9506-7cf4d9d24ada"],["","call","ImportRow",24,1,"{\"number\":23}","01a2cb06-8ec9-7c3b-a894-043e9ee17a26"],["","call","ImportRow",25,1,"{\"number\":24}","01a2cb06-8ec9-7c62-aa8b-684277561aa5"],["","call","ImportRow",26,1,"{\"number\":25}","01a2cb06-8ec9-7c8a-b6bd-e9da96b10f76"],["","call","ImportRow",27,1,"{\"number\":26}","01a2cb06-8ec9-7cbc-98dd-b3ba7b4c7ad0"],["","call","ImportRow",28,1,"{\"number\":27}","01a2cb06-8ec9-7cde-9959-56536414c765"],["","call","ImportRow",29,1,"{\"number\":28}","01a2cb06-8ec9-7cfe-b0aa-0abcb6fc87e7"],["","call","ImportRow",30,1,"{\"number\":29}","01a2cb06-8ec9-7d1e-ab6f-7dfaa6e05952"],["","call","ImportRow",31,1,"{\"number\":30}","01a2cb06-8ec9-7d3e-af78-f7978f5d6a46"],["","call","ImportRow",32,1,"{\"number\":31}","01a2cb06-8ec9-7d5e-9fb9-ddaed30c7ae9"],["","call","ImportRow",33,1,"{\"number\":32}","01a2cb06-8ec9-7d80-b76c-842620ab02ee"],["","call","ImportRow",34,1,"{\"number\":33}","01a2cb06-8ec9-7dac-a7ee-c9af26676dcf"],["","call","ImportRow",35,1,"{\"number\":34}","01a2cb06-8ec9-7dca-9161-003925aa892b"],["","call","ImportRow",36,1,"{\"number\":35}","01a2cb06-8ec9-7de9-9cf2-494c1d21f184"],["","call","ImportRow",37,1,"{\"number\":36}","01a2cb06-8ec9-7e07-8e12-434a237f5da7"],["","call","ImportRow",38,1,"{\"number\":37}","01a2cb06-8ec9-7e34-beb3-5438390dff3f"],["","call","ImportRow",39,1,"{\"number\":38}","01a2cb06-8ec9-7e51-88f4-3d89936426ab"],["","call","ImportRow",40,1,"{\"number\":39}","01a2cb06-8ec9-7e7b-a21d-a049ded06841"]],[],[]],[2410748798663255892,1798702534462331,["done",0,"ImportRow",0,"0","","",null],[],[],[]],[3377047112650902337,1798702534473649,["done",1,"ImportRow",0,"1","","",null],[],[],[]],[1290314483035340873,1798702534473857,["done",2,"ImportRow",0,"2","","",null],[],[],[]],[1713336853498933776,1798702534473956,["done",3,"ImportRow",0,"3","","",null],[],[],[]],[2150791128073450721,1798702534474041,["done",4,"ImportRow",0,"4","","",null],[],[],[]],[2550037680420575521,1798702534474119,["done",5,"ImportRow",0,"5","","",null],[],[],[]]]', 'fanning out', '2026-12-31 07:35:34.487344+00', DEFAULT),
	('workflow:club.import_file', 'members.csv', 3496763877380869129, 1, 'running', '{"run":"17175de99bf8cdf4","command":"fanning out","command_name":"Import","mark":2035433428253871643,"turns":31,"size":6257,"has_unsent":false,"pages":1,"tail_turns":24,"cancellations":0,"calls":{"ImportRow":{"done":30,"rejected":0,"pending":10}},"waiting_for":["10 calls of ImportRow"],"result":null,"reason":"","code":"","has_diverged":false,"tail":[[1588994089112970057,1798702534474228,["done",6,"ImportRow",0,"6","","",null],[],[],[]],[4567512134747162160,1798702534474345,["done",7,"ImportRow",0,"7","","",null],[],[],[]],[471880287488546096,1798702534474450,["done",8,"ImportRow",0,"8","","",null],[],[],[]],[1935112577399259892,1798702534474562,["done",9,"ImportRow",0,"9","","",null],[],[],[]],[1683357273320468263,1798702534474671,["done",10,"ImportRow",0,"10","","",null],[],[],[]],[1589447677914403851,1798702534474788,["done",11,"ImportRow",0,"11","","",null],[],[],[]],[4378125433179804387,1798702534484412,["done",12,"ImportRow",0,"12","","",null],[],[],[]],[3353592557966360842,1798702534484709,["done",13,"ImportRow",0,"13","","",null],[],[],[]],[2800696799776035791,1798702534484820,["done",14,"ImportRow",0,"14","","",null],[],[],[]],[2985366025041894779,1798702534484910,["done",15,"ImportRow",0,"15","","",null],[],[],[]],[334325514470224836,1798702534485036,["done",16,"ImportRow",0,"16","","",null],[],[],[]],[4168278257274099992,1798702534485123,["done",17,"ImportRow",0,"17","","",null],[],[],[]],[315558387664263566,1798702534485198,["done",18,"ImportRow",0,"18","","",null],[],[],[]],[525484653573618109,1798702534485278,["done",19,"ImportRow",0,"19","","",null],[],[],[]],[4022317459546969355,1798702534485373,["done",20,"ImportRow",0,"20","","",null],[],[],[]],[2598852252457232601,1798702534485468,["done",21,"ImportRow",0,"21","","",null],[],[],[]],[2698386417120566193,1798702534485541,["done",22,"ImportRow",0,"22","","",null],[],[],[]],[1555380958829258099,1798702534485610,["done",23,"ImportRow",0,"23","","",null],[],[],[]],[3928568869478953147,1798702534485689,["done",24,"ImportRow",0,"24","","",null],[],[],[]],[2320224789461367271,1798702534485762,["done",25,"ImportRow",0,"25","","",null],[],[],[]],[1172312032201285338,1798702534485832,["done",26,"ImportRow",0,"26","","",null],[],[],[]],[1065443306834200759,1798702534485901,["done",27,"ImportRow",0,"27","","",null],[],[],[]],[1368623416388570741,1798702534485970,["done",28,"ImportRow",0,"28","","",null],[],[],[]],[2035433428253871643,1798702534486061,["done",29,"ImportRow",0,"29","","",null],[],[],[]]]}', 'fanning out', '2026-12-31 07:35:34.487344+00', DEFAULT),
	('workflow:club.outing', 'long ago', 3280543486755182332, 1, 'pruned', '{}', 'pruned run', '2026-12-31 07:35:34.28113+00', DEFAULT),
	('schedule', 'club/hourly', 616595217924879514, 1, 'due 2026-12-31 08:00:00.000000+00:00', '{"periods":[{"definition":{"recurrence":{"cron":"0 * * * *","tz":"Europe/Berlin","every":0.0},"missed":"all","overlap":false,"message":"Report","version":1,"kind":"command","payload":"{\"name\":\"hourly\"}"},"next_at":"2026-12-31T08:00:00Z","until":null}],"declarers":[{"worker":"01a2cb06-9a4d-7c13-a61d-4a15774d8e01","started_at":"2026-12-31T07:35:37.337474Z","definition":{"recurrence":{"cron":"0 * * * *","tz":"Europe/Berlin","every":0.0},"missed":"all","overlap":false,"message":"Report","version":1,"kind":"command","payload":"{\"name\":\"hourly\"}"}}],"paused":false,"missed":0,"last_at":null,"last_id":null,"last_sent_at":null,"blocked_since":null,"retry_at":null,"timer":"01a2cb06-8d69-7f1f-b90f-dd7825d911b3"}', '', '2026-12-31 07:35:37.440279+00', DEFAULT),
	('slip', 'answered', 4543991962837464713, 1, 'held', '{"id":"answered","document":{"data":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel"},"routes":[{"uri":"app://reserve","completed_at":"2026-12-31T07:35:36.693557Z"},{"uri":"app://pick"},{"uri":"app://ship"}],"on_error":null,"on_complete":null,"origin":{"correlation_id":"answered","actor":null,"headers":{},"sagas":{"saga_id":null,"sagas":{}}},"step":"01a2cb06-9874-7498-bf26-c17143c9033a","cause":"01a2cb06-97f5-7ab2-a462-876417f37779","status":"held","undos":[{"uri":"app://reserve","completed":true}],"item":{"id":"01a2cb06-9874-72fe-aca0-7eb911e8920a","title":"Pick a parcel","form":{"type":"object","properties":{"bin":{"type":"integer","title":"Bin"}},"required":["bin"],"additionalProperties":false,"title":"Picked"},"form_name":"Picked","assignee":"pickers","deadline":"2027-01-07T07:35:36.820110Z","created_at":"2026-12-31T07:35:36.820110Z","claimed_by":"picker"},"history":[{"at":"2026-12-31T07:35:36.482581Z","action":"started"},{"at":"2026-12-31T07:35:36.693557Z","action":"done","uri":"app://reserve"},{"at":"2026-12-31T07:35:36.820110Z","action":"held","uri":"app://pick","detail":"Pick a parcel"},{"at":"2026-12-31T07:35:36.918318Z","action":"claimed","uri":"app://pick","actor":"picker"}]}', 'answered', '2026-12-31 07:35:36.922945+00', DEFAULT),
	('saga:Checkout', 'long ago', 4418888417384365135, 1, 'pruned', '{}', '01a2cb06-93c9-7394-a7f6-11340bc49afe', '2026-12-31 07:35:35.799504+00', DEFAULT),
	('saga:Checkout', 'paid in time', 4608637100988200122, 1, 'running', '{"state":{"steps":["ordered"]},"run":"47827719a03f","timeouts":["01a2cb06-97f5-716c-a7a6-27e2673d6440"],"parents":{}}', 'paused', '2026-12-31 07:35:36.71887+00', DEFAULT),
	('saga:Checkout', 'never paid', 2300300883617374030, 1, 'running', '{"state":{"steps":["ordered"]},"run":"02f9ed9dc7e6","timeouts":["01a2cb06-97f5-7d8a-99dc-b0b21ff7b6dd"],"parents":{}}', '01a2cb06-9709-7a2d-bca9-2b864d79ed2b', '2026-12-31 07:35:36.71887+00', DEFAULT),
	('work_item', '01a2cb06-9875-751c-9328-337f88422a7a', 1139355641280483005, 1, 'open', '{"slip_id":"cancelled","entries":3,"uri":"app://pick","assignee":"pickers","claimed_by":null}', 'cancelled', '2026-12-31 07:35:36.825484+00', DEFAULT),
	('work_item', '01a2cb06-9875-7839-b6be-1ea767dd5602', 354693547476068386, 1, 'open', '{"slip_id":"missed","entries":3,"uri":"app://pick","assignee":"pickers","claimed_by":null}', 'missed', '2026-12-31 07:35:36.825484+00', DEFAULT),
	('slip', 'at customs', 1237323462156659309, 1, 'running', '{"id":"at customs","document":{"data":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel"},"routes":[{"uri":"app://reserve","completed_at":"2026-12-31T07:35:36.694416Z"},{"uri":"partner://customs"},{"uri":"app://ship"}],"on_error":null,"on_complete":null,"origin":{"correlation_id":"at customs","actor":null,"headers":{},"sagas":{"saga_id":null,"sagas":{}}},"step":null,"cause":"01a2cb06-97f6-787f-93d8-97306b4417c7","undos":[{"uri":"app://reserve","completed":true},{"uri":"partner://customs","completed":false,"call":"c6eddd139ffc87f0e736bf494dafb8e8"}],"history":[{"at":"2026-12-31T07:35:36.513604Z","action":"started"},{"at":"2026-12-31T07:35:36.694416Z","action":"done","uri":"app://reserve"},{"at":"2026-12-31T07:35:36.821077Z","action":"sent","uri":"partner://customs"}],"call":{"secret":"CODK6bvBX1kwe8KNxT-c-TbgN25ZkI2M","since":"2026-12-31T07:35:36.694416Z"},"calls":{"c6eddd139ffc87f0e736bf494dafb8e8":false}}', 'at customs', '2026-12-31 07:35:36.825484+00', DEFAULT),
	('slip', 'cancelled', 814931596016037355, 1, 'held', '{"id":"cancelled","document":{"data":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel"},"routes":[{"uri":"app://reserve","completed_at":"2026-12-31T07:35:36.694006Z"},{"uri":"app://pick"},{"uri":"app://ship"}],"on_error":null,"on_complete":null,"origin":{"correlation_id":"cancelled","actor":null,"headers":{},"sagas":{"saga_id":null,"sagas":{}}},"step":"01a2cb06-9875-7599-8477-235e6ec299b5","cause":"01a2cb06-97f6-70cb-85da-11483a79c2cf","status":"held","undos":[{"uri":"app://reserve","completed":true}],"item":{"id":"01a2cb06-9875-751c-9328-337f88422a7a","title":"Pick a parcel","form":{"type":"object","properties":{"bin":{"type":"integer","title":"Bin"}},"required":["bin"],"additionalProperties":false,"title":"Picked"},"form_name":"Picked","assignee":"pickers","deadline":"2027-01-07T07:35:36.821296Z","created_at":"2026-12-31T07:35:36.821296Z"},"history":[{"at":"2026-12-31T07:35:36.497352Z","action":"started"},{"at":"2026-12-31T07:35:36.694006Z","action":"done","uri":"app://reserve"},{"at":"2026-12-31T07:35:36.821296Z","action":"held","uri":"app://pick","detail":"Pick a parcel"}]}', 'cancelled', '2026-12-31 07:35:36.825484+00', DEFAULT),
	('slip', 'missed', 3550977493571282247, 1, 'held', '{"id":"missed","document":{"data":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel"},"routes":[{"uri":"app://reserve","completed_at":"2026-12-31T07:35:36.694256Z"},{"uri":"app://pick"},{"uri":"app://ship"}],"on_error":null,"on_complete":null,"origin":{"correlation_id":"missed","actor":null,"headers":{},"sagas":{"saga_id":null,"sagas":{}}},"step":"01a2cb06-9875-788c-b1d1-ec580ac297fa","cause":"01a2cb06-97f6-74bc-b451-13a8b605071b","status":"held","undos":[{"uri":"app://reserve","completed":true}],"item":{"id":"01a2cb06-9875-7839-b6be-1ea767dd5602","title":"Pick a parcel","form":{"type":"object","properties":{"bin":{"type":"integer","title":"Bin"}},"required":["bin"],"additionalProperties":false,"title":"Picked"},"form_name":"Picked","assignee":"pickers","deadline":"2027-01-07T07:35:36.821498Z","created_at":"2026-12-31T07:35:36.821498Z"},"history":[{"at":"2026-12-31T07:35:36.505552Z","action":"started"},{"at":"2026-12-31T07:35:36.694256Z","action":"done","uri":"app://reserve"},{"at":"2026-12-31T07:35:36.821498Z","action":"held","uri":"app://pick","detail":"Pick a parcel"}]}', 'missed', '2026-12-31 07:35:36.825484+00', DEFAULT),
	('work_item', '01a2cb06-9874-72fe-aca0-7eb911e8920a', 710273162674632446, 1, 'open', '{"slip_id":"answered","entries":4,"uri":"app://pick","assignee":"pickers","claimed_by":"picker"}', 'answered', '2026-12-31 07:35:36.922945+00', DEFAULT),
	('forward', 'addressed', 411042608086603435, 1, 'sent', '{"to": "partner://east"}', 'addressed', '2026-12-31 07:35:37.03678+00', DEFAULT),
	('work_item', '01a2cb06-9bba-7ac3-8565-d80ea9cfa36f', 1505287023747230798, 1, 'open', '{"assignee":"board","claimed_by":null,"uri":"workflow:club.refund","workflow_id":"ann","address":["club.refund","ann","19d243864c08e851",0,""],"origin":"asking","headers":{},"item":{"id":"01a2cb06-9bba-7ac3-8565-d80ea9cfa36f","title":"Approve a refund","form":{"type":"object","properties":{"approved":{"type":"boolean","title":"Approved"}},"required":["approved"],"additionalProperties":false,"title":"Verdict"},"form_name":"Verdict","assignee":"board","deadline":null,"created_at":"2026-12-31T07:35:37.645173Z","claimed_by":null,"reason":null,"answer":null,"excluded":["ann"],"submission":""},"document":{"member":"ann"},"timer":null,"cause":"","decision":null}', 'asking', '2026-12-31 07:35:37.667366+00', DEFAULT),
	('workflow:club.refund', 'ann', 798824876114536461, 1, 'running', '{"run":"19d243864c08e851","command":"asking","command_name":"Refund","mark":1402219222798262595,"turns":1,"size":368,"has_unsent":false,"pages":0,"tail_turns":1,"cancellations":0,"calls":{},"waiting_for":["an answer to ''Approve a refund''"],"result":null,"reason":"","code":"","has_diverged":false,"tail":[[1402219222798262595,1798702537645173,["start",-1,"Refund",1,"{\"member\":\"ann\"}","asking","",["2026-12-31T07:35:37.569706+00:00","ann","asking",null,null,{},null]],[["","ask","",1,1,"{\"title\":\"Approve a refund\",\"form\":\"Verdict\",\"assignee\":\"board\",\"excluded\":[\"ann\"],\"document\":{\"member\":\"ann\"}}","01a2cb06-9bba-7ac3-8565-d80ea9cfa36f"]],[],[]]]}', 'asking', '2026-12-31 07:35:37.667366+00', DEFAULT),
	('workflow:club.trial', 'ann', 1210823243016298893, 1, 'running', '{"run":"0ca4e4b857cdb1e0","command":"sleeping","command_name":"Trial","mark":2750062402742842480,"turns":1,"size":260,"has_unsent":false,"pages":0,"tail_turns":1,"cancellations":0,"calls":{},"waiting_for":["the end of a sleep, at 2026-12-31 10:35:37+00:00"],"result":null,"reason":"","code":"","has_diverged":false,"tail":[[2750062402742842480,1798702537645008,["start",-1,"Trial",1,"{\"member\":\"ann\"}","sleeping","",["2026-12-31T07:35:37.466629+00:00",null,"sleeping",null,null,{},null]],[["","sleep","",1,1,"{\"seconds\":10800.0}","01a2cb06-9bb9-7f46-821b-212ab4b18071"]],[],[]]]}', 'sleeping', '2026-12-31 07:35:37.689285+00', DEFAULT),
	('workflow:club.collect_dues', 'bob', 2809729593605290190, 1, 'running', '{"run":"3c986b06fa922397","command":"timing out","command_name":"CollectDues","mark":2938629907870083733,"turns":1,"size":294,"has_unsent":false,"pages":0,"tail_turns":1,"cancellations":0,"calls":{},"waiting_for":["the event DuesPaid, until 2026-12-31 10:35:37+00:00"],"result":null,"reason":"","code":"","has_diverged":false,"tail":[[2938629907870083733,1798702537645225,["start",-1,"CollectDues",1,"{\"member\":\"bob\"}","timing out","",["2026-12-31T07:35:37.532075+00:00",null,"timing out",null,null,{},null]],[["","receive","",1,1,"{\"of\":[\"DuesPaid\"],\"seconds\":10800.0}","01a2cb06-9bc0-7b4e-827f-e9b14802a7a0"]],[],[]]]}', 'timing out', '2026-12-31 07:35:37.689285+00', DEFAULT),
	('workflow:club.outing', 'lake', 2666309418546643162, 1, 'running', '{"run":"3d87e184523df462","command":"calling","command_name":"Outing","mark":4458975607892012182,"turns":2,"size":466,"has_unsent":false,"pages":0,"tail_turns":2,"cancellations":0,"calls":{"Book":{"done":1,"rejected":0,"pending":1}},"waiting_for":["the call Book"],"result":null,"reason":"","code":"","has_diverged":false,"tail":[[3980973958675798136,1798702537645198,["start",-1,"Outing",1,"{\"id\":\"lake\",\"needs\":[\"bus\",\"boat\",\"lunch\"]}","calling","",["2026-12-31T07:35:37.576857+00:00",null,"calling",null,null,{},null]],[["","call","Book",1,1,"{\"what\":\"bus\"}","01a2cb06-9bbb-7036-b1eb-1f8b36b3741a"]],[],[]],[4458975607892012182,1798702537860905,["done",0,"Book",0,"\"BUS\"","","",null],[["","call","Book",2,1,"{\"what\":\"boat\"}","01a2cb06-9c91-761d-8bdf-4bd54dad54f5"]],[],[]]]}', 'calling', '2026-12-31 07:35:37.879221+00', DEFAULT),
	('workflow:club.outing', 'ball', 3199294686350151818, 1, 'undoing', '{"run":"39a84e20d8a4c797","command":"undoing","command_name":"Outing","mark":3165536759508273282,"turns":6,"size":1193,"has_unsent":false,"pages":0,"tail_turns":6,"cancellations":0,"calls":{"Book":{"done":3,"rejected":1,"pending":0},"Unbook":{"done":1,"rejected":0,"pending":1}},"waiting_for":["the call Unbook"],"result":null,"reason":"","code":"","has_diverged":false,"tail":[[3512707247866727617,1798702537645244,["start",-1,"Outing",1,"{\"id\":\"ball\",\"needs\":[\"cook\",\"band\",\"choir\",\"castle\"]}","undoing","",["2026-12-31T07:35:37.581000+00:00",null,"undoing",null,null,{},null]],[["","call","Book",1,1,"{\"what\":\"cook\"}","01a2cb06-9bc1-7242-aef6-b18c2d296619"]],[],[]],[1018600327406035042,1798702537861037,["done",0,"Book",0,"\"COOK\"","","",null],[["","call","Book",2,1,"{\"what\":\"band\"}","01a2cb06-9c91-7b6b-945d-6ef15ab64b21"]],[],[]],[4102979130009850546,1798702537927368,["done",1,"Book",0,"\"BAND\"","","",null],[["","call","Book",3,1,"{\"what\":\"choir\"}","01a2cb06-9ccc-7464-938e-d5ce35bb82ae"]],[],[]],[3549455670039197614,1798702537984806,["done",2,"Book",0,"\"CHOIR\"","","",null],[["","call","Book",4,1,"{\"what\":\"castle\"}","01a2cb06-9d0e-76e9-a82e-0a8454a84bb6"]],[],[]],[3417496280879287860,1798702538076289,["rejected",3,"Book",0,"It is not for rent.","","taken",null],[["","undo","Unbook",1,1,"{\"code\":\"CHOIR\"}","01a2cb06-9d61-7254-b050-74d35d8a273c"]],[],[]],[3165536759508273282,1798702538117508,["done",4,"Unbook",0,null,"","",null],[["","undo","Unbook",2,1,"{\"code\":\"BAND\"}","01a2cb06-9d8d-7336-95bb-7288038b43c8"]],[],[]]]}', 'undoing', '2026-12-31 07:35:38.125835+00', DEFAULT),
	('workflow:club.collect_dues', 'ann', 4416898163785141710, 1, 'running', '{"run":"074428ea9b8c0fec","command":"receiving","command_name":"CollectDues","mark":1013909577243910768,"turns":2,"size":555,"has_unsent":false,"pages":0,"tail_turns":2,"cancellations":0,"calls":{},"waiting_for":["the event DuesPaid, until 2026-12-31 10:35:38+00:00"],"result":null,"reason":"","code":"","has_diverged":false,"tail":[[454285583652513823,1798702537645144,["start",-1,"CollectDues",1,"{\"member\":\"ann\"}","receiving","",["2026-12-31T07:35:37.532075+00:00",null,"receiving",null,null,{},null]],[["","receive","",1,1,"{\"of\":[\"DuesPaid\"],\"seconds\":10800.0}","01a2cb06-9bba-7646-b339-1eb51827b701"]],[],[]],[1013909577243910768,1798702538191510,["event",-1,"DuesPaid",1,"{\"member\":\"ann\",\"cents\":100}","01a2cb06-9dbc-7166-93fe-9e037b5bb21f","",null],[["","receive","",2,1,"{\"of\":[\"DuesPaid\"],\"seconds\":10800.0}","01a2cb06-9dd5-78cc-a3fb-9f1b90f99622"]],[0],[]]]}', 'receiving', '2026-12-31 07:35:38.205954+00', DEFAULT),
	('erased_stream', 'Member/cy', 2134909547063772240, 1, '', '{}', '', '2026-12-31 07:35:38.656156+00', DEFAULT),
	('erased_stream', 'Member/dee', 2911875864396396724, 1, '', '{}', '', '2026-12-31 07:35:38.9881+00', DEFAULT),
	('erasure', '5e84d8cbc8c359f4d0df2ffb88435941', 3057338277057117745, 1, 'pending', '["club","member","dee","operator",2156159605669144812,"2026-12-31 07:35:42.028700+00:00",[191],[]]', '', '2026-12-31 07:35:39.04201+00', DEFAULT),
	('schedule', 'club/set', 3548725846365988118, 1, 'due 2026-12-31 09:35:39.047066+00:00', '{"periods":[{"definition":{"recurrence":{"cron":"","tz":"UTC","every":7200.0},"missed":"latest","overlap":false,"message":"Report","version":1,"kind":"command","payload":"{\"name\":\"set\"}"},"next_at":"2026-12-31T09:35:39.047066Z","until":null}],"declarers":null,"paused":false,"missed":0,"last_at":null,"last_id":null,"last_sent_at":null,"blocked_since":null,"retry_at":null,"timer":"01a2cb06-a127-724b-995a-a6caecdcf93a"}', '', '2026-12-31 07:35:39.049131+00', DEFAULT),
	('schedule', 'club/paused', 4404960445324758678, 1, 'idle', '{"periods":[{"definition":{"recurrence":{"cron":"","tz":"UTC","every":7200.0},"missed":"latest","overlap":false,"message":"Report","version":1,"kind":"command","payload":"{\"name\":\"paused\"}"},"next_at":"2026-12-31T09:35:39.055645Z","until":null}],"declarers":null,"paused":true,"missed":0,"last_at":null,"last_id":null,"last_sent_at":null,"blocked_since":null,"retry_at":null,"timer":null}', '', '2026-12-31 07:35:39.098714+00', DEFAULT),
	('slip', 'unsent', 3968660408440493907, 1, 'running', '{"id":"unsent","document":{"data":{"price":"39.90","stamps":[]},"kind":"Parcel"},"routes":[{"uri":"partner://customs"}],"on_error":null,"on_complete":null,"origin":{"correlation_id":"unsent","actor":null,"headers":{},"sagas":{"saga_id":null,"sagas":{}}},"step":"unsent","cause":"unsent","history":[{"at":"2026-12-31T07:35:42.816880Z","action":"started"}],"call":{"secret":"xL7fCiELnW4YzTyO7iEPXn_RrucvZkrw","since":"2026-12-31T07:35:42.816880Z"},"calls":{"2ce70b8478d9f82a4f0eb40525ce32be":false}}', 'unsent', '2026-12-31 07:35:42.819775+00', DEFAULT);

INSERT INTO postroom.prune_horizon VALUES
	(121, '2026-12-31 07:35:35.675314+00');

INSERT INTO postroom.pruned_outcomes VALUES
	(7, 5, 'club.vet', 'rejected');

INSERT INTO postroom.read_model_checkpoints OVERRIDING SYSTEM VALUE VALUES
	(2, 'Balance', 1, 'view', 'serving', 1798702533899212, '01a2cb06-9589-73b4-b26e-034a0b949cdc', NULL, 0),
	(3, 'ledger', 1, 'projection', 'serving', 1798702533899212, '01a2cb06-9589-73b4-b26e-034a0b949cdc', NULL, 0),
	(1, 'Roster', 1, 'view', 'serving', 1798702533899267, '01a2cb06-9a4d-7c13-a61d-4a15774d8e01', NULL, 6);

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
	('ann', 4074163879162677320, '29980a60'),
	('bob', 4074163879162677320, '2998220'),
	('cy', 4074163879162677320, '2998130'),
	('dee', 4074163879162677320, '2998120');

INSERT INTO postroom.read_model_indexes VALUES
	(4074163879162677320, 1, 'e4f5c4e188451aa1', 'ready', '');

INSERT INTO postroom.read_model_workers VALUES
	('Roster', 1, '01a2cb06-9a4d-7c13-a61d-4a15774d8e01', '{"Joined":1}'),
	('Balance', 1, '01a2cb06-ae05-7d22-97f3-c5c362c439da', '{"Deposited":1}'),
	('ledger', 1, '01a2cb06-ae05-7d22-97f3-c5c362c439da', '{"Deposited":1}');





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
	('postroom.withdraw_step', '', 0, 0, 'club'),
	('postroom.schedules.club', '', 0, 0, 'club'),
	('*DuesPaid', 'club.collect_dues', 0, 0, 'club'),
	('*Visited', 'club.count_visits', 0, 0, 'club'),
	('*Applied', 'club.vet', 0, 0, 'club'),
	('Book', '', 1798702533899252, 0, 'club'),
	('Do', '', 1798702533899278, 0, 'club'),
	('Applied', 'club.vet', 1798702533899095, 0, 'club'),
	('Import', '', 1798702533899093, 0, 'club'),
	('ImportRow', '', 1798702533899135, 0, 'club'),
	('postroom.calls.club.import_file', '', 1798702533899195, 0, 'club'),
	('Expired', 'Checkout', 1798702533899195, 1798702533899195, 'shop'),
	('app://ship', '', 0, 0, 'shop'),
	('postroom.remote_step', '', 1798702533899226, 0, 'club'),
	('postroom.calls.club.outing', '', 1798702533899257, 0, 'club'),
	('Paid', 'Checkout', 1798702533899216, 1798702533899195, 'shop'),
	('app://reserve', '', 1798702533899220, 0, 'shop'),
	('PrintLabel', '', 1798702533899223, 0, 'shop'),
	('app://pick', '', 1798702533899225, 0, 'shop'),
	('Unbook', '', 1798702533899258, 0, 'club'),
	('Labelled', 'Checkout', 1798702533899208, 1798702533899195, 'shop'),
	('Invoiced', 'shop.mail', 1798702533899213, 1798702533899195, 'shop'),
	('Ordered', 'Checkout', 1798702533899215, 1798702533899195, 'shop'),
	('Invoiced', 'shop.archive', 1798702533899213, 1798702533899195, 'shop'),
	('Reorder', '', 1798702533899232, 0, 'shop'),
	('SoldOut', 'shop.forward.SoldOut', 1798702533899231, 1798702533899195, 'shop'),
	('Outing', '', 1798702533899238, 0, 'club'),
	('Refund', '', 1798702533899236, 0, 'club'),
	('Trial', '', 1798702533899233, 0, 'club'),
	('CollectDues', '', 1798702533899235, 0, 'club'),
	('DuesPaid', 'club.collect_dues', 1798702533899259, 0, 'club'),
	('Newsletter', '', 1798702533899284, 0, 'club'),
	('Join', '', 1798702533899266, 0, 'club'),
	('FetchStatement', '', 1798702533899270, 0, 'club'),
	('SetMotto', '', 1798702533899272, 0, 'club'),
	('Charge', '', 1798702533899288, 0, 'club'),
	('Visited', 'club.count_visits', 1798702533899290, 0, 'club'),
	('Deposit', '', 1798702533899291, 0, 'shop'),
	('postroom.schedules.shop', '', 0, 0, 'shop'),
	('*SoldOut', 'shop.forward.SoldOut', 1798702533899195, 1798702533899195, 'shop'),
	('*Expired', 'Checkout', 1798702533899195, 1798702533899195, 'shop'),
	('*Labelled', 'Checkout', 1798702533899195, 1798702533899195, 'shop'),
	('*Ordered', 'Checkout', 1798702533899195, 1798702533899195, 'shop'),
	('*Paid', 'Checkout', 1798702533899195, 1798702533899195, 'shop'),
	('*Invoiced', 'shop.mail', 1798702533899195, 1798702533899195, 'shop'),
	('*Invoiced', 'shop.archive', 1798702533899195, 1798702533899195, 'shop');

INSERT INTO postroom.server_epoch VALUES
	('c20aa180-aa7d-4c4f-a618-e453ebd7ddcc', '1798702533.113834 base/16384/16419');



INSERT INTO postroom.unnumbered_messages VALUES
	(219, 'Deposited', '1269'),
	(220, 'Deposit', '1272'),
	(223, 'Reorder', '1280'),
	(224, 'postroom.remote_step', '1283'),
	(229, 'CommandFailed', '1300'),
	(230, 'Newsletter', '1302'),
	(231, 'Join', '1304');

INSERT INTO postroom.unstarted_commands VALUES
	(202, NULL, '2026-12-31 08:35:39.318888+00'),
	(203, NULL, '2026-12-31 19:35:39.321523+00'),
	(226, 'kept', NULL),
	(227, 'moved', NULL),
	(228, 'due', NULL);

INSERT INTO postroom.worker_capabilities VALUES
	('01a2cb06-ae05-7d22-97f3-c5c362c439da', 'SoldOut', 'shop.forward.SoldOut', 1, true, NULL, false, 'shop.forward.SoldOut'),
	('01a2cb06-ae05-7d22-97f3-c5c362c439da', 'Reorder', '', 1, true, NULL, false, 'shop.forward.Reorder'),
	('01a2cb06-ae05-7d22-97f3-c5c362c439da', 'Expired', 'Checkout', 1, true, NULL, true, 'Checkout'),
	('01a2cb06-ae05-7d22-97f3-c5c362c439da', 'Labelled', 'Checkout', 1, true, NULL, true, 'Checkout'),
	('01a2cb06-ae05-7d22-97f3-c5c362c439da', 'Ordered', 'Checkout', 1, true, NULL, true, 'Checkout'),
	('01a2cb06-ae05-7d22-97f3-c5c362c439da', 'Paid', 'Checkout', 1, true, NULL, true, 'Checkout'),
	('01a2cb06-ae05-7d22-97f3-c5c362c439da', 'Deposit', '', 1, true, NULL, true, 'shop.deposit'),
	('01a2cb06-ae05-7d22-97f3-c5c362c439da', 'Invoiced', 'shop.mail', 1, true, NULL, false, 'shop.mail'),
	('01a2cb06-ae05-7d22-97f3-c5c362c439da', 'Invoiced', 'shop.archive', 1, true, NULL, false, 'shop.archive'),
	('01a2cb06-ae05-7d22-97f3-c5c362c439da', 'PrintLabel', '', 1, true, NULL, false, 'shop.print_label'),
	('01a2cb06-ae05-7d22-97f3-c5c362c439da', 'app://reserve', '', 1, true, NULL, false, 'app://reserve'),
	('01a2cb06-ae05-7d22-97f3-c5c362c439da', 'app://pick', '', 1, true, NULL, false, 'app://pick'),
	('01a2cb06-ae05-7d22-97f3-c5c362c439da', 'app://ship', '', 1, true, NULL, false, 'app://ship'),
	('01a2cb06-ae05-7d22-97f3-c5c362c439da', 'postroom.cancel_slip', '', 1, true, NULL, false, 'postroom.cancel_slip'),
	('01a2cb06-ae05-7d22-97f3-c5c362c439da', 'postroom.remote_step', '', 1, true, NULL, false, 'postroom.remote_step'),
	('01a2cb06-ae05-7d22-97f3-c5c362c439da', 'postroom.withdraw_step', '', 1, true, NULL, false, 'postroom.withdraw_step'),
	('01a2cb06-ae05-7d22-97f3-c5c362c439da', 'postroom.schedules.shop', '', 1, true, NULL, false, 'postroom.schedules.shop');

INSERT INTO postroom.worker_leases VALUES
	('01a2cb06-ae05-7d22-97f3-c5c362c439da', 'shop', 'host', 1, 64, 0.5, '2000-01-01 00:00:00+00', '2000-01-01 00:00:00+00', '[]');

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

SELECT pg_catalog.setval('postroom.positions', 1798702533899291, true);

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
