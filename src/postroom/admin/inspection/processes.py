"""What the status, traces and operators' pages say about sagas and slips."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from postroom.admin.inspection.waits import for_person
from postroom.admin.records import SlipStep, Wait
from postroom.engine.runtime import Runtime
from postroom.model.envelope import Envelope
from postroom.model.errors import NotFound
from postroom.sagas.instances import collection
from postroom.slips.moving.state import SlipState
from postroom.slips.moving.store import SLIPS, load_slip, read_state
from postroom.slips.performing.running import slip_id
from postroom.storage.database import Database
from postroom.storage.documents import Documents
from postroom.storage.queries import load_queries

SQL = load_queries(__name__)
UNFINISHED = ("running", "held", "undoing", "stuck")
_SAGA_KEY = "postroom:saga:"


async def count_unfinished(database: Database) -> tuple[dict[str, int], dict[str, int]]:
    """Running sagas by name, and unfinished slips by status."""
    rows = await database.scan(SQL["unfinished"], statuses=list(UNFINISHED))
    prefix = collection("")
    sagas = {name.removeprefix(prefix): count for name, _, count in rows if name.startswith(prefix)}
    slips = {status: count for name, status, count in rows if name == SLIPS}
    return dict(sorted(sagas.items())), {status: slips[status] for status in UNFINISHED if status in slips}


async def read_slip(runtime: Runtime, id: str) -> SlipState:
    if found := await load_slip(runtime, slip_id(id)):
        return found[1]
    raise NotFound(f"No slip has the id {id!r}. It was never started in this database, or it was pruned.")


def step_of(envelope: Envelope, content: Mapping[str, Any]) -> SlipStep | None:
    """None for a message that is not a slip's, or was pruned."""
    if "://" in envelope.name and content.keys() >= {"task", "slip_id"}:
        return SlipStep(content["slip_id"] or envelope.id, content["task"])
    return None


def instance_of(keys: Sequence[str]) -> str | None:
    """The id of the saga instance that a delivery with these keys is for."""
    own = (key.removeprefix(_SAGA_KEY) for key in keys if key.startswith(_SAGA_KEY))
    return next((key.partition(":")[2] for key in own), None)


async def slip_waits(database: Database, ids: Iterable[str]) -> dict[str, Wait]:
    """Why slips stand still where no delivery says so, by the id of the last step of each."""
    wanted = [(SLIPS, id) for id in ids]
    waits = {}
    for row in await Documents(database).get_all(wanted) if wanted else ():
        if row and row.status in ("held", "stuck"):
            state = read_state(row.data)
            item = state.work_item()
            waits[state.cause] = for_person(item) if item else Wait("stuck", "its slip is stuck here")
    return waits
