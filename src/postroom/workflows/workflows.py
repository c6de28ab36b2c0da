"""Reading and cancelling runs."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, cast

from pydantic_core import from_json

from postroom.engine.attempt import Attempt
from postroom.engine.runtime import Runtime
from postroom.model.codec import codec_for, decode_result
from postroom.model.envelope import check_reason, check_text
from postroom.model.errors import InvalidMessage, NotFound, nearest
from postroom.model.messages import stored_names
from postroom.storage.cancellations import read_message
from postroom.storage.database import Database
from postroom.storage.log import read_messages
from postroom.storage.progress import read_dead_calls, read_unbegun
from postroom.storage.queries import load_queries
from postroom.storage.queue import cancel_timer
from postroom.storage.rows import StoredDocument, StoredMessage
from postroom.wiring.handlers import storable_key
from postroom.wiring.states import check_page
from postroom.workflows import store
from postroom.workflows.declaration import definitions, is_declared, names_of
from postroom.workflows.definition import WorkflowDefinition
from postroom.workflows.history import Head
from postroom.workflows.signals import SIGNAL_PREFIX, StepAddress, notice_name, send_signal, signal_name
from postroom.workflows.step_index import StepRecord, read_step_page

SQL = load_queries(__name__)
STATUSES = (*store.OPEN, *store.FINISHED)

RunStatus = Literal["running", "stuck", "undoing", "completed", "rejected", "cancelled"]
# By the id and the token of a run, the ids of its calls that are dead letters.
DeadCalls = Mapping[tuple[str, str], Sequence[str]]

_SHOWN_DEAD_CALLS = 10
_COMMANDS_PER_READ = 100


@dataclass(frozen=True)
class WorkflowRecord:
    """A run as its last turn left it. Get one from `Workflows.get` or `Workflows.find`."""

    id: str
    """The run's id."""
    status: Literal["running", "stuck", "undoing", "completed", "rejected", "cancelled"]
    """`"stuck"` means that one of its calls, or its own turn, is a dead letter."""
    waiting_for: Sequence[str]
    """In words: its pending calls, and its first ten sleeps, events and answers."""
    calls: Mapping[str, Mapping[str, int]]
    """Its progress by command, as in `{"ImportRow": {"done": 1200, "rejected": 3, "pending": 797}}`."""
    result: Any
    """What a completed run returned: as its declared type if this app has the workflow, else as JSON data."""


