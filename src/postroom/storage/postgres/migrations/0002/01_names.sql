-- Format 1 had its stored functions in its migration.
DROP FUNCTION IF EXISTS
    postroom.be_durable, postroom.append, postroom.finish, postroom.write, postroom.commit, postroom.refuse_commit,
    postroom.lock, postroom.epoch, postroom.is_lost, postroom.unnumbered, postroom.number, postroom.head, postroom.advance,
    postroom.peek, postroom.first_unrouted, postroom.left_to_others, postroom.route,
    postroom.leave_lines, postroom.wake_parked, postroom.rejoin_lines,
    postroom.next_due, postroom.release_due, postroom.claim, postroom.tick,
    postroom.subscribe, postroom.forget,
    postroom.read_streams, postroom.read_documents;

-- Tables and columns take the field's names.
ALTER TABLE postroom.turns RENAME TO key_queue;
ALTER TABLE postroom.vacancies RENAME TO released_keys;
ALTER TABLE postroom.abilities RENAME TO worker_capabilities;
ALTER TABLE postroom.arrivals RENAME TO unnumbered_messages;
ALTER TABLE postroom.incarnation RENAME TO server_epoch;
ALTER TABLE postroom.workers RENAME TO worker_leases;
ALTER TABLE postroom.pauses RENAME TO paused_handlers;
ALTER TABLE postroom.checkpoints RENAME TO read_model_checkpoints;
ALTER TABLE postroom.followed RENAME TO read_model_events;
ALTER TABLE postroom.followers RENAME TO read_model_workers;
ALTER TABLE postroom.snapshots RENAME TO aggregate_snapshots;
ALTER TABLE postroom.manifest RENAME TO store_manifest;
ALTER TABLE postroom.timers RENAME TO delayed_messages;
ALTER TABLE postroom.cursors RENAME TO routing_cursors;
ALTER TABLE postroom.process_documents RENAME TO process_states;
ALTER TABLE postroom.messages RENAME COLUMN sagas TO ancestry;
ALTER TABLE postroom.deliveries RENAME COLUMN in_line TO holds_keys;
ALTER TABLE postroom.deliveries RENAME COLUMN worker TO claimed_by;
