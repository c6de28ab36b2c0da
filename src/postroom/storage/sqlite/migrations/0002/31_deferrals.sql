-- Adding the time of a first deferral
ALTER TABLE postroom_deliveries ADD COLUMN deferred_at TEXT;
