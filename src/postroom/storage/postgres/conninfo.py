"""Turns a PostgreSQL URL, also as other drivers spell it, into libpq's parameters."""

import re
from typing import NamedTuple
from urllib.parse import unquote

import psycopg
from psycopg.conninfo import conninfo_to_dict

from postroom.model.errors import ConfigurationError, nearest
from postroom.storage.urls import redact

# As in libpq, the credentials end at an "@" that comes before any "/", and may contain a "?".
_URL = re.compile(r"(\w+://(?:[^@/]*@)?[^?]*)\??(.*)", re.DOTALL)
# These tell other drivers of a pooler. postroom detects one by itself, and prepares no statement.
_NEEDLESS = {"pgbouncer", "supa", "prepared_statement_cache_size", "statement_cache_size"}
_SSL_MODES = {"true": "require", "1": "require", "false": "disable", "0": "disable"}
_HOST_AND_PORT = re.compile(r"(?:\[(.+)\]|([^:/,]+))(?::(\d+))?")
_ENCODED_SPACE = re.compile(r"(?<=-c)\+|\+(?=-)")  # as a form's encoding writes it in `options`
_WORD = re.compile(r"(?:\\.|[^\s\\])+", re.DOTALL)  # the server splits `options` at unescaped spaces
_ROLE = re.compile(r"(?:-c ?|--)role=(.*)", re.DOTALL)


class Conninfo(NamedTuple):
    parameters: dict[str, str]
    role: str | None  # taken out of `options`, since a pooler refuses or ignores those


def parse_conninfo(url: str) -> Conninfo:
    """Its errors never show the password."""
    shown = redact(url)
    parts = _URL.fullmatch(url)
    try:
        given = _by_libpq(parts[1] if parts else url) | _parse_query(parts[2] if parts else "", shown)
    except (psycopg.Error, ValueError):
        raise _malformed(shown) from None  # libpq's message quotes the URL
    # An unescaped "@" or "/" in a password makes libpq take part of it for the host, port or database.
    host, port, name = (given.get(part, "") for part in ("host", "port", "dbname"))
    if "@" in host[1:] or port.strip("0123456789,") or ("@" in name and name not in unquote(shown)):
        raise _malformed(shown)
    options, role = _split_role(given.get("options", ""))
    return Conninfo(given if role is None else given | {"options": options}, role)


def _malformed(shown: str) -> ConfigurationError:
    return ConfigurationError(
        f"{shown!r} is not a valid PostgreSQL URL. Use postgresql://user:password@host:5432/db, "
        "with special characters percent-encoded."
    )


def _by_libpq(url: str) -> dict[str, str]:
    return {name: str(value) for name, value in conninfo_to_dict(url).items()}


def _parse_query(query: str, shown: str) -> dict[str, str]:
    values: dict[str, list[str]] = {}
    for pair in filter(None, query.split("&")):
        for name, value in _parse_option(pair, shown).items():
            values.setdefault(name, []).append(value)
    given = _addresses(values.pop("host", []), values.pop("port", []), shown)
    for name, (first, *others) in values.items():
        if set(others) - {first}:
            raise ConfigurationError(f"{shown!r} gives the option {name!r} different values. Keep one.")
        given[name] = first
    return given


def _parse_option(pair: str, shown: str) -> dict[str, str]:
    name, equals, value = pair.partition("=")
    if not equals:
        raise _malformed(shown)
    if name in _NEEDLESS:
        return {}
    if name == "ssl":
        name, value = "sslmode", _SSL_MODES.get(value.lower(), value)
    elif name == "options":
        value = _ENCODED_SPACE.sub(" ", value)
    try:
        _by_libpq(f"postgresql:///?{name}=")
    except psycopg.Error:
        if f"{name}=" not in shown:  # it is part of the password
            raise
        known = [option.keyword.decode() for option in psycopg.pq.Conninfo.get_defaults()]
        raise ConfigurationError(
            f"{shown!r} has the option {name!r}, which libpq does not know. Remove it.{nearest(name, known)}"
        ) from None
    return _by_libpq(f"postgresql:///?{name}={value.replace('=', '%3D').replace(' ', '%20')}")


def _addresses(hosts: list[str], ports: list[str], shown: str) -> dict[str, str]:
    """Joins SQLAlchemy's `host=a:1&host=b:2` into lists. libpq would keep the last alone."""
    matches = [_HOST_AND_PORT.fullmatch(host) for host in hosts]
    own_ports = [(match and match[3]) or "" for match in matches]
    if any(own_ports) and ports:
        raise ConfigurationError(f"{shown!r} has ports both in the option 'host' and in 'port'. Keep one.")
    names = [match[1] or match[2] if match else host for match, host in zip(matches, hosts, strict=True)]
    lists = {"host": names, "port": own_ports if any(own_ports) else ports}
    return {name: ",".join(items) for name, items in lists.items() if items}


def _split_role(options: str) -> tuple[str, str | None]:
    """The options without `-c role=...`, and that role."""
    kept, role = [], None
    words = iter(_WORD.findall(options))
    for word in words:
        switch = f"-c {next(words, '')}" if word == "-c" else word
        if found := _ROLE.fullmatch(switch):
            role = re.sub(r"\\(.)", r"\1", found[1])
        else:
            kept.append(switch)
    return " ".join(kept), role
