# Written by `make stubs` from the async classes. Do not edit.
from collections.abc import Awaitable, Callable, Generator, Iterable, Mapping
from contextlib import AbstractContextManager
from datetime import datetime
from typing import Any, Self, Unpack, overload

from reactivex import Observable

from postroom.admin.erasure.eraser import Erasure
from postroom.admin.records import DeliveryRecord
from postroom.admin.status import Status
from postroom.blocking.connection import SyncConnection
from postroom.bus import R
from postroom.items.records import WorkItem
from postroom.model.actors import Actor
from postroom.model.durations import Duration
from postroom.model.envelope import Change, Outcome, Receipt, SendOptions
from postroom.model.messages import Command, Event, Message
from postroom.sagas.instances import S, SagaRecord
from postroom.sagas.saga import Saga
from postroom.schedules.definition import When
from postroom.schedules.schedules import ScheduleRecord
from postroom.slips.records import RoutingSlip, SlipRecord, Step
from postroom.storage.drivers.adapter import Handle
from postroom.streams.aggregate import A, EventSource
from postroom.streams.store import T
from postroom.views.view import V, View
from postroom.wiring.options import Names
from postroom.workflows.workflows import WorkflowRecord

class SyncEventStore:
    """`EventStore` with blocking methods. Get it as `streams` of a `SyncBus`."""

    def load(self, kind: type[A], id: str, *, version: int | None = None, at: datetime | None = None) -> A:
        """Return the aggregate as it is now, or as it was at a `version` or a time.

        It cannot `emit`. An id with no events gives the defaults, at version 0. Raises `NotFound`
        for a version that the stream has not reached. It always reads the end of the stream, and replays the
        events since a snapshot, a page at a time. `at` needs a time zone, and costs a scan of the stream.
        """

    def edit(
        self,
        kind: type[A],
        id: str,
        *,
        expected_version: int | None = None,
        actor: str | None = None,
        using: Handle = None,
    ) -> AbstractContextManager[A, None]:
        """Load an aggregate for an `async with` block, and on exit save what it emitted, all or none.

        It costs one load and one commit, and holds no lock between them. A block that raises, or emits
        nothing, writes nothing. Raises `Conflict` on entry if the stream is not at `expected_version`, and on
        exit if another writer came first. After `Unavailable` on exit the events may have been saved: load
        the stream to see. Raises `ConfigurationError`, and saves nothing, if the block changed a field.

        With `using`, a bus's store loads and saves in the caller's transaction, as `Bus.send` does, and
        `observe` is not told. On SQLite that transaction, once begun, holds the write lock from here on.
        """

    @overload
    def update(
        self, kind: type[A], id: str, change: Callable[[A], Awaitable[T]], *, actor: str | None = None
    ) -> T:
        """Call `change(aggregate)` in an `edit`, and start again whenever another writer came first.

        Returns what `change` returned in the run that was saved. `change` may be async, and must be safe to
        run twice; what it raises is not retried. Between runs it pauses for up to half a second, and then
        takes turns with this store's other updates of the aggregate. There is no limit on the number of runs,
        so use `asyncio.timeout` to set one.
        """

    @overload
    def update(self, kind: type[A], id: str, change: Callable[[A], T], *, actor: str | None = None) -> T:
        """Call `change(aggregate)` in an `edit`, and start again whenever another writer came first.

        Returns what `change` returned in the run that was saved. `change` may be async, and must be safe to
        run twice; what it raises is not retried. Between runs it pauses for up to half a second, and then
        takes turns with this store's other updates of the aggregate. There is no limit on the number of runs,
        so use `asyncio.timeout` to set one.
        """

    def history(self, kind: type[EventSource], id: str) -> list[Change]:
        """Return every event of one aggregate, oldest first, upcast and with its envelope.

        It reads the whole stream into memory. A stream that does not exist gives an empty list.
        """

    def observe(self) -> Observable[Change]:
        """What this object's `edit` and `update` save from now on, after it is saved.

        It shows nothing that is saved with `using`, by a handler or by another store: for those, use
        `Bus.observe`. The saver waits while subscribers run. What one raises is logged, and does not reach
        the saver. The observable completes when the store closes.
        """

