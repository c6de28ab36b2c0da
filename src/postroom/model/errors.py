"""The exceptions that postroom raises, and the one that user code raises to refuse."""


class PostroomError(Exception):
    """The base of all of postroom's exceptions. A wait that runs out raises Python's own `TimeoutError`."""


class ConfigurationError(PostroomError):
    """A mistake in how an app is declared, connected or used. Its text says how to fix it."""


class InvalidMessage(PostroomError):
    """A message, an option or an argument is invalid or past a limit. Nothing was stored."""


class Conflict(PostroomError):
    """Another writer came first, or an id was already used for other content. Nothing was stored."""


class NotFound(PostroomError):
    """Nothing has the given id or name, or what had it was pruned."""


class Unavailable(PostroomError):
    """The storage cannot be reached, or the bus is closed.

    A write may have been stored all the same, so send again with the same `id`. When a handler raises it, the
    delivery runs again and uses no attempt.
    """


class Failed(PostroomError):
    """A command that was called became a dead letter, or was cancelled.

    The test harness also raises it for any new dead letter, and for a view or projection that has stopped.
    """


class Reject(PostroomError):
    """Raise it in a handler to refuse a message for a business reason.

    The attempt is rolled back, the reason is recorded, and there is no retry. For a command, `CommandFailed`
    is published, and `Bus.call` raises a plain `Reject` with the same `reason` and `code`.
    """

    reason: str
    """Why, for people. The first 8,000 characters are recorded."""
    code: str
    """Why, for programs: a short name of your own, or empty."""

    def __init__(self, reason: str, *, code: str = "") -> None:
        self.reason = str(reason)
        self.code = str(code)
        super().__init__(self.reason)
