"""Sets up an application for messages as bodies, and for postroom's errors as HTTP responses."""

import logging

from fastapi import FastAPI
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse

from postroom.fastapi.bodies import with_messages
from postroom.items.forms import fields_at_fault
from postroom.model.errors import Conflict, Failed, InvalidMessage, NotFound, Reject, Unavailable
from postroom.model.values import is_crash

logger = logging.getLogger("postroom")

STATUSES: dict[type[Exception], int] = {
    NotFound: 404,
    Conflict: 409,
    InvalidMessage: 422,
    Reject: 422,
    Failed: 500,
    Unavailable: 503,
    TimeoutError: 504,
}
# The text of these errors names hosts, handlers and their exceptions, which are no business of a client.
_PUBLIC = {
    500: "The request could not be carried out.",
    503: "The service is unavailable. Try again.",
    504: "The request has not finished in time. It may still be carried out.",
}
_UNREADABLE = "The data cannot be read."


async def respond(request: HTTPConnection, error: Exception) -> JSONResponse:
    status = next(STATUSES[kind] for kind in type(error).__mro__ if kind in STATUSES)
    body: dict[str, object] = {"detail": _PUBLIC.get(status, str(error))}
    if status in _PUBLIC:
        logger.error("A request for %r is answered with %d", request.url.path, status, exc_info=error)
    elif isinstance(error, Reject):
        body["code"] = error.code
    elif isinstance(error, InvalidMessage) and is_crash(error):
        logger.error("A class crashed on the data sent to %r", request.url.path, exc_info=error)
        body = {"detail": _UNREADABLE, "fields": {"": _UNREADABLE}}
    elif isinstance(error, InvalidMessage):
        body["fields"] = fields_at_fault(error)
    return JSONResponse(body, status, {"Retry-After": "1"} if status == 503 else None)


def install(api: FastAPI) -> None:
    """Make the routes declared on `api` from now on `MessageRoute`s, and answer postroom's errors.

    `NotFound` gets 404, `Conflict` 409, `InvalidMessage` and `Reject` 422, `Failed` 500, `Unavailable` 503
    and any `TimeoutError` 504. The text of the last three is logged, and not sent. Your own route class and
    exception handlers are kept. An `APIRouter` is not reached: give it `route_class=MessageRoute`.
    """
    api.router.route_class = with_messages(api.router.route_class)
    for kind in STATUSES:
        api.exception_handlers.setdefault(kind, respond)