class SyncViews:
    """`Views` with blocking methods. Get it as `views` of a `SyncBus`."""

    def get(self, kind: type[V], id: str) -> V | None:
        """Return one document, or None if there is none with this id. It costs one look-up."""

    def find(
        self,
        kind: type[V],
        *,
        where: Mapping[str, Any] | None = None,
        order_by: str | Names = ...,
        cursor: str | None = None,
        limit: int = 100,
    ) -> list[V]:
        """Return up to `limit` documents that match `where`, in the order `order_by` and then by id.

        A key of `where` is a field, and may end in `__gt`, `__gte`, `__lt`, `__lte`, `__ne`, `__in` or
        `__startswith`. Values compare as in Python, and may also be in their JSON form, such as "2030-01-31"
        for a date. `order_by="-total"` sorts downwards. For the next page, give what `Views.cursor` returns,
        or without `order_by` the last id.

        An unknown field or operator, a value of another type than its field and a cursor of another order
        raise `InvalidMessage`. Without one of the view's `indexes` it may read the whole view.
        """

    def cursor(self, last: View, order_by: str | Names) -> str:
        """Return the `cursor` for the page that follows the document `last`. It reads nothing.

        It stays valid if that document changes or goes. It has under 2,000 characters, none of which a URL
        must escape. It is not secret: it holds the document's id and its values of `order_by`.
        """

    def count(self, kind: type[V], *, where: Mapping[str, Any] | None = None) -> int:
        """Return the number of documents that match `where`, which is as for `find`.

        With one of the view's `indexes` it costs its matches. Without, it reads the whole view.
        """

class SyncSagas:
    """`Sagas` with blocking methods. Get it as `sagas` of a `SyncBus`."""

    def get(self, kind: type[S], id: str) -> SagaRecord[S] | None:
        """One instance as last committed, by one read. `None` if it never started, or was pruned."""

    def find(
        self, kind: type[S], *, completed: bool | None = None, cursor: str | None = None, limit: int = 100
    ) -> list[SagaRecord[S]]:
        """Up to `limit` instances in id order, past the id `cursor`; with `completed`, only such ones.

        It makes up to three indexed reads for each name of the saga, so the cost follows `limit` alone.
        """

    def cancel(self, kind: type[Saga], id: str, *, actor: str | None = None) -> None:
        """Finish an instance and withdraw its timeouts, in one commit. It runs no step, and undoes nothing.

        A step that is running commits before this or not at all. If the instance is stuck at a dead letter,
        a second commit discards that. A finished instance is left as it is, and one that never started raises
        `NotFound`.
        """

class SyncSlips:
    """`Slips` with blocking methods. Get it as `slips` of a `SyncBus`."""

    def start(
        self, document: object, slip: RoutingSlip, *, using: Handle = None, **options: Unpack[SendOptions]
    ) -> Receipt:
        """Store a slip and its first step in one commit, durable on return. The receipt's id is the slip's.

        The document is a dataclass, a pydantic model or a dict, of up to 3.875 MiB as JSON. Raises
        `InvalidMessage` if it cannot be stored, and for no routes, a malformed URI or an unknown scheme. With
        `id`, the same document and routes again change nothing, and others raise `Conflict`. With `using` it
        joins the caller's transaction, as `Bus.send` does.
        """

    def get(self, id: Receipt | str) -> SlipRecord | None:
        """Return a slip as last committed, or None if it is unknown or pruned. It costs one or two reads."""

    def find(
        self, *, status: str | None = None, cursor: str | None = None, limit: int = 100
    ) -> list[SlipRecord]:
        """Return up to `limit` slips in id order, past the id `cursor`.

        It reads through an index, with or without `status`, so the cost follows `limit`. A status that is
        none of those of `SlipRecord` raises `InvalidMessage`.
        """

    def revise(
        self, id: SlipRecord | Receipt | str, remaining: Iterable[Step], *, actor: str | None = None
    ) -> None:
        """Replace all routes that are not completed, and withdraw an open work item.

        Give the `SlipRecord` from which you worked out the routes. If the slip has changed since, `Conflict`
        then says how, so that no step runs twice and no other revision is lost. An id revises it as it is.

        The revision is durable on return. It does not wait for a step that is running, and takes effect when
        that attempt ends. It costs one commit for a slip that is held, and a few for any other.

        Raises `NotFound` for an unknown id, and `InvalidMessage` for a wrong route. Raises `Conflict` for a
        slip that is running its completion route, is being undone, has ended or is a step for another
        service.
        """

    def cancel(self, id: Receipt | str, *, reason: str, actor: str | None = None) -> None:
        """Withdraw an open work item and have the done steps undone, without the error route.

        The cancellation is durable on return, and workers then run the undos. A step that is running ends
        first, and is undone too. It costs one commit for a slip that is held, and a few for any other.

        Raises `NotFound` for an unknown id, and `Conflict` for a slip that has completed. For one that has
        failed or is being undone it changes nothing, except that it goes on past an undo whose dead letter
        was discarded.
        """

