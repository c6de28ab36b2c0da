-- Recording which app owns each handler
CREATE TABLE postroom.handler_owners (
    name text COLLATE "C" PRIMARY KEY,
    app text NOT NULL
);

-- Format 1 knows the app of an event's handler. Any other name goes to the first app that connects with it.
INSERT INTO postroom.handler_owners
SELECT DISTINCT ON (subscriber) subscriber, app FROM postroom.routing_cursors WHERE subscriber <> ''
ORDER BY subscriber, since, app;

CREATE TABLE postroom.class_shapes (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text COLLATE "C" NOT NULL,
    app text NOT NULL,
    version integer NOT NULL,
    fields text NOT NULL
);
