-- Renaming tables and columns
--
-- A process of format 1 never looks at the format again. The new names are also what makes its writes fail.
DO $$
DECLARE
    former text;
    successor text;
    part text;
BEGIN
    FOR former, successor IN VALUES
        ('turns', 'key_queue'),
        ('vacancies', 'released_keys'),
        ('abilities', 'worker_capabilities'),
        ('arrivals', 'unnumbered_messages'),
        ('incarnation', 'server_epoch'),
        ('workers', 'worker_leases'),
        ('pauses', 'paused_handlers'),
        ('checkpoints', 'read_model_checkpoints'),
        ('followed', 'read_model_events'),
        ('followers', 'read_model_workers'),
        ('snapshots', 'aggregate_snapshots'),
        ('manifest', 'store_manifest'),
        ('timers', 'delayed_messages'),
        ('cursors', 'routing_cursors'),
        ('process_documents', 'process_states'),
        ('view_documents', 'read_model_documents')
    LOOP
        -- The names of a table's constraints, indexes and sequences start with its own.
        FOR part IN
            SELECT conname FROM pg_catalog.pg_constraint
            WHERE conrelid = ('postroom.' || former)::regclass AND starts_with(conname, former)
        LOOP
            EXECUTE format('ALTER TABLE postroom.%I RENAME CONSTRAINT %I TO %I',
                former, part, successor || substr(part, length(former) + 1));
        END LOOP;
        FOR part IN
            SELECT relname FROM pg_catalog.pg_class WHERE relnamespace = 'postroom'::regnamespace
                AND (relname = former OR relkind IN ('i', 'S') AND starts_with(relname, former || '_'))
        LOOP
            EXECUTE format('ALTER TABLE postroom.%I RENAME TO %I', part, successor || substr(part, length(former) + 1));
        END LOOP;
    END LOOP;
END $$;

ALTER TABLE postroom.messages RENAME COLUMN sagas TO ancestry;
ALTER TABLE postroom.deliveries RENAME COLUMN in_line TO holds_keys;
ALTER TABLE postroom.deliveries RENAME COLUMN worker TO claimed_by;
ALTER TABLE postroom.deliveries RENAME COLUMN due_at TO resumes_at;
