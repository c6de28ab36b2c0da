"""Reads a flowchart with its present counts, and the messages behind each node and count."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from pydantic_core import from_json

from postroom.admin import messages, status
from postroom.admin.flowchart.chart import MESSAGE_KINDS, Badge, Chart, Node, Work, WorkState
from postroom.admin.flowchart.draft import Causation, Draft
from postroom.admin.processes import UNFINISHED
from postroom.admin.status import Status
from postroom.engine.runtime import Runtime
from postroom.items.records import WORKFLOW_URI
from postroom.items.store import ITEMS
from postroom.schedules.store import SCHEDULES, id_prefix, read_state
from postroom.slips.state import SlipState, is_remote_step
from postroom.slips.store import SLIPS, whole_slips
from postroom.storage.database import Database
from postroom.storage.queries import load_queries
from postroom.storage.rows import Row
from postroom.wiring.wiring import Wiring

SQL = load_queries(__name__)
WINDOW = 2000  # messages that one page looks through for a node that has only some of a name
_SAMPLE = 25_000  # of the latest messages, shared among the app's names
_LEAST_OF_A_NAME, _MOST_OF_A_NAME = 50, 500
_SLIPS_BY_STATUS = 10
_SLIPS_BY_STEP = 3
_SCHEDULES = 200
_MOST_SCHEDULES_OF_A_MESSAGE = 3  # of those set at run time; past this, one node stands for them


async def read_chart(runtime: Runtime, present: Status) -> Chart:
    """The app's chart with its present counts.

    The cost follows the names and the backlog, and not the log.
    """
    database, draft = runtime.database, Draft(runtime.wiring)
    sample = min(max(_SAMPLE // len(runtime.wiring.types), _LEAST_OF_A_NAME), _MOST_OF_A_NAME)
    for row in sorted(map(tuple, await database.scan(SQL["causation"], sample=sample))):
        draft.observe(Causation(*row))
    for slip in await _sample_slips(runtime):
        draft.expect_slip(slip)
    draft.expect_from_code()
    await _add_schedules(runtime, draft, present)

    rows = await database.scan(status.SQL["count_node_work"], steps=_step_names(runtime.wiring))
    for state, handler, name, undoes, count in sorted(map(tuple, rows)):
        if node := draft.counter_of(handler, name, undoes=undoes):
            node.work[Work(state, handler, name, bool(undoes))] = count
    await _count_work_items(database, draft)
    _mark(draft, present)
    return draft.finish()


def _step_names(wiring: Wiring) -> list[str]:
    return [name for name in wiring.routes if name.startswith("app://") or is_remote_step(name)]


async def _sample_slips(runtime: Runtime) -> list[SlipState]:
    """Some unfinished slips of each status, and those of each activity's latest steps.

    The second finds a rare kind of slip among many of a common one.
    """
    documents, names = runtime.documents, _step_names(runtime.wiring)
    steps = await runtime.database.scan(SQL["latest_steps"], names=names, sample=_SLIPS_BY_STEP)
    ids = {from_json(start, allow_partial=True).get("slip_id") or id for id, start in steps}
    rows = list(await documents.get_all([(SLIPS, id) for id in ids])) if ids else []
    for each in UNFINISHED:
        rows += await documents.find(SLIPS, status=each, limit=_SLIPS_BY_STATUS)
    slips = await whole_slips(documents, {row.id: row for row in rows if row}.values())
    # In the order of their routes, so that the chart keeps its layout as slips come and go.
    return sorted((each.state for each in slips), key=lambda slip: [route.uri for route in slip.routes])


async def _add_schedules(runtime: Runtime, draft: Draft, present: Status) -> None:
    """Adds the schedules that were set at run time, and marks all that are paused or stalled."""
    prefix, documents = id_prefix(runtime), runtime.documents
    wanted = [prefix + name for name in draft.schedules]
    wanted += [id for id in present.stalled_schedules if id.startswith(prefix)]
    rows = [*await documents.find(SCHEDULES, cursor=prefix, limit=_SCHEDULES)]
    rows += filter(None, await documents.get_all([(SCHEDULES, id) for id in wanted]) if wanted else ())
    states = {row.id: read_state(row.data) for row in rows if row.id.startswith(prefix)}
    set_later = Counter(each.definition.message for each in states.values() if each.declarers is None)
    for id, state in states.items():
        name = id.removeprefix(prefix)
        node, is_many = draft.schedules.get(name), False
        if node is None and state.declarers is None:
            is_many = set_later[state.definition.message] > _MOST_SCHEDULES_OF_A_MESSAGE
            node = draft.add_schedule(None if is_many else name, state.definition, runtime.wiring.app)
        if node and id in present.stalled_schedules:
            node.marks = [Badge("stalled")]
        elif node and state.paused and not is_many:
            node.marks = [Badge("paused")]


async def _count_work_items(database: Database, draft: Draft) -> None:
    """The worklist takes an activity's former URIs for its present one, but not a workflow's."""
    counts: Counter[tuple[Node, str]] = Counter()
    for uri, count in await database.scan(SQL["work_items"], items=ITEMS):
        if node := draft.consumer(uri.removeprefix(WORKFLOW_URI), uri):
            counts[node, uri if node.kind == "workflow" else node.name] += count
    for (node, uri), count in counts.items():
        node.marks.append(Badge("to do", count, uri))


def _mark(draft: Draft, present: Status) -> None:
    for handler in present.handlers:
        if handler.paused and (node := draft.entries.get(handler.name)) and node.kind != "view":
            node.marks.append(Badge("paused"))
    stuck: Counter[Node] = Counter()
    for name, runs in present.workflows.items():
        if node := draft.consumer(name, ""):
            stuck[node] += runs.get("stuck", 0)
    for node, count in (+stuck).items():
        node.marks.append(Badge("stuck", count))
    for name, model in _newest_models(present).items():
        if node := draft.entries.get(name):
            node.marks += [Badge("behind", model.lag)] * bool(model.lag)
            node.marks += [Badge("stopped")] * bool(model.error) + [Badge("paused")] * model.paused


def _newest_models(present: Status) -> dict[str, status.ReadModelStatus]:
    return {model.name: model for model in present.read_models}


class NodePage(NamedTuple):
    ids: list[str]  # of messages
    cursor: int | None  # where the next page starts


async def list_work(runtime: Runtime, node: Node, state: WorkState, after: int, limit: int) -> NodePage:
    """The messages that a node counts in a state, the oldest first."""
    groups = [
        f"{'undo' * each.undoes} {handler} {each.message}"
        for each in node.work
        # A command that was counted as unrouted may have its delivery by now.
        for handler in {
            each.handler,
            *(h.name for h in runtime.wiring.routes.get(each.message, ()) if not each.handler),
        }
    ]
    rows = await runtime.database.scan(
        status.SQL["list_node_work"],
        steps=_step_names(runtime.wiring),
        state=state,
        groups=groups,
        after=after,
        limit=limit + 1,
    )
    return _page(rows, limit)


async def list_lag(database: Database, node: Node, present: Status, after: int, limit: int) -> NodePage:
    """The events that a view has yet to apply, the oldest first."""
    if (model := _newest_models(present).get(node.name)) is None:
        return NodePage([], None)
    rows: list[Row] = []
    for name in node.messages:
        rows += await database.scan(
            SQL["unapplied"], name=name, after=max(after, model.position), limit=limit + 1
        )
    return _page(sorted(rows, key=tuple), limit)


async def list_messages(database: Database, node: Node, before: int | None, limit: int) -> NodePage:
    """The messages that a node stands for, the newest first.

    Failures and steps share their names with other nodes' messages. A page of those is picked from the next
    WINDOW, and so may be short although another follows.
    """
    is_shared = node.role == "failure" or node.kind not in MESSAGE_KINDS
    size = WINDOW if is_shared else limit
    rows: list[Row] = []
    for name in node.messages:
        rows += await database.scan(messages.SQL["name"], text=name, before=before or 2**62, limit=size + 1)
    rows.sort(key=tuple, reverse=True)
    window = _page(rows, size)
    if not (is_shared and rows):
        return window
    own = {
        id
        for id, undoes, cause in await database.scan(SQL["details"], ids=window.ids)
        if (cause in node.commands if node.commands else bool(undoes) == (node.role == "undo"))
    }
    ids, cursor = _page([row for row in rows if row[1] in own], limit)
    return NodePage(ids, cursor or window.cursor)


def _page(rows: Sequence[Row], limit: int) -> NodePage:
    """The first of these pairs of a rank and an id."""
    return NodePage([id for _, id in rows[:limit]], rows[limit - 1][0] if rows[limit:] else None)
