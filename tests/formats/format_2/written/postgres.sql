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
	(1, 'prune', '2026-12-31 07:42:46.139395+00:00', NULL, '2026-12-31 07:42:46.140716+00', NULL, 2),
	(2, 'pause', 'shop.print_label', 'operator', '2026-12-31 07:42:46.510059+00', NULL, 2),
	(3, 'claim', 'slip/answered', 'picker', '2026-12-31 07:42:46.893856+00', 817824153120630364, 2),
	(4, 'erase', 'member/cy', 'operator', '2026-12-31 07:42:48.272687+00', NULL, 2),
	(5, 'erase', 'member/dee', 'operator', '2026-12-31 07:42:48.549776+00', NULL, 2),
	(6, 'set', 'schedule/club/set', NULL, '2026-12-31 07:42:48.649941+00', 144137980392595535, 2),
	(7, 'set', 'schedule/club/paused', NULL, '2026-12-31 07:42:48.658512+00', 3379741356164316688, 2),
	(8, 'pause', 'schedule/club/paused', 'operator', '2026-12-31 07:42:48.662286+00', 341799512645195258, 2),
	(9, 'abort', 'aborted', 'operator', '2026-12-31 07:42:48.669863+00', NULL, 2),
	(10, 'pause', 'club.do', NULL, '2026-12-31 07:42:48.744701+00', NULL, 2),
	(11, 'pause', 'club.newsletter', NULL, '2026-12-31 07:42:48.753663+00', NULL, 2),
	(12, 'abort', 'aborting', NULL, '2026-12-31 07:42:52.262525+00', NULL, 2);

INSERT INTO postroom.aggregate_snapshots VALUES
	('Account/ada', 5, '01a2cb0d-2471-7f6b-83b8-875322622893', '["b3772aa9e23b00aea271485e2efa590e","Deposited"]', '{"amounts":["1.00","2.00","3.00","4.00","5.00"]}');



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
	(136, 'Expired', '2027-01-02 07:42:46.670973+00'),
	(138, 'Expired', '2027-01-02 07:42:46.670973+00'),
	(143, 'app://pick', '2027-01-07 07:42:46.820755+00'),
	(144, 'app://pick', '2027-01-07 07:42:46.830608+00'),
	(145, 'app://pick', '2027-01-07 07:42:46.830894+00'),
	(158, 'postroom.workflows.club.trial', '2026-12-31 10:42:47.37364+00'),
	(162, 'postroom.workflows.club.collect_dues', '2026-12-31 10:42:47.486643+00'),
	(183, 'postroom.workflows.club.collect_dues', '2026-12-31 10:42:47.77422+00'),
	(191, 'Join', '2026-12-31 10:42:48.098197+00'),
	(193, 'postroom.schedules.club', '2026-12-31 09:42:48.649245+00'),
	(221, 'Deposit', '2027-01-01 07:42:51.841635+00'),
	(226, 'Do', '2026-12-31 10:42:52.098037+00'),
	(227, 'Do', '2026-12-31 10:42:52.133949+00'),
	(228, 'Do', '2026-12-31 09:42:52.173712+00');

