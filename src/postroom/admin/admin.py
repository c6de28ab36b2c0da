"""The operator's interface to a bus."""

from collections.abc import Mapping

from postroom.admin.dead_letters import list_dead, settle
from postroom.admin.erasure.eraser import Erasure
from postroom.admin.erasure.requests import erase
from postroom.admin.handlers import forget, require_known
from postroom.admin.prune import prune
from postroom.admin.read_models import DeclaredModel, ReadModels
from postroom.admin.records import DeliveryRecord, TracedMessage
from postroom.admin.status import Status, read_status
from postroom.admin.trace import deliveries_of, trace_tree
from postroom.engine.runtime import Runtime
from postroom.model.arguments import check_flag
from postroom.model.durations import Duration, seconds
from postroom.model.envelope import Receipt, check_actor
from postroom.model.errors import InvalidMessage
from postroom.storage.queue import pause_or_resume
from postroom.views.checkpoints import restart
from postroom.wiring.handlers import Handler
from postroom.workflows.abandonment import drop_stranded


class Admin:
    """Looks into a bus and steers it. Get it as `bus.admin`.

    It works through the database, so it needs no worker and is safe beside any number. A change is durable
    on return, and is recorded in the table `actions` with the time and the `actor` given. Every call raises
    `Unavailable` while the database cannot be reached.
    """

    def __init__(
        self,
        runtime: Runtime,
        handlers: Mapping[str, Handler],
        commands: Mapping[str, str],
        models: Mapping[str, DeclaredModel],
    ) -> None:
        self._runtime = runtime
        self._database = runtime.database
        self._handlers = handlers  # this app's, which the database may not have met yet
        self._commands = commands  # the name of each command's handler
        self._models = ReadModels(runtime.database, models)

    async def status(self) -> Status:
        """The backlog, dead letters, read models' lag, workers, timers, processes and unknown names.

        The counts of deliveries and unrouted messages come from one snapshot. It takes about ten reads,
        whose cost grows with the unfinished work and the lag, and not with the log.
        """
        return await read_status(self._database, self._commands)

    async def trace(self, id: Receipt | str) -> list[DeliveryRecord]:
        """Follow a message through all that it led to, and list the deliveries by their place in the log.

        They are read in one snapshot. A message that no worker has routed has none yet. The cost grows with
        all that the message caused, which it holds in memory. Raises `NotFound` for an unknown id.
        """
        return deliveries_of(await self._tree(id))

    async def _tree(self, id: Receipt | str) -> TracedMessage:
        """The trace as a tree, with what each part waits for. A timeout of `Bus.wait` quotes it."""
        return await trace_tree(self._database, id)

    async def dead_letters(
        self, *, handler: str | None = None, cursor: str | None = None, limit: int = 100
    ) -> list[DeliveryRecord]:
        """Up to `limit` dead letters, of all handlers or of one, in id order past the id `cursor`.

        For the next page, pass the last record's id. The cost grows with the dead letters at most, and not
        with the log. Raises `NotFound` for a handler that neither this app nor the database knows.
        """
        page = await list_dead(self._database, handler, cursor, limit)
        if handler and not page:  # a misspelt name must not read as "all is well"
            await require_known(self._database, handler, self._handlers)
        return page

    async def retry(self, delivery_id: str, *, actor: str | None = None, out_of_order: bool = False) -> None:
        """Give a dead letter all of its attempts again, in one commit. A worker runs it afterwards.

        With `hold_keys` it goes on from its place; otherwise it joins the back of its keys' lines. There it
        could overwrite newer data. So if later work on one of its handler's keys is done or in line, this
        raises a `Conflict` that names that work, unless `out_of_order` is true. So it does if later work
        would pass a handler that runs `after` it. Retry the dead letters of one key in order of their ids.

        Raises `NotFound` for an unknown id, and `Conflict` for a delivery that is not a dead letter.
        """
        check_flag(out_of_order, "out_of_order", InvalidMessage)
        await settle(self._runtime, "retry", delivery_id, check_actor(actor), out_of_order=out_of_order)

    async def discard(self, delivery_id: str, *, actor: str | None = None) -> None:
        """End a dead letter for good, in one commit.

        Its keys are freed, and handlers that run `after` it are skipped. A workflow that called it gets
        `Failed`. If it is a run's own turn, and not for an event, that run ends as rejected, with no undo.
        Raises `NotFound` for an unknown id, and `Conflict` for a delivery that is not a dead letter.
        """
        await settle(self._runtime, "discard", delivery_id, check_actor(actor))

    async def pause(self, handler: str, *, actor: str | None = None) -> None:
        """Start no more of a handler's deliveries, on any worker, until `resume`. Running ones finish.

        It takes one commit, and outlasts restarts. The deliveries keep their places, so whatever shares a key
        with one waits too. `handler` is a name from `status`: that of a handler, saga, activity, view or
        projection. Raises `NotFound` if neither this app nor the database knows it.
        """
        await require_known(self._database, handler, self._handlers)
        await pause_or_resume(self._database, "pause", handler, check_actor(actor))

    async def resume(self, handler: str, *, actor: str | None = None) -> None:
        """Let a paused handler go on, in order. Resuming one that is not paused changes nothing.

        A view or projection that has stopped at an error tries again at once. It takes two commits at most.
        Raises `NotFound` for a name that neither this app nor the database knows.
        """
        actor = check_actor(actor)
        await require_known(self._database, handler, self._handlers)
        await restart(self._database, handler)
        await pause_or_resume(self._database, "resume", handler, actor)

    async def forget(self, handler: str, *, actor: str | None = None) -> None:
        """Drop a removed handler: its deliveries are discarded, and its place in the log and its pause go.

        Of a handler that this app still has, only the places and deliveries go of messages that it takes
        neither here nor on a live worker. Commands that are not routed yet stay, for whichever handler
        takes them next. It is one write, as large as what is discarded. Of a view or projection, the
        checkpoints and documents go of every version but this app's; a projection's tables stay. Of a
        workflow, the open runs end as rejected, with nothing undone.

        Raises `Conflict` if all of the handler is in use, or a live worker has a removed one, and `NotFound`
        for an unknown name.
        """
        await require_known(self._database, handler, self._handlers)
        if handler in self._handlers or not await self._models.forget(handler, check_actor(actor)):
            await forget(self._runtime, handler, self._handlers.get(handler), check_actor(actor))

    async def rebuild(self, name: str, *, actor: str | None = None) -> None:
        """Have workers build a view or projection again from the start of the log.

        It returns after one commit; the build reads every event that the read model takes.
        A view serves its old documents, and keeps them up to date, until the new ones have caught up.
        `status` shows the progress, and `drain` waits for the end. Raises `NotFound` for an unknown name.
        """
        await self._models.rebuild(name, check_actor(actor))

    async def erase(self, kind: str, *ids: str, actor: str | None = None) -> Erasure:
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
        return await erase(self._runtime, kind, ids, actor, is_dry=False)

    async def prune(self, *, older_than: Duration, actor: str | None = None) -> int:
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
        age, actor = seconds(older_than, "older_than"), check_actor(actor)
        await drop_stranded(self._runtime)
        return await prune(self._database, self._runtime.wiring, age, actor)
