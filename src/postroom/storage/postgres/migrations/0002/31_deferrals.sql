-- Adding the time of a first deferral
ALTER TABLE postroom.deliveries ADD COLUMN deferred_at timestamptz;