INSERT INTO postroom.deliveries VALUES
	(4, 6, 'Import', 1, '', 'club.import_file', '{postroom:workflow:club.import_file:members.csv}', '{}', 4, false, 0, 'suspended', 4, NULL, NULL, false, 1, 0, NULL, '2026-12-31 07:42:44.717846+00', 2909298752361872554, 0, 0, NULL, NULL),
	(37, 39, 'ImportRow', 1, '', 'club.import_row', '{}', '{}', 37, true, 0, 'deferred', 37, NULL, '2026-12-31 09:42:44.875545+00', false, 0, 0, 'It asked to run again after 7200 s.', '2026-12-31 07:42:44.817616+00', 1778712552659000092, 0, 0, NULL, '2026-12-31 07:42:44.875545+00'),
	(39, 41, 'ImportRow', 1, '', 'club.import_row', '{}', '{}', 39, true, 0, 'deferred', 39, NULL, '2026-12-31 09:42:44.875545+00', false, 0, 0, 'It asked to run again after 7200 s.', '2026-12-31 07:42:44.817616+00', 1778712552659000092, 0, 0, NULL, '2026-12-31 07:42:44.875545+00'),
	(38, 40, 'ImportRow', 1, '', 'club.import_row', '{}', '{}', 38, true, 0, 'deferred', 38, NULL, '2026-12-31 09:42:44.909763+00', false, 0, 0, 'It asked to run again after 7200 s.', '2026-12-31 07:42:44.817616+00', 1778712552659000092, 0, 0, NULL, '2026-12-31 07:42:44.909763+00'),
	(41, 43, 'ImportRow', 1, '', 'club.import_row', '{}', '{}', 41, true, 0, 'deferred', 41, NULL, '2026-12-31 09:42:44.875545+00', false, 0, 0, 'It asked to run again after 7200 s.', '2026-12-31 07:42:44.817616+00', 1778712552659000092, 0, 0, NULL, '2026-12-31 07:42:44.875545+00'),
	(40, 42, 'ImportRow', 1, '', 'club.import_row', '{}', '{}', 40, true, 0, 'deferred', 40, NULL, '2026-12-31 09:42:44.875545+00', false, 0, 0, 'It asked to run again after 7200 s.', '2026-12-31 07:42:44.817616+00', 1778712552659000092, 0, 0, NULL, '2026-12-31 07:42:44.875545+00'),
	(43, 45, 'ImportRow', 1, '', 'club.import_row', '{}', '{}', 43, true, 0, 'deferred', 43, NULL, '2026-12-31 09:42:44.875545+00', false, 0, 0, 'It asked to run again after 7200 s.', '2026-12-31 07:42:44.817616+00', 1778712552659000092, 0, 0, NULL, '2026-12-31 07:42:44.875545+00'),
	(42, 44, 'ImportRow', 1, '', 'club.import_row', '{}', '{}', 42, true, 0, 'deferred', 42, NULL, '2026-12-31 09:42:44.875545+00', false, 0, 0, 'It asked to run again after 7200 s.', '2026-12-31 07:42:44.817616+00', 1778712552659000092, 0, 0, NULL, '2026-12-31 07:42:44.875545+00'),
	(44, 46, 'ImportRow', 1, '', 'club.import_row', '{}', '{}', 44, true, 0, 'deferred', 44, NULL, '2026-12-31 09:42:44.892332+00', false, 0, 0, 'It asked to run again after 7200 s.', '2026-12-31 07:42:44.817616+00', 1778712552659000092, 0, 0, NULL, '2026-12-31 07:42:44.892332+00'),
	(45, 47, 'ImportRow', 1, '', 'club.import_row', '{}', '{}', 45, true, 0, 'deferred', 45, NULL, '2026-12-31 09:42:44.892332+00', false, 0, 0, 'It asked to run again after 7200 s.', '2026-12-31 07:42:44.817616+00', 1778712552659000092, 0, 0, NULL, '2026-12-31 07:42:44.892332+00'),
	(46, 48, 'ImportRow', 1, '', 'club.import_row', '{}', '{}', 46, true, 0, 'deferred', 46, NULL, '2026-12-31 09:42:44.892332+00', false, 0, 0, 'It asked to run again after 7200 s.', '2026-12-31 07:42:44.817616+00', 1778712552659000092, 0, 0, NULL, '2026-12-31 07:42:44.892332+00'),
	(103, 148, 'Deposit', 1, '', 'shop.deposit', '{ada}', '{}', 103, true, 1, 'waiting', NULL, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:42:46.903838+00', 1923993488085552758, 0, 0, NULL, NULL),
	(104, 149, 'Deposit', 1, '', 'shop.deposit', '{ada}', '{}', 104, true, 1, 'waiting', NULL, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:42:46.903838+00', 1923993488085552758, 0, 0, NULL, NULL),
	(102, 147, 'Deposit', 1, '', 'shop.deposit', '{ada}', '{}', 102, true, 0, 'retrying', 72, NULL, '2026-12-31 07:46:53.463372+00', false, 1, 0, 'ConnectionError: The bank does not answer.', '2026-12-31 07:42:46.903838+00', 1923993488085552758, 0, 0, NULL, NULL),
	(151, 218, 'Deposit', 1, '', 'shop.deposit', '{bob}', '{}', 151, true, 0, 'running', 119, '01a2cb0d-3a41-7786-937c-c2b28a1ad247', NULL, false, 0, 0, NULL, '2026-12-31 07:42:51.555005+00', 1923993488085552758, 0, 0, NULL, NULL),
	(88, 127, 'Invoiced', 1, 'shop.archive', 'shop.archive', '{}', '{postroom:after:127:shop.mail>shop.archive}', 88, true, 1, 'waiting', NULL, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:42:46.59451+00', 775275523523764619, 0, 0, NULL, NULL),
	(87, 127, 'Invoiced', 1, 'shop.mail', 'shop.mail', '{}', '{postroom:after:127:shop.mail>shop.archive}', 87, false, 0, 'dead', 58, NULL, NULL, false, 1, 0, 'ConnectionError: The mail server does not answer.', '2026-12-31 07:42:46.59451+00', 1222792847654116848, 0, 0, NULL, NULL),
	(96, 135, 'PrintLabel', 1, '', 'shop.print_label', '{}', '{}', 96, true, 0, 'ready', 66, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:42:46.720969+00', 2916640673541991274, 0, 0, NULL, NULL),
	(97, 137, 'PrintLabel', 1, '', 'shop.print_label', '{}', '{}', 97, true, 0, 'ready', 67, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:42:46.720969+00', 2916640673541991274, 0, 0, NULL, NULL),
	(91, 130, 'Paid', 1, 'Checkout', 'Checkout', '{"postroom:saga:Checkout:paid early"}', '{}', 91, false, 0, 'parked', 61, NULL, '2027-01-30 07:42:46.779293+00', false, 0, 0, 'Checkout ''paid early'' has not started.', '2026-12-31 07:42:46.720969+00', 2846585184068485241, 0, 0, NULL, NULL),
	(105, 150, 'SoldOut', 1, 'shop.forward.SoldOut', 'shop.forward.SoldOut', '{}', '{}', 105, true, 0, 'retrying', 73, NULL, '2026-12-31 07:46:37.380902+00', false, 1, 0, 'ConnectionError: The partner does not answer.', '2026-12-31 07:42:46.91109+00', 4067055714068731655, 0, 0, NULL, NULL),
	(106, 151, 'Reorder', 1, '', 'shop.forward.Reorder', '{}', '{}', 106, true, 0, 'retrying', 74, NULL, '2026-12-31 07:47:05.278577+00', false, 1, 0, 'ConnectionError: The partner does not answer.', '2026-12-31 07:42:46.979535+00', 999722108704840590, 0, 0, NULL, NULL),
	(107, 152, 'Trial', 1, '', 'club.trial', '{postroom:workflow:club.trial:ann}', '{}', 107, false, 0, 'suspended', 75, NULL, NULL, false, 1, 0, NULL, '2026-12-31 07:42:47.334278+00', 4286871697159900277, 0, 0, NULL, NULL),
	(110, 155, 'Refund', 1, '', 'club.refund', '{postroom:workflow:club.refund:ann}', '{}', 110, false, 0, 'suspended', 78, NULL, NULL, false, 1, 0, NULL, '2026-12-31 07:42:47.382931+00', 2920061258114966440, 0, 0, NULL, NULL),
	(111, 156, 'Outing', 1, '', 'club.outing', '{postroom:workflow:club.outing:lake}', '{}', 111, false, 0, 'suspended', 79, NULL, NULL, false, 1, 0, NULL, '2026-12-31 07:42:47.382931+00', 2807024346247780797, 0, 0, NULL, NULL),
	(112, 157, 'Outing', 1, '', 'club.outing', '{postroom:workflow:club.outing:ball}', '{}', 112, false, 0, 'suspended', 80, NULL, NULL, false, 1, 0, NULL, '2026-12-31 07:42:47.382931+00', 2807024346247780797, 0, 0, NULL, NULL),
	(108, 153, 'CollectDues', 1, '', 'club.collect_dues', '{postroom:workflow:club.collect_dues:ann}', '{}', 108, false, 0, 'suspended', 76, NULL, NULL, false, 1, 0, NULL, '2026-12-31 07:42:47.382931+00', 1205531442734487049, 0, 0, NULL, NULL),
	(109, 154, 'CollectDues', 1, '', 'club.collect_dues', '{postroom:workflow:club.collect_dues:bob}', '{}', 109, false, 0, 'suspended', 77, NULL, NULL, false, 1, 0, NULL, '2026-12-31 07:42:47.382931+00', 1205531442734487049, 0, 0, NULL, NULL),
	(117, 167, 'Book', 1, '', 'club.book', '{}', '{}', 117, true, 0, 'deferred', 85, NULL, '2026-12-31 09:42:47.610867+00', false, 0, 0, 'The harbour is closed.', '2026-12-31 07:42:47.585465+00', 4217383245103820834, 0, 0, NULL, '2026-12-31 07:42:47.610867+00'),
	(126, 180, 'Unbook', 1, '', 'club.unbook', '{}', '{}', 126, true, 0, 'deferred', 94, NULL, '2026-12-31 09:42:47.743328+00', false, 0, 0, 'The band is on tour.', '2026-12-31 07:42:47.733412+00', 1245395412723832776, 0, 0, NULL, '2026-12-31 07:42:47.743328+00'),
	(134, 197, 'SetMotto', 1, '', 'club.set_motto', '{motto}', '{}', 134, false, 0, 'dead', 102, NULL, NULL, false, 1, 0, 'ConnectionError: The printer does not answer.', '2026-12-31 07:42:48.680753+00', 3765155585566810222, 0, 0, NULL, NULL),
	(132, 195, 'FetchStatement', 1, '', 'club.fetch_statement', '{}', '{}', 132, true, 0, 'deferred', 100, NULL, '2026-12-31 09:42:48.70147+00', false, 0, 0, 'It is not out yet.', '2026-12-31 07:42:48.680753+00', 1871877016174547693, 0, 0, NULL, '2026-12-31 07:42:48.70147+00'),
	(133, 196, 'FetchStatement', 1, '', 'club.fetch_statement', '{}', '{}', 133, true, 0, 'deferred', 101, NULL, '2026-12-31 09:42:48.70147+00', false, 0, 0, 'It is not out yet.', '2026-12-31 07:42:48.680753+00', 1871877016174547693, 0, 0, NULL, '2026-12-31 07:42:48.70147+00'),
	(136, 202, 'Do', 1, '', 'club.do', '{}', '{}', 136, true, 0, 'ready', 104, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:42:48.779009+00', 3409084369278211789, 0, 0, NULL, NULL),
	(137, 203, 'Do', 1, '', 'club.do', '{}', '{}', 137, true, 0, 'ready', 105, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:42:48.779009+00', 3409084369278211789, 0, 0, NULL, NULL),
	(140, 206, 'Newsletter', 1, '', 'club.newsletter', '{}', '{}', 140, true, 0, 'ready', 108, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:42:48.822079+00', 2704228451213723927, 0, 1376940125425072470, '{mail}', NULL),
	(141, 207, 'Newsletter', 1, '', 'club.newsletter', '{}', '{}', 141, true, 0, 'ready', 109, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:42:48.822079+00', 2704228451213723927, 0, 1376940125425072470, '{mail}', NULL),
	(142, 208, 'Newsletter', 1, '', 'club.newsletter', '{}', '{}', 142, true, 0, 'ready', 110, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:42:48.822079+00', 2704228451213723927, 0, 1376940125425072470, '{mail}', NULL),
	(143, 209, 'Newsletter', 1, '', 'club.newsletter', '{}', '{}', 143, true, 0, 'ready', 111, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:42:48.822079+00', 2704228451213723927, 0, 1376940125425072470, '{mail}', NULL),
	(144, 210, 'Newsletter', 1, '', 'club.newsletter', '{}', '{}', 144, true, 0, 'ready', 112, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:42:48.822079+00', 2508280205575817045, 0, 3110852296979723392, '{mail}', NULL),
	(145, 211, 'Newsletter', 1, '', 'club.newsletter', '{}', '{}', 145, true, 0, 'ready', 113, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:42:48.822079+00', 1445191878211535960, 10, 914658588210566514, '{mail}', NULL),
	(147, 214, 'Charge', 1, '', 'club.charge', '{}', '{}', 147, true, 0, 'ready', 115, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:42:48.918882+00', 3227652835841312695, 0, 0, '{bank}', NULL),
	(148, 215, 'Charge', 1, '', 'club.charge', '{}', '{}', 148, true, 0, 'ready', 116, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:42:48.918882+00', 3227652835841312695, 0, 0, '{bank}', NULL),
	(149, 216, 'Visited', 1, 'club.count_visits', 'club.count_visits', '{}', '{}', 149, true, 0, 'ready', 117, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:42:48.918882+00', 320584615854924644, 0, 0, NULL, NULL),
	(150, 217, 'Visited', 1, 'club.count_visits', 'club.count_visits', '{}', '{}', 150, true, 0, 'ready', 118, NULL, NULL, false, 0, 0, NULL, '2026-12-31 07:42:48.918882+00', 320584615854924644, 0, 0, NULL, NULL);



INSERT INTO postroom.failures VALUES
	(127, 87, 58, 1, 'ConnectionError: The mail server does not answer.', 'Traceback (most recent call last):
  File "runner.py", line 285, in run
    result = await attempt.step.run(message, attempt)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  File "shop.py", line 194, in mail
    raise ConnectionError("The mail server does not answer.")
ConnectionError: The mail server does not answer.
', '2026-12-31 07:42:46.645535+00'),
	(147, 102, 72, 1, 'ConnectionError: The bank does not answer.', 'Traceback (most recent call last):
  File "runner.py", line 285, in run
    result = await attempt.step.run(message, attempt)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  File "shop.py", line 184, in deposit
    raise ConnectionError("The bank does not answer.")
ConnectionError: The bank does not answer.
', '2026-12-31 07:42:46.908232+00'),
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
', '2026-12-31 07:42:46.981991+00'),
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
', '2026-12-31 07:42:47.031238+00'),
	(197, 134, 102, 1, 'ConnectionError: The printer does not answer.', 'Traceback (most recent call last):
  File "runner.py", line 285, in run
    result = await attempt.step.run(message, attempt)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  File "club.py", line 258, in set_motto
    raise ConnectionError("The printer does not answer.")
ConnectionError: The printer does not answer.
', '2026-12-31 07:42:48.698802+00');



INSERT INTO postroom.handler_activity VALUES
	(29978382, 'club.import_file', 31, 0, 0.038941633999456826, 0.016250720000243746, 31, 3.1309270000000002),
	(29978382, 'club.import_row', 40, 0, 0.003146034999190306, 0.0005894900000384951, 40, 4.858558),
	(29978382, 'club.vet', 2, 0, 0.00012319400002525072, 9.950899993782514e-05, 2, 0.13226),
	(29978382, 'shop.print_label', 1, 0, 0.000250384000082704, 0.000250384000082704, 0, 0),
	(29978382, 'Checkout', 5, 0, 0.07103587499977948, 0.021200877999945078, 5, 0.224367),
	(29978382, 'app://pick', 3, 0, 0.05429518300024938, 0.021501907000128995, 3, 0.09365599999999999),
	(29978382, 'app://reserve', 4, 0, 0.04692726700022831, 0.019257306999861612, 4, 0.596887),
	(29978382, 'postroom.remote_step', 1, 0, 0.0207824030003394, 0.0207824030003394, 1, 0.030746),
	(29978382, 'shop.deposit', 7, 1, 0.08446891900030096, 0.03329038799984119, 7, 0.326679),
	(29978382, 'shop.forward.Reorder', 1, 1, 0.015569412999866472, 0.015569412999866472, 1, 0.106651),
	(29978382, 'shop.forward.SoldOut', 1, 1, 0.0003489309997348755, 0.0003489309997348755, 1, 0.067746),
	(29978382, 'shop.mail', 1, 1, 9.103599995796685e-05, 9.103599995796685e-05, 1, 0.122096),
	(29978382, 'club.book', 7, 0, 0.001396122999722138, 0.00039626099987799535, 7, 0.29708),
	(29978382, 'club.charge', 1, 0, 0.0002669280002010055, 0.0002669280002010055, 1, 0.063915),
	(29978382, 'club.collect_dues', 3, 0, 0.04471935300034602, 0.020784696000191616, 3, 0.365946),
	(29978382, 'club.fetch_statement', 2, 0, 0.0001081809996321681, 8.08800000413612e-05, 2, 0.05985),
	(29978382, 'club.join', 4, 0, 0.029115198000454257, 0.01671754700009842, 4, 0.237503),
	(29978382, 'club.outing', 10, 0, 0.12778809299970817, 0.05338002700000288, 10, 0.6645209999999999),
	(29978382, 'club.refund', 1, 0, 0.0132674589999624, 0.0132674589999624, 1, 0.129083),
	(29978382, 'club.set_motto', 2, 1, 9.979800051951315e-05, 6.904300016685738e-05, 2, 0.074275),
	(29978382, 'club.trial', 1, 0, 0.07674932999998418, 0.07674932999998418, 1, 0.121732),
	(29978382, 'club.unbook', 2, 0, 0.00033594200021980214, 0.00024549699992348906, 2, 0.047325000000000006);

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
	('bank', 1798703569832649, 601000000, 1798703569812649, NULL),
	('	298567689', 0, 0, 0, 3);

INSERT INTO postroom.log VALUES
	(1798702964127248, 6, 'Import'),
	(1798702964127249, 7, 'Applied'),
	(1798702964127250, 8, 'Applied'),
	(1798702964127251, 9, 'ImportRow'),
	(1798702964127252, 10, 'ImportRow'),
	(1798702964127253, 11, 'ImportRow'),
	(1798702964127254, 12, 'ImportRow'),
	(1798702964127255, 13, 'ImportRow'),
	(1798702964127256, 14, 'ImportRow'),
	(1798702964127257, 15, 'ImportRow'),
	(1798702964127258, 16, 'ImportRow'),
	(1798702964127259, 17, 'ImportRow'),
	(1798702964127260, 18, 'ImportRow'),
	(1798702964127261, 19, 'ImportRow'),
	(1798702964127262, 20, 'ImportRow'),
	(1798702964127263, 21, 'ImportRow'),
	(1798702964127264, 22, 'ImportRow'),
	(1798702964127265, 23, 'ImportRow'),
	(1798702964127266, 24, 'ImportRow'),
	(1798702964127267, 25, 'ImportRow'),
	(1798702964127268, 26, 'ImportRow'),
	(1798702964127269, 27, 'ImportRow'),
	(1798702964127270, 28, 'ImportRow'),
	(1798702964127271, 29, 'ImportRow'),
	(1798702964127272, 30, 'ImportRow'),
	(1798702964127273, 31, 'ImportRow'),
	(1798702964127274, 32, 'ImportRow'),
	(1798702964127275, 33, 'ImportRow'),
	(1798702964127276, 34, 'ImportRow'),
	(1798702964127277, 35, 'ImportRow'),
	(1798702964127278, 36, 'ImportRow'),
	(1798702964127279, 37, 'ImportRow'),
	(1798702964127280, 38, 'ImportRow'),
	(1798702964127281, 39, 'ImportRow'),
	(1798702964127282, 40, 'ImportRow'),
	(1798702964127283, 41, 'ImportRow'),
	(1798702964127284, 42, 'ImportRow'),
	(1798702964127285, 43, 'ImportRow'),
	(1798702964127286, 44, 'ImportRow'),
	(1798702964127287, 45, 'ImportRow'),
	(1798702964127288, 46, 'ImportRow'),
	(1798702964127289, 47, 'ImportRow'),
	(1798702964127290, 48, 'ImportRow'),
	(1798702964127291, 49, 'Did'),
	(1798702964127292, 50, 'postroom.calls.club.import_file'),
	(1798702964127293, 51, 'Did'),
	(1798702964127294, 52, 'postroom.calls.club.import_file'),
	(1798702964127295, 53, 'Did'),
	(1798702964127296, 54, 'postroom.calls.club.import_file'),
	(1798702964127297, 55, 'Did'),
	(1798702964127298, 56, 'postroom.calls.club.import_file'),
	(1798702964127299, 57, 'Did'),
	(1798702964127300, 58, 'postroom.calls.club.import_file'),
	(1798702964127301, 59, 'Did'),
	(1798702964127302, 60, 'postroom.calls.club.import_file'),
	(1798702964127303, 61, 'Did'),
	(1798702964127304, 62, 'postroom.calls.club.import_file'),
	(1798702964127305, 63, 'Did'),
	(1798702964127306, 64, 'postroom.calls.club.import_file'),
	(1798702964127307, 65, 'Did'),
	(1798702964127308, 66, 'postroom.calls.club.import_file'),
	(1798702964127309, 67, 'Did'),
	(1798702964127310, 68, 'postroom.calls.club.import_file'),
	(1798702964127311, 69, 'Did'),
	(1798702964127312, 70, 'postroom.calls.club.import_file'),
	(1798702964127313, 71, 'Did'),
	(1798702964127314, 72, 'postroom.calls.club.import_file'),
	(1798702964127315, 73, 'Did'),
	(1798702964127316, 74, 'postroom.calls.club.import_file'),
	(1798702964127317, 75, 'Did'),
	(1798702964127318, 76, 'postroom.calls.club.import_file'),
	(1798702964127319, 77, 'Did'),
	(1798702964127320, 78, 'postroom.calls.club.import_file'),
	(1798702964127321, 79, 'Did'),
	(1798702964127322, 80, 'postroom.calls.club.import_file'),
	(1798702964127323, 81, 'Did'),
	(1798702964127324, 82, 'postroom.calls.club.import_file'),
	(1798702964127325, 83, 'Did'),
	(1798702964127326, 84, 'postroom.calls.club.import_file'),
	(1798702964127327, 85, 'Did'),
	(1798702964127328, 86, 'postroom.calls.club.import_file'),
	(1798702964127329, 87, 'Did'),
	(1798702964127330, 88, 'postroom.calls.club.import_file'),
	(1798702964127331, 89, 'Did'),
	(1798702964127332, 90, 'postroom.calls.club.import_file'),
	(1798702964127333, 91, 'Did'),
	(1798702964127334, 92, 'postroom.calls.club.import_file'),
	(1798702964127335, 93, 'Did'),
	(1798702964127336, 94, 'postroom.calls.club.import_file'),
	(1798702964127337, 95, 'Did'),
	(1798702964127338, 96, 'postroom.calls.club.import_file'),
	(1798702964127339, 97, 'Did'),
	(1798702964127340, 98, 'postroom.calls.club.import_file'),
	(1798702964127341, 99, 'Did'),
	(1798702964127342, 100, 'postroom.calls.club.import_file'),
	(1798702964127343, 101, 'Did'),
	(1798702964127344, 102, 'postroom.calls.club.import_file'),
	(1798702964127345, 103, 'Did'),
	(1798702964127346, 104, 'postroom.calls.club.import_file'),
	(1798702964127347, 105, 'Did'),
	(1798702964127348, 106, 'postroom.calls.club.import_file'),
	(1798702964127349, 107, 'Did'),
	(1798702964127350, 108, 'postroom.calls.club.import_file'),
	(1798702964127352, 110, 'Deposited'),
	(1798702964127354, 112, 'Deposited'),
	(1798702964127356, 114, 'Deposited'),
	(1798702964127358, 116, 'Deposited'),
	(1798702964127360, 118, 'Deposited'),
	(1798702964127361, 119, 'Ordered'),
	(1798702964127363, 122, 'Labelled'),
	(1798702964127364, 123, 'Paid'),
	(1798702964127365, 124, 'Deposit'),
	(1798702964127366, 125, 'Deposited'),
	(1798702964127367, 126, 'Deposited'),
	(1798702964127368, 127, 'Invoiced'),
	(1798702964127369, 128, 'Ordered'),
	(1798702964127370, 129, 'Ordered'),
	(1798702964127371, 130, 'Paid'),
	(1798702964127372, 131, 'app://reserve'),
	(1798702964127373, 132, 'app://reserve'),
	(1798702964127374, 133, 'app://reserve'),
	(1798702964127375, 134, 'app://reserve'),
	(1798702964127376, 135, 'PrintLabel'),
	(1798702964127377, 137, 'PrintLabel'),
	(1798702964127378, 139, 'app://pick'),
	(1798702964127379, 140, 'app://pick'),
	(1798702964127380, 141, 'app://pick'),
	(1798702964127381, 142, 'postroom.remote_step.shop'),
	(1798702964127382, 146, 'TokenKept'),
	(1798702964127383, 147, 'Deposit'),
	(1798702964127384, 148, 'Deposit'),
	(1798702964127385, 149, 'Deposit'),
	(1798702964127386, 150, 'SoldOut'),
	(1798702964127387, 151, 'Reorder'),
	(1798702964127388, 152, 'Trial'),
	(1798702964127389, 153, 'CollectDues'),
	(1798702964127390, 154, 'CollectDues'),
	(1798702964127391, 155, 'Refund'),
	(1798702964127392, 156, 'Outing'),
	(1798702964127393, 157, 'Outing'),
	(1798702964127394, 159, 'Book'),
	(1798702964127395, 160, 'Book'),
	(1798702964127396, 163, 'Did'),
	(1798702964127397, 164, 'postroom.calls.club.outing'),
	(1798702964127398, 165, 'Did'),
	(1798702964127399, 166, 'postroom.calls.club.outing'),
	(1798702964127400, 167, 'Book'),
	(1798702964127401, 168, 'Book'),
	(1798702964127402, 169, 'Did'),
	(1798702964127403, 170, 'postroom.calls.club.outing'),
	(1798702964127404, 171, 'Book'),
	(1798702964127405, 172, 'Did'),
	(1798702964127406, 173, 'postroom.calls.club.outing'),
	(1798702964127407, 174, 'Book'),
	(1798702964127408, 175, 'CommandFailed'),
	(1798702964127409, 176, 'postroom.calls.club.outing'),
	(1798702964127410, 177, 'Unbook'),
	(1798702964127411, 178, 'Did'),
	(1798702964127412, 179, 'postroom.calls.club.outing'),
	(1798702964127413, 180, 'Unbook'),
	(1798702964127414, 181, 'DuesPaid'),
	(1798702964127415, 182, 'Join'),
	(1798702964127416, 184, 'Joined'),
	(1798702964127417, 185, 'Join'),
	(1798702964127418, 186, 'Joined'),
	(1798702964127419, 187, 'Join'),
	(1798702964127420, 188, 'Joined'),
	(1798702964127421, 189, 'Join'),
	(1798702964127422, 190, 'Joined'),
	(1798702964127423, 192, 'postroom.SubjectErased'),
	(1798702964127424, 195, 'FetchStatement'),
	(1798702964127425, 196, 'FetchStatement'),
	(1798702964127426, 197, 'SetMotto'),
	(1798702964127427, 198, 'SetMotto'),
	(1798702964127428, 200, 'CommandFailed'),
	(1798702964127429, 201, 'CommandFailed'),
	(1798702964127430, 202, 'Do'),
	(1798702964127431, 203, 'Do'),
	(1798702964127432, 204, 'Do'),
	(1798702964127433, 205, 'Do'),
	(1798702964127434, 206, 'Newsletter'),
	(1798702964127435, 207, 'Newsletter'),
	(1798702964127436, 208, 'Newsletter'),
	(1798702964127437, 209, 'Newsletter'),
	(1798702964127438, 210, 'Newsletter'),
	(1798702964127439, 211, 'Newsletter'),
	(1798702964127440, 212, 'Charge'),
	(1798702964127441, 213, 'Did'),
	(1798702964127442, 214, 'Charge'),
	(1798702964127443, 215, 'Charge'),
	(1798702964127444, 216, 'Visited'),
	(1798702964127445, 217, 'Visited'),
	(1798702964127446, 218, 'Deposit');

INSERT INTO postroom.lost_places VALUES
	(134, 'motto', 135, 'club.set_motto', 'SetMotto', '01a2cb0d-2f5a-70b6-abf3-7ef30f8c9f50');

INSERT INTO postroom.messages OVERRIDING SYSTEM VALUE VALUES
	(1, '01a2cb0d-1e2c-7073-a932-50c176f8c316', 'postroom.schedules.club', 1, 'command', '{"schedule":"hourly","ended":""}', 32, '2026-12-31 07:42:44.265196+00', NULL, '01a2cb0d-1e2c-7073-a932-50c176f8c316', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 08:00:00+00'),
	(6, 'fanning out', 'Import', 1, 'command', '{"file":"members.csv"}', 22, '2026-12-31 07:42:44.712794+00', NULL, 'fanning out', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '41444452f36b10c385d19fd1ed48d3ff 0.0', 862240232257838598, NULL),
	(7, '01a2cb0d-1fef-7fa3-a5ba-296b5bf1394b', 'Applied', 1, 'event', '{"member":"max"}', 16, '2026-12-31 07:42:44.719884+00', NULL, '01a2cb0d-1fef-7fa3-a5ba-296b5bf1394b', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(8, '01a2cb0d-1ff0-7091-8b5d-d95701e16fe4', 'Applied', 1, 'event', '{"member":"ann"}', 16, '2026-12-31 07:42:44.719884+00', NULL, '01a2cb0d-1ff0-7091-8b5d-d95701e16fe4', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(9, '01a2cb0d-1fff-77cb-9805-46785b58b90e', 'ImportRow', 1, 'command', '{"number":0}', 12, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",0,""]]}', NULL, NULL, NULL, NULL, NULL),
	(10, '01a2cb0d-1fff-7994-9a7b-5b73f04d425e', 'ImportRow', 1, 'command', '{"number":1}', 12, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",1,""]]}', NULL, NULL, NULL, NULL, NULL),
	(11, '01a2cb0d-1fff-7a14-b24a-94e8928fdc26', 'ImportRow', 1, 'command', '{"number":2}', 12, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",2,""]]}', NULL, NULL, NULL, NULL, NULL),
	(12, '01a2cb0d-1fff-7a60-842c-9c95f622ef2c', 'ImportRow', 1, 'command', '{"number":3}', 12, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",3,""]]}', NULL, NULL, NULL, NULL, NULL),
	(13, '01a2cb0d-1fff-7ac0-92ff-55dad2fc22b5', 'ImportRow', 1, 'command', '{"number":4}', 12, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",4,""]]}', NULL, NULL, NULL, NULL, NULL),
	(14, '01a2cb0d-1fff-7af6-88fd-f8ca7bfbbaa3', 'ImportRow', 1, 'command', '{"number":5}', 12, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",5,""]]}', NULL, NULL, NULL, NULL, NULL),
	(15, '01a2cb0d-1fff-7b24-aedd-2a700f0f221b', 'ImportRow', 1, 'command', '{"number":6}', 12, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",6,""]]}', NULL, NULL, NULL, NULL, NULL),
	(16, '01a2cb0d-1fff-7b51-860c-29654085e2c7', 'ImportRow', 1, 'command', '{"number":7}', 12, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",7,""]]}', NULL, NULL, NULL, NULL, NULL),
	(17, '01a2cb0d-1fff-7b7e-bd4c-261609c21e18', 'ImportRow', 1, 'command', '{"number":8}', 12, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",8,""]]}', NULL, NULL, NULL, NULL, NULL),
	(18, '01a2cb0d-1fff-7baf-b103-f24033036306', 'ImportRow', 1, 'command', '{"number":9}', 12, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",9,""]]}', NULL, NULL, NULL, NULL, NULL),
	(19, '01a2cb0d-1fff-7bdc-990c-755a2abcb889', 'ImportRow', 1, 'command', '{"number":10}', 13, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",10,""]]}', NULL, NULL, NULL, NULL, NULL),
	(20, '01a2cb0d-1fff-7c19-a3ed-ecabc3928045', 'ImportRow', 1, 'command', '{"number":11}', 13, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",11,""]]}', NULL, NULL, NULL, NULL, NULL),
	(21, '01a2cb0d-1fff-7c44-b129-07dda83981f1', 'ImportRow', 1, 'command', '{"number":12}', 13, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",12,""]]}', NULL, NULL, NULL, NULL, NULL),
	(22, '01a2cb0d-1fff-7c70-a340-bc7353317d8d', 'ImportRow', 1, 'command', '{"number":13}', 13, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",13,""]]}', NULL, NULL, NULL, NULL, NULL),
	(23, '01a2cb0d-1fff-7ca5-8e57-da487a354d51', 'ImportRow', 1, 'command', '{"number":14}', 13, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",14,""]]}', NULL, NULL, NULL, NULL, NULL),
	(24, '01a2cb0d-1fff-7cd0-b691-cf3caf595f06', 'ImportRow', 1, 'command', '{"number":15}', 13, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",15,""]]}', NULL, NULL, NULL, NULL, NULL),
	(25, '01a2cb0d-1fff-7cfa-8372-237a17b60f56', 'ImportRow', 1, 'command', '{"number":16}', 13, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",16,""]]}', NULL, NULL, NULL, NULL, NULL),
	(26, '01a2cb0d-1fff-7d3f-ae56-6ec857bc8090', 'ImportRow', 1, 'command', '{"number":17}', 13, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",17,""]]}', NULL, NULL, NULL, NULL, NULL),
	(27, '01a2cb0d-1fff-7d67-bb05-5c7d92dc6e65', 'ImportRow', 1, 'command', '{"number":18}', 13, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",18,""]]}', NULL, NULL, NULL, NULL, NULL),
	(28, '01a2cb0d-1fff-7d8f-9c87-56d20486de08', 'ImportRow', 1, 'command', '{"number":19}', 13, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",19,""]]}', NULL, NULL, NULL, NULL, NULL),
	(29, '01a2cb0d-1fff-7db9-beb5-69068ac34b70', 'ImportRow', 1, 'command', '{"number":20}', 13, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",20,""]]}', NULL, NULL, NULL, NULL, NULL),
	(30, '01a2cb0d-1fff-7de4-8f22-dd11c295c371', 'ImportRow', 1, 'command', '{"number":21}', 13, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",21,""]]}', NULL, NULL, NULL, NULL, NULL),
	(31, '01a2cb0d-1fff-7e0c-8b02-d97b21b8da6e', 'ImportRow', 1, 'command', '{"number":22}', 13, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",22,""]]}', NULL, NULL, NULL, NULL, NULL),
	(32, '01a2cb0d-1fff-7e32-81cb-5724e97adaf9', 'ImportRow', 1, 'command', '{"number":23}', 13, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",23,""]]}', NULL, NULL, NULL, NULL, NULL),
	(33, '01a2cb0d-1fff-7e63-ad9f-690fe949b308', 'ImportRow', 1, 'command', '{"number":24}', 13, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",24,""]]}', NULL, NULL, NULL, NULL, NULL),
	(34, '01a2cb0d-1fff-7e9a-8312-304e5493b8aa', 'ImportRow', 1, 'command', '{"number":25}', 13, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",25,""]]}', NULL, NULL, NULL, NULL, NULL),
	(35, '01a2cb0d-1fff-7eca-8b82-285415f1dedc', 'ImportRow', 1, 'command', '{"number":26}', 13, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",26,""]]}', NULL, NULL, NULL, NULL, NULL),
	(36, '01a2cb0d-1fff-7ef6-82cd-070d85e9fe2d', 'ImportRow', 1, 'command', '{"number":27}', 13, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",27,""]]}', NULL, NULL, NULL, NULL, NULL),
	(37, '01a2cb0d-1fff-7f24-94cf-93640c6074e4', 'ImportRow', 1, 'command', '{"number":28}', 13, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",28,""]]}', NULL, NULL, NULL, NULL, NULL),
	(38, '01a2cb0d-1fff-7f50-b45a-fd6a78a8d250', 'ImportRow', 1, 'command', '{"number":29}', 13, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",29,""]]}', NULL, NULL, NULL, NULL, NULL),
	(39, '01a2cb0d-1fff-7f9b-a7c2-aaa7b89a1995', 'ImportRow', 1, 'command', '{"number":30}', 13, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",30,""]]}', NULL, NULL, NULL, NULL, NULL),
	(40, '01a2cb0d-1fff-7fcb-a196-1c632307db99', 'ImportRow', 1, 'command', '{"number":31}', 13, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",31,""]]}', NULL, NULL, NULL, NULL, NULL),
	(41, '01a2cb0d-2000-7006-ade4-4edc3cebedf0', 'ImportRow', 1, 'command', '{"number":32}', 13, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",32,""]]}', NULL, NULL, NULL, NULL, NULL),
	(42, '01a2cb0d-2000-7034-a8b7-0746ce52799b', 'ImportRow', 1, 'command', '{"number":33}', 13, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",33,""]]}', NULL, NULL, NULL, NULL, NULL),
	(43, '01a2cb0d-2000-7061-948b-f61674121630', 'ImportRow', 1, 'command', '{"number":34}', 13, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",34,""]]}', NULL, NULL, NULL, NULL, NULL),
	(44, '01a2cb0d-2000-7091-9414-6c998bca4ec8', 'ImportRow', 1, 'command', '{"number":35}', 13, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",35,""]]}', NULL, NULL, NULL, NULL, NULL),
	(45, '01a2cb0d-2000-70c9-9f61-4edd980261c2', 'ImportRow', 1, 'command', '{"number":36}', 13, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",36,""]]}', NULL, NULL, NULL, NULL, NULL),
	(46, '01a2cb0d-2000-710a-a54b-ad6c8eee0371', 'ImportRow', 1, 'command', '{"number":37}', 13, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",37,""]]}', NULL, NULL, NULL, NULL, NULL),
	(47, '01a2cb0d-2000-7136-9006-8f7da34af423', 'ImportRow', 1, 'command', '{"number":38}', 13, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",38,""]]}', NULL, NULL, NULL, NULL, NULL),
	(48, '01a2cb0d-2000-715f-9cc8-c7be2fc36039', 'ImportRow', 1, 'command', '{"number":39}', 13, '2026-12-31 07:42:44.725516+00', NULL, 'fanning out', 'fanning out', 'club.import_file', NULL, NULL, '{"reports_to":["postroom.calls.club.import_file",["members.csv","294328a49605fad9",39,""]]}', NULL, NULL, NULL, NULL, NULL),
	(49, '01a2cb0d-2069-7e20-a0d3-5951af778703', 'Did', 1, 'event', '{"what":"imported 0"}', 21, '2026-12-31 07:42:44.841691+00', NULL, 'fanning out', '01a2cb0d-1fff-77cb-9805-46785b58b90e', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(50, '01a2cb0d-206a-7082-b57b-4f16846e2444', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","294328a49605fad9",0,""],"id":"01a2cb0d-1fff-77cb-9805-46785b58b90e","name":"ImportRow","state":"done","result":"0","reason":"","code":""}', 159, '2026-12-31 07:42:44.841983+00', NULL, 'fanning out', '01a2cb0d-1fff-77cb-9805-46785b58b90e', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(51, '01a2cb0d-206a-72d3-a039-3369d64c3f1b', 'Did', 1, 'event', '{"what":"imported 1"}', 21, '2026-12-31 07:42:44.842126+00', NULL, 'fanning out', '01a2cb0d-1fff-7994-9a7b-5b73f04d425e', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(52, '01a2cb0d-206a-73ba-9a68-6f6a3a48bde6', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","294328a49605fad9",1,""],"id":"01a2cb0d-1fff-7994-9a7b-5b73f04d425e","name":"ImportRow","state":"done","result":"1","reason":"","code":""}', 159, '2026-12-31 07:42:44.84221+00', NULL, 'fanning out', '01a2cb0d-1fff-7994-9a7b-5b73f04d425e', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(53, '01a2cb0d-206a-74e6-8782-2338a7976eee', 'Did', 1, 'event', '{"what":"imported 2"}', 21, '2026-12-31 07:42:44.842275+00', NULL, 'fanning out', '01a2cb0d-1fff-7a14-b24a-94e8928fdc26', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(54, '01a2cb0d-206a-756e-91ca-0a0a6f782887', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","294328a49605fad9",2,""],"id":"01a2cb0d-1fff-7a14-b24a-94e8928fdc26","name":"ImportRow","state":"done","result":"2","reason":"","code":""}', 159, '2026-12-31 07:42:44.842327+00', NULL, 'fanning out', '01a2cb0d-1fff-7a14-b24a-94e8928fdc26', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(55, '01a2cb0d-206a-765a-9efe-07cb08b62503', 'Did', 1, 'event', '{"what":"imported 3"}', 21, '2026-12-31 07:42:44.842373+00', NULL, 'fanning out', '01a2cb0d-1fff-7a60-842c-9c95f622ef2c', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(56, '01a2cb0d-206a-76d7-a26d-c87fee9b9b69', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","294328a49605fad9",3,""],"id":"01a2cb0d-1fff-7a60-842c-9c95f622ef2c","name":"ImportRow","state":"done","result":"3","reason":"","code":""}', 159, '2026-12-31 07:42:44.842416+00', NULL, 'fanning out', '01a2cb0d-1fff-7a60-842c-9c95f622ef2c', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(57, '01a2cb0d-206a-779c-8fa5-9a5175e35646', 'Did', 1, 'event', '{"what":"imported 4"}', 21, '2026-12-31 07:42:44.842454+00', NULL, 'fanning out', '01a2cb0d-1fff-7ac0-92ff-55dad2fc22b5', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(58, '01a2cb0d-206a-7810-a356-190819605e84', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","294328a49605fad9",4,""],"id":"01a2cb0d-1fff-7ac0-92ff-55dad2fc22b5","name":"ImportRow","state":"done","result":"4","reason":"","code":""}', 159, '2026-12-31 07:42:44.842494+00', NULL, 'fanning out', '01a2cb0d-1fff-7ac0-92ff-55dad2fc22b5', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(59, '01a2cb0d-206a-7c6f-89ab-d02a1a111a99', 'Did', 1, 'event', '{"what":"imported 5"}', 21, '2026-12-31 07:42:44.84253+00', NULL, 'fanning out', '01a2cb0d-1fff-7af6-88fd-f8ca7bfbbaa3', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(60, '01a2cb0d-206a-7d1a-b408-c4f575c5731c', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","294328a49605fad9",5,""],"id":"01a2cb0d-1fff-7af6-88fd-f8ca7bfbbaa3","name":"ImportRow","state":"done","result":"5","reason":"","code":""}', 159, '2026-12-31 07:42:44.842807+00', NULL, 'fanning out', '01a2cb0d-1fff-7af6-88fd-f8ca7bfbbaa3', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(61, '01a2cb0d-206a-7e19-ac71-f9fe4b64696a', 'Did', 1, 'event', '{"what":"imported 6"}', 21, '2026-12-31 07:42:44.842852+00', NULL, 'fanning out', '01a2cb0d-1fff-7b24-aedd-2a700f0f221b', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(62, '01a2cb0d-206a-7e91-a84f-0b22acaf889f', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","294328a49605fad9",6,""],"id":"01a2cb0d-1fff-7b24-aedd-2a700f0f221b","name":"ImportRow","state":"done","result":"6","reason":"","code":""}', 159, '2026-12-31 07:42:44.842901+00', NULL, 'fanning out', '01a2cb0d-1fff-7b24-aedd-2a700f0f221b', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(63, '01a2cb0d-206a-7f60-b56a-2761937323f0', 'Did', 1, 'event', '{"what":"imported 7"}', 21, '2026-12-31 07:42:44.842941+00', NULL, 'fanning out', '01a2cb0d-1fff-7b51-860c-29654085e2c7', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(64, '01a2cb0d-206a-7fd6-b195-7f3f58200400', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","294328a49605fad9",7,""],"id":"01a2cb0d-1fff-7b51-860c-29654085e2c7","name":"ImportRow","state":"done","result":"7","reason":"","code":""}', 159, '2026-12-31 07:42:44.842981+00', NULL, 'fanning out', '01a2cb0d-1fff-7b51-860c-29654085e2c7', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(65, '01a2cb0d-206b-70a4-9990-fde6e8d9bfaa', 'Did', 1, 'event', '{"what":"imported 8"}', 21, '2026-12-31 07:42:44.843016+00', NULL, 'fanning out', '01a2cb0d-1fff-7b7e-bd4c-261609c21e18', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(66, '01a2cb0d-206b-7126-808a-a12b21cbf10c', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","294328a49605fad9",8,""],"id":"01a2cb0d-1fff-7b7e-bd4c-261609c21e18","name":"ImportRow","state":"done","result":"8","reason":"","code":""}', 159, '2026-12-31 07:42:44.843056+00', NULL, 'fanning out', '01a2cb0d-1fff-7b7e-bd4c-261609c21e18', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(67, '01a2cb0d-206b-71f0-b3b6-0ec3ab9e5cac', 'Did', 1, 'event', '{"what":"imported 9"}', 21, '2026-12-31 07:42:44.843096+00', NULL, 'fanning out', '01a2cb0d-1fff-7baf-b103-f24033036306', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(68, '01a2cb0d-206b-7274-88c8-d7766f1eda86', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","294328a49605fad9",9,""],"id":"01a2cb0d-1fff-7baf-b103-f24033036306","name":"ImportRow","state":"done","result":"9","reason":"","code":""}', 159, '2026-12-31 07:42:44.843138+00', NULL, 'fanning out', '01a2cb0d-1fff-7baf-b103-f24033036306', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(69, '01a2cb0d-206b-7352-a4ee-d5069bc0e46e', 'Did', 1, 'event', '{"what":"imported 10"}', 22, '2026-12-31 07:42:44.843182+00', NULL, 'fanning out', '01a2cb0d-1fff-7bdc-990c-755a2abcb889', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(70, '01a2cb0d-206b-73cd-9476-093ac4e411df', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","294328a49605fad9",10,""],"id":"01a2cb0d-1fff-7bdc-990c-755a2abcb889","name":"ImportRow","state":"done","result":"10","reason":"","code":""}', 161, '2026-12-31 07:42:44.843226+00', NULL, 'fanning out', '01a2cb0d-1fff-7bdc-990c-755a2abcb889', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(71, '01a2cb0d-206b-7498-860e-17210719f42e', 'Did', 1, 'event', '{"what":"imported 11"}', 22, '2026-12-31 07:42:44.843265+00', NULL, 'fanning out', '01a2cb0d-1fff-7c19-a3ed-ecabc3928045', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(72, '01a2cb0d-206b-7504-bf8a-1fadd0475b2d', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","294328a49605fad9",11,""],"id":"01a2cb0d-1fff-7c19-a3ed-ecabc3928045","name":"ImportRow","state":"done","result":"11","reason":"","code":""}', 161, '2026-12-31 07:42:44.843303+00', NULL, 'fanning out', '01a2cb0d-1fff-7c19-a3ed-ecabc3928045', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(73, '01a2cb0d-206b-75cf-aad4-a507b25be2b4', 'Did', 1, 'event', '{"what":"imported 12"}', 22, '2026-12-31 07:42:44.843337+00', NULL, 'fanning out', '01a2cb0d-1fff-7c44-b129-07dda83981f1', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(74, '01a2cb0d-206b-763f-a799-db80b2c66270', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","294328a49605fad9",12,""],"id":"01a2cb0d-1fff-7c44-b129-07dda83981f1","name":"ImportRow","state":"done","result":"12","reason":"","code":""}', 161, '2026-12-31 07:42:44.843381+00', NULL, 'fanning out', '01a2cb0d-1fff-7c44-b129-07dda83981f1', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(75, '01a2cb0d-206b-770a-b165-bd8a69b912f0', 'Did', 1, 'event', '{"what":"imported 13"}', 22, '2026-12-31 07:42:44.843419+00', NULL, 'fanning out', '01a2cb0d-1fff-7c70-a340-bc7353317d8d', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(76, '01a2cb0d-206b-7789-9d28-64f7cb9cf1c2', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","294328a49605fad9",13,""],"id":"01a2cb0d-1fff-7c70-a340-bc7353317d8d","name":"ImportRow","state":"done","result":"13","reason":"","code":""}', 161, '2026-12-31 07:42:44.843462+00', NULL, 'fanning out', '01a2cb0d-1fff-7c70-a340-bc7353317d8d', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(77, '01a2cb0d-206b-7832-8fea-1238714f0886', 'Did', 1, 'event', '{"what":"imported 14"}', 22, '2026-12-31 07:42:44.843495+00', NULL, 'fanning out', '01a2cb0d-1fff-7ca5-8e57-da487a354d51', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(78, '01a2cb0d-206b-7890-9ab2-7a3d0b3406a5', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","294328a49605fad9",14,""],"id":"01a2cb0d-1fff-7ca5-8e57-da487a354d51","name":"ImportRow","state":"done","result":"14","reason":"","code":""}', 161, '2026-12-31 07:42:44.843528+00', NULL, 'fanning out', '01a2cb0d-1fff-7ca5-8e57-da487a354d51', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(79, '01a2cb0d-206b-7924-a678-1986749395a3', 'Did', 1, 'event', '{"what":"imported 15"}', 22, '2026-12-31 07:42:44.843555+00', NULL, 'fanning out', '01a2cb0d-1fff-7cd0-b691-cf3caf595f06', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(80, '01a2cb0d-206b-797a-8d4a-34e3c8183ab6', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","294328a49605fad9",15,""],"id":"01a2cb0d-1fff-7cd0-b691-cf3caf595f06","name":"ImportRow","state":"done","result":"15","reason":"","code":""}', 161, '2026-12-31 07:42:44.843586+00', NULL, 'fanning out', '01a2cb0d-1fff-7cd0-b691-cf3caf595f06', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(81, '01a2cb0d-206b-7a09-8c5b-d8c8d707411f', 'Did', 1, 'event', '{"what":"imported 16"}', 22, '2026-12-31 07:42:44.843612+00', NULL, 'fanning out', '01a2cb0d-1fff-7cfa-8372-237a17b60f56', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(82, '01a2cb0d-206b-7a71-972a-e36d0c563ea4', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","294328a49605fad9",16,""],"id":"01a2cb0d-1fff-7cfa-8372-237a17b60f56","name":"ImportRow","state":"done","result":"16","reason":"","code":""}', 161, '2026-12-31 07:42:44.843645+00', NULL, 'fanning out', '01a2cb0d-1fff-7cfa-8372-237a17b60f56', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(83, '01a2cb0d-206b-7b1b-bfd7-e25d5ce27d63', 'Did', 1, 'event', '{"what":"imported 17"}', 22, '2026-12-31 07:42:44.843677+00', NULL, 'fanning out', '01a2cb0d-1fff-7d3f-ae56-6ec857bc8090', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(84, '01a2cb0d-206b-7b7b-b25b-217e9c69e515', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","294328a49605fad9",17,""],"id":"01a2cb0d-1fff-7d3f-ae56-6ec857bc8090","name":"ImportRow","state":"done","result":"17","reason":"","code":""}', 161, '2026-12-31 07:42:44.84371+00', NULL, 'fanning out', '01a2cb0d-1fff-7d3f-ae56-6ec857bc8090', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(85, '01a2cb0d-206b-7c16-8e61-bdf4e0fa54fa', 'Did', 1, 'event', '{"what":"imported 18"}', 22, '2026-12-31 07:42:44.843739+00', NULL, 'fanning out', '01a2cb0d-1fff-7d67-bb05-5c7d92dc6e65', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(86, '01a2cb0d-206b-7c86-a98a-f82a5ce5c4d8', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","294328a49605fad9",18,""],"id":"01a2cb0d-1fff-7d67-bb05-5c7d92dc6e65","name":"ImportRow","state":"done","result":"18","reason":"","code":""}', 161, '2026-12-31 07:42:44.843771+00', NULL, 'fanning out', '01a2cb0d-1fff-7d67-bb05-5c7d92dc6e65', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(87, '01a2cb0d-206b-7d31-b0fd-da76260cdb74', 'Did', 1, 'event', '{"what":"imported 19"}', 22, '2026-12-31 07:42:44.843808+00', NULL, 'fanning out', '01a2cb0d-1fff-7d8f-9c87-56d20486de08', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(88, '01a2cb0d-206b-7d9c-ba03-3c34b30f89fe', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","294328a49605fad9",19,""],"id":"01a2cb0d-1fff-7d8f-9c87-56d20486de08","name":"ImportRow","state":"done","result":"19","reason":"","code":""}', 161, '2026-12-31 07:42:44.84384+00', NULL, 'fanning out', '01a2cb0d-1fff-7d8f-9c87-56d20486de08', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(89, '01a2cb0d-206b-7e3d-8dbf-9ed1ed370612', 'Did', 1, 'event', '{"what":"imported 20"}', 22, '2026-12-31 07:42:44.843873+00', NULL, 'fanning out', '01a2cb0d-1fff-7db9-beb5-69068ac34b70', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(90, '01a2cb0d-206b-7e98-bc4a-f5f01dc145f5', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","294328a49605fad9",20,""],"id":"01a2cb0d-1fff-7db9-beb5-69068ac34b70","name":"ImportRow","state":"done","result":"20","reason":"","code":""}', 161, '2026-12-31 07:42:44.843905+00', NULL, 'fanning out', '01a2cb0d-1fff-7db9-beb5-69068ac34b70', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(91, '01a2cb0d-206b-7f34-90ae-244b532d7615', 'Did', 1, 'event', '{"what":"imported 21"}', 22, '2026-12-31 07:42:44.843934+00', NULL, 'fanning out', '01a2cb0d-1fff-7de4-8f22-dd11c295c371', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(92, '01a2cb0d-206b-7f96-9e45-5d894d7076f7', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","294328a49605fad9",21,""],"id":"01a2cb0d-1fff-7de4-8f22-dd11c295c371","name":"ImportRow","state":"done","result":"21","reason":"","code":""}', 161, '2026-12-31 07:42:44.843968+00', NULL, 'fanning out', '01a2cb0d-1fff-7de4-8f22-dd11c295c371', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(93, '01a2cb0d-206c-703d-9523-d31009d47fa6', 'Did', 1, 'event', '{"what":"imported 22"}', 22, '2026-12-31 07:42:44.843996+00', NULL, 'fanning out', '01a2cb0d-1fff-7e0c-8b02-d97b21b8da6e', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(94, '01a2cb0d-206c-70b0-a0ef-16f7f9ec9c6d', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","294328a49605fad9",22,""],"id":"01a2cb0d-1fff-7e0c-8b02-d97b21b8da6e","name":"ImportRow","state":"done","result":"22","reason":"","code":""}', 161, '2026-12-31 07:42:44.844032+00', NULL, 'fanning out', '01a2cb0d-1fff-7e0c-8b02-d97b21b8da6e', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(95, '01a2cb0d-206c-7163-b30e-8e71bc3b6e00', 'Did', 1, 'event', '{"what":"imported 23"}', 22, '2026-12-31 07:42:44.844066+00', NULL, 'fanning out', '01a2cb0d-1fff-7e32-81cb-5724e97adaf9', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(96, '01a2cb0d-206c-71c3-9858-c755f0d3b0b2', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","294328a49605fad9",23,""],"id":"01a2cb0d-1fff-7e32-81cb-5724e97adaf9","name":"ImportRow","state":"done","result":"23","reason":"","code":""}', 161, '2026-12-31 07:42:44.8441+00', NULL, 'fanning out', '01a2cb0d-1fff-7e32-81cb-5724e97adaf9', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(97, '01a2cb0d-206c-7265-b8da-ba462570f584', 'Did', 1, 'event', '{"what":"imported 24"}', 22, '2026-12-31 07:42:44.844131+00', NULL, 'fanning out', '01a2cb0d-1fff-7e63-ad9f-690fe949b308', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(98, '01a2cb0d-206c-72cf-9a71-aaae7312a5fa', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","294328a49605fad9",24,""],"id":"01a2cb0d-1fff-7e63-ad9f-690fe949b308","name":"ImportRow","state":"done","result":"24","reason":"","code":""}', 161, '2026-12-31 07:42:44.844165+00', NULL, 'fanning out', '01a2cb0d-1fff-7e63-ad9f-690fe949b308', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(99, '01a2cb0d-206c-737b-a43d-2affc8cb9585', 'Did', 1, 'event', '{"what":"imported 25"}', 22, '2026-12-31 07:42:44.8442+00', NULL, 'fanning out', '01a2cb0d-1fff-7e9a-8312-304e5493b8aa', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(100, '01a2cb0d-206c-73e9-b0d4-7897c3ff9827', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","294328a49605fad9",25,""],"id":"01a2cb0d-1fff-7e9a-8312-304e5493b8aa","name":"ImportRow","state":"done","result":"25","reason":"","code":""}', 161, '2026-12-31 07:42:44.844231+00', NULL, 'fanning out', '01a2cb0d-1fff-7e9a-8312-304e5493b8aa', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(101, '01a2cb0d-206c-74ae-8098-fa83cf91e95c', 'Did', 1, 'event', '{"what":"imported 26"}', 22, '2026-12-31 07:42:44.844276+00', NULL, 'fanning out', '01a2cb0d-1fff-7eca-8b82-285415f1dedc', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(102, '01a2cb0d-206c-7515-97c6-c4972fe835e4', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","294328a49605fad9",26,""],"id":"01a2cb0d-1fff-7eca-8b82-285415f1dedc","name":"ImportRow","state":"done","result":"26","reason":"","code":""}', 161, '2026-12-31 07:42:44.844306+00', NULL, 'fanning out', '01a2cb0d-1fff-7eca-8b82-285415f1dedc', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(103, '01a2cb0d-2072-7098-893c-65bbc2acc99d', 'Did', 1, 'event', '{"what":"imported 27"}', 22, '2026-12-31 07:42:44.844337+00', NULL, 'fanning out', '01a2cb0d-1fff-7ef6-82cd-070d85e9fe2d', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(104, '01a2cb0d-2072-7344-a696-f6ff744e52b3', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","294328a49605fad9",27,""],"id":"01a2cb0d-1fff-7ef6-82cd-070d85e9fe2d","name":"ImportRow","state":"done","result":"27","reason":"","code":""}', 161, '2026-12-31 07:42:44.850143+00', NULL, 'fanning out', '01a2cb0d-1fff-7ef6-82cd-070d85e9fe2d', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(105, '01a2cb0d-2072-761f-8010-8f1f19148f80', 'Did', 1, 'event', '{"what":"imported 28"}', 22, '2026-12-31 07:42:44.850322+00', NULL, 'fanning out', '01a2cb0d-1fff-7f24-94cf-93640c6074e4', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(106, '01a2cb0d-2072-771f-8edc-0aadde5a056e', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","294328a49605fad9",28,""],"id":"01a2cb0d-1fff-7f24-94cf-93640c6074e4","name":"ImportRow","state":"done","result":"28","reason":"","code":""}', 161, '2026-12-31 07:42:44.850425+00', NULL, 'fanning out', '01a2cb0d-1fff-7f24-94cf-93640c6074e4', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(107, '01a2cb0d-2072-7841-a42a-2c34e647e9d7', 'Did', 1, 'event', '{"what":"imported 29"}', 22, '2026-12-31 07:42:44.85049+00', NULL, 'fanning out', '01a2cb0d-1fff-7f50-b45a-fd6a78a8d250', 'club.import_row', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(108, '01a2cb0d-2072-78d6-99a1-39f515a05f87', 'postroom.calls.club.import_file', 1, 'command', '{"to":["members.csv","294328a49605fad9",29,""],"id":"01a2cb0d-1fff-7f50-b45a-fd6a78a8d250","name":"ImportRow","state":"done","result":"29","reason":"","code":""}', 161, '2026-12-31 07:42:44.85054+00', NULL, 'fanning out', '01a2cb0d-1fff-7f50-b45a-fd6a78a8d250', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(110, '01a2cb0d-235f-7d5d-b786-c7cb554f269f', 'Deposited', 1, 'event', '{"amount":"1.00"}', 17, '2026-12-31 07:42:45.566674+00', NULL, 'pruned', 'pruned', 'shop.deposit', NULL, NULL, NULL, 'Account/ada', 1, NULL, NULL, NULL),
	(112, '01a2cb0d-23fb-72e9-8dbe-ab8200d7682b', 'Deposited', 1, 'event', '{"amount":"2.00"}', 17, '2026-12-31 07:42:45.737693+00', NULL, 'deposit-2.00', 'deposit-2.00', 'shop.deposit', NULL, NULL, NULL, 'Account/ada', 2, NULL, NULL, NULL),
	(114, '01a2cb0d-241c-72bc-a709-093751282733', 'Deposited', 1, 'event', '{"amount":"3.00"}', 17, '2026-12-31 07:42:45.781694+00', NULL, 'deposit-3.00', 'deposit-3.00', 'shop.deposit', NULL, NULL, NULL, 'Account/ada', 3, NULL, NULL, NULL),
	(116, '01a2cb0d-244c-7110-ad8c-6c21369d4de2', 'Deposited', 1, 'event', '{"amount":"4.00"}', 17, '2026-12-31 07:42:45.829524+00', NULL, 'deposit-4.00', 'deposit-4.00', 'shop.deposit', NULL, NULL, NULL, 'Account/ada', 4, NULL, NULL, NULL),
	(118, '01a2cb0d-2471-7f6b-83b8-875322622893', 'Deposited', 1, 'event', '{"amount":"5.00"}', 17, '2026-12-31 07:42:45.869534+00', NULL, 'deposit-5.00', 'deposit-5.00', 'shop.deposit', NULL, NULL, NULL, 'Account/ada', 5, NULL, NULL, NULL),
	(119, '01a2cb0d-249d-78a4-98d1-b301bed5c947', 'Ordered', 1, 'event', '{"order":"long ago"}', 20, '2026-12-31 07:42:45.917468+00', NULL, '01a2cb0d-249d-78a4-98d1-b301bed5c947', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(122, '01a2cb0d-250a-7475-a592-9fdd6e46b789', 'Labelled', 1, 'event', '{}', 2, '2026-12-31 07:42:46.026099+00', NULL, '01a2cb0d-249d-78a4-98d1-b301bed5c947', '01a2cb0d-24c2-7024-b265-cc6260dba1e8', 'shop.print_label', 'long ago', NULL, '{"instances":{"Checkout":["long ago","045222bdd540"]}}', NULL, NULL, NULL, NULL, NULL),
	(123, '01a2cb0d-2539-793c-b06c-dfc4ad52d72d', 'Paid', 1, 'event', '{"order":"long ago"}', 20, '2026-12-31 07:42:46.073492+00', NULL, '01a2cb0d-2539-793c-b06c-dfc4ad52d72d', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(2, 'pruned run', 'Outing', 1, 'command', NULL, 34, '2026-12-31 07:42:44.302132+00', NULL, 'pruned run', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '396a8bb97035b67da6b002127a363e8c 0.0', 3502359186021084247, NULL),
	(109, 'pruned', 'Deposit', 1, 'command', NULL, 33, '2026-12-31 07:42:45.471765+00', NULL, 'pruned', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'f725ea6282485275a3f47f46505bf725 0.0', 2510178228042678721, NULL),
	(111, 'deposit-2.00', 'Deposit', 1, 'command', NULL, 33, '2026-12-31 07:42:45.640895+00', NULL, 'deposit-2.00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '6be6f67dd58b17dac9506c46d6d693bc 0.0', 1900797823791861974, NULL),
	(113, 'deposit-3.00', 'Deposit', 1, 'command', NULL, 33, '2026-12-31 07:42:45.771316+00', NULL, 'deposit-3.00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '874c9de7d67f181c622c7799a764b2e2 0.0', 4516951558521645640, NULL),
	(115, 'deposit-4.00', 'Deposit', 1, 'command', NULL, 33, '2026-12-31 07:42:45.808887+00', NULL, 'deposit-4.00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '436271147cd656242a8421bca03e66b2 0.0', 1085606939538085368, NULL),
	(117, 'deposit-5.00', 'Deposit', 1, 'command', NULL, 33, '2026-12-31 07:42:45.85481+00', NULL, 'deposit-5.00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '25ee7971eb3e790a07351d1f66675052 0.0', 907944130998807145, NULL),
	(124, 'done', 'Deposit', 1, 'command', '{"account":"bob","amount":"20.00"}', 34, '2026-12-31 07:42:46.310425+00', NULL, 'done', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '01942e81ee707652837216385c1098f9 0.0', 43246507489441017, NULL),
	(125, '01a2cb0d-2689-7496-9a77-ab4c2108315e', 'Deposited', 1, 'event', '{"amount":"20.00"}', 18, '2026-12-31 07:42:46.39367+00', NULL, 'done', 'done', 'shop.deposit', NULL, NULL, NULL, 'Account/bob', 1, NULL, NULL, NULL),
	(126, '01a2cb0d-26b0-742f-9a13-8cc139641c5b', 'Deposited', 1, 'event', '{"amount":"6.00"}', 17, '2026-12-31 07:42:46.44812+00', 'teller', '01a2cb0d-26b0-742f-9a13-8cc139641c5b', NULL, NULL, NULL, NULL, NULL, 'Account/ada', 6, NULL, NULL, NULL),
	(127, 'dead', 'Invoiced', 1, 'event', '{"number":7}', 12, '2026-12-31 07:42:46.51707+00', 'ada', 'dead', NULL, NULL, NULL, '{"language":"Español"}', NULL, NULL, NULL, '0018d09b9eab5cddac271acc061c59d8 0.0', 2311989700954772396, NULL),
	(128, 'paused', 'Ordered', 1, 'event', '{"order":"paid in time"}', 24, '2026-12-31 07:42:46.540683+00', NULL, 'paused', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '59184cdd78298f8b392e593f679d9734 0.0', 1447707434409498596, NULL),
	(129, '01a2cb0d-271a-79df-838b-9d016f0220c1', 'Ordered', 1, 'event', '{"order":"never paid"}', 22, '2026-12-31 07:42:46.554539+00', NULL, '01a2cb0d-271a-79df-838b-9d016f0220c1', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(130, 'parked', 'Paid', 1, 'event', '{"order":"paid early"}', 22, '2026-12-31 07:42:46.56565+00', NULL, 'parked', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '24de4ef6abc53d1ce3d3b5ba4492619f 0.0', 1308119709519771207, NULL),
	(131, 'answered', 'app://reserve', 1, 'command', '{"task":"run","slip_id":null,"document":{"price":"39.90","stamps":[]},"kind":"Parcel","version":1,"plan":"a84c118c651b943ac41b0bb13e0eb030"}', 140, '2026-12-31 07:42:46.601899+00', NULL, 'answered', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'b321a7442d19b7ab1e08dde28d333d78 0.0', 159985671056073830, NULL),
	(132, 'cancelled', 'app://reserve', 1, 'command', '{"task":"run","slip_id":null,"document":{"price":"39.90","stamps":[]},"kind":"Parcel","version":1,"plan":"a84c118c651b943ac41b0bb13e0eb030"}', 140, '2026-12-31 07:42:46.610896+00', NULL, 'cancelled', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'b321a7442d19b7ab1e08dde28d333d78 0.0', 1328600117560675531, NULL),
	(133, 'missed', 'app://reserve', 1, 'command', '{"task":"run","slip_id":null,"document":{"price":"39.90","stamps":[]},"kind":"Parcel","version":1,"plan":"a84c118c651b943ac41b0bb13e0eb030"}', 140, '2026-12-31 07:42:46.622358+00', NULL, 'missed', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'b321a7442d19b7ab1e08dde28d333d78 0.0', 2707043984604456749, NULL),
	(134, 'at customs', 'app://reserve', 1, 'command', '{"task":"run","slip_id":null,"document":{"price":"39.90","stamps":[]},"kind":"Parcel","version":1,"plan":"fa6e89b201fc26d6cd7948e155820c77"}', 140, '2026-12-31 07:42:46.633612+00', NULL, 'at customs', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'c753ef979bbef42800b6ea4e75036af6 0.0', 4306555528978187303, NULL),
	(135, '01a2cb0d-277d-7b97-b4d1-81de28845055', 'PrintLabel', 1, 'command', '{}', 2, '2026-12-31 07:42:46.639848+00', NULL, 'paused', 'paused', 'Checkout', 'paid in time', NULL, '{"instances":{"Checkout":["paid in time","84c6ff2efb2d"]},"sender":["Checkout","paid in time","84c6ff2efb2d"]}', NULL, NULL, NULL, NULL, NULL),
	(136, '01a2cb0d-2784-78ff-a45e-1989822ca7c5', 'Expired', 1, 'event', '{}', 2, '2026-12-31 07:42:46.639848+00', NULL, 'paused', 'paused', 'Checkout', 'paid in time', NULL, '{"instances":{"Checkout":["paid in time","84c6ff2efb2d"]},"sender":["Checkout","paid in time","84c6ff2efb2d"],"to":["Checkout","paid in time","84c6ff2efb2d"],"timeout":true}', NULL, NULL, NULL, NULL, '2027-01-02 07:42:46.670973+00'),
	(137, '01a2cb0d-2785-70ad-bb7c-5ccf805794f9', 'PrintLabel', 1, 'command', '{}', 2, '2026-12-31 07:42:46.639952+00', NULL, '01a2cb0d-271a-79df-838b-9d016f0220c1', '01a2cb0d-271a-79df-838b-9d016f0220c1', 'Checkout', 'never paid', NULL, '{"instances":{"Checkout":["never paid","5415a55d6874"]},"sender":["Checkout","never paid","5415a55d6874"]}', NULL, NULL, NULL, NULL, NULL),
	(138, '01a2cb0d-2785-71c9-9ab2-bec2e116b9a9', 'Expired', 1, 'event', '{}', 2, '2026-12-31 07:42:46.639952+00', NULL, '01a2cb0d-271a-79df-838b-9d016f0220c1', '01a2cb0d-271a-79df-838b-9d016f0220c1', 'Checkout', 'never paid', NULL, '{"instances":{"Checkout":["never paid","5415a55d6874"]},"sender":["Checkout","never paid","5415a55d6874"],"to":["Checkout","never paid","5415a55d6874"],"timeout":true}', NULL, NULL, NULL, NULL, '2027-01-02 07:42:46.670973+00'),
	(139, '01a2cb0d-27f9-7d8c-9dec-2b2ae444d7be', 'app://pick', 1, 'command', '{"task":"run","slip_id":"answered","document":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel","version":1,"plan":""}', 124, '2026-12-31 07:42:46.777687+00', NULL, 'answered', 'answered', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(140, '01a2cb0d-27fa-7353-bb13-84814c6e34bf', 'app://pick', 1, 'command', '{"task":"run","slip_id":"cancelled","document":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel","version":1,"plan":""}', 125, '2026-12-31 07:42:46.778148+00', NULL, 'cancelled', 'cancelled', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(141, '01a2cb0d-27fa-767a-a26e-cae3e5ab7383', 'app://pick', 1, 'command', '{"task":"run","slip_id":"missed","document":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel","version":1,"plan":""}', 122, '2026-12-31 07:42:46.778368+00', NULL, 'missed', 'missed', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(142, '01a2cb0d-27fa-79f8-ae29-514ec86a393f', 'postroom.remote_step.shop', 1, 'command', '{"task":"run","slip_id":"at customs","document":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel","version":1,"plan":""}', 126, '2026-12-31 07:42:46.77851+00', NULL, 'at customs', 'at customs', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(143, '01a2cb0d-2824-7e65-a3de-3b0280806918', 'app://pick', 1, 'command', '{"task":"deadline","slip_id":"answered","document":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel","version":1,"plan":""}', 129, '2026-12-31 07:42:46.820755+00', NULL, 'answered', '01a2cb0d-27f9-7d8c-9dec-2b2ae444d7be', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2027-01-07 07:42:46.820755+00'),
	(144, '01a2cb0d-282e-7b3c-829d-1e13d392386f', 'app://pick', 1, 'command', '{"task":"deadline","slip_id":"cancelled","document":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel","version":1,"plan":""}', 130, '2026-12-31 07:42:46.830608+00', NULL, 'cancelled', '01a2cb0d-27fa-7353-bb13-84814c6e34bf', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2027-01-07 07:42:46.830608+00'),
	(145, '01a2cb0d-282e-7ee7-913f-5f6ef6d45919', 'app://pick', 1, 'command', '{"task":"deadline","slip_id":"missed","document":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel","version":1,"plan":""}', 127, '2026-12-31 07:42:46.830894+00', NULL, 'missed', '01a2cb0d-27fa-767a-a26e-cae3e5ab7383', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2027-01-07 07:42:46.830894+00'),
	(146, 'token', 'TokenKept', 1, 'event', '{"token":"YXQgY3VzdG9tcw.JvQFqRsKjDZ133ebCrmwb-gT8iv8MWBG"}', 59, '2026-12-31 07:42:46.867721+00', NULL, 'token', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '9108dad1e0220ece423d059983acdd00 0.0', 1068806305973575316, NULL),
	(147, 'retrying', 'Deposit', 1, 'command', '{"account":"ada","amount":"8.00"}', 33, '2026-12-31 07:42:46.901235+00', NULL, 'retrying', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '9943d705203b7744e2a25aa47ac4a2ae 0.0', 1816396781747250396, NULL),
	(148, 'second', 'Deposit', 1, 'command', '{"account":"ada","amount":"9.00"}', 33, '2026-12-31 07:42:46.901235+00', NULL, 'second', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '3fa545dd4eb53801007d0e80dfbd6968 0.0', 466457884960752208, NULL),
	(149, 'third', 'Deposit', 1, 'command', '{"account":"ada","amount":"10.00"}', 34, '2026-12-31 07:42:46.901235+00', NULL, 'third', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '7768abe3355685afedf04f8e22eb8bb6 0.0', 276066532073909223, NULL),
	(150, 'forwarded', 'SoldOut', 1, 'event', '{"item":"lamp"}', 15, '2026-12-31 07:42:46.903257+00', NULL, 'forwarded', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '15a208c0ea8538cb9c9065305cd7799f 0.0', 1503737957259053075, NULL),
	(151, 'addressed', 'Reorder', 1, 'command', '{"item":"lamp"}', 15, '2026-12-31 07:42:46.907804+00', NULL, 'addressed', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '15a208c0ea8538cb9c9065305cd7799f 0.0', 3188171645029882657, NULL),
	(152, 'sleeping', 'Trial', 1, 'command', '{"member":"ann"}', 16, '2026-12-31 07:42:47.251908+00', NULL, 'sleeping', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '28925a8d0cfd904ee4412108a9c1d65f 0.0', 2996694867837957811, NULL),
	(153, 'receiving', 'CollectDues', 1, 'command', '{"member":"ann"}', 16, '2026-12-31 07:42:47.308606+00', NULL, 'receiving', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '28925a8d0cfd904ee4412108a9c1d65f 0.0', 2440880300061171496, NULL),
	(154, 'timing out', 'CollectDues', 1, 'command', '{"member":"bob"}', 16, '2026-12-31 07:42:47.308606+00', NULL, 'timing out', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '268d05ff2425e9c76e64de38c5936a19 0.0', 2418085094645559079, NULL),
	(155, 'asking', 'Refund', 1, 'command', '{"member":"ann"}', 16, '2026-12-31 07:42:47.3575+00', 'ann', 'asking', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '28925a8d0cfd904ee4412108a9c1d65f 0.0', 3905739419093679551, NULL),
	(156, 'calling', 'Outing', 1, 'command', '{"id":"lake","needs":["bus","boat","lunch"]}', 44, '2026-12-31 07:42:47.358695+00', NULL, 'calling', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '1157323d26ce6ce44a1b2499552b161a 0.0', 4052012197444749095, NULL),
	(157, 'undoing', 'Outing', 1, 'command', '{"id":"ball","needs":["cook","band","choir","castle"]}', 54, '2026-12-31 07:42:47.364413+00', NULL, 'undoing', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'e68f0de549c04c82beabf4366eabee1f 0.0', 3430177964580784957, NULL),
	(158, '01a2cb0d-2a98-73f9-87f2-684554d2565f', 'postroom.workflows.club.trial', 1, 'command', '{"kind":"due","id":"ann","run":"0cbdca59f4eebc0b","step":0,"fair":"","text":"","subject":""}', 92, '2026-12-31 07:42:47.37364+00', NULL, 'sleeping', 'sleeping', 'club.trial', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 10:42:47.37364+00'),
	(159, '01a2cb0d-2acd-7fda-81ef-cfa0ca670a0b', 'Book', 1, 'command', '{"what":"bus"}', 14, '2026-12-31 07:42:47.486616+00', NULL, 'calling', 'calling', 'club.outing', NULL, NULL, '{"reports_to":["postroom.calls.club.outing",["lake","2e54d8b337c7c8ea",0,""]]}', NULL, NULL, NULL, NULL, NULL),
	(160, '01a2cb0d-2ad4-714d-851d-f169bbafed6d', 'Book', 1, 'command', '{"what":"cook"}', 15, '2026-12-31 07:42:47.486662+00', NULL, 'undoing', 'undoing', 'club.outing', NULL, NULL, '{"reports_to":["postroom.calls.club.outing",["ball","1f04c20ad1e635b6",0,""]]}', NULL, NULL, NULL, NULL, NULL),
	(161, '01a2cb0d-2ac9-72e6-8d5f-6263b86b8d88', 'postroom.workflows.club.collect_dues', 1, 'command', '{"kind":"due","id":"ann","run":"30c0fdaf9c357b31","step":0,"fair":"","text":"","subject":""}', 92, '2026-12-31 07:42:47.486458+00', NULL, 'receiving', 'receiving', 'club.collect_dues', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 10:42:47.486458+00'),
	(162, '01a2cb0d-2ad3-7391-9c43-706c3d9cb914', 'postroom.workflows.club.collect_dues', 1, 'command', '{"kind":"due","id":"bob","run":"2e115683b1826ff5","step":0,"fair":"","text":"","subject":""}', 92, '2026-12-31 07:42:47.486643+00', NULL, 'timing out', 'timing out', 'club.collect_dues', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 10:42:47.486643+00'),
	(163, '01a2cb0d-2af1-7086-845c-aa79e9a53b35', 'Did', 1, 'event', '{"what":"booked bus"}', 21, '2026-12-31 07:42:47.536861+00', NULL, 'calling', '01a2cb0d-2acd-7fda-81ef-cfa0ca670a0b', 'club.book', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(164, '01a2cb0d-2af1-726a-86a5-18fab12dc14f', 'postroom.calls.club.outing', 1, 'command', '{"to":["lake","2e54d8b337c7c8ea",0,""],"id":"01a2cb0d-2acd-7fda-81ef-cfa0ca670a0b","name":"Book","state":"done","result":"\"BUS\"","reason":"","code":""}', 153, '2026-12-31 07:42:47.537113+00', NULL, 'calling', '01a2cb0d-2acd-7fda-81ef-cfa0ca670a0b', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(165, '01a2cb0d-2af1-73f6-8e6e-4eafb747a430', 'Did', 1, 'event', '{"what":"booked cook"}', 22, '2026-12-31 07:42:47.537217+00', NULL, 'undoing', '01a2cb0d-2ad4-714d-851d-f169bbafed6d', 'club.book', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(166, '01a2cb0d-2af1-747f-841a-fd113f9bd523', 'postroom.calls.club.outing', 1, 'command', '{"to":["ball","1f04c20ad1e635b6",0,""],"id":"01a2cb0d-2ad4-714d-851d-f169bbafed6d","name":"Book","state":"done","result":"\"COOK\"","reason":"","code":""}', 154, '2026-12-31 07:42:47.537268+00', NULL, 'undoing', '01a2cb0d-2ad4-714d-851d-f169bbafed6d', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(167, '01a2cb0d-2b19-78c4-bfd4-c06fce5803a2', 'Book', 1, 'command', '{"what":"boat"}', 15, '2026-12-31 07:42:47.56925+00', NULL, 'calling', 'calling', 'club.outing', NULL, NULL, '{"reports_to":["postroom.calls.club.outing",["lake","2e54d8b337c7c8ea",1,""]]}', NULL, NULL, NULL, NULL, NULL),
	(168, '01a2cb0d-2b19-7f62-aa90-1603a902ede3', 'Book', 1, 'command', '{"what":"band"}', 15, '2026-12-31 07:42:47.569371+00', NULL, 'undoing', 'undoing', 'club.outing', NULL, NULL, '{"reports_to":["postroom.calls.club.outing",["ball","1f04c20ad1e635b6",1,""]]}', NULL, NULL, NULL, NULL, NULL),
	(169, '01a2cb0d-2b2d-7fe9-b77e-849368b6fa43', 'Did', 1, 'event', '{"what":"booked band"}', 22, '2026-12-31 07:42:47.597898+00', NULL, 'undoing', '01a2cb0d-2b19-7f62-aa90-1603a902ede3', 'club.book', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(170, '01a2cb0d-2b2e-71a7-b89e-bb174119db0a', 'postroom.calls.club.outing', 1, 'command', '{"to":["ball","1f04c20ad1e635b6",1,""],"id":"01a2cb0d-2b19-7f62-aa90-1603a902ede3","name":"Book","state":"done","result":"\"BAND\"","reason":"","code":""}', 154, '2026-12-31 07:42:47.598068+00', NULL, 'undoing', '01a2cb0d-2b19-7f62-aa90-1603a902ede3', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(171, '01a2cb0d-2b43-78d2-baa9-956f1af65f81', 'Book', 1, 'command', '{"what":"choir"}', 16, '2026-12-31 07:42:47.612126+00', NULL, 'undoing', 'undoing', 'club.outing', NULL, NULL, '{"reports_to":["postroom.calls.club.outing",["ball","1f04c20ad1e635b6",2,""]]}', NULL, NULL, NULL, NULL, NULL),
	(172, '01a2cb0d-2b51-7a3a-8ead-4731aada5940', 'Did', 1, 'event', '{"what":"booked choir"}', 23, '2026-12-31 07:42:47.633494+00', NULL, 'undoing', '01a2cb0d-2b43-78d2-baa9-956f1af65f81', 'club.book', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(173, '01a2cb0d-2b51-7bf8-a68d-449afc9cc723', 'postroom.calls.club.outing', 1, 'command', '{"to":["ball","1f04c20ad1e635b6",2,""],"id":"01a2cb0d-2b43-78d2-baa9-956f1af65f81","name":"Book","state":"done","result":"\"CHOIR\"","reason":"","code":""}', 155, '2026-12-31 07:42:47.633715+00', NULL, 'undoing', '01a2cb0d-2b43-78d2-baa9-956f1af65f81', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(174, '01a2cb0d-2b5e-711c-b655-075596bdfb53', 'Book', 1, 'command', '{"what":"castle"}', 17, '2026-12-31 07:42:47.643446+00', NULL, 'undoing', 'undoing', 'club.outing', NULL, NULL, '{"reports_to":["postroom.calls.club.outing",["ball","1f04c20ad1e635b6",3,""]]}', NULL, NULL, NULL, NULL, NULL),
	(175, '01a2cb0d-2b6f-7b77-8914-9dbcde1c9abb', 'CommandFailed', 1, 'event', '{"command_id":"01a2cb0d-2b5e-711c-b655-075596bdfb53","command_name":"Book","status":"rejected","reason":"It is not for rent.","code":"taken"}', 141, '2026-12-31 07:42:47.663612+00', NULL, 'undoing', '01a2cb0d-2b5e-711c-b655-075596bdfb53', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(177, '01a2cb0d-2b85-72ef-91d8-45d8e849983a', 'Unbook', 1, 'command', '{"code":"CHOIR"}', 16, '2026-12-31 07:42:47.681311+00', NULL, 'undoing', 'undoing', 'club.outing', NULL, NULL, '{"reports_to":["postroom.calls.club.outing",["ball","1f04c20ad1e635b6",4,""]]}', NULL, NULL, NULL, NULL, NULL),
	(176, '01a2cb0d-2b6f-7cdc-9ae9-91e55dc47475', 'postroom.calls.club.outing', 1, 'command', '{"to":["ball","1f04c20ad1e635b6",3,""],"id":"01a2cb0d-2b5e-711c-b655-075596bdfb53","name":"Book","state":"rejected","result":null,"reason":"It is not for rent.","code":"taken"}', 176, '2026-12-31 07:42:47.66377+00', NULL, 'undoing', '01a2cb0d-2b5e-711c-b655-075596bdfb53', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(180, '01a2cb0d-2baa-78de-b4e4-e913a977933f', 'Unbook', 1, 'command', '{"code":"BAND"}', 15, '2026-12-31 07:42:47.720542+00', NULL, 'undoing', 'undoing', 'club.outing', NULL, NULL, '{"reports_to":["postroom.calls.club.outing",["ball","1f04c20ad1e635b6",5,""]]}', NULL, NULL, NULL, NULL, NULL),
	(181, '01a2cb0d-2bd4-73fb-841c-bce54f50251e', 'DuesPaid', 1, 'event', '{"member":"ann","cents":100}', 28, '2026-12-31 07:42:47.764163+00', NULL, '01a2cb0d-2bd4-73fb-841c-bce54f50251e', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(184, '01a2cb0d-2c6f-706b-abf7-607e2db682a9', 'Joined', 1, 'event', '{"email":"ann@example.com","fee":"9.50"}', 40, '2026-12-31 07:42:47.90238+00', NULL, 'ann joins', 'ann joins', 'club.join', NULL, NULL, NULL, 'Member/ann', 1, NULL, NULL, NULL),
	(185, 'bob joins', 'Join', 1, 'command', '{"member":"bob","email":"bob@example.com","fee":"100"}', 54, '2026-12-31 07:42:47.933727+00', NULL, 'bob joins', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'bb0eed2c3858dfc0f1f4d84a94a35c93 0.0', 1902458833710612785, NULL),
	(189, 'dee joins', 'Join', 1, 'command', '{"member":"dee","email":"","fee":"10"}', 38, '2026-12-31 07:42:48.023679+00', NULL, 'dee joins', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'erased', 3912681023693155303, NULL),
	(193, '01a2cb0d-2f49-74f2-9820-b36bc4587ee1', 'postroom.schedules.club', 1, 'command', '{"schedule":"set","ended":""}', 29, '2026-12-31 07:42:48.649245+00', NULL, '01a2cb0d-2f49-74f2-9820-b36bc4587ee1', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 09:42:48.649245+00'),
	(195, 'deferred', 'FetchStatement', 1, 'command', '{"is_ever_out":true}', 20, '2026-12-31 07:42:48.664444+00', NULL, 'deferred', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'c2a67ef3df4184d981f6d912418d07d1 0.0', 1167050962409970006, NULL),
	(196, 'given up', 'FetchStatement', 1, 'command', '{"is_ever_out":false}', 21, '2026-12-31 07:42:48.664444+00', NULL, 'given up', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'c7f672d1f3c37540dabbb5ad500f3c66 0.0', 4102596968266249880, NULL),
	(197, '01a2cb0d-2f5a-703e-8394-4f16eac76ee3', 'SetMotto', 1, 'command', '{"text":"older"}', 16, '2026-12-31 07:42:48.665972+00', NULL, '01a2cb0d-2f5a-703e-8394-4f16eac76ee3', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(198, '01a2cb0d-2f5a-70b6-abf3-7ef30f8c9f50', 'SetMotto', 1, 'command', '{"text":"newer"}', 16, '2026-12-31 07:42:48.665972+00', NULL, '01a2cb0d-2f5a-70b6-abf3-7ef30f8c9f50', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(199, 'aborted', 'Do', 1, 'command', '{"what":"aborted"}', 18, '2026-12-31 07:42:48.667493+00', NULL, 'aborted', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'aa5057816c3258ea782c3531ac0c7455 3600.0', 4165581149126591148, '2026-12-31 08:42:48.667819+00'),
	(200, '01a2cb0d-2f5d-7809-9bb5-0cd4f1076ed6', 'CommandFailed', 1, 'event', '{"command_id":"aborted","command_name":"Do","status":"rejected","reason":"Sent by mistake.","code":"aborted"}', 109, '2026-12-31 07:42:48.669417+00', NULL, 'aborted', 'aborted', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(201, '01a2cb0d-2f76-7bf6-af04-741263fe963c', 'CommandFailed', 1, 'event', '{"command_id":"01a2cb0d-2f5a-703e-8394-4f16eac76ee3","command_name":"SetMotto","status":"failed","reason":"ConnectionError: The printer does not answer.","code":""}', 164, '2026-12-31 07:42:48.69466+00', NULL, '01a2cb0d-2f5a-703e-8394-4f16eac76ee3', '01a2cb0d-2f5a-703e-8394-4f16eac76ee3', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(202, 'expiring', 'Do', 1, 'command', '{"what":"expired"}', 18, '2026-12-31 07:42:48.755233+00', NULL, 'expiring', NULL, NULL, NULL, NULL, '{"has_terms":true}', NULL, NULL, '7eb14de3916926e960374b814061f727 0.0', 1275756622622006091, NULL),
	(213, '01a2cb0d-302f-783e-ab63-1c7c1ac1ea4d', 'Did', 1, 'event', '{"what":"charged ann"}', 22, '2026-12-31 07:42:48.875458+00', NULL, 'charged', 'charged', 'club.charge', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(178, '01a2cb0d-2b9b-7b71-a434-64dd1afb70d9', 'Did', 1, 'event', '{"what":"unbooked CHOIR"}', 25, '2026-12-31 07:42:47.70756+00', NULL, 'undoing', '01a2cb0d-2b85-72ef-91d8-45d8e849983a', 'club.unbook', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(179, '01a2cb0d-2b9b-7d0d-909e-40566a79f8c0', 'postroom.calls.club.outing', 1, 'command', '{"to":["ball","1f04c20ad1e635b6",4,""],"id":"01a2cb0d-2b85-72ef-91d8-45d8e849983a","name":"Unbook","state":"done","result":null,"reason":"","code":""}', 150, '2026-12-31 07:42:47.707784+00', NULL, 'undoing', '01a2cb0d-2b85-72ef-91d8-45d8e849983a', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(183, '01a2cb0d-2be9-7558-9dac-aab4598c9fa9', 'postroom.workflows.club.collect_dues', 1, 'command', '{"kind":"due","id":"ann","run":"30c0fdaf9c357b31","step":1,"fair":"","text":"","subject":""}', 92, '2026-12-31 07:42:47.77422+00', NULL, 'receiving', 'receiving', 'club.collect_dues', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 10:42:47.77422+00'),
	(182, 'ann joins', 'Join', 1, 'command', '{"member":"ann","email":"ann@example.com","fee":"9.50"}', 55, '2026-12-31 07:42:47.770392+00', NULL, 'ann joins', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '262a0713690e814b870ec1fee097cbbb 0.0', 2537108875971492573, NULL),
	(186, '01a2cb0d-2c9f-7d28-80db-052469aabea2', 'Joined', 1, 'event', '{"email":"bob@example.com","fee":"100"}', 39, '2026-12-31 07:42:47.96284+00', NULL, 'bob joins', 'bob joins', 'club.join', NULL, NULL, NULL, 'Member/bob', 1, NULL, NULL, NULL),
	(191, 'dee joins again', 'Join', 1, 'command', '{"member":"dee","email":"dee@example.org","fee":"30"}', 53, '2026-12-31 07:42:48.095406+00', NULL, 'dee joins again', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'b17df2c8f50ac00e43c07b62f2ab1c25 10800.0', 556139942034899855, '2026-12-31 10:42:48.098197+00'),
	(187, 'cy joins', 'Join', 1, 'command', '{"member":"cy","email":"","fee":"20"}', 37, '2026-12-31 07:42:47.996404+00', NULL, 'cy joins', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'erased', 181508365920092590, NULL),
	(188, '01a2cb0d-2cd1-7e78-9c56-949294ed6b82', 'Joined', 1, 'event', '{"email":null,"fee":"20"}', 25, '2026-12-31 07:42:48.014443+00', NULL, 'cy joins', 'cy joins', 'club.join', NULL, NULL, NULL, 'Member/cy', 1, NULL, NULL, NULL),
	(192, '01a2cb0d-2e41-7f98-9e9e-ca05cf5398f4', 'postroom.SubjectErased', 1, 'event', '{"kind":"member","id":"cy"}', 27, '2026-12-31 07:42:48.3859+00', 'operator', '01a2cb0d-2e41-7f98-9e9e-ca05cf5398f4', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(190, '01a2cb0d-2d15-7e2e-b11f-89202c87bd12', 'Joined', 1, 'event', '{"email":null,"fee":"10"}', 25, '2026-12-31 07:42:48.082042+00', NULL, 'dee joins', 'dee joins', 'club.join', NULL, NULL, NULL, 'Member/dee', 1, NULL, NULL, NULL),
	(194, '01a2cb0d-2f51-7e39-9ee5-93bca03d8811', 'postroom.schedules.club', 1, 'command', '{"schedule":"paused","ended":""}', 32, '2026-12-31 07:42:48.657815+00', NULL, '01a2cb0d-2f51-7e39-9ee5-93bca03d8811', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 09:42:48.657815+00'),
	(203, 'in time', 'Do', 1, 'command', '{"what":"in time"}', 18, '2026-12-31 07:42:48.767045+00', NULL, 'in time', NULL, NULL, NULL, NULL, '{"has_terms":true}', NULL, NULL, '9429a3fdb5a914c1a0ddda44b7a5c5cd 0.0', 2228399239649565537, NULL),
	(204, 'aborting', 'Do', 1, 'command', '{"what":"aborted late"}', 23, '2026-12-31 07:42:48.773534+00', NULL, 'aborting', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'dd38a908381e2caf38b3bbacdc4eb131 0.0', 455014137599485779, NULL),
	(205, 'withdrawing', 'Do', 1, 'command', '{"what":"withdrawn"}', 20, '2026-12-31 07:42:48.783265+00', NULL, 'withdrawing', NULL, NULL, NULL, NULL, '{"has_terms":true}', NULL, NULL, '3ffd1213e19d34c9b2d9d556eab3723a 0.0', 3426302784590356140, NULL),
	(206, '01a2cb0d-2fdc-796a-8e1f-a813b654992a', 'Newsletter', 1, 'command', '{"branch":"city"}', 17, '2026-12-31 07:42:48.796511+00', NULL, '01a2cb0d-2fdc-796a-8e1f-a813b654992a', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(207, '01a2cb0d-2fdc-7a1f-afdf-b6ce4c116ade', 'Newsletter', 1, 'command', '{"branch":"city"}', 17, '2026-12-31 07:42:48.796511+00', NULL, '01a2cb0d-2fdc-7a1f-afdf-b6ce4c116ade', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(208, '01a2cb0d-2fdc-7a45-a64e-25cead357467', 'Newsletter', 1, 'command', '{"branch":"city"}', 17, '2026-12-31 07:42:48.796511+00', NULL, '01a2cb0d-2fdc-7a45-a64e-25cead357467', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(209, '01a2cb0d-2fdc-7a5f-be18-f8c1a7e1f591', 'Newsletter', 1, 'command', '{"branch":"city"}', 17, '2026-12-31 07:42:48.796511+00', NULL, '01a2cb0d-2fdc-7a5f-be18-f8c1a7e1f591', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(210, '01a2cb0d-2fdc-7a7a-815d-c877eda8a3e9', 'Newsletter', 1, 'command', '{"branch":"village"}', 20, '2026-12-31 07:42:48.796511+00', NULL, '01a2cb0d-2fdc-7a7a-815d-c877eda8a3e9', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(211, '01a2cb0d-2fe4-730b-b1dd-f566f5fd10b5', 'Newsletter', 1, 'command', '{"branch":"board"}', 18, '2026-12-31 07:42:48.804115+00', NULL, '01a2cb0d-2fe4-730b-b1dd-f566f5fd10b5', NULL, NULL, NULL, NULL, '{"priority":10}', NULL, NULL, NULL, NULL, NULL),
	(212, 'charged', 'Charge', 1, 'command', '{"member":"ann"}', 16, '2026-12-31 07:42:48.811543+00', NULL, 'charged', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '28925a8d0cfd904ee4412108a9c1d65f 0.0', 4245590260488848305, NULL),
	(214, 'limited', 'Charge', 1, 'command', '{"member":"bob"}', 16, '2026-12-31 07:42:48.904391+00', NULL, 'limited', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '268d05ff2425e9c76e64de38c5936a19 0.0', 2673752399396960061, NULL),
	(215, 'limited too', 'Charge', 1, 'command', '{"member":"cy"}', 15, '2026-12-31 07:42:48.904391+00', NULL, 'limited too', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '57a44e663b688e194914c0feee29b745 0.0', 2595220089477763021, NULL),
	(216, '01a2cb0d-3050-79fb-92e9-c559815edb2a', 'Visited', 1, 'event', '{"member":"ann"}', 16, '2026-12-31 07:42:48.912516+00', NULL, '01a2cb0d-3050-79fb-92e9-c559815edb2a', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(217, '01a2cb0d-3050-7add-9c26-3b236c7266b8', 'Visited', 1, 'event', '{"member":"bob"}', 16, '2026-12-31 07:42:48.912516+00', NULL, '01a2cb0d-3050-7add-9c26-3b236c7266b8', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(218, 'running', 'Deposit', 1, 'command', '{"account":"bob","amount":"13.00"}', 34, '2026-12-31 07:42:51.50227+00', NULL, 'running', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '32b44106bce35439d68149fa5a80c142 0.0', 2702364533923182931, NULL),
	(219, '01a2cb0d-3b95-705d-8e88-8f9388e8bf4b', 'Deposited', 1, 'event', '{"amount":"7.00"}', 17, '2026-12-31 07:42:51.796811+00', 'teller', '01a2cb0d-3b95-705d-8e88-8f9388e8bf4b', NULL, NULL, NULL, NULL, NULL, 'Account/ada', 7, NULL, NULL, NULL),
	(220, 'queued', 'Deposit', 1, 'command', '{"account":"ada","amount":"11.00"}', 34, '2026-12-31 07:42:51.812144+00', NULL, 'queued', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'daa0d27ba13e0d3d8295c0809ed3a351 0.0', 2966917229969916052, NULL),
	(221, 'delayed', 'Deposit', 1, 'command', '{"account":"ada","amount":"12.00"}', 34, '2026-12-31 07:42:51.840861+00', NULL, 'delayed', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'defbc729657f850f9f3ad71502fb5244 86400.0', 1172185555914984049, '2027-01-01 07:42:51.841635+00'),
	(222, 'withdrawn', 'Deposit', 1, 'command', '{"account":"ada","amount":"99.00"}', 34, '2026-12-31 07:42:51.842742+00', NULL, 'withdrawn', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '38018e347d290b7ea93516750d603c1f 86400.0', 2099299244380517876, '2027-01-01 07:42:51.843203+00'),
	(223, 'unaddressed', 'Reorder', 1, 'command', '{"item":"cup"}', 14, '2026-12-31 07:42:51.849642+00', NULL, 'unaddressed', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '318b851f12de6ecd7f55078069a11818 0.0', 4285228189113286936, NULL),
	(224, 'unsent', 'postroom.remote_step.shop', 1, 'command', '{"task":"run","slip_id":null,"document":{"price":"39.90","stamps":[]},"kind":"Parcel","version":1,"plan":"53974e2a49b3b632850d0e478b8e21f1"}', 140, '2026-12-31 07:42:51.850864+00', NULL, 'unsent', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '31739b6e50d564f0b5c4362239e7c39c 0.0', 499975862620964070, NULL),
	(225, 'replaced', 'Do', 1, 'command', '{"what":"replaced"}', 19, '2026-12-31 07:42:52.040187+00', NULL, 'replaced', NULL, NULL, NULL, NULL, '{"has_terms":true}', NULL, NULL, 'bbabef993df2b6f52ad9bee0c8d6f170 7200.0', 2479727037274172741, '2026-12-31 09:42:52.053249+00'),
	(226, 'kept', 'Do', 1, 'command', '{"what":"kept"}', 15, '2026-12-31 07:42:52.096789+00', NULL, 'kept', NULL, NULL, NULL, NULL, '{"has_terms":true}', NULL, NULL, '98c843f5731469c5fbf3b25d3ef80e94 10800.0', 4171586204574729492, '2026-12-31 10:42:52.098037+00'),
	(227, 'to be moved', 'Do', 1, 'command', '{"what":"to be moved"}', 22, '2026-12-31 07:42:52.131514+00', NULL, 'to be moved', NULL, NULL, NULL, NULL, '{"has_terms":true}', NULL, NULL, '83de46a914c1a0ca37b7a86d657debc2 10800.0', 3428036388469731036, '2026-12-31 10:42:52.133949+00'),
	(228, '01a2cb0d-3cea-7b20-9c4c-e0239cdd88d0', 'Do', 1, 'command', '{"what":"replacing"}', 20, '2026-12-31 07:42:52.138605+00', NULL, '01a2cb0d-3cea-7b20-9c4c-e0239cdd88d0', NULL, NULL, NULL, NULL, '{"has_terms":true}', NULL, NULL, NULL, NULL, '2026-12-31 09:42:52.173712+00'),
	(229, '01a2cb0d-3d64-7fa4-98b0-f8b37292355c', 'CommandFailed', 1, 'event', '{"command_id":"aborting","command_name":"Do","status":"rejected","reason":"Too late.","code":"aborted"}', 103, '2026-12-31 07:42:52.260814+00', NULL, 'aborting', 'aborting', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(230, '01a2cb0d-3d7e-7790-bd70-0ffa0e83b96e', 'Newsletter', 1, 'command', '{"branch":"chair"}', 18, '2026-12-31 07:42:52.286386+00', NULL, '01a2cb0d-3d7e-7790-bd70-0ffa0e83b96e', NULL, NULL, NULL, NULL, '{"priority":20}', NULL, NULL, NULL, NULL, NULL),
	(231, '01a2cb0d-3d84-742e-80d4-d12830e1b739', 'Join', 1, 'command', '{"member":"eve","email":"eve@example.com","fee":"15"}', 53, '2026-12-31 07:42:52.29215+00', NULL, '01a2cb0d-3d84-742e-80d4-d12830e1b739', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);

INSERT INTO postroom.migrations VALUES
	(2);

INSERT INTO postroom.named_timers VALUES
	('kept', 226, '2026-12-31 07:42:52.053249+00'),
	('moved', 227, '2026-12-31 07:42:52.133949+00'),
	('due', 228, '2026-12-31 07:42:48.786373+00');

INSERT INTO postroom.outcomes VALUES
	(9, 7, 'club.import_row', 'done', 1, '{}', NULL, NULL, '0', '2026-12-31 07:42:44.862581+00', NULL),
	(10, 8, 'club.import_row', 'done', 1, '{}', NULL, NULL, '1', '2026-12-31 07:42:44.862581+00', NULL),
	(11, 9, 'club.import_row', 'done', 1, '{}', NULL, NULL, '2', '2026-12-31 07:42:44.862581+00', NULL),
	(12, 10, 'club.import_row', 'done', 1, '{}', NULL, NULL, '3', '2026-12-31 07:42:44.862581+00', NULL),
	(13, 11, 'club.import_row', 'done', 1, '{}', NULL, NULL, '4', '2026-12-31 07:42:44.862581+00', NULL),
	(14, 12, 'club.import_row', 'done', 1, '{}', NULL, NULL, '5', '2026-12-31 07:42:44.862581+00', NULL),
	(15, 13, 'club.import_row', 'done', 1, '{}', NULL, NULL, '6', '2026-12-31 07:42:44.862581+00', NULL),
	(16, 14, 'club.import_row', 'done', 1, '{}', NULL, NULL, '7', '2026-12-31 07:42:44.862581+00', NULL),
	(17, 15, 'club.import_row', 'done', 1, '{}', NULL, NULL, '8', '2026-12-31 07:42:44.862581+00', NULL),
	(18, 16, 'club.import_row', 'done', 1, '{}', NULL, NULL, '9', '2026-12-31 07:42:44.862581+00', NULL),
	(19, 17, 'club.import_row', 'done', 1, '{}', NULL, NULL, '10', '2026-12-31 07:42:44.862581+00', NULL),
	(20, 18, 'club.import_row', 'done', 1, '{}', NULL, NULL, '11', '2026-12-31 07:42:44.862581+00', NULL),
	(21, 19, 'club.import_row', 'done', 1, '{}', NULL, NULL, '12', '2026-12-31 07:42:44.862581+00', NULL),
	(22, 20, 'club.import_row', 'done', 1, '{}', NULL, NULL, '13', '2026-12-31 07:42:44.862581+00', NULL),
	(23, 21, 'club.import_row', 'done', 1, '{}', NULL, NULL, '14', '2026-12-31 07:42:44.862581+00', NULL),
	(24, 22, 'club.import_row', 'done', 1, '{}', NULL, NULL, '15', '2026-12-31 07:42:44.862581+00', NULL),
	(25, 23, 'club.import_row', 'done', 1, '{}', NULL, NULL, '16', '2026-12-31 07:42:44.862581+00', NULL),
	(26, 24, 'club.import_row', 'done', 1, '{}', NULL, NULL, '17', '2026-12-31 07:42:44.862581+00', NULL),
	(27, 25, 'club.import_row', 'done', 1, '{}', NULL, NULL, '18', '2026-12-31 07:42:44.862581+00', NULL),
	(28, 26, 'club.import_row', 'done', 1, '{}', NULL, NULL, '19', '2026-12-31 07:42:44.862581+00', NULL),
	(29, 27, 'club.import_row', 'done', 1, '{}', NULL, NULL, '20', '2026-12-31 07:42:44.862581+00', NULL),
	(30, 28, 'club.import_row', 'done', 1, '{}', NULL, NULL, '21', '2026-12-31 07:42:44.862581+00', NULL),
	(31, 29, 'club.import_row', 'done', 1, '{}', NULL, NULL, '22', '2026-12-31 07:42:44.862581+00', NULL),
	(32, 30, 'club.import_row', 'done', 1, '{}', NULL, NULL, '23', '2026-12-31 07:42:44.862581+00', NULL),
	(33, 31, 'club.import_row', 'done', 1, '{}', NULL, NULL, '24', '2026-12-31 07:42:44.862581+00', NULL),
	(34, 32, 'club.import_row', 'done', 1, '{}', NULL, NULL, '25', '2026-12-31 07:42:44.862581+00', NULL),
	(35, 33, 'club.import_row', 'done', 1, '{}', NULL, NULL, '26', '2026-12-31 07:42:44.862581+00', NULL),
	(36, 34, 'club.import_row', 'done', 1, '{}', NULL, NULL, '27', '2026-12-31 07:42:44.862581+00', NULL),
	(37, 35, 'club.import_row', 'done', 1, '{}', NULL, NULL, '28', '2026-12-31 07:42:44.862581+00', NULL),
	(38, 36, 'club.import_row', 'done', 1, '{}', NULL, NULL, '29', '2026-12-31 07:42:44.862581+00', NULL),
	(50, 47, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:42:44.961888+00', NULL),
	(52, 48, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:42:44.961888+00', NULL),
	(54, 49, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:42:44.961888+00', NULL),
	(56, 50, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:42:44.961888+00', NULL),
	(58, 51, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:42:44.961888+00', NULL),
	(60, 52, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:42:44.961888+00', NULL),
	(62, 53, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:42:44.961888+00', NULL),
	(64, 54, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:42:44.961888+00', NULL),
	(66, 55, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:42:44.961888+00', NULL),
	(68, 56, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:42:44.961888+00', NULL),
	(70, 57, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:42:44.961888+00', NULL),
	(72, 58, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:42:44.961888+00', NULL),
	(74, 59, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:42:44.961888+00', NULL),
	(76, 60, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:42:44.961888+00', NULL),
	(78, 61, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:42:44.961888+00', NULL),
	(80, 62, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:42:44.961888+00', NULL),
	(82, 63, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:42:44.961888+00', NULL),
	(84, 64, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:42:44.961888+00', NULL),
	(86, 65, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:42:44.961888+00', NULL),
	(88, 66, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:42:44.961888+00', NULL),
	(90, 67, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:42:44.961888+00', NULL),
	(92, 68, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:42:44.961888+00', NULL),
	(94, 69, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:42:44.961888+00', NULL),
	(96, 70, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:42:44.961888+00', NULL),
	(98, 71, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:42:44.961888+00', NULL),
	(100, 72, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:42:44.961888+00', NULL),
	(102, 73, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:42:44.961888+00', NULL),
	(104, 74, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:42:44.961888+00', NULL),
	(106, 75, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:42:44.961888+00', NULL),
	(108, 76, 'club.import_file', 'done', 1, '{postroom:workflow:club.import_file:members.csv}', NULL, NULL, NULL, '2026-12-31 07:42:44.961888+00', NULL),
	(124, 86, 'shop.deposit', 'done', 1, '{bob}', NULL, NULL, '1', '2026-12-31 07:42:46.409965+00', NULL),
	(128, 89, 'Checkout', 'done', 1, '{"postroom:saga:Checkout:paid in time"}', NULL, NULL, NULL, '2026-12-31 07:42:46.670973+00', NULL),
	(129, 90, 'Checkout', 'done', 1, '{"postroom:saga:Checkout:never paid"}', NULL, NULL, NULL, '2026-12-31 07:42:46.670973+00', NULL),
	(131, 92, 'app://reserve', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-31 07:42:46.779293+00', NULL),
	(132, 93, 'app://reserve', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-31 07:42:46.779293+00', NULL),
	(133, 94, 'app://reserve', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-31 07:42:46.779293+00', NULL),
	(134, 95, 'app://reserve', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-31 07:42:46.779293+00', NULL),
	(139, 98, 'app://pick', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-31 07:42:46.834008+00', NULL),
	(142, 101, 'postroom.remote_step', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-31 07:42:46.834008+00', NULL),
	(140, 99, 'app://pick', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-31 07:42:46.834008+00', NULL),
	(141, 100, 'app://pick', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-31 07:42:46.834008+00', NULL),
	(159, 113, 'club.book', 'done', 1, '{}', NULL, NULL, '"BUS"', '2026-12-31 07:42:47.541494+00', NULL),
	(160, 114, 'club.book', 'done', 1, '{}', NULL, NULL, '"COOK"', '2026-12-31 07:42:47.541494+00', NULL),
	(164, 115, 'club.outing', 'done', 1, '{postroom:workflow:club.outing:lake}', NULL, NULL, NULL, '2026-12-31 07:42:47.57861+00', NULL),
	(166, 116, 'club.outing', 'done', 1, '{postroom:workflow:club.outing:ball}', NULL, NULL, NULL, '2026-12-31 07:42:47.57861+00', NULL),
	(168, 118, 'club.book', 'done', 1, '{}', NULL, NULL, '"BAND"', '2026-12-31 07:42:47.598639+00', NULL),
	(170, 119, 'club.outing', 'done', 1, '{postroom:workflow:club.outing:ball}', NULL, NULL, NULL, '2026-12-31 07:42:47.622336+00', NULL),
	(171, 120, 'club.book', 'done', 1, '{}', NULL, NULL, '"CHOIR"', '2026-12-31 07:42:47.634364+00', NULL),
	(173, 121, 'club.outing', 'done', 1, '{postroom:workflow:club.outing:ball}', NULL, NULL, NULL, '2026-12-31 07:42:47.646901+00', NULL),
	(174, 122, 'club.book', 'rejected', 1, '{}', 'It is not for rent.', 'taken', NULL, '2026-12-31 07:42:47.666219+00', NULL),
	(176, 123, 'club.outing', 'done', 1, '{postroom:workflow:club.outing:ball}', NULL, NULL, NULL, '2026-12-31 07:42:47.688289+00', NULL),
	(177, 124, 'club.unbook', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-31 07:42:47.710846+00', NULL),
	(179, 125, 'club.outing', 'done', 1, '{postroom:workflow:club.outing:ball}', NULL, NULL, NULL, '2026-12-31 07:42:47.725088+00', NULL),
	(181, 127, 'club.collect_dues', 'done', 1, '{postroom:workflow:club.collect_dues:ann}', NULL, NULL, NULL, '2026-12-31 07:42:47.787048+00', NULL),
	(182, 128, 'club.join', 'done', 1, '{ann}', NULL, NULL, NULL, '2026-12-31 07:42:47.922829+00', NULL),
	(185, 129, 'club.join', 'done', 1, '{bob}', NULL, NULL, NULL, '2026-12-31 07:42:47.972682+00', NULL),
	(187, 130, 'club.join', 'done', 1, '{cy}', NULL, NULL, NULL, '2026-12-31 07:42:48.018568+00', NULL),
	(189, 131, 'club.join', 'done', 1, '{dee}', NULL, NULL, NULL, '2026-12-31 07:42:48.086743+00', NULL),
	(199, 0, '', 'cancelled', 0, NULL, 'Sent by mistake.', 'aborted', NULL, '2026-12-31 07:42:48.669863+00', NULL),
	(198, 135, 'club.set_motto', 'done', 1, '{motto}', NULL, NULL, NULL, '2026-12-31 07:42:48.713343+00', NULL),
	(212, 146, 'club.charge', 'done', 1, '{}', NULL, NULL, NULL, '2026-12-31 07:42:48.882879+00', NULL),
	(205, 139, 'club.do', 'cancelled', 0, '{}', 'Its timer was replaced or cancelled.', 'withdrawn', NULL, '2026-12-31 07:42:52.224228+00', NULL),
	(204, 138, 'club.do', 'cancelled', 0, '{}', 'Too late.', 'aborted', NULL, '2026-12-31 07:42:52.262525+00', NULL);

INSERT INTO postroom.paused_handlers VALUES
	('shop.print_label'),
	('club.do'),
	('club.newsletter');

INSERT INTO postroom.position_gaps VALUES
	(0, 0, 1798702964127243);

INSERT INTO postroom.process_states VALUES
	('workflow_history', '294328a49605fad9/0', 3121247133199619247, 1, '', '[[3326251044951171226,1798702964725516,["start",-1,"Import",1,"{\"file\":\"members.csv\"}","fanning out","",["2026-12-31T07:42:44.712794+00:00",null,"fanning out",null,null,{},null]],[["","call","ImportRow",1,1,"{\"number\":0}","01a2cb0d-1fff-77cb-9805-46785b58b90e"],["","call","ImportRow",2,1,"{\"number\":1}","01a2cb0d-1fff-7994-9a7b-5b73f04d425e"],["","call","ImportRow",3,1,"{\"number\":2}","01a2cb0d-1fff-7a14-b24a-94e8928fdc26"],["","call","ImportRow",4,1,"{\"number\":3}","01a2cb0d-1fff-7a60-842c-9c95f622ef2c"],["","call","ImportRow",5,1,"{\"number\":4}","01a2cb0d-1fff-7ac0-92ff-55dad2fc22b5"],["","call","ImportRow",6,1,"{\"number\":5}","01a2cb0d-1fff-7af6-88fd-f8ca7bfbbaa3"],["","call","ImportRow",7,1,"{\"number\":6}","01a2cb0d-1fff-7b24-aedd-2a700f0f221b"],["","call","ImportRow",8,1,"{\"number\":7}","01a2cb0d-1fff-7b51-860c-29654085e2c7"],["","call","ImportRow",9,1,"{\"number\":8}","01a2cb0d-1fff-7b7e-bd4c-261609c21e18"],["","call","ImportRow",10,1,"{\"number\":9}","01a2cb0d-1fff-7baf-b103-f24033036306"],["","call","ImportRow",11,1,"{\"number\":10}","01a2cb0d-1fff-7bdc-990c-755a2abcb889"],["","call","ImportRow",12,1,"{\"number\":11}","01a2cb0d-1fff-7c19-a3ed-ecabc3928045"],["","call","ImportRow",13,1,"{\"number\":12}","01a2cb0d-1fff-7c44-b129-07dda83981f1"],["","call","ImportRow",14,1,"{\"number\":13}","01a2cb0d-1fff-7c70-a340-bc7353317d8d"],["","call","ImportRow",15,1,"{\"number\":14}","01a2cb0d-1fff-7ca5-8e57-da487a354d51"],["","call","ImportRow",16,1,"{\"number\":15}","01a2cb0d-1fff-7cd0-b691-cf3caf595f06"],["","call","ImportRow",17,1,"{\"number\":16}","01a2cb0d-1fff-7cfa-8372-237a17b60f56"],["","call","ImportRow",18,1,"{\"number\":17}","01a2cb0d-1fff-7d3f-ae56-6ec857bc8090"],["","call","ImportRow",19,1,"{\"number\":18}","01a2cb0d-1fff-7d67-bb05-5c7d92dc6e65"],["","call","ImportRow",20,1,"{\"number\":19}","01a2cb0d-1fff-7d8f-9c87-56d20486de08"],["","call","ImportRow",21,1,"{\"number\":20}","01a2cb0d-1fff-7db9-beb5-69068ac34b70"],["","call","ImportRow",22,1,"{\"number\":21}","01a2cb0d-1fff-7de4-8f22-dd11c295c371"],["","call","ImportRow",23,1,"{\"number\":22}","01a2cb0d-1fff-7e0c-8b02-d97b21b8da6e"],["","call","ImportRow",24,1,"{\"number\":23}","01a2cb0d-1fff-7e32-81cb-5724e97adaf9"],["","call","ImportRow",25,1,"{\"number\":24}","01a2cb0d-1fff-7e63-ad9f-690fe949b308"],["","call","ImportRow",26,1,"{\"number\":25}","01a2cb0d-1fff-7e9a-8312-304e5493b8aa"],["","call","ImportRow",27,1,"{\"number\":26}","01a2cb0d-1fff-7eca-8b82-285415f1dedc"],["","call","ImportRow",28,1,"{\"number\":27}","01a2cb0d-1fff-7ef6-82cd-070d85e9fe2d"],["","call","ImportRow",29,1,"{\"number\":28}","01a2cb0d-1fff-7f24-94cf-93640c6074e4"],["","call","ImportRow",30,1,"{\"number\":29}","01a2cb0d-1fff-7f50-b45a-fd6a78a8d250"],["","call","ImportRow",31,1,"{\"number\":30}","01a2cb0d-1fff-7f9b-a7c2-aaa7b89a1995"],["","call","ImportRow",32,1,"{\"number\":31}","01a2cb0d-1fff-7fcb-a196-1c632307db99"],["","call","ImportRow",33,1,"{\"number\":32}","01a2cb0d-2000-7006-ade4-4edc3cebedf0"],["","call","ImportRow",34,1,"{\"number\":33}","01a2cb0d-2000-7034-a8b7-0746ce52799b"],["","call","ImportRow",35,1,"{\"number\":34}","01a2cb0d-2000-7061-948b-f61674121630"],["","call","ImportRow",36,1,"{\"number\":35}","01a2cb0d-2000-7091-9414-6c998bca4ec8"],["","call","ImportRow",37,1,"{\"number\":36}","01a2cb0d-2000-70c9-9f61-4edd980261c2"],["","call","ImportRow",38,1,"{\"number\":37}","01a2cb0d-2000-710a-a54b-ad6c8eee0371"],["","call","ImportRow",39,1,"{\"number\":38}","01a2cb0d-2000-7136-9006-8f7da34af423"],["","call","ImportRow",40,1,"{\"number\":39}","01a2cb0d-2000-715f-9cc8-c7be2fc36039"]],[],[]],[1215732290356365741,1798702964925972,["done",0,"ImportRow",0,"0","","",null],[],[],[]],[4308543205973590242,1798702964942373,["done",1,"ImportRow",0,"1","","",null],[],[],[]],[2409796167434193608,1798702964942692,["done",2,"ImportRow",0,"2","","",null],[],[],[]],[667289866825652220,1798702964942884,["done",3,"ImportRow",0,"3","","",null],[],[],[]],[1935821356379405681,1798702964943024,["done",4,"ImportRow",0,"4","","",null],[],[],[]],[3723960110900393970,1798702964943140,["done",5,"ImportRow",0,"5","","",null],[],[],[]]]', 'fanning out', '2026-12-31 07:42:44.961888+00', DEFAULT),
	('workflow:club.import_file', 'members.csv', 131105853737658528, 1, 'running', '{"run":"294328a49605fad9","command":"fanning out","command_name":"Import","mark":1833713792675857936,"turns":31,"size":6254,"has_unsent":false,"pages":1,"tail_turns":24,"cancellations":0,"calls":{"ImportRow":{"done":30,"rejected":0,"pending":10}},"waiting_for":["10 calls of ImportRow"],"result":null,"reason":"","code":"","has_diverged":false,"tail":[[730848582703649154,1798702964943297,["done",6,"ImportRow",0,"6","","",null],[],[],[]],[1525115490705390168,1798702964943405,["done",7,"ImportRow",0,"7","","",null],[],[],[]],[3287414204416355455,1798702964943511,["done",8,"ImportRow",0,"8","","",null],[],[],[]],[3796231843868811466,1798702964943624,["done",9,"ImportRow",0,"9","","",null],[],[],[]],[2252285275155696414,1798702964943731,["done",10,"ImportRow",0,"10","","",null],[],[],[]],[1257495476604111722,1798702964943848,["done",11,"ImportRow",0,"11","","",null],[],[],[]],[2375318142622811809,1798702964943964,["done",12,"ImportRow",0,"12","","",null],[],[],[]],[781525369277415010,1798702964944080,["done",13,"ImportRow",0,"13","","",null],[],[],[]],[2752777027043050401,1798702964944193,["done",14,"ImportRow",0,"14","","",null],[],[],[]],[3109480069661482213,1798702964944307,["done",15,"ImportRow",0,"15","","",null],[],[],[]],[2265334867981240104,1798702964953434,["done",16,"ImportRow",0,"16","","",null],[],[],[]],[1328954558610730638,1798702964953791,["done",17,"ImportRow",0,"17","","",null],[],[],[]],[3882611825313834630,1798702964953957,["done",18,"ImportRow",0,"18","","",null],[],[],[]],[1147548642630399847,1798702964954072,["done",19,"ImportRow",0,"19","","",null],[],[],[]],[2674868916869233965,1798702964954185,["done",20,"ImportRow",0,"20","","",null],[],[],[]],[2190513710355076645,1798702964954288,["done",21,"ImportRow",0,"21","","",null],[],[],[]],[1439691045129799630,1798702964954385,["done",22,"ImportRow",0,"22","","",null],[],[],[]],[1455285982696173695,1798702964954483,["done",23,"ImportRow",0,"23","","",null],[],[],[]],[1627623487867863158,1798702964954586,["done",24,"ImportRow",0,"24","","",null],[],[],[]],[38384848380143664,1798702964954685,["done",25,"ImportRow",0,"25","","",null],[],[],[]],[47168431198205183,1798702964954797,["done",26,"ImportRow",0,"26","","",null],[],[],[]],[3401803739361986876,1798702964954895,["done",27,"ImportRow",0,"27","","",null],[],[],[]],[2092564642607945727,1798702964955007,["done",28,"ImportRow",0,"28","","",null],[],[],[]],[1833713792675857936,1798702964955175,["done",29,"ImportRow",0,"29","","",null],[],[],[]]]}', 'fanning out', '2026-12-31 07:42:44.961888+00', DEFAULT),
	('workflow:club.outing', 'long ago', 1995464317863440589, 1, 'pruned', '{}', 'pruned run', '2026-12-31 07:42:44.70174+00', DEFAULT),
	('schedule', 'club/hourly', 3299036210968600844, 1, 'due 2026-12-31 08:00:00.000000+00:00', '{"periods":[{"definition":{"recurrence":{"cron":"0 * * * *","tz":"Europe/Berlin","every":0.0},"missed":"all","overlap":false,"message":"Report","version":1,"kind":"command","payload":"{\"name\":\"hourly\"}"},"next_at":"2026-12-31T08:00:00Z","until":null}],"declarers":[{"worker":"01a2cb0d-2971-7e99-a61d-cc666064ea6a","started_at":"2026-12-31T07:42:47.184172Z","definition":{"recurrence":{"cron":"0 * * * *","tz":"Europe/Berlin","every":0.0},"missed":"all","overlap":false,"message":"Report","version":1,"kind":"command","payload":"{\"name\":\"hourly\"}"}}],"paused":false,"missed":0,"last_at":null,"last_id":null,"last_sent_at":null,"blocked_since":null,"retry_at":null,"timer":"01a2cb0d-1e2c-7073-a932-50c176f8c316"}', '', '2026-12-31 07:42:47.246127+00', DEFAULT),
	('saga:Checkout', 'long ago', 2588247485049121338, 1, 'pruned', '{}', '01a2cb0d-249d-78a4-98d1-b301bed5c947', '2026-12-31 07:42:46.08221+00', DEFAULT),
	('saga:Checkout', 'paid in time', 4412318424780293712, 1, 'running', '{"state":{"steps":["ordered"]},"run":"84c6ff2efb2d","timeouts":["01a2cb0d-2784-78ff-a45e-1989822ca7c5"],"parents":{}}', 'paused', '2026-12-31 07:42:46.670973+00', DEFAULT),
	('saga:Checkout', 'never paid', 134911291219734314, 1, 'running', '{"state":{"steps":["ordered"]},"run":"5415a55d6874","timeouts":["01a2cb0d-2785-71c9-9ab2-bec2e116b9a9"],"parents":{}}', '01a2cb0d-271a-79df-838b-9d016f0220c1', '2026-12-31 07:42:46.670973+00', DEFAULT),
	('slip', 'answered', 817824153120630364, 1, 'held', '{"id":"answered","document":{"data":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel"},"routes":[{"uri":"app://reserve","completed_at":"2026-12-31T07:42:46.777687Z"},{"uri":"app://pick"},{"uri":"app://ship"}],"on_error":null,"on_complete":null,"origin":{"correlation_id":"answered","actor":null,"headers":{},"sagas":{"saga_id":null,"sagas":{}}},"step":"01a2cb0d-2824-7e65-a3de-3b0280806918","cause":"01a2cb0d-27f9-7d8c-9dec-2b2ae444d7be","status":"held","undos":[{"uri":"app://reserve","completed":true}],"item":{"id":"01a2cb0d-2824-7cff-aeaa-9e800236e913","title":"Pick a parcel","form":{"type":"object","properties":{"bin":{"type":"integer","title":"Bin"}},"required":["bin"],"additionalProperties":false,"title":"Picked"},"form_name":"Picked","assignee":"pickers","deadline":"2027-01-07T07:42:46.820755Z","created_at":"2026-12-31T07:42:46.820755Z","claimed_by":"picker"},"history":[{"at":"2026-12-31T07:42:46.601899Z","action":"started"},{"at":"2026-12-31T07:42:46.777687Z","action":"done","uri":"app://reserve"},{"at":"2026-12-31T07:42:46.820755Z","action":"held","uri":"app://pick","detail":"Pick a parcel"},{"at":"2026-12-31T07:42:46.893283Z","action":"claimed","uri":"app://pick","actor":"picker"}],"app":"shop"}', 'answered', '2026-12-31 07:42:46.893856+00', DEFAULT),
	('work_item', '01a2cb0d-2824-7cff-aeaa-9e800236e913', 4585231928286989000, 1, 'open', '{"slip_id":"answered","entries":4,"uri":"app://pick","assignee":"pickers","claimed_by":"picker"}', 'answered', '2026-12-31 07:42:46.893856+00', DEFAULT),
	('forward', 'addressed', 3026906203773057168, 1, 'sent', '{"to": "partner://east"}', 'addressed', '2026-12-31 07:42:47.024084+00', DEFAULT),
	('work_item', '01a2cb0d-282e-7a51-a924-ae0ebedfaa8f', 3486627216585365832, 1, 'open', '{"slip_id":"cancelled","entries":3,"uri":"app://pick","assignee":"pickers","claimed_by":null}', 'cancelled', '2026-12-31 07:42:46.834008+00', DEFAULT),
	('work_item', '01a2cb0d-282e-7e8b-8949-d900f0171d7e', 4131202076170869894, 1, 'open', '{"slip_id":"missed","entries":3,"uri":"app://pick","assignee":"pickers","claimed_by":null}', 'missed', '2026-12-31 07:42:46.834008+00', DEFAULT),
	('slip', 'at customs', 3937009392305792562, 1, 'running', '{"id":"at customs","document":{"data":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel"},"routes":[{"uri":"app://reserve","completed_at":"2026-12-31T07:42:46.778510Z"},{"uri":"partner://customs"},{"uri":"app://ship"}],"on_error":null,"on_complete":null,"origin":{"correlation_id":"at customs","actor":null,"headers":{},"sagas":{"saga_id":null,"sagas":{}}},"step":null,"cause":"01a2cb0d-27fa-79f8-ae29-514ec86a393f","undos":[{"uri":"app://reserve","completed":true},{"uri":"partner://customs","completed":false,"call":"3e181bafcc5d6c5cac27bd41cfcc8b69"}],"history":[{"at":"2026-12-31T07:42:46.633612Z","action":"started"},{"at":"2026-12-31T07:42:46.778510Z","action":"done","uri":"app://reserve"},{"at":"2026-12-31T07:42:46.830093Z","action":"sent","uri":"partner://customs"}],"call":{"secret":"JvQFqRsKjDZ133ebCrmwb-gT8iv8MWBG","since":"2026-12-31T07:42:46.778510Z"},"calls":{"3e181bafcc5d6c5cac27bd41cfcc8b69":false},"app":"shop"}', 'at customs', '2026-12-31 07:42:46.834008+00', DEFAULT),
	('slip', 'cancelled', 1549551898792267362, 1, 'held', '{"id":"cancelled","document":{"data":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel"},"routes":[{"uri":"app://reserve","completed_at":"2026-12-31T07:42:46.778148Z"},{"uri":"app://pick"},{"uri":"app://ship"}],"on_error":null,"on_complete":null,"origin":{"correlation_id":"cancelled","actor":null,"headers":{},"sagas":{"saga_id":null,"sagas":{}}},"step":"01a2cb0d-282e-7b3c-829d-1e13d392386f","cause":"01a2cb0d-27fa-7353-bb13-84814c6e34bf","status":"held","undos":[{"uri":"app://reserve","completed":true}],"item":{"id":"01a2cb0d-282e-7a51-a924-ae0ebedfaa8f","title":"Pick a parcel","form":{"type":"object","properties":{"bin":{"type":"integer","title":"Bin"}},"required":["bin"],"additionalProperties":false,"title":"Picked"},"form_name":"Picked","assignee":"pickers","deadline":"2027-01-07T07:42:46.830608Z","created_at":"2026-12-31T07:42:46.830608Z"},"history":[{"at":"2026-12-31T07:42:46.610896Z","action":"started"},{"at":"2026-12-31T07:42:46.778148Z","action":"done","uri":"app://reserve"},{"at":"2026-12-31T07:42:46.830608Z","action":"held","uri":"app://pick","detail":"Pick a parcel"}],"app":"shop"}', 'cancelled', '2026-12-31 07:42:46.834008+00', DEFAULT),
	('slip', 'missed', 1690618922946144184, 1, 'held', '{"id":"missed","document":{"data":{"price":"39.90","stamps":["reserved"]},"kind":"Parcel"},"routes":[{"uri":"app://reserve","completed_at":"2026-12-31T07:42:46.778368Z"},{"uri":"app://pick"},{"uri":"app://ship"}],"on_error":null,"on_complete":null,"origin":{"correlation_id":"missed","actor":null,"headers":{},"sagas":{"saga_id":null,"sagas":{}}},"step":"01a2cb0d-282e-7ee7-913f-5f6ef6d45919","cause":"01a2cb0d-27fa-767a-a26e-cae3e5ab7383","status":"held","undos":[{"uri":"app://reserve","completed":true}],"item":{"id":"01a2cb0d-282e-7e8b-8949-d900f0171d7e","title":"Pick a parcel","form":{"type":"object","properties":{"bin":{"type":"integer","title":"Bin"}},"required":["bin"],"additionalProperties":false,"title":"Picked"},"form_name":"Picked","assignee":"pickers","deadline":"2027-01-07T07:42:46.830894Z","created_at":"2026-12-31T07:42:46.830894Z"},"history":[{"at":"2026-12-31T07:42:46.622358Z","action":"started"},{"at":"2026-12-31T07:42:46.778368Z","action":"done","uri":"app://reserve"},{"at":"2026-12-31T07:42:46.830894Z","action":"held","uri":"app://pick","detail":"Pick a parcel"}],"app":"shop"}', 'missed', '2026-12-31 07:42:46.834008+00', DEFAULT),
	('workflow:club.trial', 'ann', 161796755413836893, 1, 'running', '{"run":"0cbdca59f4eebc0b","command":"sleeping","command_name":"Trial","mark":2549377199126485879,"turns":1,"size":260,"has_unsent":false,"pages":0,"tail_turns":1,"cancellations":0,"calls":{},"waiting_for":["the end of a sleep, at 2026-12-31 10:42:47+00:00"],"result":null,"reason":"","code":"","has_diverged":false,"tail":[[2549377199126485879,1798702967373640,["start",-1,"Trial",1,"{\"member\":\"ann\"}","sleeping","",["2026-12-31T07:42:47.251908+00:00",null,"sleeping",null,null,{},null]],[["","sleep","",1,1,"{\"seconds\":10800.0}","01a2cb0d-2a98-73f9-87f2-684554d2565f"]],[],[]]]}', 'sleeping', '2026-12-31 07:42:47.455227+00', DEFAULT),
	('work_item', '01a2cb0d-2acb-7ab0-b74a-e4836f869a3a', 3304004644875046247, 1, 'open', '{"assignee":"board","claimed_by":null,"uri":"workflow:club.refund","workflow_id":"ann","address":["club.refund","ann","24bccae9a1de0cc1",0,""],"origin":"asking","headers":{},"item":{"id":"01a2cb0d-2acb-7ab0-b74a-e4836f869a3a","title":"Approve a refund","form":{"type":"object","properties":{"approved":{"type":"boolean","title":"Approved"}},"required":["approved"],"additionalProperties":false,"title":"Verdict"},"form_name":"Verdict","assignee":"board","deadline":null,"created_at":"2026-12-31T07:42:47.486583Z","claimed_by":null,"reason":null,"answer":null,"excluded":["ann"],"submission":""},"document":{"member":"ann"},"timer":null,"cause":"","decision":null}', 'asking', '2026-12-31 07:42:47.511645+00', DEFAULT),
	('workflow:club.refund', 'ann', 2323594279090185802, 1, 'running', '{"run":"24bccae9a1de0cc1","command":"asking","command_name":"Refund","mark":2809933330522180717,"turns":1,"size":368,"has_unsent":false,"pages":0,"tail_turns":1,"cancellations":0,"calls":{},"waiting_for":["an answer to ''Approve a refund''"],"result":null,"reason":"","code":"","has_diverged":false,"tail":[[2809933330522180717,1798702967486583,["start",-1,"Refund",1,"{\"member\":\"ann\"}","asking","",["2026-12-31T07:42:47.357500+00:00","ann","asking",null,null,{},null]],[["","ask","",1,1,"{\"title\":\"Approve a refund\",\"form\":\"Verdict\",\"assignee\":\"board\",\"excluded\":[\"ann\"],\"document\":{\"member\":\"ann\"}}","01a2cb0d-2acb-7ab0-b74a-e4836f869a3a"]],[],[]]]}', 'asking', '2026-12-31 07:42:47.511645+00', DEFAULT),
	('workflow:club.collect_dues', 'bob', 4000172463459325540, 1, 'running', '{"run":"2e115683b1826ff5","command":"timing out","command_name":"CollectDues","mark":1695437010874163740,"turns":1,"size":294,"has_unsent":false,"pages":0,"tail_turns":1,"cancellations":0,"calls":{},"waiting_for":["the event DuesPaid, until 2026-12-31 10:42:47+00:00"],"result":null,"reason":"","code":"","has_diverged":false,"tail":[[1695437010874163740,1798702967486643,["start",-1,"CollectDues",1,"{\"member\":\"bob\"}","timing out","",["2026-12-31T07:42:47.308606+00:00",null,"timing out",null,null,{},null]],[["","receive","",1,1,"{\"of\":[\"DuesPaid\"],\"seconds\":10800.0}","01a2cb0d-2ad3-7391-9c43-706c3d9cb914"]],[],[]]]}', 'timing out', '2026-12-31 07:42:47.532639+00', DEFAULT),
	('workflow:club.outing', 'lake', 3193156113567827085, 1, 'running', '{"run":"2e54d8b337c7c8ea","command":"calling","command_name":"Outing","mark":2232626849495206058,"turns":2,"size":465,"has_unsent":false,"pages":0,"tail_turns":2,"cancellations":0,"calls":{"Book":{"done":1,"rejected":0,"pending":1}},"waiting_for":["the call Book"],"result":null,"reason":"","code":"","has_diverged":false,"tail":[[778360475296472240,1798702967486616,["start",-1,"Outing",1,"{\"id\":\"lake\",\"needs\":[\"bus\",\"boat\",\"lunch\"]}","calling","",["2026-12-31T07:42:47.358695+00:00",null,"calling",null,null,{},null]],[["","call","Book",1,1,"{\"what\":\"bus\"}","01a2cb0d-2acd-7fda-81ef-cfa0ca670a0b"]],[],[]],[2232626849495206058,1798702967569250,["done",0,"Book",0,"\"BUS\"","","",null],[["","call","Book",2,1,"{\"what\":\"boat\"}","01a2cb0d-2b19-78c4-bfd4-c06fce5803a2"]],[],[]]]}', 'calling', '2026-12-31 07:42:47.57861+00', DEFAULT),
	('workflow:club.collect_dues', 'ann', 3454426018668837182, 1, 'running', '{"run":"30c0fdaf9c357b31","command":"receiving","command_name":"CollectDues","mark":3662363944114353894,"turns":2,"size":556,"has_unsent":false,"pages":0,"tail_turns":2,"cancellations":0,"calls":{},"waiting_for":["the event DuesPaid, until 2026-12-31 10:42:47+00:00"],"result":null,"reason":"","code":"","has_diverged":false,"tail":[[4418895367055225243,1798702967486458,["start",-1,"CollectDues",1,"{\"member\":\"ann\"}","receiving","",["2026-12-31T07:42:47.308606+00:00",null,"receiving",null,null,{},null]],[["","receive","",1,1,"{\"of\":[\"DuesPaid\"],\"seconds\":10800.0}","01a2cb0d-2ac9-72e6-8d5f-6263b86b8d88"]],[],[]],[3662363944114353894,1798702967774220,["event",-1,"DuesPaid",1,"{\"member\":\"ann\",\"cents\":100}","01a2cb0d-2bd4-73fb-841c-bce54f50251e","",null],[["","receive","",2,1,"{\"of\":[\"DuesPaid\"],\"seconds\":10800.0}","01a2cb0d-2be9-7558-9dac-aab4598c9fa9"]],[0],[]]]}', 'receiving', '2026-12-31 07:42:47.787048+00', DEFAULT),
	('workflow:club.outing', 'ball', 3266805811307073105, 1, 'undoing', '{"run":"1f04c20ad1e635b6","command":"undoing","command_name":"Outing","mark":1121163970563160567,"turns":6,"size":1193,"has_unsent":false,"pages":0,"tail_turns":6,"cancellations":0,"calls":{"Book":{"done":3,"rejected":1,"pending":0},"Unbook":{"done":1,"rejected":0,"pending":1}},"waiting_for":["the call Unbook"],"result":null,"reason":"","code":"","has_diverged":false,"tail":[[2057349454405004476,1798702967486662,["start",-1,"Outing",1,"{\"id\":\"ball\",\"needs\":[\"cook\",\"band\",\"choir\",\"castle\"]}","undoing","",["2026-12-31T07:42:47.364413+00:00",null,"undoing",null,null,{},null]],[["","call","Book",1,1,"{\"what\":\"cook\"}","01a2cb0d-2ad4-714d-851d-f169bbafed6d"]],[],[]],[1609559392193496826,1798702967569371,["done",0,"Book",0,"\"COOK\"","","",null],[["","call","Book",2,1,"{\"what\":\"band\"}","01a2cb0d-2b19-7f62-aa90-1603a902ede3"]],[],[]],[2063521716941424448,1798702967612126,["done",1,"Book",0,"\"BAND\"","","",null],[["","call","Book",3,1,"{\"what\":\"choir\"}","01a2cb0d-2b43-78d2-baa9-956f1af65f81"]],[],[]],[2877983243310404776,1798702967643446,["done",2,"Book",0,"\"CHOIR\"","","",null],[["","call","Book",4,1,"{\"what\":\"castle\"}","01a2cb0d-2b5e-711c-b655-075596bdfb53"]],[],[]],[1949827711567350704,1798702967681311,["rejected",3,"Book",0,"It is not for rent.","","taken",null],[["","undo","Unbook",1,1,"{\"code\":\"CHOIR\"}","01a2cb0d-2b85-72ef-91d8-45d8e849983a"]],[],[]],[1121163970563160567,1798702967720542,["done",4,"Unbook",0,null,"","",null],[["","undo","Unbook",2,1,"{\"code\":\"BAND\"}","01a2cb0d-2baa-78de-b4e4-e913a977933f"]],[],[]]]}', 'undoing', '2026-12-31 07:42:47.725088+00', DEFAULT),
	('erased_stream', 'Member/cy', 3955118383992290117, 1, '', '{}', '', '2026-12-31 07:42:48.353368+00', DEFAULT),
	('erased_stream', 'Member/dee', 401807998007987759, 1, '', '{}', '', '2026-12-31 07:42:48.619094+00', DEFAULT),
	('erasure', '5e84d8cbc8c359f4d0df2ffb88435941', 4140147192176830107, 1, 'pending', '["club","member","dee","operator",3902087478155296500,"2026-12-31 07:42:51.053417+00:00",[191],[]]', '', '2026-12-31 07:42:48.645766+00', DEFAULT),
	('schedule', 'club/paused', 341799512645195258, 1, 'idle', '{"periods":[{"definition":{"recurrence":{"cron":"","tz":"UTC","every":7200.0},"missed":"latest","overlap":false,"message":"Report","version":1,"kind":"command","payload":"{\"name\":\"paused\"}"},"next_at":"2026-12-31T09:42:48.657815Z","until":null}],"declarers":null,"paused":true,"missed":0,"last_at":null,"last_id":null,"last_sent_at":null,"blocked_since":null,"retry_at":null,"timer":null}', '', '2026-12-31 07:42:48.662286+00', DEFAULT),
	('schedule', 'club/set', 144137980392595535, 1, 'due 2026-12-31 09:42:48.649245+00:00', '{"periods":[{"definition":{"recurrence":{"cron":"","tz":"UTC","every":7200.0},"missed":"latest","overlap":false,"message":"Report","version":1,"kind":"command","payload":"{\"name\":\"set\"}"},"next_at":"2026-12-31T09:42:48.649245Z","until":null}],"declarers":null,"paused":false,"missed":0,"last_at":null,"last_id":null,"last_sent_at":null,"blocked_since":null,"retry_at":null,"timer":"01a2cb0d-2f49-74f2-9820-b36bc4587ee1"}', '', '2026-12-31 07:42:48.649941+00', DEFAULT),
	('slip', 'unsent', 1773271603123845184, 1, 'running', '{"id":"unsent","document":{"data":{"price":"39.90","stamps":[]},"kind":"Parcel"},"routes":[{"uri":"partner://customs"}],"on_error":null,"on_complete":null,"origin":{"correlation_id":"unsent","actor":null,"headers":{},"sagas":{"saga_id":null,"sagas":{}}},"step":"unsent","cause":"unsent","history":[{"at":"2026-12-31T07:42:51.850864Z","action":"started"}],"call":{"secret":"tt3oj72BIInDTL93bUeKodt2JW04LKXJ","since":"2026-12-31T07:42:51.850864Z"},"calls":{"33c268ff554f3673f94846ea495d8f37":false},"app":"shop"}', 'unsent', '2026-12-31 07:42:51.851707+00', DEFAULT);

INSERT INTO postroom.prune_horizon VALUES
	(121, '2026-12-31 07:42:45.938848+00');

INSERT INTO postroom.pruned_outcomes VALUES
	(7, 5, 'club.vet', 'rejected');

INSERT INTO postroom.read_model_checkpoints OVERRIDING SYSTEM VALUE VALUES
	(2, 'Balance', 1, 'view', 'serving', 1798702964127367, '01a2cb0d-25ee-7d1b-9757-2a1c1648bc93', NULL, 0),
	(3, 'ledger', 1, 'projection', 'serving', 1798702964127367, '01a2cb0d-25ee-7d1b-9757-2a1c1648bc93', NULL, 0),
	(1, 'Roster', 1, 'view', 'serving', 1798702964127422, '01a2cb0d-2971-7e99-a61d-cc666064ea6a', NULL, 6);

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
	('ann', 625795725815786719, '29980a60'),
	('bob', 625795725815786719, '2998220'),
	('cy', 625795725815786719, '2998130'),
	('dee', 625795725815786719, '2998120');

INSERT INTO postroom.read_model_indexes VALUES
	(625795725815786719, 1, 'e4f5c4e188451aa1', 'ready', '');

INSERT INTO postroom.read_model_workers VALUES
	('Roster', 1, '01a2cb0d-2971-7e99-a61d-cc666064ea6a', '{"Joined":1}'),
	('Balance', 1, '01a2cb0d-3a41-7786-937c-c2b28a1ad247', '{"Deposited":1}'),
	('ledger', 1, '01a2cb0d-3a41-7786-937c-c2b28a1ad247', '{"Deposited":1}');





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
	('Unbook', '', 1798702964127413, 0, 'club'),
	('DuesPaid', 'club.collect_dues', 1798702964127414, 0, 'club'),
	('Import', '', 1798702964127248, 0, 'club'),
	('Applied', 'club.vet', 1798702964127250, 0, 'club'),
	('ImportRow', '', 1798702964127290, 0, 'club'),
	('postroom.calls.club.import_file', '', 1798702964127350, 0, 'club'),
	('Expired', 'Checkout', 1798702964127350, 1798702964127350, 'shop'),
	('Reorder', '', 1798702964127387, 0, 'shop'),
	('Invoiced', 'shop.mail', 1798702964127368, 1798702964127350, 'shop'),
	('Ordered', 'Checkout', 1798702964127370, 1798702964127350, 'shop'),
	('Invoiced', 'shop.archive', 1798702964127368, 1798702964127350, 'shop'),
	('Trial', '', 1798702964127388, 0, 'club'),
	('Outing', '', 1798702964127393, 0, 'club'),
	('Refund', '', 1798702964127391, 0, 'club'),
	('Labelled', 'Checkout', 1798702964127363, 1798702964127350, 'shop'),
	('CollectDues', '', 1798702964127390, 0, 'club'),
	('PrintLabel', '', 1798702964127377, 0, 'shop'),
	('Paid', 'Checkout', 1798702964127371, 1798702964127350, 'shop'),
	('SoldOut', 'shop.forward.SoldOut', 1798702964127386, 1798702964127350, 'shop'),
	('Book', '', 1798702964127407, 0, 'club'),
	('Do', '', 1798702964127433, 0, 'club'),
	('Join', '', 1798702964127421, 0, 'club'),
	('postroom.calls.club.outing', '', 1798702964127412, 0, 'club'),
	('SetMotto', '', 1798702964127427, 0, 'club'),
	('FetchStatement', '', 1798702964127425, 0, 'club'),
	('Newsletter', '', 1798702964127439, 0, 'club'),
	('Visited', 'club.count_visits', 1798702964127445, 0, 'club'),
	('Charge', '', 1798702964127443, 0, 'club'),
	('Deposit', '', 1798702964127446, 0, 'shop'),
	('app://ship', '', 0, 0, 'shop'),
	('postroom.withdraw_step.shop', '', 0, 0, 'shop'),
	('postroom.schedules.shop', '', 0, 0, 'shop'),
	('*SoldOut', 'shop.forward.SoldOut', 1798702964127350, 1798702964127350, 'shop'),
	('*Expired', 'Checkout', 1798702964127350, 1798702964127350, 'shop'),
	('*Labelled', 'Checkout', 1798702964127350, 1798702964127350, 'shop'),
	('*Ordered', 'Checkout', 1798702964127350, 1798702964127350, 'shop'),
	('*Paid', 'Checkout', 1798702964127350, 1798702964127350, 'shop'),
	('*Invoiced', 'shop.mail', 1798702964127350, 1798702964127350, 'shop'),
	('*Invoiced', 'shop.archive', 1798702964127350, 1798702964127350, 'shop'),
	('app://reserve', '', 1798702964127375, 0, 'shop'),
	('postroom.remote_step.shop', '', 1798702964127381, 0, 'shop'),
	('app://pick', '', 1798702964127380, 0, 'shop');

INSERT INTO postroom.server_epoch VALUES
	('703c530d-3610-4a48-b271-bd1254d8aff6', '1798702963.403261 base/16384/16419');



INSERT INTO postroom.unnumbered_messages VALUES
	(219, 'Deposited', '1273'),
	(220, 'Deposit', '1276'),
	(223, 'Reorder', '1285'),
	(224, 'postroom.remote_step.shop', '1287'),
	(229, 'CommandFailed', '1304'),
	(230, 'Newsletter', '1305'),
	(231, 'Join', '1308');

INSERT INTO postroom.unstarted_commands VALUES
	(202, NULL, '2026-12-31 08:42:48.758751+00'),
	(203, NULL, '2026-12-31 19:42:48.76994+00'),
	(226, 'kept', NULL),
	(227, 'moved', NULL),
	(228, 'due', NULL);

INSERT INTO postroom.worker_capabilities VALUES
	('01a2cb0d-3a41-7786-937c-c2b28a1ad247', 'SoldOut', 'shop.forward.SoldOut', 1, true, NULL, false, 'shop.forward.SoldOut'),
	('01a2cb0d-3a41-7786-937c-c2b28a1ad247', 'Reorder', '', 1, true, NULL, false, 'shop.forward.Reorder'),
	('01a2cb0d-3a41-7786-937c-c2b28a1ad247', 'Expired', 'Checkout', 1, true, NULL, true, 'Checkout'),
	('01a2cb0d-3a41-7786-937c-c2b28a1ad247', 'Labelled', 'Checkout', 1, true, NULL, true, 'Checkout'),
	('01a2cb0d-3a41-7786-937c-c2b28a1ad247', 'Ordered', 'Checkout', 1, true, NULL, true, 'Checkout'),
	('01a2cb0d-3a41-7786-937c-c2b28a1ad247', 'Paid', 'Checkout', 1, true, NULL, true, 'Checkout'),
	('01a2cb0d-3a41-7786-937c-c2b28a1ad247', 'Deposit', '', 1, true, NULL, true, 'shop.deposit'),
	('01a2cb0d-3a41-7786-937c-c2b28a1ad247', 'Invoiced', 'shop.mail', 1, true, NULL, false, 'shop.mail'),
	('01a2cb0d-3a41-7786-937c-c2b28a1ad247', 'Invoiced', 'shop.archive', 1, true, NULL, false, 'shop.archive'),
	('01a2cb0d-3a41-7786-937c-c2b28a1ad247', 'PrintLabel', '', 1, true, NULL, false, 'shop.print_label'),
	('01a2cb0d-3a41-7786-937c-c2b28a1ad247', 'app://reserve', '', 1, true, NULL, false, 'app://reserve'),
	('01a2cb0d-3a41-7786-937c-c2b28a1ad247', 'app://pick', '', 1, true, NULL, false, 'app://pick'),
	('01a2cb0d-3a41-7786-937c-c2b28a1ad247', 'app://ship', '', 1, true, NULL, false, 'app://ship'),
	('01a2cb0d-3a41-7786-937c-c2b28a1ad247', 'postroom.cancel_slip', '', 1, true, NULL, false, 'postroom.cancel_slip'),
	('01a2cb0d-3a41-7786-937c-c2b28a1ad247', 'postroom.remote_step.shop', '', 1, true, NULL, false, 'postroom.remote_step'),
	('01a2cb0d-3a41-7786-937c-c2b28a1ad247', 'postroom.remote_step', '', 1, true, NULL, false, 'postroom.remote_step'),
	('01a2cb0d-3a41-7786-937c-c2b28a1ad247', 'postroom.withdraw_step.shop', '', 1, true, NULL, false, 'postroom.withdraw_step'),
	('01a2cb0d-3a41-7786-937c-c2b28a1ad247', 'postroom.withdraw_step', '', 1, true, NULL, false, 'postroom.withdraw_step'),
	('01a2cb0d-3a41-7786-937c-c2b28a1ad247', 'postroom.schedules.shop', '', 1, true, NULL, false, 'postroom.schedules.shop');

INSERT INTO postroom.worker_leases VALUES
	('01a2cb0d-3a41-7786-937c-c2b28a1ad247', 'shop', 'host', 1, 64, 0.5, '2000-01-01 00:00:00+00', '2000-01-01 00:00:00+00', '[]');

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

SELECT pg_catalog.setval('postroom.positions', 1798702964127446, true);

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
