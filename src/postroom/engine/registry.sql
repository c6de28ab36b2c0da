-- name: read
SELECT 0 AS id, name, app, 0, '' FROM postroom.handler_owners WHERE name IN :handlers
UNION ALL
SELECT id, name, app, version, fields FROM postroom.class_shapes WHERE name IN :classes
ORDER BY id;

-- name: claim
-- The order gives all contested names to one of two apps that race. The update only makes a row come back.
INSERT INTO postroom.handler_owners AS o SELECT name, :app FROM ({names}) AS n WHERE true ORDER BY name
ON CONFLICT (name) DO UPDATE SET app = o.app RETURNING name, app;

-- name: shapes (sqlite)
{unpack ClassShape FROM :shapes}

-- name: shapes (postgres)
{unpack ClassShape FROM :shapes::jsonb}

-- name: drop_earlier
DELETE FROM postroom.class_shapes WHERE (name, app, version, fields) IN (SELECT {fields ClassShape} FROM {shapes} AS s)

-- name: add
INSERT INTO postroom.class_shapes ({fields ClassShape}) SELECT {fields ClassShape} FROM {shapes} AS s

-- name: record (sqlite)
{drop_earlier};
{add};

-- name: record (postgres)
WITH dropped AS ({drop_earlier}) {add};

-- name: drop_owner
DELETE FROM postroom.handler_owners WHERE name = :name

-- name: drop_shapes
-- A forgotten view has no documents left, while a forgotten saga keeps its instances.
DELETE FROM postroom.class_shapes WHERE name = :name AND app = '' AND :is_read_model

-- name: release (sqlite)
{drop_owner};
{drop_shapes};

-- name: release (postgres)
WITH dropped AS ({drop_owner}) {drop_shapes};
