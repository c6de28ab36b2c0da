"""The built-in handlers that slips need besides activities."""

from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from postroom.engine.attempt import Attempt, HandlerStep
from postroom.engine.errors import Skip
from postroom.engine.functions import FunctionStep
from postroom.model.envelope import looks_generated
from postroom.model.errors import ConfigurationError, Conflict, NotFound, Reject
from postroom.model.messages import stored_name
from postroom.model.retry import Retry
from postroom.slips.local import ActivityDeclaration
from postroom.slips.remote_client import RemoteRouteStep, take_reply_event, withdraw
from postroom.slips.remote_server import send_reply, take_step, take_undo
from postroom.slips.remote_wire import REPLY, STEP, UNDO
from postroom.slips.requests import cancel
from postroom.slips.state import (
    REMOTE_STEP,
    CancelSlip,
    SendReply,
    StepCommand,
    WithdrawStep,
    class_in_app,
    is_slip_step,
)
from postroom.storage.progress import read_what_is_left
from postroom.wiring.declarations import Declarations
from postroom.wiring.handlers import Handler, namespace
from postroom.wiring.injection import Injector
from postroom.wiring.signatures import Signature

_TIMEOUT = 300.0  # for a transport that has none of its own
_LONG_RETRY = Retry(300, factor=2)  # about a day: nothing else would send it again
_signature = cache(Signature)


def slip_modules(app_names: tuple[str, ...], modules: Sequence[Declarations]) -> list[Declarations]:
    """Every app gets these, as a slip of remote routes needs no declaration."""
    activities = [
        each.activity for m in modules for each in m.handlers if isinstance(each, ActivityDeclaration)
    ]
    uris = Counter(uri for each in activities for uri in (each.uri, *each._options["aliases"]))
    if shared := [uri for uri, count in uris.items() if count > 1]:
        raise ConfigurationError(
            f"Several activities have the URI or alias {' and '.join(map(repr, shared))}. Give each its own."
        )
    own = Declarations("postroom.slips", intakes={STEP: take_step, UNDO: take_undo, REPLY: take_reply_event})
    own.is_built_in = True
    # What uses an app's transports is stored under its name. Format 1 left commands that name no app.
    apps = dict.fromkeys([*(namespace((name,)) for name in app_names), ""])
    steps = tuple(class_in_app(StepCommand, REMOTE_STEP, app) for app in apps)
    own.handlers += [
        _built_in(CancelSlip, _cancel),
        _BuiltIn(
            Handler(REMOTE_STEP, (), steps, RemoteRouteStep, timeout=_TIMEOUT),
            _signature(RemoteRouteStep.run),
        ),
        _built_in(WithdrawStep, withdraw, apps, retry=_LONG_RETRY, timeout=_TIMEOUT),
    ]
    if any(each.exposed_activities for each in modules):
        own.handlers.append(_built_in(SendReply, send_reply, apps, retry=_LONG_RETRY, timeout=_TIMEOUT))
    return [own]


async def _cancel(command: CancelSlip, attempt: Attempt) -> None:
    """Cancel a slip as an operator would, in commits of its own. A repeat changes nothing."""
    try:
        await cancel(attempt.runtime, command.slip_id, command.reason, attempt.envelope.actor)
    except Conflict as error:  # its SlipCompleted says so
        raise Skip(str(error)) from None
    except NotFound as error:
        # A saga may cancel a slip long after its end, and must not get a CommandFailed only due to pruning.
        first_step, has_pruned = await read_what_is_left(attempt.runtime.database, command.slip_id)
        if is_slip_step(first_step) if first_step else has_pruned and looks_generated(command.slip_id):
            raise Skip(f"The slip {command.slip_id!r} ended long ago, and was pruned.") from None
        raise Reject(str(error)) from None


@dataclass(frozen=True, slots=True)
class _BuiltIn:
    handler: Handler[HandlerStep]
    signature: Signature

    def handlers(self, module: Declarations, injector: Injector) -> Iterator[Handler[HandlerStep]]:
        yield self.handler


def _built_in(
    kind: type,
    run: Callable[[Any, Attempt], Awaitable[None]],
    apps: Iterable[str] = (),
    **options: Any,
) -> _BuiltIn:
    name = stored_name(kind)
    accepts = tuple(class_in_app(kind, name, app) for app in apps) or (kind,)
    return _BuiltIn(Handler(name, (), accepts, partial(FunctionStep, run), **options), _signature(run))
