-- Locking out older releases

-- Format 1's stored functions have no version in their names.
DROP FUNCTION IF EXISTS
    postroom.be_durable, postroom.append, postroom.finish, postroom.write, postroom.commit, postroom.refuse_commit,
    postroom.lock, postroom.epoch, postroom.is_lost, postroom.unnumbered, postroom.number, postroom.head, postroom.advance,
    postroom.peek, postroom.first_unrouted, postroom.left_to_others, postroom.route,
    postroom.leave_lines, postroom.wake_parked, postroom.rejoin_lines,
    postroom.next_due, postroom.release_due, postroom.claim, postroom.tick,
    postroom.subscribe, postroom.forget,
    postroom.read_streams, postroom.read_documents;

-- An insert into `actions` is the one write of format 1 that names only documented columns, which cannot be renamed.
-- The default fills the rows that exist. Without it afterwards, that insert fails.
ALTER TABLE postroom.actions ADD COLUMN format integer NOT NULL DEFAULT 1;
ALTER TABLE postroom.actions ALTER COLUMN format DROP DEFAULT;

CREATE TABLE postroom.format_2 ();