class Workflows:
    """Reads and cancels the runs of workflows. Get it as `bus.workflows`.

    A workflow is given as its function or by its name. It needs no worker, and need not be in this app.
    A name that neither the app nor the database knows raises `NotFound`.
    """

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    async def get(self, workflow: Callable[..., Any] | str, id: str) -> WorkflowRecord | None:
        """One run as last committed. It reads no history. `None` if it has not begun, or was pruned."""
        names = names_of(self._runtime.wiring, workflow)
        document = await store.load_head(self._runtime.documents, names, check_text("id", id))
        if document is None:
            await self._require_known(names[0])
        if not (document and document.status in STATUSES):
            return None
        return self._record(document, await self._dead_calls(names) if document.status in store.OPEN else {})

    async def find(
        self,
        workflow: Callable[..., Any] | str,
        *,
        status: str | None = None,
        cursor: str | None = None,
        limit: int = 100,
    ) -> list[WorkflowRecord]:
        """Up to `limit` runs in id order, past the id `cursor`; with `status`, only such ones.

        Its cost follows `limit` and the number of dead letters.
        """
        names, after = names_of(self._runtime.wiring, workflow), check_page(cursor, limit)
        if status is not None and status not in STATUSES:
            raise InvalidMessage(
                f"status must be one of {', '.join(STATUSES)}, not {status!r:.80}."
                f"{nearest(str(status), STATUSES)}"
            )
        documents = self._runtime.documents
        dead = {} if status in store.FINISHED else await self._dead_calls(names)
        found: dict[str, StoredDocument] = {}
        for name in reversed(names):
            if status == "stuck":
                wanted = [(store.collection(name), id) for id, _ in dead if id > after]
                found.update((each.id, each) for each in await documents.get_all(wanted) if each)
            # The open ones come first, or one that finishes meanwhile could be missed.
            for each in STATUSES if status is None else [status]:
                most = limit + len(dead) if status in ("running", "undoing") else limit
                page = await documents.find(store.collection(name), status=each, cursor=after, limit=most)
                found.update((document.id, document) for document in page)
        if not found:
            await self._require_known(names[0])
        records: list[WorkflowRecord] = []
        for id in sorted(found):
            if len(records) < limit and found[id].status in STATUSES:
                record = self._record(found[id], dead)
                records += [record] if status in (None, record.status) else []
        return records

    async def cancel(
        self, workflow: Callable[..., Any] | str, id: str, *, reason: str, actor: str | None = None
    ) -> bool:
        """Ask for a run to be cancelled. Returns `False` if it had ended.

        Calls that have not started are withdrawn, child workflows are cancelled, and running calls are waited
        for. `Cancelled` is then raised once in each live branch, before anything more is sent. If that leaves
        the function, the calls that succeeded are undone, and the command is rejected with the code
        `"cancelled"`. Asking again does nothing until `Cancelled` has been raised, and after that raises it
        again.

        A run whose command is still in line takes its first turn before that. A delayed command is withdrawn,
        if its own id is the run's. Raises `NotFound` if no run has the id, or is on its way to a workflow of
        this app.
        """
        runtime, id, reason = self._runtime, check_text("id", id), check_reason(reason)
        names, options = names_of(runtime.wiring, workflow), {} if actor is None else {"actor": actor}
        document = await store.load_head(runtime.documents, names, id)
        definition = definitions(runtime.wiring).get(names[0])
        may_begin = document is None or (
            document.status not in store.OPEN and bool(definition and definition.again)
        )
        if may_begin and definition and await self._withdraw_delayed(definition, id):
            return True
        is_coming = may_begin and await self._is_on_its_way(names[0], id)
        if may_begin and not is_coming:
            document = await store.load_head(runtime.documents, names, id)  # it may have begun meanwhile
            if document is None:
                await self._require_known(names[0])
                advice = " If its command is still delayed, withdraw that with Bus.cancel."
                raise NotFound(
                    f"No run of {names[0]} has the id {id!r}.{advice if definition and definition.by else ''}"
                )
        if document and document.status not in store.OPEN and not is_coming:
            return False
        outbox, name = runtime.outbox(), store.workflow_of(document) if document else names[0]
        head = Head.read(document.data) if document and not is_coming else None
        address = StepAddress(name, id, step=head.cancellations if head else 0)
        send_signal(outbox, address, "cancel", reason, head.command if head else "", options=options)
        await runtime.commit(outbox.unit)
        return True

    async def _require_known(self, name: str) -> None:
        """Refuses a name that neither this app nor the database has, so that a typo does not pass."""
        runtime = self._runtime
        own = definitions(runtime.wiring)
        if name in own or is_declared(name) or await runtime.documents.find(store.collection(name), limit=1):
            return
        signals = await known_signals(runtime.database)
        if signal_name(name) not in signals:
            known = sorted({*own, *(each.removeprefix(SIGNAL_PREFIX) for each in signals)})
            full = next((each for each in known if each.endswith(f".{name}")), name)
            raise NotFound(f"No workflow is called {name!r}.{nearest(full, known)}")

    async def _withdraw_delayed(self, definition: WorkflowDefinition, id: str) -> bool:
        """Delayed commands have no index by run, so this finds only one whose own id is the run's."""
        database = self._runtime.database
        command = await read_message(database, id)
        found = await read_messages(database, [command.seq]) if command else []
        return any(_begins(definition, each, id) for each in found) and await cancel_timer(database, id)

    async def _is_on_its_way(self, workflow: str, id: str) -> bool:
        """Whether a command that would begin this run is in the log. A signal sent now comes after it."""
        database = self._runtime.database
        if (definition := definitions(self._runtime.wiring).get(workflow)) is None:
            return False
        for cls in definition.commands:
            seqs = await read_unbegun(database, codec_for(cls).stored_name, storable_key(definition.key(id)))
            for start in range(0, len(seqs), _COMMANDS_PER_READ):
                commands = await read_messages(database, seqs[start : start + _COMMANDS_PER_READ])
                if any(_begins(definition, each, id) for each in commands):
                    return True
        return False

    async def _dead_calls(self, names: Sequence[str]) -> DeadCalls:
        dead: dict[tuple[str, str], list[str]] = {}
        for name in names:
            for to, command in await read_dead_calls(self._runtime.database, notice_name(name)):
                dead.setdefault((to[0], to[1]), []).append(command)
        return dead

    def _record(self, document: StoredDocument, dead: DeadCalls) -> WorkflowRecord:
        head, status = Head.read(document.data), cast(RunStatus, document.status)
        waiting_for = head.waiting_for
        if status == "stuck":
            waiting_for = ["a retry of its last turn, which is a dead letter", *waiting_for]
        if status in store.OPEN and (calls := dead.get((document.id, head.run))):
            retries = [f"a retry of the dead letter {id!r}" for id in calls[:_SHOWN_DEAD_CALLS]]
            status, waiting_for = "stuck", [*retries, *waiting_for]
        cls = self._runtime.wiring.types.get(head.command_name)
        result = decode_result(cls, head.result) if cls else from_json(head.result or "null")
        return WorkflowRecord(document.id, status, waiting_for, head.calls, result)


def _begins(definition: WorkflowDefinition, stored: StoredMessage, id: str) -> bool:
    """Whether the message is a command that would begin this run."""
    for cls in definition.commands:
        if stored.name in stored_names(cls):
            with suppress(Exception):  # one that cannot be read begins no run
                command: object = codec_for(cls).decode(stored.payload, stored.version)
                return (definition.id_of_command(command) or stored.id) == id
    return False


async def known_signals(database: Database) -> set[str]:
    """The name of the signal of each workflow that a worker has ever had."""
    bounds = {"prefix": SIGNAL_PREFIX, "past_prefix": SIGNAL_PREFIX[:-1] + "/"}
    return {each for (each,) in await database.fetch(SQL["known"], **bounds)}


def cancel_workflow(attempt: Attempt, workflow: object, id: str, reason: str) -> None:
    """What `Context.cancel_workflow` does."""
    address = StepAddress(names_of(attempt.runtime.wiring, workflow)[0], check_text("id", id))
    send_signal(attempt.outbox, address, "cancel", check_reason(reason))


async def read_steps(runtime: Runtime, workflow: object, id: str) -> list[StepRecord]:
    """A run's whole history in order, for people. It needs no class. Raises NotFound."""
    return (await read_step_page(runtime, names_of(runtime.wiring, workflow), id)).steps
