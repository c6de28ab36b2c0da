"""Signing in with a token, and out again."""

from urllib.parse import unquote

from starlette.responses import Response

from postroom.web.console import cookies
from postroom.web.console.requests import ConsolePage, ConsoleRequest, ask_for_token


def _home(visit: ConsoleRequest) -> str:
    return visit.link("worklist") if visit.caller and not visit.caller.admin else visit.link()


async def _enter(visit: ConsoleRequest) -> Response:
    return visit.redirect(_home(visit))


async def _sign_in(visit: ConsoleRequest) -> Response:
    then = str(visit.form.get("then", ""))
    caller = visit.caller = visit.access.owner(str(visit.form.get("token", "")).strip())
    if caller is None:
        return ask_for_token(visit, then, "That token is not known here. Check that all of it was copied.")
    home = _home(visit)  # only ever onwards to a page of this console that the caller may see
    is_inside = then.startswith(home) and ".." not in unquote(then).replace("\\", "/").split("/")
    response = visit.redirect(then if is_inside else home)
    session = cookies.new_session(visit.access, caller.actor)
    cookies.write(visit.request, response, cookies.SESSION, session, cookies.SESSION_SECONDS)
    return response


async def _sign_out(visit: ConsoleRequest) -> Response:
    response = visit.redirect(visit.link(), "You are signed out.")
    cookies.clear(visit.request, response, cookies.SESSION)
    return response


routes = [
    ConsolePage("GET", "", _enter, admin=False, public=True),
    ConsolePage("GET", "/sign-in", _enter, admin=False, public=True),
    ConsolePage("POST", "/sign-in", _sign_in, admin=False, public=True),
    ConsolePage("POST", "/sign-out", _sign_out, admin=False, public=True),
]
