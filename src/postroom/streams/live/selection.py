"""Which stored events a live stream takes, and as which classes."""

from collections.abc import Mapping, Sequence

from postroom.engine.wiring.catalog import qualified
from postroom.model.change import Change
from postroom.model.codec import codec_for
from postroom.model.errors import ConfigurationError, InvalidMessage
from postroom.model.messages import Event, stored_aliases, stored_name, subclasses
from postroom.storage.rows import StoredMessage


class Selection:
    """Event classes with their subclasses. `handled` are the app's own classes, by stored name."""

    def __init__(self, kinds: Sequence[type], handled: Mapping[str, type]) -> None:
        named: dict[str, type] = {}
        for kind in kinds:
            if not (isinstance(kind, type) and issubclass(kind, Event)):
                raise ConfigurationError(
                    f"A live stream takes subclasses of Event, not {kind!r:.80}. Give each class as an "
                    "argument, and a position by name: bus.events(OrderPlaced, OrderPaid, cursor=0)."
                )
            if (other := named.setdefault(stored_name(kind), kind)) is not kind:
                raise ConfigurationError(
                    f"{qualified(other)} and {qualified(kind)} are both stored as {stored_name(kind)!r}. "
                    "Give one another name=."
                )
        self._kinds = kinds or [Event]
        self._handled = handled
        self._classes: dict[str, type] = {}

    def names(self) -> list[str] | None:
        """None for all. They are looked up each time, since a subclass may be imported at any moment."""
        if Event in self._kinds:
            return None
        self._find_classes()
        return list(self._classes)

    def change(self, stored: StoredMessage) -> Change:
        if stored.name not in self._classes:
            self._find_classes()
        where = f"The {stored.name} at position {stored.position}"
        way_on = f"To go on without it, start again with cursor={stored.position}."
        if (cls := self._classes.get(stored.name)) is None:
            raise ConfigurationError(
                f"{where} has no event class in this process. Import the class, give a renamed one "
                f"aliases=[{stored.name!r}], or name the kinds that you want. {way_on}"
            )
        try:
            event: Event = codec_for(cls).decode(stored.payload, stored.version)
        except InvalidMessage as error:
            raise InvalidMessage(f"{where} stops the stream. {error} {way_on}") from error
        return Change(
            event,
            stored.stream_version,
            envelope=stored.envelope(),
            stream=stored.stream,
            position=stored.position,
        )

    def _find_classes(self) -> None:
        """Of those that share a name: the one asked for, else the app's, else its owner, else the latest."""
        claims = [
            (name, cls)
            for kind in self._kinds
            for cls in (kind, *subclasses(kind))
            for name in (stored_name(cls), *stored_aliases(cls))
            if cls is not Event
        ]
        self._classes = dict(sorted(claims, key=lambda claim: self._rank(*claim)))

    def _rank(self, name: str, cls: type) -> tuple[bool, ...]:
        return cls in self._kinds, self._handled.get(name) is cls, stored_name(cls) == name
