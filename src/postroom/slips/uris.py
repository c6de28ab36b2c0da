"""The URIs of routes."""

import re
from collections.abc import Collection
from urllib.parse import unquote

from postroom.model.errors import InvalidMessage, PostroomError, nearest

MAX_URI_LENGTH = 255
MAX_ADDRESS_LENGTH = 2000
_URI = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*)://(\S+)")
_SECRETS = re.compile(
    r"""(?P<password>://[^:/@]*:)(?:[^/?#]*|(?!\d*[/?#])[^#]*)(?=@)  # even one that is not escaped
    | (?P<user>://)[^:/?#@]+(?=@)                                    # a token in the user's place
    | (?P<query>[?&;][^=&#]*(?:token|key|secret|pass|pwd|sig|auth|credential|code)
        [^=&#]*(?<!routing_key)=)[^&#]+
    """,
    re.IGNORECASE | re.VERBOSE,
)


def is_remote(uri: str) -> bool:
    return not uri.startswith("app://")


def masked(uri: str, mask: str = "***") -> str:
    """`uri` without its password, and without the query's values whose names suggest a secret."""
    return _SECRETS.sub(lambda found: found[found.lastgroup or 0] + mask, uri) if is_remote(uri) else uri


def scrubbed(text: str, uri: str, *others: str) -> str:
    """`text` without what `masked` hides of `uri`, and without the other secrets."""
    secrets = [found[0].removeprefix(found[found.lastgroup or 0]) for found in _SECRETS.finditer(uri)]
    for secret in sorted(filter(None, (*secrets, *others)), key=len, reverse=True):
        text = text.replace(secret, "***").replace(unquote(secret), "***")
    return text


def check_uri(uri: object, error: type[PostroomError]) -> str:
    """`uri` with its scheme in lower case, if it is well formed."""
    found = _URI.fullmatch(uri) if isinstance(uri, str) and uri.isprintable() else None
    normal = f"{found[1].lower()}://{found[2]}" if found and found[2].strip("/") else ""
    if not 0 < len(normal) <= (MAX_ADDRESS_LENGTH if is_remote(normal) else MAX_URI_LENGTH):
        shown = masked(uri[:MAX_ADDRESS_LENGTH]) if isinstance(uri, str) else uri
        raise error(
            f"{shown!r:.80} is not a route's URI. Write one such as 'app://fulfillment/ship', with no spaces "
            f"and up to {MAX_URI_LENGTH} characters, or {MAX_ADDRESS_LENGTH:,} for a remote one."
        )
    return normal


def check_scheme(uri: str, remote: Collection[str]) -> None:
    """`remote` has the schemes for which there is a transport."""
    scheme, known = uri.partition(":")[0], ["app", *sorted(remote)]
    if scheme not in known:
        raise InvalidMessage(
            f"The route {masked(uri)!r} has the unknown scheme {scheme!r}.{nearest(scheme, known)} "
            f"The schemes are: {', '.join(known)}. Add another with app.transport."
        )
