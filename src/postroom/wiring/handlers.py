"""A handler as the engine sees it, and the keys of its deliveries."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Generic, Literal
from urllib.parse import quote

from typing_extensions import TypeVar

from postroom.model.envelope import Envelope
from postroom.model.errors import InvalidMessage, is_text, nearest
from postroom.model.limits import MAX_KEYS
from postroom.model.messages import Message
from postroom.model.retry import Retry
from postroom.wiring.folds import By, lacks_field, no_such_field
from postroom.wiring.limits import BY_SEPARATOR, Limit
from postroom.wiring.signatures import Signature, takes

# The type of a handler's step. Only the engine runs one, so wiring passes it on unseen.
S = TypeVar("S", covariant=True, default=Any)

SERIAL_PREFIX = "postroom:serial:"
MAX_KEY_BYTES = 200
_MAX_YIELDED = 100 * MAX_KEYS  # stops a generator that repeats a few keys for ever


class TooManyKeys(InvalidMessage):
    """A message has more keys than one delivery may hold."""


@dataclass(frozen=True, slots=True, eq=False)
class Handler(Generic[S]):
    """Something that takes messages: which ones, under which keys, and how their deliveries run."""

    name: str
    aliases: tuple[str, ...]
    accepts: tuple[type[Message], ...]
    new_step: Callable[[], S]  # makes the HandlerStep of one attempt
    fixed_keys: tuple[str, ...] = ()
    compute_keys: Callable[[Any, Envelope], Iterable[str] | None] | None = None
    has_keys_function: bool = False  # compute_keys calls a `keys=` function, which may give any number
    retry: Retry = field(default_factory=Retry)
    jitter: bool = True  # in the backoff of its retries
    timeout: float | None = None
    queue: str = "default"
    hold_keys: bool = False
    after: tuple[str, ...] = ()
    start: Literal["now", "beginning"] = "now"
    batch: int | None = None  # the most messages for one call, if its step takes a list of them
    batch_wait: float = 0
    priority: int = 0
    fair_by: By | None = None
    limits: tuple[Limit, ...] = ()
    pure: bool = False  # it acts only through its Context, so it may run on uncommitted state
    suspends: tuple[type, ...] = ()  # the commands that it may leave unfinished
    # What a `by` reads in place of the message. It gives None for one that runs no user code, and is exempt.
    by_subject: Callable[[Any], Any] | None = None
    may_lack_by_field: bool = False  # messages without the field that a `by` names then share one value

    def __post_init__(self) -> None:
        object.__setattr__(self, "fixed_keys", tuple(dict.fromkeys(map(storable_key, self.fixed_keys))))

    @property
    def has_keys(self) -> bool:
        return bool(self.fixed_keys or self.compute_keys)

    def keys_for(self, message: Any, envelope: Envelope) -> tuple[str, ...] | None:
        """Fixed, then computed keys, then those of serial apps, without repeats. None: no delivery."""
        if self.compute_keys is None:
            return self.fixed_keys
        computed = self.compute_keys(message, envelope)
        if computed is None:
            return None
        fixed = self.fixed_keys
        if not fixed and type(computed) is list and len(computed) == 1 and type(computed[0]) is str:
            return (storable_key(computed[0]),)  # as for every step of a saga or a slip
        serial = [key for key in fixed if key.startswith(SERIAL_PREFIX)] if fixed else ()
        keys = dict.fromkeys(fixed)
        self._collect(computed, keys, MAX_KEYS + len(serial), message)
        for key in serial:
            del keys[key]
        return (*keys, *serial)

    def fair_value(self, message: Any) -> str:
        """The value of `fair_by`, or "" without one. It may raise, as it runs user code."""
        if self.fair_by is None:
            return ""
        subject = self.by_subject(message) if self.by_subject else message
        return "" if subject is None else self._value(self.fair_by, subject, "fair_by")

    def limit_keys(self, message: Any) -> tuple[str, ...]:
        """The sorted keys under which its limits count this message. It may raise, as it runs user code."""
        if not self.limits:
            return ()
        subject = self.by_subject(message) if self.by_subject else message
        return () if subject is None else tuple(sorted(self._key(each, subject) for each in self.limits))

    def _key(self, limit: Limit, subject: Any) -> str:
        if limit.by is None:
            return limit.name
        return limit.name + BY_SEPARATOR + self._value(limit.by, subject, f"`by` of the limit {limit.name!r}")

    def _value(self, by: By, subject: Any, option: str) -> str:
        """What a `by` gives, as text that an index can hold. None is ""."""
        if not isinstance(by, str):
            picked = by(subject)
        elif not isinstance(subject, dict):
            picked = getattr(subject, by, None) if self.may_lack_by_field else getattr(subject, by)
        elif by in subject:
            picked = subject[by]
        else:
            raise LookupError(
                f"The {option} of {self.name} is {by!r}, but the document has no such field."
                f"{nearest(by, subject)}"
            )
        if isinstance(picked, list | set | frozenset | Mapping | Iterator):
            raise TypeError(
                f"The {option} of {self.name} gave a {type(picked).__name__}. Give one value, such as an id."
            )
        if picked is None:
            return ""
        return storable_key(str(picked.value if isinstance(picked, Enum) else picked))

    def _collect(self, computed: Iterable[str], keys: dict[str, None], limit: int, message: Any) -> None:
        if isinstance(computed, str | bytes) or not isinstance(computed, Iterable):
            raise _not_keys(self.name, computed)
        most = len(computed) if isinstance(computed, Sized) else _MAX_YIELDED
        for count, key in enumerate(computed, 1):
            if not isinstance(key, str):
                raise TypeError(
                    f"The keys function of {self.name} gave the {type(key).__name__} {key!r:.80}. "
                    'Each key must be a str, such as f"order:{message.id}".'
                )
            keys[storable_key(key)] = None
            if len(keys) > limit or count > most:
                raise TooManyKeys(
                    f"keys: {type(message).__name__} has more than {MAX_KEYS:,} keys for {self.name}. "
                    "Split the message, or use coarser keys."
                )


def check_by_fields(handler: Handler, classes: Iterable[type]) -> Iterator[str]:
    """The mistakes of a `fair_by`, or a limit's `by`, that names a field which these classes lack."""
    named = {"fair_by": handler.fair_by, **{f"the limit {e.name!r} with by": e.by for e in handler.limits}}
    classes = list(classes)
    for option, by in named.items():
        if not isinstance(by, str):
            continue
        lacking = [cls for cls in classes if lacks_field(cls, by)]
        if lacking and (len(lacking) == len(classes) or not handler.may_lack_by_field):
            yield no_such_field(handler.name, option, by, lacking[0])


