"""Triggers that copy what pruning deletes into tables of the run's own, so that the checks still see it."""

from typing import NamedTuple


class Copy(NamedTuple):
    columns: dict  # with their types
    condition: str  # on the row OLD; it leaves out what the engine itself deletes


_COPIES = {
    "messages": Copy(
        dict.fromkeys(["id", "name", "payload", "stream"], "text")
        | dict.fromkeys(["seq", "stream_version"], "bigint"),
        "OLD.payload IS NOT NULL",
    ),
    # A command that is cancelled before it is routed leaves the log.
    "log": Copy(
        {"position": "bigint", "seq": "bigint"},
        "OLD.position <= (SELECT max(position) FROM postroom.routing_cursors WHERE name = OLD.name)",
    ),
    # A skipped delivery comes back if it was only early.
    "outcomes": Copy(
        dict.fromkeys(["seq", "delivery"], "bigint")
        | dict.fromkeys(["handler", "state", "code", "result"], "text"),
        "OLD.early_error IS NULL AND coalesce(substr(OLD.error, 1, 13), '') <> 'It runs after'",
    ),
    "failures": Copy({"error": "text"}, "true"),
}
TABLES = [
    f"CREATE TABLE pruned_{table} ({', '.join(map(' '.join, copy.columns.items()))})"
    for table, copy in _COPIES.items()
]
TABLES.append("CREATE INDEX pruned_messages_by_seq ON pruned_messages (seq)")


def _values(table, prefix=""):
    """Numbers are not cast, since SQLite would then use no index to join by them."""
    return ", ".join(
        f"CAST({prefix}{name} AS text)" if kind == "text" else prefix + name
        for name, kind in _COPIES[table].columns.items()
    )


def whole(table):
    """A subquery for postroom's table as it would be without pruning."""
    kept = " WHERE payload IS NOT NULL" * (table == "messages")
    return f"(SELECT * FROM pruned_{table} UNION ALL SELECT {_values(table)} FROM postroom.{table}{kept})"


def keep_copies(store):
    triggers = [(table, "DELETE", copy.condition) for table, copy in _COPIES.items()]
    triggers.append(("messages", "UPDATE OF payload", "OLD.payload IS NOT NULL AND NEW.payload IS NULL"))
    for number, (table, change, condition) in enumerate(triggers):
        start = f"CREATE TRIGGER keep_{number} AFTER {change} ON postroom.{table} FOR EACH ROW"
        owner = "public." * (store.name == "postgres")
        body = f"BEGIN INSERT INTO {owner}pruned_{table} SELECT {_values(table, 'OLD.')} WHERE {condition};"
        if store.name == "sqlite":
            store.rows(f"{start} {body} END")
        else:
            function, source = f"keep_{number}()", f"$$ {body} RETURN NULL; END $$"
            store.rows(f"CREATE FUNCTION {function} RETURNS trigger LANGUAGE plpgsql AS {source}")
            store.rows(f"{start} EXECUTE FUNCTION {function}")


def count(store):
    return store.rows("SELECT count(*) FROM pruned_outcomes")[0][0]
