-- name: members
-- An abort has negated the ticket. That delivery is read too, and its fence then has the run given back.
SELECT {list}({pack RunMember FROM d WITH
    delivery := d.id, routed := d.keys IS NOT NULL, keyed := coalesce({has_keys}, false)})
FROM postroom.deliveries d WHERE id IN :ids AND (claimed_by || '') = :worker AND abs(ticket) = :ticket;

-- name: has_keys (sqlite)
coalesce(d.keys, '[]') <> '[]' OR d.links <> '[]'

-- name: has_keys (postgres)
d.keys || d.links <> '{}'

-- name: keys
SELECT id, keys FROM postroom.deliveries WHERE id IN :ids;

-- name: siblings
-- As `siblings` in progress.sql.
SELECT own.id, d.handler, CASE WHEN d.state = 'dead' AND d.overdue AND d.attempts = 0 THEN 'skipped' ELSE d.state END,
    d.state = 'waiting' AND d.place > own.place
FROM postroom.deliveries own CROSS JOIN postroom.deliveries d WHERE own.id IN :ids AND d.seq = own.seq
UNION ALL
SELECT own.id, o.handler, o.state, false
FROM postroom.deliveries own CROSS JOIN postroom.outcomes o WHERE own.id IN :ids AND o.seq = own.seq
UNION ALL
SELECT own.id, o.handler, o.state, false
FROM postroom.deliveries own CROSS JOIN postroom.pruned_outcomes o WHERE own.id IN :ids AND o.seq = own.seq;
