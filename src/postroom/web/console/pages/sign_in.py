"""Signing in with a token, and out again."""

from starlette.responses import Response

from postroom.web.console import cookies
from postroom.web.console.requests import ConsolePage, ConsoleRequest, ask_to_sign_in, within
from postroom.web.console.sessions import end_session, new_session
from postroom.web.http import Problem

_UNKNOWN = "That token is not known here. Check that all of it was copied."


def _home(request: ConsoleRequest) -> str:
    return request.link("worklist") if request.principal and not request.principal.admin else request.link()


async def _enter(request: ConsoleRequest) -> Response:
    return request.redirect(_home(request))


async def _sign_in(request: ConsoleRequest) -> Response:
    then = str(request.form.get("then", ""))
    token = str(request.form.get("token", "")).strip()
    try:
        principal = request.principal = await request.access.sign_in(request.http, token)
    except Problem as throttled:  # the form stays, for the next try
        return ask_to_sign_in(request, then, throttled)
    if principal is None:
        return ask_to_sign_in(request, then, Problem(401, _UNKNOWN))
    home = _home(request)  # only ever onwards to a page of this console that the caller may see
    response = request.redirect(within(home, then))
    lifetime = request.runtime.database.timings.session_lifetime
    session = new_session(request.access, principal.actor, lifetime)
    cookies.write(request.http, response, cookies.SESSION, session, lifetime)
    return response


async def _sign_out(request: ConsoleRequest) -> Response:
    await end_session(request.runtime.database, request.access, cookies.read(request.http, cookies.SESSION))
    response = request.redirect(request.link(), "You are signed out.")
    cookies.clear(request.http, response, cookies.SESSION)
    return response


routes = [
    ConsolePage("GET", "", _enter, admin=False, public=True),
    ConsolePage("GET", "/sign-in", _enter, admin=False, public=True),
    ConsolePage("POST", "/sign-in", _sign_in, admin=False, public=True),
    ConsolePage("POST", "/sign-out", _sign_out, admin=False, public=True),
]
