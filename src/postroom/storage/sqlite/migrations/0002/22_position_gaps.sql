-- Adding the record of skipped positions

CREATE TABLE postroom_position_gaps (
    after INTEGER NOT NULL,  -- the end of the log before the jump
    drawn INTEGER NOT NULL,  -- the same here; it differs on PostgreSQL
    until INTEGER PRIMARY KEY  -- the last that was left out
);
