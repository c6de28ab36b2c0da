-- Adding the record of skipped positions

CREATE TABLE postroom.position_gaps (
    after bigint NOT NULL,  -- the end of the log before the jump
    drawn bigint NOT NULL,  -- the last position given by then, which may have been pruned
    until bigint PRIMARY KEY  -- the last that was left out
);

ALTER TABLE postroom.server_epoch ADD COLUMN server text;
