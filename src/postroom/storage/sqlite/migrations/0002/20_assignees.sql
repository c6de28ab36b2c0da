-- Indexing work items by their assignee
CREATE INDEX postroom_process_states_by_assignee ON postroom_process_states (json_extract(data, '$.assignee'), id)
WHERE collection = 'work_item' AND status = 'open';
