"""S3, Azure Blob Storage and Google Cloud Storage, through obstore."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any, ClassVar
from urllib.parse import quote

from obstore.exceptions import AlreadyExistsError, BaseError
from obstore.store import AzureStore, GCSStore, S3Store

from postroom.model.errors import ConfigurationError, Unavailable
from postroom.storage.objects import BucketUrl

_STORES: dict[str, Any] = {"s3": S3Store, "az": AzureStore, "gs": GCSStore}
_CLIENT_OPTIONS = ("allow_http", "connect_timeout", "proxy_url", "timeout")
# Few retries, since obstore's default would hide an outage for three minutes.
_RETRIES = {"max_retries": 3, "retry_timeout": timedelta(seconds=10)}
_SECRET = re.compile(r"key|secret|token|password", re.IGNORECASE)
_REFUSED = re.compile(r"status code: (301|40[0-5]|501)(?!.*RequestTimeout)|redirect without", re.DOTALL)


class Bucket:
    """Uses obstore's blocking calls, so that no thread of its own needs Python while a process exits."""

    parallel_reads = 16
    # The process that first opened a bucket. obstore starts its threads once, and a fork has none of them.
    _first_pid: ClassVar[int | None] = None

    def __init__(self, url: BucketUrl) -> None:
        if Bucket._first_pid not in (None, os.getpid()):
            raise ConfigurationError(
                f"{url!r} cannot be opened in a process that was forked after its parent opened a bucket, as "
                "the client does not survive a fork. Open buckets only after forking, or start processes "
                'with multiprocessing.get_context("spawn").'
            )
        Bucket._first_pid = os.getpid()
        self._url = url
        config = dict(url.options)
        # Plain HTTP is used only for an endpoint that says http://.
        client = {"allow_http": "true"} | {
            name: config.pop(name) for name in _CLIENT_OPTIONS if name in config
        }
        if url.scheme == "s3" and "endpoint" in config:
            config["aws_endpoint_url_s3"] = config["endpoint"]  # or that variable would outrank the URL
        try:
            self._store = _STORES[url.scheme](
                url.bucket,
                prefix=url.prefix or None,
                config=config,
                client_options=client,
                retry_config=_RETRIES,
            )
        except (BaseError, ValueError) as error:
            raise ConfigurationError(f"{url!r} cannot be opened: {self._describe(error)}") from None

    def get(self, key: str) -> bytes | None:
        with self._translating_errors(), suppress(FileNotFoundError):
            return bytes(self._store.get(key).bytes())
        return None

    def create(self, key: str, data: bytes) -> bool:
        with self._translating_errors(), suppress(AlreadyExistsError):
            self._store.put(key, data, mode="create", use_multipart=False)
            return True
        return False

    def replace(self, key: str, data: bytes) -> None:
        with self._translating_errors():
            self._store.put(key, data, use_multipart=False)

    def list(self, prefix: str, after: str) -> Iterator[tuple[str, int]]:
        with self._translating_errors():
            for chunk in self._store.list(prefix, offset=after):
                # Some servers, such as Azurite, ignore the offset.
                yield from ((found["path"], found["size"]) for found in chunk if found["path"] > after)

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        """Turns obstore's errors into postroom's. The original is not chained, as it may quote a secret."""
        try:
            yield
        except (BaseError, OSError) as error:
            if _REFUSED.search(str(error)):
                raise ConfigurationError(
                    f"{self._url!r} refused a request. Check that the bucket exists, and its region, keys "
                    f"and permissions. {self._describe(error)}"
                ) from None
            raise Unavailable(f"{self._url!r} cannot be reached: {self._describe(error)}") from None
        except BaseException as error:
            if type(error).__name__ != "PanicException":  # Rust's, which cannot be imported
                raise
            raise ConfigurationError(
                f"No request to {self._url!r} can be made from its endpoint, region and keys. Look for a "
                "space or a line break in them, also in the environment."
            ) from None

    def _describe(self, error: Exception) -> str:
        text = str(error).partition("\n\nDebug source")[0]
        # Keep only the code of a server's answer, since the rest may repeat the request's headers.
        text = re.sub(r"(?s)<.*?Code>(\w+)</Code>.*", r"\1", text)
        text = re.sub(r"(?<=://)[^/\s]*@|\?\S+", "", text)
        variables = {k: v for k, v in os.environ.items() if k.startswith(("AWS_", "AZURE_", "GOOGLE_"))}
        for name, value in (variables | self._url.options).items():
            if value and _SECRET.search(name):
                text = text.replace(value, "***").replace(quote(value, safe=""), "***")
        return " ".join(text.split())[:500]
