"""Sets up an application for messages as bodies, and for postroom's errors."""

from fastapi import FastAPI

from postroom.fastapi.bodies import with_messages
from postroom.fastapi.errors import STATUSES, respond


def install(api: FastAPI) -> None:
    """Make the routes declared on `api` from now on `MessageRoute`s, and answer postroom's errors.

    `NotFound` gets 404, `Conflict` 409, `InvalidMessage` and `Reject` 422, `Failed` 500, `Unavailable` 503
    and any `TimeoutError` 504. The text of the last three is logged, and not sent. Your own route class and
    exception handlers are kept. An `APIRouter` is not reached: give it `route_class=MessageRoute`.
    """
    api.router.route_class = with_messages(api.router.route_class)
    for kind in STATUSES:
        api.exception_handlers.setdefault(kind, respond)
