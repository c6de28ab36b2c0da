-- Indexing work items by their assignee
ALTER TABLE postroom.process_states ADD COLUMN assignee text COLLATE "C" GENERATED ALWAYS AS
    (CASE WHEN collection = 'work_item' AND status = 'open' THEN data->>'assignee' END) STORED;
CREATE INDEX process_states_by_assignee ON postroom.process_states (assignee, id) WHERE assignee IS NOT NULL;
