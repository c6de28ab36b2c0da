-- Adding the record of early events
ALTER TABLE postroom.outcomes ADD COLUMN early_error text;
CREATE INDEX outcomes_early ON postroom.outcomes ((keys[1])) WHERE early_error IS NOT NULL;