class SyncWorklist:
    """`Worklist` with blocking methods. Get it as `worklist` of a `SyncBus`."""

    def get(self, id: str, *, visible_to: Actor | None = None) -> WorkItem | None:
        """Return the item while it is open, and otherwise None. It costs two look-ups.

        With `visible_to`, an item that is not assigned to that actor or one of its groups is None too.
        """

    def find(
        self,
        *,
        visible_to: Actor | None = None,
        uri: str | None = None,
        slip_id: str | None = None,
        workflow_id: str | None = None,
        assignee: str | None = None,
        claimed_by: str | None = None,
        cursor: str | None = None,
        limit: int = 100,
    ) -> list[WorkItem]:
        """Return up to `limit` open items that match all that is given, oldest first, past the id `cursor`.

        `visible_to` keeps those that are assigned to that actor or one of its groups. It and `assignee` use
        an index, so other people's items cost nothing. `slip_id` costs one look-up. The other filters read on
        through the items that remain until they have enough.
        """

    def claim(self, id: str, *, actor: str | Actor, force: bool = False) -> None:
        """Keep others from acting on an item until `actor` releases or decides it.

        A claim is optional, and does not expire. Claiming one's own item again changes nothing. With `force`
        it takes the item over from whoever has claimed it.
        """

    def release(self, id: str, *, actor: str | Actor, force: bool = False) -> None:
        """Give up the claim of `actor` or, with `force`, anyone's. Without a claim it changes nothing."""

    def reassign(self, id: str, *, to: str | None, actor: str | Actor) -> None:
        """Give an item to another actor or group or, with None, to the admins alone. It ends any claim.

        The history records it under `actor`. The item keeps its id, its deadline and its `excluded`.
        """

    def complete(
        self, id: str, answer: object = None, *, actor: str | Actor, using: Handle = None
    ) -> Receipt:
        """Close an item with an answer: an instance of its form, or a dict of the form's fields.

        An answer that does not fit raises `InvalidAnswer`, and leaves the item open. One that is accepted is
        durable on return, and counts even if its worker runs after the deadline. The receipt is that of the
        activity's `answered` step, whose outcome is "rejected" if that opens the item again. For a
        workflow it is that of the turn which takes the answer.

        With `using` it joins the caller's transaction, as `Bus.send` does, and locks the item meanwhile.
        """

    def fail(self, id: str, *, reason: str, actor: str | Actor) -> Receipt:
        """Close an item because its work cannot be done. The decision is durable on return.

        A worker then fails the step as "rejected", with this reason, or raises that `Reject` in the workflow.
        The receipt is that of this step.
        """

class SyncSchedules:
    """`Schedules` with blocking methods. Get it as `schedules` of a `SyncBus`."""

    def set(self, name: str, message: Message, *, using: Handle = None, **when: Unpack[When]) -> None:
        """Make or change a schedule at run time, such as one for each customer. It takes `When`.

        Setting the same again changes nothing. A change applies to the due times after it, and ends no pause.
        Raises `InvalidMessage` for a bad message or option, and `Conflict` for a name that is declared. With
        `using` it joins the caller's transaction, as `Bus.send` does.
        """

    def get(self, name: str) -> ScheduleRecord | None:
        """One schedule, by one read. `None` if there is none, as before a worker has had a declared one."""

    def find(self, *, cursor: str | None = None, limit: int = 100) -> list[ScheduleRecord]:
        """Up to `limit` schedules in the order of their names, past the name `cursor`. It is one read."""

    def delete(self, name: str, *, using: Handle = None, actor: str | None = None) -> None:
        """Remove a schedule, if there is one. What it has sent goes on.

        Raises `Conflict` while this app or a live worker declares it. `using` is as for `set`.
        """

    def pause(self, name: str, *, actor: str | None = None) -> None:
        """Send nothing until `resume`, through any restart or change. What it has sent goes on."""

    def resume(self, name: str, *, actor: str | None = None) -> None:
        """Go on from the next due time. Those of the pause count as missed, and none is made up."""

    def trigger(self, name: str, *, actor: str | None = None) -> Receipt:
        """Send its message now, even if it is paused or its last is unfinished. No due time moves.

        The message has the present as its `scheduled_for`, and is the schedule's last from then on.
        """

