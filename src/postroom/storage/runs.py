"""What a worker reads about a run: the deliveries that one claim holds."""

from collections.abc import Sequence
from operator import itemgetter

from postroom.storage.database import Database
from postroom.storage.queries import load_queries
from postroom.storage.rows import Claim, RunMember, as_list

SQL = load_queries(__name__)

_place = itemgetter(RunMember._fields.index("place"))
# From a member and then the head. It is several times quicker than `_replace`.
_claim_fields = itemgetter(*map((*RunMember._fields, *Claim._fields).index, Claim._fields))


async def read_run(database: Database, worker: str, head: Claim, ids: Sequence[int]) -> list[Claim]:
    """A claim for each of the run's deliveries that the worker still has, in the order of their places."""
    [(rows,)] = await database.fetch(SQL["members"], ids=list(ids), worker=worker, ticket=head.ticket)
    return [Claim._make(_claim_fields((*member, *head))) for member in sorted(as_list(rows), key=_place)]


async def read_keys(database: Database, deliveries: Sequence[int]) -> dict[int, list[str]]:
    """The keys under which they were routed, by delivery."""
    return {id: as_list(keys) for id, keys in await database.fetch(SQL["keys"], ids=list(deliveries))}


async def read_siblings_of(
    database: Database, deliveries: Sequence[int]
) -> dict[int, list[tuple[str, str, bool]]]:
    """As `read_siblings`, by delivery."""
    found: dict[int, list[tuple[str, str, bool]]] = {}
    for id, handler, state, is_later in await database.fetch(SQL["siblings"], ids=list(deliveries)):
        found.setdefault(id, []).append((handler, state, bool(is_later)))
    return found
