-- Adding the record of how far pruning has come
CREATE TABLE postroom.prune_horizon (
    seq bigint PRIMARY KEY,
    created_at timestamptz NOT NULL
);
