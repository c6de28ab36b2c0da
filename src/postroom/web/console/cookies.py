"""The console's cookies: the session, the proof against forged forms, notices for the next page, and a draft.

Their path is the console's and the JSON API reads none of them.
"""

import hmac
from urllib.parse import quote, unquote

from starlette.requests import Request
from starlette.responses import Response

from postroom.web.http import link

SESSION = "postroom_session"
CSRF = "postroom_csrf"
NOTICE = "postroom_notice"
WARNING = "postroom_warning"
DRAFT = "postroom_draft"


def read(request: Request, name: str) -> str:
    return unquote(request.cookies.get(name, ""))


def write(request: Request, response: Response, name: str, value: str, seconds: int | None = None) -> None:
    response.set_cookie(
        name,
        quote(value, safe="", errors="replace"),
        max_age=seconds,
        path=link(request, "console"),
        secure=request.scope["scheme"] == "https",
        httponly=True,
        samesite="lax",  # a link in an alert must open signed in
    )


def clear(request: Request, response: Response, name: str) -> None:
    write(request, response, name, "", 0)


def is_forged(request: Request, proof: str, *, has_token: bool) -> bool:
    """Whether a POST fails the CSRF check: its form must repeat the cookie, which another site cannot read.

    A neighbouring host could set that cookie, so what the browser says of the form's origin counts too.
    """
    if request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
        return True
    expected = read(request, CSRF)
    return not (has_token or (expected and hmac.compare_digest(proof.encode(), expected.encode())))
