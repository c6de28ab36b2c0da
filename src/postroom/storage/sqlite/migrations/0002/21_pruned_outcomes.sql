-- Adding the record of pruned outcomes

CREATE TABLE postroom_pruned_outcomes (
    seq INTEGER NOT NULL,
    delivery INTEGER NOT NULL,
    handler TEXT NOT NULL,
    state TEXT NOT NULL,  -- rejected, skipped or discarded
    PRIMARY KEY (seq, delivery)
) WITHOUT ROWID;