def computed_keys(
    name: str, function: Callable[[Any], Any], mistakes: list[str]
) -> Callable[[Any, Envelope], Iterable[str]]:
    """The user's keys function as a Handler's compute_keys."""
    signature = Signature(function)
    if signature.is_async or signature.wraps_async:
        mistakes.append(
            f"The keys function of {name} is async. Make it a plain `def` that only reads the message."
        )
    elif not takes(function, 1):
        mistakes.append(
            f"The keys function of {name} must take one argument, as in `keys=lambda message: [message.id]`."
        )

    def compute(message: Any, envelope: Envelope) -> Iterable[str]:
        keys: Iterable[str] | None = function(message)
        if keys is None:  # a forgotten `return` must not drop the message
            raise _not_keys(name, keys)
        return keys

    return compute


def _not_keys(handler: str, returned: object) -> TypeError:
    """The error for a keys function that returned no collection of keys."""
    fix = f"[{returned!r:.80}]" if isinstance(returned, str) else "[] for no keys"
    return TypeError(
        f"The keys function of {handler} must return a list of str, not {returned!r:.80}. Return {fix}."
    )


def namespace(app_names: tuple[str, ...]) -> str:
    """What keeps an app's built-in work apart from another's. It has the oldest name, to outlast a rename."""
    return storable_key(quote(app_names[0], safe=""))


def storable_key(key: str) -> str:
    """`key`, or its start and its hash if an index could not hold it."""
    encoded = key.encode("utf-8", "surrogatepass")
    if len(encoded) <= MAX_KEY_BYTES and "\0" not in key and is_text(key):
        return str.__str__(key)  # a member of a str enum becomes its value
    start = key[:100].replace("\0", "?").encode("utf-8", "replace")[:100].decode("utf-8", "ignore")
    return f"{start}#{hashlib.sha256(encoded).hexdigest()}"
