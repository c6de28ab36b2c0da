-- Adding the indexes of views
ALTER TABLE postroom_read_model_checkpoints ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;

CREATE TABLE postroom_read_model_indexes (
    id INTEGER PRIMARY KEY,
    generation INTEGER NOT NULL,
    definition TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'building',
    built_to TEXT NOT NULL DEFAULT ''
);
CREATE INDEX postroom_read_model_indexes_by_generation ON postroom_read_model_indexes (generation);

CREATE TABLE postroom_read_model_index_entries (
    id TEXT NOT NULL,
    index_id INTEGER NOT NULL,
    key TEXT NOT NULL,
    PRIMARY KEY (id, index_id)
) WITHOUT ROWID;
CREATE INDEX postroom_read_model_index_entries_by_key ON postroom_read_model_index_entries (index_id, key, id);
