"""An aggregate's state as JSON, for those values that come back as replay would have left them."""

from typing import Any

from postroom.model.bounds import check_bounds
from postroom.model.limits import MAX_BYTES
from postroom.model.roundtrip import invalid, read
from postroom.model.schema import Schema
from postroom.model.values import Fault
from postroom.streams.snapshots.likeness import attributes, check_alike


def state_of(aggregate: object) -> dict[str, Any]:
    """All that it holds, fields or not, except for its place in its stream."""
    return {name: value for name, value in attributes(aggregate).items() if name != "_standing"}


class States:
    def __init__(self, cls: type) -> None:
        self._cls = cls
        self._schema = Schema(cls, cls, cls.__name__)

    def encode(self, aggregate: object) -> str:
        """Raises InvalidMessage, naming the place, unless `decode` is proved to give the same state."""
        schema = self._schema
        try:
            if schema.open_fields:  # writing would use up an iterator
                check_bounds(aggregate)
            text = schema.serializer.to_json(aggregate, by_alias=False, round_trip=True, warnings="error")
            if len(text) > MAX_BYTES:
                raise Fault(f"is over {MAX_BYTES >> 20} MiB as JSON.")
            check_alike(state_of(aggregate), state_of(read(schema, text)), {id(aggregate)})
        except Exception as error:
            raise invalid(self._cls.__name__, error) from error
        return text.decode()

    def decode(self, text: str) -> Any:
        return read(self._schema, text)
