-- Recording which app owns each handler
CREATE TABLE postroom_handler_owners (
    name TEXT PRIMARY KEY,
    app TEXT NOT NULL
) WITHOUT ROWID;

-- Format 1 knows the app of an event's handler. Any other name goes to the first app that connects with it.
INSERT OR IGNORE INTO postroom_handler_owners
SELECT subscriber, app FROM postroom_routing_cursors WHERE subscriber <> '' ORDER BY since, app;

CREATE TABLE postroom_class_shapes (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    app TEXT NOT NULL,
    version INTEGER NOT NULL,
    fields TEXT NOT NULL
);
