"""What one domain of an application declares."""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypedDict, TypeVar, Unpack, overload

from postroom.context import Behavior
from postroom.engine.functions import HandlerFunction
from postroom.model.arguments import check_name
from postroom.model.durations import Duration
from postroom.model.errors import ConfigurationError
from postroom.model.messages import Command, Event, Message
from postroom.model.retry import Retry
from postroom.sagas.handler import SagaDeclaration
from postroom.sagas.saga import Saga
from postroom.schedules.definition import When
from postroom.schedules.handler import ScheduleDeclaration
from postroom.slips.activity import Activity, check_activity
from postroom.slips.local import ActivityDeclaration
from postroom.transports.forwarding import Forward
from postroom.transports.schemes import listener
from postroom.views.documents import ViewDeclaration
from postroom.views.projection import Projection, ProjectionDeclaration
from postroom.views.view import View
from postroom.wiring.declarations import Declarations
from postroom.wiring.folds import By
from postroom.wiring.limits import Limit
from postroom.wiring.options import Keys, Names, check_choice, check_names, check_options
from postroom.wiring.providers import Provider
from postroom.wiring.signatures import Signature, spelled
from postroom.workflows.declaration import WorkflowDeclaration, check_workflow_options

F = TypeVar("F", bound=Callable[..., Any])
S = TypeVar("S", bound=Saga)
V = TypeVar("V", bound=View)

_NO_FUNCTION: Any = object()


class RunOptions(TypedDict, total=False):
    """The keyword options of a handler, a saga, an activity or a forward: how its deliveries run.

    A bad one raises `ConfigurationError` at the decorator.
    """

    retry: Retry
    """How often a failed delivery runs before it is a dead letter. Default: `Retry()`."""
    timeout: Duration
    """The longest that one attempt may take. Default: no limit.

    An attempt past it fails, and commits nothing. An `async def` is cancelled, but a `def` cannot be: it runs
    on, and holds its keys until it ends.
    """
    queue: str
    """A name by which a worker can choose what it runs. Keys span all queues. Default: `"default"`."""
    behaviors: Sequence[Behavior]
    """Behaviors for this handler alone, outermost first. They run inside the app's and the module's."""
    hold_keys: bool
    """Whether a dead letter keeps its keys, and so stops their lines until it is retried or discarded.

    Default: `True` for sagas and forwards, and `False` for all else.
    """
    priority: int
    """From -100 to 100. A free slot goes to the highest, which can keep lower ones waiting. Default: 0.

    It never reorders a key's line. A message's own `priority` takes its place.
    """
    fair_by: By
    """A field's name or a quick function of the message, such as for the tenant. Its values take turns.

    So one value's backlog does not delay another's. An activity's reads the document. Messages for which it
    is `None`, and those of a saga that lack the field, share one value. Default: the oldest runs first.
    """
    limits: Sequence[Limit]
    """The limits that must all have room for a delivery to start. Their `by` is read as `fair_by` is."""
    pure: bool
    """A promise that it acts only through its `Context`, as do its behaviors and providers. Default: `False`.

    It may then run on what earlier pure handlers have not committed yet, and commit with them, which makes a
    busy key several times as fast. It may also be run and thrown away. A handler with a database handle
    cannot be pure, and nor can a forward.
    """


