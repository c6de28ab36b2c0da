-- Adding the record of early events
ALTER TABLE postroom_outcomes ADD COLUMN early_error TEXT;
CREATE INDEX postroom_outcomes_early ON postroom_outcomes (json_extract(keys, '$[0]')) WHERE early_error IS NOT NULL;
