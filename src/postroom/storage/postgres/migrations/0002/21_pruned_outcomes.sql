-- Adding the record of pruned outcomes

CREATE TABLE postroom.pruned_outcomes (
    seq bigint NOT NULL,
    delivery bigint NOT NULL,
    handler text COLLATE "C" NOT NULL,
    state text NOT NULL,  -- rejected, skipped or discarded
    PRIMARY KEY (seq, delivery)
);