class HandlerOptions(RunOptions, total=False):
    """The keyword options of `Module.handler`: `RunOptions`, and a handler's name and place in line."""

    keys: Keys
    """With a key in common, deliveries take turns in the log's order, whichever worker has them.

    Each starts after the one before it has committed, and holds its place in all of its lines while it waits.
    Keys are one namespace for the whole database. The cost follows their number, not the length of a line.
    Default: none.
    """
    after: Names
    """The handlers that must finish the same event first. It costs one more read for each attempt.

    This one waits while one of them is a dead letter, and is skipped if one rejects the event or is
    discarded.
    """
    start: Literal["now", "beginning"]
    """Whether a new handler also gets past events. Default: `"now"`, only those after it first connects."""
    name: str
    """The name under which its progress is stored. Default: `"<module's name>.<function's name>"`."""
    aliases: Names
    """What it was called before, from the oldest name on. It inherits their progress and unfinished work.

    If an event loses one handler and gains another at once, workers suspect a rename and will not start.
    """
    batch: int
    """The most messages for one call and one commit, up to 10,000. The first parameter is then `list[M]`.

    They come in log order, and may share keys. A batch is one start under a limit, and has one priority and
    one value of `fair_by` and of each limit's `by`. For commands with results, return a list in the same
    order. A batch that raises, `Reject` included, is split at no cost in attempts, and the parts run in
    order, until the culprit fails alone. See `Context.of`.
    """
    batch_wait: Duration
    """A batch that is not full starts once its oldest message has waited this long. Default: 0."""


_ACTIVITY_OPTIONS = (*RunOptions.__annotations__, "keys", "aliases")
_FORWARD_OPTIONS = [name for name in HandlerOptions.__annotations__ if name not in ("batch", "batch_wait")]


