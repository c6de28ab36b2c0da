"""The base class of a saga."""

from postroom.model.errors import ConfigurationError
from postroom.model.messages import Stored

# Kept in an instance's __dict__, where neither a dataclass nor a pydantic model takes them for fields.
ID = "__saga_id__"
COMPLETED = "__completed__"  # None in a copy for reading


class Saga(Stored):
    """A process with state: derive a dataclass or a pydantic model whose fields all have defaults.

    Register it with `Module.saga`. Its steps, the methods marked with `starts` and `handles`, take one
    message at a time for each instance, in log order, on all workers. The state commits once, with all that
    the step sent; a step that raises changes nothing.

    A step costs one read and one write of the whole state, which may be 4 MiB of JSON. A waiting instance
    costs only its row. It takes the class keywords of a `Message`.
    """

    @property
    def id(self) -> str:
        """The instance's id. It is empty in an object that you made yourself."""
        id: str = self.__dict__.get(ID, "")
        return id

    def complete(self) -> None:
        """Finish the instance when this step commits. Its pending timeouts are withdrawn.

        From then on the id rejects commands and skips events; only `starts` with `again` can use it anew.
        Raises `ConfigurationError` on the copy in a `SagaRecord`.
        """
        if self.__dict__.get(COMPLETED, False) is None:
            raise ConfigurationError(
                f"This {type(self).__name__} is a copy for reading, so completing it would change nothing. "
                "Call self.complete() in a step, or use bus.sagas.cancel."
            )
        self.__dict__[COMPLETED] = True
