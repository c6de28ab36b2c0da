-- Waiting for open transactions to end
--
-- Runs before any migration. It locks all tables at once, so that no later step can deadlock with a process that
-- still runs. It waits at length only for the first table, while it holds nothing. If another is busy, it releases
-- them all, and starts again with that one and a longer timeout, so that busy workers cannot starve it.
DO $$
DECLARE
    tables regclass[] := ARRAY(
        SELECT oid FROM pg_catalog.pg_class WHERE relnamespace = 'postroom'::regnamespace AND relkind = 'r'
        ORDER BY relname NOT LIKE 'format%', oid);
    own_timeout text := current_setting('lock_timeout');
    milliseconds integer := 20;
    wanted regclass;
BEGIN
    LOOP
        BEGIN
            PERFORM set_config('lock_timeout', '0', true);
            FOREACH wanted IN ARRAY tables LOOP
                EXECUTE format('LOCK TABLE %s', wanted);
                PERFORM set_config('lock_timeout', milliseconds::text, true);
            END LOOP;
            EXIT;
        EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
            tables := wanted || array_remove(tables, wanted);
            milliseconds := milliseconds + 10;
        END;
    END LOOP;
    PERFORM set_config('lock_timeout', own_timeout, true);
END $$;

-- Drops every version of the stored functions. Only now is it certain that no process needs them.
DO $$
DECLARE
    signature text;
BEGIN
    FOR signature IN
        SELECT oid::regprocedure::text FROM pg_catalog.pg_proc
        WHERE pronamespace = 'postroom'::regnamespace AND proname ~ '_[0-9a-f]{10}$'
    LOOP
        EXECUTE 'DROP FUNCTION ' || signature;
    END LOOP;
END $$;
