"""What all routes share: errors as problem+json (RFC 9457), bounded bodies, and path parameters."""

import logging
import re
from collections.abc import Awaitable, Callable, Mapping
from http import HTTPStatus
from urllib.parse import quote

from pydantic_core import to_json
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from postroom.items.forms import fields_at_fault
from postroom.model.actors import Forbidden
from postroom.model.cloudevents import TooLarge
from postroom.model.errors import Conflict, InvalidMessage, NotFound, Reject, Unavailable, storable
from postroom.model.limits import MAX_BYTES
from postroom.model.values import is_crash
from postroom.transports.receiving import TooNew

logger = logging.getLogger("postroom")

MEDIA_TYPE = "application/problem+json"
_RETRY_SOON = {"Retry-After": "1"}


Endpoint = Callable[[Request], Awaitable[Response]]


class Problem(HTTPException):
    """A refusal whose text any caller may read."""

    def __init__(
        self,
        status: int,
        detail: str,
        *,
        fields: Mapping[str, str] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(status, storable(detail, 2000), headers)
        self.fields = fields


def invalid_field(name: str, problem: str) -> Problem:
    """A 422 for a header, a query parameter or a field."""
    return Problem(422, f"{name}: {problem}", fields={name: problem})


def problem_of(request: Request, error: Exception) -> HTTPException:
    """What a caller may know of `error`. The rest goes to the log."""
    match error:
        case HTTPException():
            return error
        case Forbidden():
            return Problem(403, str(error))
        case NotFound():
            return Problem(404, str(error))
        case Conflict():
            return Problem(409, str(error))
        case TooLarge():
            return Problem(413, str(error))
        case TooNew():
            return Problem(503, str(error), headers=_RETRY_SOON)
        case InvalidMessage() if is_crash(error):
            logger.error("A class crashed on the data sent to %r", _loggable_path(request), exc_info=error)
            return Problem(422, "The data cannot be read.", fields={"": "The data cannot be read."})
        case InvalidMessage():
            return Problem(422, str(error), fields=fields_at_fault(error))
        case Reject():
            return Problem(422, error.reason, fields={"": storable(error.reason)})
        case ClientDisconnect():
            return Problem(400, "The body was cut short.")
        case Unavailable():
            logger.warning("A request for %r is answered with 503: %s", _loggable_path(request), error)
            detail = "The storage is unavailable. Try again, with the same Idempotency-Key or event id."
            return Problem(503, detail, headers=_RETRY_SOON)
    logger.error("A request for %r is answered with 500", _loggable_path(request), exc_info=error)
    return Problem(500, "The request could not be carried out. The server's log has the cause.")


async def respond(request: Request, error: Exception) -> Response:
    problem = problem_of(request, error)
    status = problem.status_code
    body = {
        "type": "about:blank",
        "title": HTTPStatus(status).phrase,
        "status": status,
        "detail": problem.detail,
    }
    if isinstance(problem, Problem) and problem.fields:
        body["fields"] = problem.fields
    return Response(to_json(body), status, problem.headers, MEDIA_TYPE)


def _loggable_path(request: Request) -> str:
    """The path for the log, without a reply address's token."""
    path: str = request.scope["path"]
    return path.removesuffix(request.path_params.get("token", ""))


async def read_body(request: Request, limit: int = MAX_BYTES) -> bytes:
    """Reads the body, or raises 413: unread if its declared length is past `limit`, else on passing it."""
    too_large = Problem(413, f"The body is over the limit of {limit:,} bytes.")
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and float(declared) > limit:
        raise too_large
    if request.headers.get("content-encoding", "identity").lower() != "identity":
        raise Problem(415, "Send the body uncompressed.", headers={"Accept-Encoding": "identity"})
    body = bytearray()
    async for chunk in request.stream():
        if len(body) + len(chunk) > limit:
            raise too_large
        body += chunk
    return bytes(body)


def json_response(data: object, status: int = 200) -> Response:
    return Response(to_json(data), status, media_type="application/json")


def route(path: str, endpoints: Mapping[str, Endpoint]) -> Route:
    """A route with an endpoint for each method. Whatever one raises is answered as a problem."""

    async def answer(request: Request) -> Response:
        try:
            response = await endpoints["GET" if request.method == "HEAD" else request.method](request)
        except Exception as error:
            response = await respond(request, error)
        response.headers.setdefault("Cache-Control", "no-store")
        response.headers.setdefault("X-Content-Type-Options", "nosniff")
        return response

    made = Route(path, answer, methods=list(endpoints))
    # Let path parameters hold line breaks, at which Starlette's pattern stops.
    made.path_regex = re.compile(made.path_regex.pattern.removesuffix("$") + r"\Z", re.DOTALL)
    return made


def link(request: Request, *segments: str) -> str:
    """The path of one of this app's routes, with the prefix that the app is mounted under."""
    # Escape "." and "..", which a client would resolve away.
    parts = (each.replace(".", "%2E") if each in (".", "..") else quote(each, safe="") for each in segments)
    return "/".join([quote(request.scope.get("root_path", "").rstrip("/")), *parts])
