"""Folders and buckets: their interface, URLs and layout, which docs/reference/stores.md describes."""

import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Protocol
from urllib.parse import unquote
from urllib.request import url2pathname

from postroom.model.errors import ConfigurationError

MANIFEST = "manifest"  # it cannot clash with an aggregate's stream, whose name has a slash
STREAMS = "streams"
# Commits are grouped by the thousand, so that finding the newest never lists them all.
BLOCK = re.compile(r"\d{7}")
COMMIT = re.compile(rf".*/{BLOCK.pattern}/\d{{3}}\.jsonl")

BUCKET_SCHEMES = ("s3", "az", "gs")
_BUCKET = re.compile(r"(\w+)://([\w.-]+)(?:/([^?&;#]*))?(?:\?(.*))?", re.ASCII)
_OPTION = re.compile(r"([a-z][a-z0-9_]{0,39}|[A-Z][A-Z_]{0,39})=(.+)")
_ENDPOINT = re.compile(r"https?://([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?(/[\w./-]*)?", re.ASCII)
_CONNECTION_STRING = {
    "accountname": "account_name",
    "accountkey": "account_key",
    "blobendpoint": "endpoint",
    "sharedaccesssignature": "sas_key",
}


class ObjectContainer(Protocol):
    """A folder or a bucket. Every method blocks, and may be called from any thread."""

    parallel_reads: int  # how many are worth having in flight

    def get(self, key: str) -> bytes | None: ...

    def create(self, key: str, data: bytes) -> bool:
        """Writes all of `data` durably, or returns False if the key is taken."""

    def replace(self, key: str, data: bytes) -> None: ...

    def list(self, prefix: str, after: str) -> Iterator[tuple[str, int]]:
        """The keys under `prefix` that sort after `after`, in order, each with its size."""


def _name(stream: str) -> str:
    """A stream's name for any file system: short, lower case and ASCII. The hash makes it unique."""
    words = re.sub(r"[^a-z0-9]+", "-", stream.lower())[:60].strip("-")
    return f"{words}_{hashlib.sha256(stream.encode()).hexdigest()[:32]}"


def stream_prefix(stream: str) -> str:
    return MANIFEST if stream == MANIFEST else f"{STREAMS}/{_name(stream)}"


def commit_key(stream: str, first_version: int) -> str:
    block, rest = divmod(first_version, 1000)
    return f"{stream_prefix(stream)}/{block:07}/{rest:03}.jsonl"


def snapshot_key(stream: str) -> str:
    return f"snapshots/{_name(stream)}.json"


class BucketUrl(NamedTuple):
    scheme: str
    bucket: str
    prefix: str
    options: dict[str, str]

    def __repr__(self) -> str:
        return repr(f"{self.scheme}://{self.bucket}/{self.prefix}")


def parse_folder_url(url: str) -> Path:
    match = re.fullmatch(r"(?i)file:(?://(?:localhost)?(?=/)|//(?=\.\.?(?:/|$))|(?!//))([^?\0]+)", url)
    if not match or "%00" in url:
        raise ConfigurationError(
            "A folder's URL is file:///absolute/path or file:relative/path, with no host and no options."
        )
    try:
        return Path(url2pathname(match[1])).expanduser().resolve()
    except (RuntimeError, OSError, UnicodeError) as error:  # as for ~nobody, or a loop of links
        raise ConfigurationError(f"{url!r:.200} names no folder: {str(error).rstrip('.')}.") from None


def parse_bucket_url(url: str) -> BucketUrl:
    match = _BUCKET.fullmatch(url)
    if not match:
        raise ConfigurationError(
            "A bucket's URL is SCHEME://BUCKET/PREFIX?NAME=VALUE&NAME=VALUE. Keys and the endpoint go after "
            "the '?', as in s3://events/shop?endpoint=https://host&access_key_id=ID&secret_access_key=KEY."
        )
    found = BucketUrl(match[1].lower(), match[2], unquote(match[3] or "").strip("/"), {})
    for number, part in enumerate(filter(None, (match[4] or "").split("&")), 1):
        # Not parse_qsl, for which the + in a pasted key is a space.
        option = _OPTION.fullmatch(part)
        if not option or not (value := unquote(option[2])).isprintable():
            raise ConfigurationError(
                f"Option {number} of {found!r} must be NAME=VALUE, on one line. Write & in a value as %26."
            )
        found.options[option[1].lower()] = value
    if found.scheme == "az" and "account_name" not in found.options:
        found = found._replace(options=_azure_connection() | found.options)
    if (endpoint := found.options.get("endpoint")) and not _ENDPOINT.fullmatch(endpoint):
        raise ConfigurationError(
            f"The endpoint of {found!r} must look like https://host or http://host:9000."
        )
    return found


def _azure_connection() -> dict[str, str]:
    """The options in AZURE_STORAGE_CONNECTION_STRING, which Azure's own tools read and obstore does not."""
    parts = (part.partition("=") for part in os.environ.get("AZURE_STORAGE_CONNECTION_STRING", "").split(";"))
    given = {name.strip().lower(): value.strip() for name, _, value in parts}
    if "endpointsuffix" in given and "accountname" in given:
        given.setdefault("blobendpoint", f"https://{given['accountname']}.blob.{given['endpointsuffix']}")
    return {option: given[name] for name, option in _CONNECTION_STRING.items() if name in given}
