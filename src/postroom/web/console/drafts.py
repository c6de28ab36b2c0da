"""What someone had typed when their session ended, kept in a cookie until they are back at its page.

A cookie needs no script, reaches every server process, outlasts the host's own sign-in, and lets nobody who
is signed out write to the database. `ui.draft` gives a form the two fields that name its author and its page.
"""

import json
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Mapping

from pydantic import TypeAdapter
from starlette.requests import Request
from starlette.responses import Response

from postroom.model.limits import MAX_BYTES
from postroom.web.console import cookies

AUTHOR = "_author"
PAGE = "_page"

_SECONDS = 3600
_LONGEST = 3000  # a proxy may allow only 4 KiB for all of a response's headers
_FIELDS = TypeAdapter(dict[str, str])


def pack(fields: Mapping[str, str]) -> str | None:
    """The cookie's value, or None if it would be too long."""
    packed = urlsafe_b64encode(zlib.compress(json.dumps(dict(fields), ensure_ascii=False).encode())).decode()
    return packed if len(packed) <= _LONGEST else None


def keep(request: Request, response: Response, packed: str) -> None:
    cookies.write(request, response, cookies.DRAFT, packed, _SECONDS)


def read(request: Request) -> dict[str, str]:
    """The fields that the browser keeps, whoever typed them. It is empty if there are none."""
    if not (packed := cookies.read(request, cookies.DRAFT)):
        return {}
    try:
        return _FIELDS.validate_json(zlib.decompressobj().decompress(urlsafe_b64decode(packed), MAX_BYTES))
    except (ValueError, zlib.error):
        return {}