class Module:
    """One domain's handlers, sagas, read models and providers. `App.include` adds it to an app.

    Declaring does no I/O. A bad argument raises `ConfigurationError` at once, and other mistakes are raised
    together when the app connects. A bus that is open does not see what is declared later.
    """

    def __init__(self, name: str) -> None:
        self._declared = Declarations(check_name(name, f"The name of {type(self).__name__}"))
        self._declared.home = top_level_caller()
        self._is_included = False  # in any app

    @property
    def name(self) -> str:
        """The first part of its handlers' default names, under which their progress is stored."""
        return self._declared.name

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r})"

    @overload
    def handler(self, function: F, /) -> F: ...
    @overload
    def handler(self, /, **options: Unpack[HandlerOptions]) -> Callable[[F], F]: ...
    def handler(self, function: Any = _NO_FUNCTION, /, **options: Any) -> Any:
        """Register a handler, and return the function unchanged. It takes `HandlerOptions`.

        An `async def` runs on the worker's event loop, and a `def` in a thread. It gets the message first,
        and handles what that parameter is annotated with: one class, a union, or a base class of events. Each
        further annotation asks for something: the `Context`, a type given to `provide`, or a database handle
        (a `sqlite3`, psycopg or Django connection, or a SQLAlchemy session).

        A command has exactly one handler, and what that returns is its result. An event has any number, each
        retried on its own. A handler may run more than once, but what it does through its `Context` and its
        handle commits once. Deliveries share commits, but on PostgreSQL one with a handle commits alone.
        """
        checked = check_options(options, HandlerOptions.__annotations__)

        def register(function: F) -> F:
            if isinstance(function, type) or not callable(function):
                raise ConfigurationError(
                    f"handler takes a function, not {function!r:.80}. Name the message in the annotation "
                    "of its first parameter, and give options by keyword."
                )
            self._declared.handlers.append(HandlerFunction(Signature(function), checked))
            return function

        return register if function is _NO_FUNCTION else register(function)

    @overload
    def saga(self, cls: type[S], /) -> type[S]: ...
    @overload
    def saga(self, /, **options: Unpack[RunOptions]) -> Callable[[type[S]], type[S]]: ...
    def saga(self, cls: Any = _NO_FUNCTION, /, **options: Any) -> Any:
        """Register a `Saga`, and return the class unchanged. It takes `RunOptions`.

        All its steps are one handler, which goes by the saga's stored name. `hold_keys` defaults to `True`,
        so a dead letter stops its instance until it is retried or discarded. A new saga gets only the events
        that are published after its app first connects with it.
        """
        checked = check_options(options, RunOptions.__annotations__)

        def register(cls: type[S]) -> type[S]:
            self._declared.handlers.append(SagaDeclaration(cls, checked))
            self._declared.states.append(cls)
            return cls

        return register if cls is _NO_FUNCTION else register(cls)

    @overload
    def workflow(self, function: F, /) -> F: ...
    @overload
    def workflow(
        self,
        /,
        *,
        by: By | None = None,
        receives: Mapping[Any, By] = ...,
        wait: Duration | None = None,
        unread: Literal["fail", "drop"] = "fail",
        again: bool = False,
        version: int = 1,
        name: str = ...,
        aliases: Names = (),
        retry: Retry = ...,
        queue: str = ...,
        priority: int = 0,
        fair_by: By = ...,
        behaviors: Sequence[Behavior] = (),
    ) -> Callable[[F], F]: ...
    def workflow(self, function: Any = _NO_FUNCTION, /, **options: Any) -> Any:
        """Register an `async def` of a command and a `Flow` as a workflow, and return it unchanged.

        It is that command's handler, and what it returns or raises is the outcome, however much later. It
        is replayed from its history, so it may await only what the flow gives, and coroutines made of that.
        A replay that asks for other steps stops as a dead letter. So does a bug, which undoes nothing.

        A run's id is `by` of the command, or else the command's id. A second command for an id is rejected
        with the code `"workflow_running"` or, unless `again=True`, `"workflow_finished"`.

        `receives` maps classes of events to their `by`. One that comes before its run is treated as a
        saga's is, `wait` included. A run ends only after its calls have. A failure that it never awaited, or
        an event that it never received (unless `unread="drop"`), is then a dead letter that blocks nothing.

        A run keeps the `version` at which it began, and waits for a worker that has at least that. The other
        options are a handler's, and hold for each turn, which is pure and costs one read and one write.
        """
        checked = check_workflow_options(options)

        def register(function: F) -> F:
            if isinstance(function, type) or not callable(function):
                raise ConfigurationError(
                    f"workflow takes an async function, not {function!r:.80}. Give options by keyword."
                )
            self._declared.handlers.append(WorkflowDeclaration(Signature(function), self.name, checked))
            return function

        return register if function is _NO_FUNCTION else register(function)

    def view(self, cls: type[V], /) -> type[V]:
        """Register a `View`, and return the class unchanged.

        Workers of the default queue build it from the start of the log, and then keep it up to date.
        """
        self._declared.services.append(ViewDeclaration(cls))
        self._declared.states.append(cls)
        return cls

    def projection(self, name: str) -> Projection:
        """Register a read model in your own tables, and return it to add functions to. See `Projection`.

        Its checkpoint is stored under `name`. Workers of the default queue build it from the start of the
        log.
        """
        projection = Projection(name)
        self._declared.services.append(ProjectionDeclaration(projection))
        return projection

    def activity(
        self, uri: str, *, keys: Keys = (), aliases: Names = (), **options: Unpack[RunOptions]
    ) -> Callable[[Callable[..., Any]], Activity]:
        """Register a function as the step of routing slips at an `app://` URI. See `Activity`.

        It is a handler that goes by its URI. `keys` are worked out from the document, and `aliases` are
        former URIs. The `RunOptions` also hold for its `answered` and `undo` functions.
        """
        own, checked = check_activity(uri, {**options, "keys": keys, "aliases": aliases}, _ACTIVITY_OPTIONS)

        def register(function: Callable[..., Any]) -> Activity:
            activity = Activity(own, function, checked)
            self._declared.handlers.append(ActivityDeclaration(activity))
            return activity

        return register

    def forward(
        self,
        kind: type[Message],
        *,
        to: str | Callable[[Any], str],
        until: Literal["accepted", "done"] | None = None,
        **options: Unpack[HandlerOptions],
    ) -> None:
        """Send each `kind` on with its id unchanged. `to` is an address, or a function that picks one.

        It travels at least once, and the other side stores it once. With `until="accepted"` the delivery ends
        there. With `"done"` it waits, holding its keys and using no attempt, and ends as the remote handler
        did; commands sent over HTTP do so by default. A computed address costs a command one more commit.

        By default the handler is called `"<module's name>.forward.<stored name>"`, retries for about 20
        minutes, and has `hold_keys=True`. It takes no `batch`, and cannot be `pure`.
        """
        checked = check_options(options, _FORWARD_OPTIONS)
        self._declared.handlers.append(Forward(kind, to, until, checked))

    def schedule(self, name: str, message: Message, **when: Unpack[When]) -> None:
        """Send a command or an event at each due time, once however many workers run. It takes `When`.

        It begins when a worker of the default queue first has it, and runs while one does. In a rolling
        deploy the definition of the live worker that started last holds, and a change applies only forwards.
        Its progress is stored under `name`, which must be unique in the app.
        """
        self._declared.handlers.append(ScheduleDeclaration(name, message, when))

    def expose(self, *what: type[Message] | Activity, senders: Names | None = None) -> None:
        """Accept these messages and activities from outside. A class of events includes its subclasses.

        Nothing else is accepted from HTTP, a broker, a folder or `Bus.receive`.

        `senders` are the actors and groups who may send them over HTTP, besides admins. Without it any actor
        may send a command, and only admins an event or a step. Lists given for the same thing add up.
        """
        names = None if senders is None else check_names(senders, "senders")
        for each in what:
            if isinstance(each, Activity):
                self._declared.exposed_activities.append(each.uri)
            elif (
                isinstance(each, type) and issubclass(each, Command | Event) and each not in (Command, Event)
            ):
                self._declared.exposed.append(each)
            else:
                raise ConfigurationError(
                    f"expose takes your own classes of commands and events, and activities, not {each!r:.80}."
                )
            if names is not None:
                self._declared.senders.append((each.uri if isinstance(each, Activity) else each, names))

    def listen(self, url: str) -> None:
        """Have workers take in exposed messages from an `amqp://` queue or a `file://` folder.

        A message leaves its source only after it is committed here, and one that comes again is dropped.
        Workers of the default queue listen; the test harness does not.
        """
        self._declared.services.append(listener(url))

    def behavior(self, function: F, /) -> F:
        """Wrap every attempt of this module's handlers, saga steps and activities. Returns the function.

        It is an `async def behavior(call, call_next)` that gets a `Call`, and usually returns `await
        call_next()`. What it returns or raises is the attempt's outcome; the commit comes after it. The first
        added is outermost, and an app's go around those of all its modules.
        """
        if not callable(function):
            raise ConfigurationError(f"behavior takes an async function, not {function!r:.80}.")
        self._declared.behaviors.append(function)
        return function

    def provide(
        self,
        kind: Callable[..., object],
        factory: Callable[..., Any],
        *,
        scope: Literal["call", "app"] = "call",
    ) -> None:
        """Fill parameters annotated with `kind`, a class or a protocol, from `factory`.

        The factory is a `def` (run in a thread) or an `async def`, and its own parameters are filled by type.
        With `scope="call"` it runs for each call of a handler that needs it; with `"app"` once for each bus,
        when first needed. A generator yields the value and is resumed when the scope ends: for a call that is
        before the commit, with the handler's exception if there is one.

        A module's own provider comes first, then the app's, then that of the only other module that has one.
        """
        if not _is_annotation(kind):
            raise ConfigurationError(f"provide takes a class or protocol first, not {kind!r:.80}.")
        if not callable(factory):
            raise ConfigurationError(
                f"The factory of {spelled(kind)} must be callable, not a {type(factory).__name__}. "
                f"For a ready value, write provide({spelled(kind)}, lambda: value)."
            )
        check_choice(scope, "scope", ("call", "app"))
        self._declared.providers.append(Provider(kind, Signature(factory), scope))


def top_level_caller() -> str | None:
    """For a constructor: the name of the Python module that called it, or None if a function did."""
    frame = sys._getframe(2)
    return frame.f_globals.get("__name__") if frame.f_code.co_name == "<module>" else None


def _is_annotation(kind: object) -> bool:
    return isinstance(kind, type) or any(
        hasattr(kind, mark) for mark in ("__origin__", "__supertype__", "__value__")
    )
