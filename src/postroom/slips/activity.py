"""Activities, and what they may return."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, TypeVar, overload

from postroom.model.arguments import check_flag
from postroom.model.errors import ConfigurationError
from postroom.slips.uris import check_uri, is_remote, masked
from postroom.wiring.options import check_names, check_options
from postroom.wiring.signatures import Signature

F = TypeVar("F", bound=Callable[..., Any])

_NO_FUNCTION: Any = object()


class Activity:
    """A step of routing slips. Get one by putting `@module.activity(uri)` above a function.

    The function takes the document first and changes it in place; fields that its class lacks are kept. Its
    other parameters are filled by type, as a handler's are. What it returns decides the next move: the next
    route for None, the worklist for a `Hold` and, from the error route, another try for a `Resume`.

    The changed document, what the function sent and the move to the next route are one commit. The function
    may run more than once, so give `ctx.idempotency_key` to outside calls.
    """

    uri: str
    """The `app://` URI by which routes name it. It is also the name of its handler."""

    def __init__(self, uri: str, function: Callable[..., Any], options: Mapping[str, Any]) -> None:
        self.uri = uri
        self.__doc__ = function.__doc__
        self._options = options
        self._run = _signature("activity", function)
        self._answered: Signature | None = None
        self._undo: Signature | None = None
        self._even_if_failed = False

    def __repr__(self) -> str:
        return f"Activity({self.uri!r})"

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Call the function directly, as in a unit test. Nothing is filled in or stored."""
        return self._run.function(*args, **kwargs)

    def answered(self, function: F, /) -> F:
        """Register the function that takes `(document, answer, ...)` when a work item is completed.

        It is returned unchanged, and itself returns as the activity does, so it may hold again. A `Reject` in
        it opens the same work item again, with the reason; to end the slip, call `ctx.cancel_slip` with
        `ctx.slip.id`. A step that holds with a form fails unless its activity has such a function.
        A second one raises `ConfigurationError`.
        """
        self._require_free("answered", self._answered)
        self._answered = _signature("answered", function)
        return function

    @overload
    def undo(self, function: F, /) -> F: ...
    @overload
    def undo(self, /, *, even_if_failed: bool) -> Callable[[F], F]: ...
    def undo(self, function: Any = _NO_FUNCTION, /, *, even_if_failed: bool = False) -> Any:
        """Register the function that takes `(document, ...)` and reverses this step if its slip fails later.

        It is returned unchanged; a second one raises `ConfigurationError`. It has attempts and a commit of
        its own, and leaves the slip stuck if it fails for good.

        With `even_if_failed` it also runs for a step that began and did not complete, such as a call that
        timed out. It must then cope with there being nothing to undo.
        """
        check_flag(even_if_failed, "even_if_failed")

        def register(function: F) -> F:
            self._require_free("undo", self._undo)
            self._undo, self._even_if_failed = _signature("undo", function), even_if_failed
            return function

        return register if function is _NO_FUNCTION else register(function)

    def _require_free(self, role: str, taken: Signature | None) -> None:
        if taken:
            raise ConfigurationError(f"{self.uri} already has the {role} function {taken.name}. Keep one.")


class Resume:
    """Returned by the error route to send the slip back to its earliest unfinished route.

    That step gets new attempts and a new idempotency key. Nothing limits how often a slip resumes, so check
    `Failure.resumes`.
    """

    __slots__ = ()


def check_activity(
    uri: object, options: Mapping[str, Any], known: Collection[str]
) -> tuple[str, dict[str, Any]]:
    """The arguments of `Module.activity`, or a ConfigurationError."""
    if callable(uri):
        raise ConfigurationError('activity takes a URI first, as in `@app.activity("app://shop/ship")`.')
    own = check_uri(uri, ConfigurationError)
    checked = check_options(options, known)
    former = {check_uri(alias, ConfigurationError) for alias in check_names(options["aliases"], "aliases")}
    if remote := next(filter(is_remote, (own, *former)), None):
        raise ConfigurationError(
            f"An activity's URI starts with app://, and {masked(remote)!r} does not. For other services to "
            "reach it, use app.expose(activity)."
        )
    return own, {**checked, "aliases": tuple(sorted(former - {own}))}


def _signature(role: str, function: Callable[..., Any]) -> Signature:
    if isinstance(function, type) or not callable(function):
        raise ConfigurationError(f"{role} takes a function, not {function!r:.80}.")
    return Signature(function)
