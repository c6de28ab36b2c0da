"""Database URLs, spelled as in SQLAlchemy."""

import os
import re
from typing import Literal, NamedTuple

from postroom.model.errors import ConfigurationError

Dialect = Literal["sqlite", "postgres"]
PRODUCT_NAMES = {"sqlite": "SQLite", "postgres": "PostgreSQL"}

_URL = re.compile(r"([A-Za-z][A-Za-z0-9]*)(?:\+\w+)?://(.*)", re.DOTALL)
_PASSWORDS = (
    re.compile(r"(://[^:/]*:)(.*)(?=@)", re.DOTALL),
    re.compile(r"((?:password|pwd)\s*=\s*)('[^']*'|[^&\s]*)", re.IGNORECASE),
    re.compile(r"^([^:/@]*:(?!//))(.*)(?=@)", re.DOTALL),
)
_EXAMPLES = "sqlite:///relative.db, sqlite:////absolute.db or postgresql://user@host/database"


class DatabaseUrl(NamedTuple):
    dialect: Dialect
    target: str  # a path, or a URL for libpq


def redact(url: str) -> str:
    """The URL without its password, even if it is malformed."""
    for pattern in _PASSWORDS:
        url = pattern.sub(r"\1***", url)
    return url


def parse_url(url: str) -> DatabaseUrl:
    if not isinstance(url, str):
        raise ConfigurationError(f"A database URL is a str, not {type(url).__name__}. Use {_EXAMPLES}.")
    match = _URL.fullmatch(url.strip())
    scheme, rest = (match[1].lower(), match[2]) if match else ("", "")
    if scheme in ("postgresql", "postgres"):
        return DatabaseUrl("postgres", f"postgresql://{rest}")
    if scheme == "sqlite" and (not rest or rest.startswith("/")) and "\0" not in rest:
        path, _, options = rest[1:].partition("?")
        if options:
            raise ConfigurationError(
                f"An SQLite URL takes no options. Remove the '?...' from {redact(url)!r}."
            )
        return DatabaseUrl("sqlite", path or ":memory:")
    raise ConfigurationError(f"{redact(url)!r} is not a database URL that postroom knows. Use {_EXAMPLES}.")


def full_url(url: str) -> str:
    """As `redact`, with a file's absolute path: processes in two folders may give one URL to two files."""
    dialect, target = parse_url(url)
    is_file = dialect == "sqlite" and target != ":memory:"
    return f"sqlite:///{os.path.abspath(target)}" if is_file else redact(url)
