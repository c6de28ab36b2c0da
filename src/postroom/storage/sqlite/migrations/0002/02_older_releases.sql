-- Locking out older releases

-- An insert into `actions` is the one write of format 1 that names only documented columns, which cannot be renamed.
ALTER TABLE postroom_actions ADD COLUMN format INTEGER DEFAULT 1;
CREATE TRIGGER postroom_actions_format BEFORE INSERT ON postroom_actions WHEN NEW.format = 1
BEGIN
    SELECT RAISE(ABORT, 'the database has a newer storage format; upgrade postroom');
END;
