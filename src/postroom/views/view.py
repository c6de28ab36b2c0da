"""The base class of a read model that is stored as documents."""

from postroom.model.errors import ConfigurationError
from postroom.model.messages import Stored

# Kept in an instance's __dict__, where neither a dataclass nor a pydantic model takes them for fields.
ID = "__document_id__"
DELETED = "__deleted__"


class View(Stored):
    """A read model that needs no SQL. Workers apply the log's events, in order, to JSON documents by id.

    A subclass is a dataclass or a pydantic model whose fields all have defaults, with `applies` methods.
    Register it with `Module.view`, and read it with `bus.views`. A document may have 4 MiB of JSON.

    Each event counts exactly once. The view stops, visibly, at an event that it cannot apply, and never skips
    one. One worker at a time folds events in batches, and writes each changed document once for a batch. A
    new class `version` builds it again from the start of the log, beside the old documents.
    """

    @property
    def id(self) -> str:
        """The document's id, as `by` picked it. It is empty in an instance that you made yourself."""
        id: str = self.__dict__.get(ID, "")
        return id

    def delete(self) -> None:
        """In an `applies` method, remove this document. A later event for its id starts from the defaults.

        Raises `ConfigurationError` on a document that was read from `bus.views`.
        """
        if self.__dict__.get(DELETED, False) is None:
            raise ConfigurationError(
                f"This {type(self).__name__} is a copy for reading, so deleting it would change nothing. "
                "Publish an event, and call self.delete() in the method that applies it."
            )
        self.__dict__[DELETED] = True
