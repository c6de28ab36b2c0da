"""Checks of plain arguments. Each returns its value, or raises an error that names `subject`."""

from postroom.model.errors import ConfigurationError, PostroomError

MAX_NAME_LENGTH = 255


def check_name(value: object, subject: str) -> str:
    """`value` if it can name an app, a module, a handler, a queue or a limit."""
    if isinstance(value, str) and value.strip() and value.isprintable() and len(value) <= MAX_NAME_LENGTH:
        return str.__str__(value)
    raise ConfigurationError(
        f"{subject} must be a str of 1 to {MAX_NAME_LENGTH} printable characters, not {value!r:.80}."
    )


def check_flag(value: object, subject: str, error: type[PostroomError] = ConfigurationError) -> bool:
    if not isinstance(value, bool):
        raise error(f"{subject} must be True or False, not {value!r:.80}.")
    return value


def check_count(value: object, subject: str, most: int, advice: str = "") -> int:
    if type(value) is not int or not 1 <= value <= most:
        raise ConfigurationError(
            f"{subject} must be a whole number from 1 to {most:,}, not {value!r:.80}.{advice}"
        )
    return value
