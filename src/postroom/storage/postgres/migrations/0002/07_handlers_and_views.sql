-- Recording each handler's app, and scheduling a rebuild of each view

-- Format 1 knows the app of an event's handler. Any other name goes to the first app that connects with it.
INSERT INTO postroom.handler_owners
SELECT DISTINCT ON (subscriber) subscriber, app FROM postroom.routing_cursors WHERE subscriber <> ''
ORDER BY subscriber, since, app;

-- A view of format 1 may have gained a method after its events, and nothing records that. So each gets
-- a new generation. One that is being built first leaves that state, which only one generation may have.
UPDATE postroom.read_model_checkpoints SET state = 'restarting' WHERE kind = 'view' AND state = 'building';
INSERT INTO postroom.read_model_checkpoints (model, version, kind)
SELECT DISTINCT model, version, kind FROM postroom.read_model_checkpoints
WHERE kind = 'view' AND state IN ('restarting', 'serving') ON CONFLICT DO NOTHING;
UPDATE postroom.read_model_checkpoints SET state = 'retired' WHERE state = 'restarting';
