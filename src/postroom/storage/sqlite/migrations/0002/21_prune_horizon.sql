-- Adding the record of how far pruning has come
CREATE TABLE postroom_prune_horizon (
    seq INTEGER PRIMARY KEY,
    created_at TEXT NOT NULL
);