class SyncWorkflows:
    """`Workflows` with blocking methods. Get it as `workflows` of a `SyncBus`."""

    def get(self, workflow: Callable[..., Any] | str, id: str) -> WorkflowRecord | None:
        """One run as last committed. It reads no history. `None` if it has not begun, or was pruned."""

    def find(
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

    def cancel(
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

class SyncAdmin:
    """`Admin` with blocking methods. Get it as `admin` of a `SyncBus`."""

    def status(self) -> Status:
        """The backlog, dead letters, read models' lag, workers, timers, processes and unknown names.

        The counts of deliveries and unrouted messages come from one snapshot. It takes about ten reads,
        whose cost grows with the unfinished work and the lag, and not with the log.
        """

    def trace(self, id: Receipt | str) -> list[DeliveryRecord]:
        """Follow a message through all that it led to, and list the deliveries by their place in the log.

        They are read in one snapshot. A message that no worker has routed has none yet. The cost grows with
        all that the message caused, which it holds in memory. Raises `NotFound` for an unknown id.
        """

    def dead_letters(
        self, *, handler: str | None = None, cursor: str | None = None, limit: int = 100
    ) -> list[DeliveryRecord]:
        """Up to `limit` dead letters, of all handlers or of one, in id order past the id `cursor`.

        For the next page, pass the last record's id. The cost grows with the dead letters at most, and not
        with the log. Raises `NotFound` for a handler that neither this app nor the database knows.
        """

    def retry(self, delivery_id: str, *, actor: str | None = None, out_of_order: bool = False) -> None:
        """Give a dead letter all of its attempts again, in one commit. A worker runs it afterwards.

        With `hold_keys` it goes on from its place; otherwise it joins the back of its keys' lines. There it
        could overwrite newer data. So if later work on one of its handler's keys is done or in line, this
        raises a `Conflict` that names that work, unless `out_of_order` is true. So it does if later work
        would pass a handler that runs `after` it. Retry the dead letters of one key in order of their ids.

        Raises `NotFound` for an unknown id, and `Conflict` for a delivery that is not a dead letter.
        """

    def discard(self, delivery_id: str, *, actor: str | None = None) -> None:
        """End a dead letter for good, in one commit.

        Its keys are freed, and handlers that run `after` it are skipped. A workflow that called it gets
        `Failed`. If it is a run's own turn, and not for an event, that run ends as rejected, with no undo.
        Raises `NotFound` for an unknown id, and `Conflict` for a delivery that is not a dead letter.
        """

    def pause(self, handler: str, *, actor: str | None = None) -> None:
        """Start no more of a handler's deliveries, on any worker, until `resume`. Running ones finish.

        It takes one commit, and outlasts restarts. The deliveries keep their places, so whatever shares a key
        with one waits too. `handler` is a name from `status`: that of a handler, saga, activity, view or
        projection. Raises `NotFound` if neither this app nor the database knows it.
        """

    def resume(self, handler: str, *, actor: str | None = None) -> None:
        """Let a paused handler go on, in order. Resuming one that is not paused changes nothing.

        A view or projection that has stopped at an error tries again at once. It takes two commits at most.
        Raises `NotFound` for a name that neither this app nor the database knows.
        """

    def forget(self, handler: str, *, actor: str | None = None) -> None:
        """Drop a removed handler: its deliveries are discarded, and its place in the log and its pause go.

        Of a handler that this app still has, only the places and deliveries go of messages that it takes
        neither here nor on a live worker. Commands that are not routed yet stay, for whichever handler
        takes them next. It is one write, as large as what is discarded. Of a view or projection, the
        checkpoints and documents go of every version but this app's; a projection's tables stay. Of a
        workflow, the open runs end as rejected, with nothing undone.

        Raises `Conflict` if all of the handler is in use, or a live worker has a removed one, and `NotFound`
        for an unknown name.
        """

    def rebuild(self, name: str, *, actor: str | None = None) -> None:
        """Have workers build a view or projection again from the start of the log.

        It returns after one commit; the build reads every event that the read model takes.
        A view serves its old documents, and keeps them up to date, until the new ones have caught up.
        `status` shows the progress, and `drain` waits for the end. Raises `NotFound` for an unknown name.
        """

    def erase(self, kind: str, *ids: str, actor: str | None = None) -> Erasure:
        """Replace what is marked `Personal(kind)` of up to 10,000 subjects, wherever it is stored.

        It rewrites in place, drops snapshots and caches in all processes, and strikes the values from error
        texts. Unfinished work keeps the values that it needs, and workers erase those when it ends. Then
        `SubjectErased` is published. Idempotency ids stay used.

        It reads all of postroom's tables three or four times, however many the subjects, in bounded memory.
        On SQLite it then rebuilds the file, and other writers wait for that. It is safe under load, to
        interrupt and to repeat.

        Raises `NotFound` if nothing is marked with this kind, and `ConfigurationError` if a class would
        refuse its erased values.
        """

    def prune(self, *, older_than: Duration, actor: str | None = None) -> int:
        """Remove what finished work has left, and return the number of messages, outcomes and processes.

        A message is finished when it is routed and has no delivery left, dead letters included. Once that is
        `older_than` ago, its outcomes and failed attempts go. So does the message itself if it is a command,
        a transient event, or an event that was cancelled while delayed. An id that a sender chose stays used.
        Other events stay, with the status of their outcomes, so what runs `after` a rejection is skipped.

        Finished sagas, slips and runs of workflows go too, with their histories and work items. Their ids
        stay finished, unless postroom made them. What running work needs stays: the nearest 100 causes of an
        unfinished or recent message, a chain from where an unfinished slip or run began, and the processes
        that a running saga caused and holds the ids of.

        It reads every message once, and writes in small batches. It is safe to interrupt. Workers do it by
        themselves in an `App` with `retention`.
        """

class SyncBus:
    """`Bus` and its parts with blocking methods. Get one from `App.connect_sync` or `App.run_sync`.

    The arguments and guarantees are the same. `async with` becomes `with`, and `async for` becomes `for`.

    Open it in a `with` block, or keep it in a global: then the first call connects, and it closes at exit.
    Threads may share it, and a forked process gets connections of its own.

    It costs a thread, and each call a hop to that thread and back. Ctrl-C
    interrupts a call, and leaves the bus usable.
    """

    streams: SyncEventStore
    "Loads and edits aggregates."
    views: SyncViews
    "Reads the documents of views."
    sagas: SyncSagas
    "Reads and cancels the instances of sagas."
    slips: SyncSlips
    "Starts, reads, revises and cancels routing slips."
    worklist: SyncWorklist
    "Finds and answers the work items of slips and workflows."
    schedules: SyncSchedules
    "Sets, reads, pauses and triggers schedules."
    workflows: SyncWorkflows
    "Reads and cancels the runs of workflows."
    admin: SyncAdmin
    "Shows the status, traces and dead letters, and has the operator's controls."

    def __init__(self, connection: SyncConnection) -> None: ...
    def __enter__(self) -> Self:
        """Connect now. The end of the outermost block closes the bus."""

    def __exit__(self, *exc: object) -> None: ...
    def close(self) -> None:
        """Disconnect. With a worker, it first waits up to 10 seconds for running handlers.

        Calls then raise `Unavailable`, until a new `with`. Closing again does nothing.
        """

    def send(self, command: Command[Any], *, using: Handle = None, **options: Unpack[SendOptions]) -> Receipt:
        """Validate a command and store it. On return it is durable, but need not have run.

        It costs one commit, which sends in flight together share. It takes `SendOptions`. Raises
        `InvalidMessage` for a bad value, `Conflict` for an `id` that has other content, and `Unavailable`
        after 3 seconds of an outage; then it may have been stored, so send it again with the same `id`.

        With `using`, your own `sqlite3`, psycopg or Django connection or SQLAlchemy session to the same
        database, it joins your transaction: it commits or rolls back with that, and is as durable as that.
        """

    def publish(self, event: Event, *, using: Handle = None, **options: Unpack[SendOptions]) -> Receipt:
        """Validate an event and store it, for each of its handlers to get. Otherwise it is as `send`.

        The cost does not grow with the number of handlers, and an event that has none stays in the log too.
        """

    def send_all(
        self,
        messages: Iterable[Message],
        *,
        ids: Iterable[str] | None = None,
        using: Handle = None,
        **options: Unpack[SendOptions],
    ) -> list[Receipt]:
        """Store commands and events in one commit: all or none, in the order given.

        `ids` has an idempotency key for each message. The `SendOptions`, which may be neither `id` nor
        `timer`, apply to every one. It returns a receipt for each, and raises as `send` does. All are in
        memory at once, up to 200 MiB.
        """

    def receive(self, body: bytes, headers: Mapping[str, str], *, actor: str | None = None) -> list[Receipt]:
        """Take in what a `Transport` carried: CloudEvents in binary, structured or batch mode.

        It stores all or none of up to 1,000 events and 5 MiB, and drops duplicates. It trusts the actor that
        an event names, unless you give `actor`. Raises `NotFound` for what is not exposed, `InvalidMessage`,
        `Conflict` for an id that has other content, or `Unavailable` if it should be sent again later.
        """

    def outcome(self, id: Receipt | str) -> Outcome | None:
        """How a message ended, or `None` while it has not. It is one read, and does not wait.

        Raises `NotFound` if the id is unknown, or its outcome was pruned.
        """

    def wait(self, id: Receipt | str, *, downstream: bool = False, timeout: Duration = 30) -> Outcome:
        """A message's outcome, once every handler has finished it or made it a dead letter.

        With `downstream` it also waits for all that the message caused, until views and projections show it,
        but not for timers or people. All waits of a bus share their reads, and outlast outages.

        After `timeout` it raises `TimeoutError`, which says what it was waiting for; the message goes on.
        Raises `NotFound` as `outcome` does, and `ConfigurationError` inside a handler or a projection, where
        it could deadlock.
        """

    def call(self, command: Command[R], *, timeout: Duration = 30, **options: Unpack[SendOptions]) -> R:
        """Send a command, wait for it, and return its handler's result as the declared type.

        Raises `Reject` if the handler did, and `Failed` if it became a dead letter or was cancelled;
        otherwise as `send` and `wait` do. Some worker must be running. After a `TimeoutError` the command
        goes on: give an `id`, and the same call again waits for it and sends nothing new.
        """

    def cancel(self, id: Receipt | str | None = None, *, timer: str | None = None) -> bool:
        """Withdraw a delayed message or slip that is not due yet, for good. Returns whether there was one.

        It is then never delivered, and its outcome is `"cancelled"`. It costs one commit. With `timer` in
        place of the id, it withdraws the command of that name that has not started, due or not.
        """

    def abort(self, id: Receipt | str, *, reason: str = "", actor: str | None = None) -> bool:
        """End an unfinished command, wherever it is. Returns False if it had ended, also as a dead letter.

        After True, nothing of it commits, and its outcome is `"cancelled"`. A running `async def` is
        cancelled within about a second, and a `def` sees `Context.aborted`. Its keys pass on only when its
        code has stopped or its lease has run out. Then `CommandFailed` follows, with `reason` and the code
        `"aborted"`. It costs a read and a commit, and `actor` is recorded as the operator.

        Raises `NotFound` for an unknown id, `InvalidMessage` for an event, and `Conflict` for a slip's step,
        a schedule's timer, or the command of a workflow that has begun, which `Workflows.cancel` ends.
        """

    def drain(self, *, timeout: Duration = ...) -> None:
        """Run handlers in this process until nothing can go on by itself. It suits scripts and tests.

        It waits out retries, limits, `batch_wait` and other workers. It leaves timers, people, dead letters,
        stopped read models, deferred, parked, suspended, paused and unknown work, and what those block, as by
        a limit that a `RetryLater` has closed. A bus without a worker has one for the call.
        It logs a warning, once for each name, of commands and routes that no live worker knows.

        After `timeout` (default: none) it raises `TimeoutError`, which says what is left. Inside a handler or
        a projection it raises `ConfigurationError`.
        """

    def events(self, *kinds: type[Event], cursor: int | None = None) -> Generator[Change]:
        """The log's events of these classes (none: all) in order, past the position `cursor`, then live.

        It never skips or repeats, waits out outages, needs no worker, and ends when the bus closes. A slow
        reader holds one page of about 8 MiB, and no writer waits for it. `cursor=0` is the start of the log.
        Without a cursor it starts at this call, which blocks for one read to fix that moment.

        Reading raises `NotFound` at a position that the log lacks, as after a restore. It raises
        `InvalidMessage` at an event that its class cannot read, and `ConfigurationError` at one that has no
        class here.
        """

    def observe(self, *kinds: type[Event], cursor: int | None = None) -> Observable[Change]:
        """`events` as a reactivex observable. Each subscriber reads for itself, from the same start.

        On a `Bus`, subscribers are called on its event loop, so they must not block. On a `SyncBus`, each has
        a thread of its own, and what it has not taken yet queues in memory.
        """
