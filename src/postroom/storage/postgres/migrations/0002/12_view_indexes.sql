-- Adding the indexes of views
ALTER TABLE postroom.read_model_checkpoints ADD COLUMN revision bigint NOT NULL DEFAULT 0;

CREATE TABLE postroom.read_model_indexes (
    id bigint PRIMARY KEY,
    generation bigint NOT NULL,
    definition text COLLATE "C" NOT NULL,
    state text COLLATE "C" NOT NULL DEFAULT 'building',
    built_to text COLLATE "C" NOT NULL DEFAULT ''
);
CREATE INDEX read_model_indexes_by_generation ON postroom.read_model_indexes (generation);

CREATE TABLE postroom.read_model_index_entries (
    id text COLLATE "C" NOT NULL,
    index_id bigint NOT NULL,
    key text COLLATE "C" NOT NULL,
    PRIMARY KEY (id, index_id)
);
CREATE INDEX read_model_index_entries_by_key ON postroom.read_model_index_entries (index_id, key, id);
