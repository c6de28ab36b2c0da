"""What log records say about the message being handled, and what they leave out."""

import logging

from postroom.engine.attempt import Attempt, current
from postroom.engine.batches import BatchAttempt
from postroom.engine.errors import PermanentFailure
from postroom.model.errors import Failed, InvalidMessage, describe
from postroom.model.values import Fault
from postroom.storage.rows import StoredMessage
from postroom.telemetry.redaction import advice_of, chain, full_traceback, headline, outline, shows_values

FIELDS = ("message_id", "message_name", "correlation_id", "handler")

_QUOTING = (InvalidMessage, Fault, PermanentFailure, Failed)
# Packages whose errors repeat the input, a statement's parameters or the failing row.
_QUOTING_PACKAGES = frozenset({"pydantic_core", "sqlalchemy", "psycopg", "psycopg2", "asyncpg"})


class LogFilter(logging.Filter):
    """Gives every log record `message_id`, `message_name`, `correlation_id` and `handler`.

    They are those of the running handler, and `None` outside one. A batch of several messages has only
    `handler`. A value given in `extra` is kept. Add it to a logging handler that runs on the thread that
    logs: a `QueueHandler`, and not one of its listener's.
    """

    def filter(self, record: logging.LogRecord) -> bool:
        """Add the four attributes, and keep the record. It does no I/O."""
        attempt = current.get()
        fields = about(_message_of(attempt), attempt.handler.name) if attempt else dict.fromkeys(FIELDS)
        for name, value in fields.items():
            vars(record).setdefault(name, value)
        return True


def _message_of(attempt: Attempt) -> StoredMessage | None:
    return None if isinstance(attempt, BatchAttempt) and len(attempt.members) > 1 else attempt.stored


def about(message: StoredMessage | None, handler: str | None) -> dict[str, str | None]:
    """The `extra` of a record that is made outside an attempt."""
    values = (message.id, message.name, message.correlation_id) if message else (None, None, None)
    return dict(zip(FIELDS, (*values, handler), strict=True))


def _loggable(error: BaseException, record: logging.LogRecord) -> str:
    """As `describe`, without a text that may quote a message."""
    return headline(error) + _whereabouts(error, record) if _is_withheld(error) else describe(error)


def _whereabouts(error: BaseException, record: logging.LogRecord) -> str:
    """Says where the whole error is, unless its advice is all of it."""
    if (advice := advice_of(error)) and advice == str(error):
        return ""
    ways = "POSTROOM_LOG_VALUES=1"
    if attempt := current.get():
        if message := _message_of(attempt):
            ways = f"`postroom trace MODULE:APP {message.id!r}` or {ways}"
    elif getattr(record, "handler", None):  # a view or a projection
        ways = f"`postroom status MODULE:APP` or {ways}"
    return f" (the whole error may quote a message, and is withheld; {ways} shows it)"


def _withhold(record: logging.LogRecord) -> bool:
    error = record.exc_info[1] if record.exc_info else None
    if isinstance(record.args, tuple):
        # Redact only these errors. An outage is caused by a driver's too, but operators need its text.
        record.args = tuple(
            _loggable(each, record)
            if isinstance(each, _QUOTING) or (error is not None and each is error)
            else each
            for each in record.args
        )
    if error is not None and _is_withheld(error):
        record.exc_info, record.exc_text = None, outline(error) + _whereabouts(error, record)
    elif error is not None and full_traceback(error) is None:  # the formatter would lose the record
        record.exc_info, record.exc_text = None, outline(error)
    return True


def _is_withheld(error: BaseException) -> bool:
    """Whether any error in the chain may quote a message. An error may repeat the text of its cause."""
    return not shows_values() and any(
        isinstance(each, _QUOTING) or type(each).__module__.partition(".")[0] in _QUOTING_PACKAGES
        for each in chain(error)
    )


# The filters go on the logger itself, so that they apply whatever handlers the application sets up.
logging.getLogger("postroom").addFilter(LogFilter())
logging.getLogger("postroom").addFilter(_withhold)
