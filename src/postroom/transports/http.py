"""The transport for http and https."""

from __future__ import annotations

import asyncio
import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from postroom.model.cloudevents import MAX_BODY
from postroom.model.durations import Duration, seconds
from postroom.model.errors import ConfigurationError, Reject, require_extra
from postroom.model.transport import NotSent, RetryAfter, Undelivered, without_secrets

if TYPE_CHECKING:
    import httpx2

_RETRY_AFTER_RANGE = (0.1, 3600.0)  # the least and the most that a Retry-After counts for
_DETAIL_LENGTH = 500
_TEMPORARY = (408, 421, 423, 425, 429)  # as is any 5xx
_TEMPORARY_IF_TIMED = (409, 413)  # only with a Retry-After


class HttpTransport:
    """The default transport for http and https. Make one to send a bearer `token`, or to set the `timeout`.

    Register it for a prefix with `App.transport`. It needs the `web` extra. `timeout` covers one whole
    exchange. It follows no redirect, and keeps a pool of connections for each event loop that uses it.
    """

    def __init__(self, *, token: str | None = None, timeout: Duration = 30) -> None:
        if token is not None and not (isinstance(token, str) and re.fullmatch(r"[!-~]+", token)):
            raise ConfigurationError("token must be a str of ASCII characters, with no space or line break.")
        self._token = token
        self._timeout = seconds(timeout, "timeout")
        if not self._timeout:
            raise ConfigurationError("timeout must be more than 0 seconds.")
        self._clients: dict[asyncio.AbstractEventLoop, httpx2.AsyncClient] = {}

    async def send(self, address: str, body: bytes, headers: Mapping[str, str]) -> bytes | None:
        """POST the body to the address. Return None for 202, and the answer, of up to 5 MiB, for another 2xx.

        A network error, a timeout, 5xx, 408, 421, 423, 425 and 429 raise a `PostroomError`, to be retried;
        the other side may have the message all the same. With a `Retry-After` header, those statuses, 409 and
        413 raise `Unavailable`, which uses no attempt. Any other raises `Reject`, with a code such as
        "http-404".
        """
        client = self._client()
        import httpx2

        where = without_secrets(address)
        # Ask for no compression, since a compressed answer could be any size once it is unpacked.
        sent = httpx2.Headers({**headers, "accept-encoding": "identity"})
        if self._token:
            sent["authorization"] = f"Bearer {self._token}"
        if asked := re.fullmatch(r"wait=(\d+)", sent.get("prefer", "")):
            sent["prefer"] = f"wait={int(min(int(asked[1]), self._timeout / 2))}"
        answer = bytearray()
        try:
            url = httpx2.URL(address)  # httpx2 logs each URL, so a password must not stay in it
            auth = (url.username, url.password) if url.userinfo and not self._token else None
            async with (
                asyncio.timeout(self._timeout),
                client.stream(
                    "POST", url.copy_with(userinfo=b""), content=body, headers=sent, auth=auth
                ) as response,
            ):
                async for chunk in response.aiter_raw():
                    answer += chunk
                    if len(answer) > MAX_BODY:
                        break
        except TimeoutError:
            raise Undelivered(f"{where} did not answer in {self._timeout:g} s.") from None
        except (httpx2.InvalidURL, httpx2.UnsupportedProtocol):
            raise ConfigurationError(f"{where!r:.200} is not an HTTP address.") from None
        except httpx2.HTTPError as error:
            cause = self._redacted(f"{type(error).__name__}: {error}", address)
            not_sent = NotSent() if isinstance(error, httpx2.ConnectError) else None
            raise Undelivered(f"{where} cannot be reached: {cause}") from not_sent
        if not response.is_success:
            detail = self._redacted(_detail(answer), address)[:_DETAIL_LENGTH]
            raise _error_for(f"{where} answered {response.status_code}. {detail}".strip(), response)
        if len(answer) > MAX_BODY:
            raise Undelivered(f"The answer of {where} is over the limit of {MAX_BODY:,} bytes.")
        return None if response.status_code == 202 else bytes(answer)

    async def aclose(self) -> None:
        """Close the connections of the running loop, as a bus does when it closes.

        A later `send` opens new ones.
        """
        if client := self._clients.pop(asyncio.get_running_loop(), None):
            await client.aclose()

    def _client(self) -> httpx2.AsyncClient:
        """The client of the running loop.

        Each loop has its own, since a transport may serve several buses.
        """
        loop = asyncio.get_running_loop()
        if loop not in self._clients:
            require_extra("HttpTransport", "httpx2", "web")
            import httpx2

            limits = httpx2.Limits(max_connections=None, max_keepalive_connections=64, keepalive_expiry=2)
            self._clients[loop] = httpx2.AsyncClient(timeout=None, limits=limits, follow_redirects=False)
        return self._clients[loop]

    def _redacted(self, text: str, address: str) -> str:
        """The text without the token, password and query, since a server's error may quote the request."""
        url = urlsplit(address)
        for secret in filter(None, (self._token, url.password, url.query)):
            text = text.replace(secret, "***").replace(unquote(secret), "***")
        return text


def _detail(answer: bytearray) -> str:
    """The `detail` of a problem+json answer, or empty for any other body."""
    with suppress(ValueError, RecursionError, LookupError, TypeError):
        return "".join(each if each.isprintable() else " " for each in str(json.loads(answer)["detail"]))
    return ""


def _error_for(text: str, response: httpx2.Response) -> Exception:
    status = response.status_code
    is_temporary = status >= 500 or status in _TEMPORARY
    pause = _retry_after(response.headers.get("retry-after", ""))
    if pause is not None and (is_temporary or status in _TEMPORARY_IF_TIMED):
        return RetryAfter(text, min(max(pause, _RETRY_AFTER_RANGE[0]), _RETRY_AFTER_RANGE[1]))
    if is_temporary:
        return Undelivered(text)
    hint = " Redirects are not followed: give the final address." if status < 400 else ""
    return Reject(text + hint, code=f"http-{status}")


def _retry_after(header: str) -> float | None:
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", header):
        return float(header)
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(header):
            return mktime_tz(date) - time.time()
    return None
