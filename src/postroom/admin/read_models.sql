-- name: generations
SELECT c.model, c.kind, c.version, c.generation, c.state = 'retired', {is_followed} FROM postroom.read_model_checkpoints c;

-- name: record
INSERT INTO postroom.actions (format, action, subject, actor, done_at) VALUES (2, :action, :model, :actor, {now})

-- name: give_up
-- A projection has one set of tables, so its batch in flight is waited for, and any later one refused.
UPDATE postroom.read_model_checkpoints SET state = 'retired'
WHERE model = :model AND version = :version AND state <> 'retired' AND (state <> 'serving' OR kind = 'projection')

-- name: narrow
DELETE FROM postroom.read_model_events WHERE model = :model AND version = :version AND :declared AND NOT name IN :names

-- name: widen
INSERT INTO postroom.read_model_events (model, version, name)
SELECT :model, :version, name FROM ({names}) AS n WHERE :declared AND :kind = 'projection' ORDER BY name ON CONFLICT DO NOTHING

-- name: begin
INSERT INTO postroom.read_model_checkpoints (model, version, kind) SELECT :model, :version, :kind

-- name: rebuild (sqlite)
{give_up};
{narrow};
{widen};
{begin};
{record};

-- name: rebuild (postgres)
-- The count makes the update come first. A conflict is another rebuild, begun just now.
WITH ended AS ({give_up} RETURNING 1), narrowed AS ({narrow}), widened AS ({widen}),
begun AS ({begin} WHERE (SELECT count(*) FROM ended) >= 0 ON CONFLICT DO NOTHING)
{record};

-- name: retire
UPDATE postroom.read_model_checkpoints SET state = 'retired' WHERE generation IN :generations

-- name: forget (sqlite)
{retire};
{record};

-- name: forget (postgres)
WITH retired AS ({retire}) {record};
