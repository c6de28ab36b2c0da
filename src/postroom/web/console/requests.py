"""What every page and action goes through: who may see it, CSRF, errors as HTML, and the headers.

A module of pages exports `routes = [page("/things", show), action("/things/retry", retry)]`.
Templates get `link`, `here`, `principal`, `csrf` and `query`, and macros.html as `ui`.
"""

import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from http import HTTPStatus
from urllib.parse import parse_qsl, urlencode

from jinja2 import Environment
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from postroom.bus import Bus
from postroom.model.actors import Actor
from postroom.model.errors import storable
from postroom.model.limits import MAX_BYTES
from postroom.web import http
from postroom.web.access import Access, Principal
from postroom.web.console import cookies
from postroom.web.console.sessions import session_owner
from postroom.web.console.status_cache import StatusCache
from postroom.web.http import Problem, invalid_field, problem_of, read_body

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
}
_MOST_FIELDS = 10_000


class ConsoleRequest:
    """One request. `form` holds a POST's fields, without the CSRF proof."""

    def __init__(
        self, bus: Bus, access: Access, templates: Environment, status_cache: StatusCache, request: Request
    ) -> None:
        self.bus = bus
        self.runtime = bus._runtime  # for what the public API does not offer
        self.access = access
        self.status_cache = status_cache
        self.http = request
        self.query = request.query_params
        self.path = request.path_params
        self.form = FormData()
        self.principal: Principal | None = None
        self._templates = templates

    @property
    def actor(self) -> str:
        assert self.principal, "a public page has no actor"
        return self.principal.actor

    @property
    def visible_to(self) -> Actor | None:
        """The `visible_to=` of the worklist's reads."""
        assert self.principal, "a public page has no actor"
        return self.principal.visible_to

    @property
    def acting_as(self) -> str | Actor:
        """The `actor=` of the worklist's changes. `actor` would pass for trusted code."""
        assert self.principal, "a public page has no actor"
        return self.principal.acting_as

    def link(self, /, *segments: object, **query: object) -> str:
        """`link("messages", id, tab="x")`, under any prefix. Parameters that are None are left out."""
        path = http.link(self.http, "console", *map(str, segments or [""]))
        given = urlencode({name: value for name, value in query.items() if value is not None})
        return f"{path}?{given}" if given else path

    def here(self, **changes: object) -> str:
        """This page, with some parameters changed or, by None, left out."""
        return self.link(*self._segments(), **{**self.query, **changes})

    def render(self, template: str, /, *, status_code: int = 200, **context: object) -> Response:
        csrf = cookies.read(self.http, cookies.CSRF) or secrets.token_urlsafe(24)
        # A page that refreshes itself must not take the notice of another tab.
        notice = "" if "x-refresh" in self.http.headers else cookies.read(self.http, cookies.NOTICE)
        html = self._templates.get_template(template).render(
            {"link": self.link, "here": self.here, "query": self.query, **context},
            app_name=self.runtime.wiring.app,
            section=self._segments()[0],
            principal=self.principal,
            signed_in=cookies.SESSION in self.http.cookies,
            csrf=csrf,
            notice=notice,
        )
        response = HTMLResponse(html.encode(errors="backslashreplace"), status_code)
        if csrf != cookies.read(self.http, cookies.CSRF):
            cookies.write(self.http, response, cookies.CSRF, csrf)
        if notice:
            cookies.clear(self.http, response, cookies.NOTICE)
        return response

    def redirect(self, to: str, notice: str = "") -> Response:
        """`to` comes from `link`. The next page shows `notice`, once."""
        response = RedirectResponse(to, 303)
        if notice:
            cookies.write(self.http, response, cookies.NOTICE, storable(notice, 300), 60)
        return response

    def _segments(self) -> list[str]:
        scope = self.http.scope
        path: str = scope["path"].removeprefix(scope.get("root_path", "").rstrip("/") + "/console")
        return path.removeprefix("/console").removeprefix("/").split("/")


View = Callable[[ConsoleRequest], Awaitable[Response]]


@dataclass(frozen=True)
class ConsolePage:
    method: str
    path: str
    view: View
    admin: bool
    public: bool = False

    def route(self, bus: Bus, access: Access, templates: Environment, status_cache: StatusCache) -> Route:
        async def answer(http_request: Request) -> Response:
            request = ConsoleRequest(bus, access, templates, status_cache, http_request)
            try:
                response = await self._answer(request)
            except Exception as error:
                response = _error_page(request, error)
            response.headers.update(_HEADERS)
            return response

        return http.route("/console" + self.path, {self.method: answer})

    async def _answer(self, request: ConsoleRequest) -> Response:
        access, cookie = request.access, cookies.read(request.http, cookies.SESSION)
        # A session comes first, so that its owner can try no tokens past the throttle.
        session = await session_owner(request.runtime.database, access, cookie)
        request.principal = session or await access.identify(request.http)
        has_token = session is None and access.has_token(request.http)
        if not self.public:
            if request.principal is None:
                return ask_for_token(request, request.here() if self.method == "GET" else "")
            if self.admin and not request.principal.admin:
                raise Problem(403, f"This page is for admins, and {request.actor} is not one.")
        if self.method == "GET" and (segments := request._segments())[0] and segments[1:] == [""]:
            return request.redirect(request.link(segments[0], **request.query))  # a list, typed with a slash
        if self.method == "POST":
            fields = await _read_form(request.http)
            if cookies.is_forged(request.http, dict(fields).get("_csrf", ""), has_token=has_token):
                raise Problem(403, "The form is out of date or from another site. Reload its page and retry.")
            request.form = FormData([(name, value) for name, value in fields if name != "_csrf"])
        return await self.view(request)


def page(path: str, view: View, *, admin: bool = True) -> ConsolePage:
    """A GET. `path` is below /console, as in "/messages/{id:path}"."""
    return ConsolePage("GET", path, view, admin)


def action(path: str, view: View, *, admin: bool = True) -> ConsolePage:
    """A POST, from `ui.form` or `ui.button`. It ends with `request.redirect`."""
    return ConsolePage("POST", path, view, admin)


def ask_for_token(request: ConsoleRequest, then: str, error: str = "") -> Response:
    response = request.render("sign_in.html", status_code=401, then=then, error=error)
    response.headers["WWW-Authenticate"] = "Bearer"
    return response


async def _read_form(request: Request) -> list[tuple[str, str]]:
    body = await read_body(request, 3 * MAX_BYTES)  # a byte may be sent as %XX
    try:
        return parse_qsl(body.decode(), keep_blank_values=True, errors="strict", max_num_fields=_MOST_FIELDS)
    except ValueError:
        raise Problem(400, f"A form must be UTF-8, with at most {_MOST_FIELDS:,} fields.") from None


def _error_page(request: ConsoleRequest, error: Exception) -> Response:
    problem = problem_of(request.http, error)
    status = HTTPStatus(problem.status_code)
    response = request.render("error.html", status_code=status, status=status, detail=problem.detail)
    response.headers.update(problem.headers or {})
    return response


async def _not_found(request: ConsoleRequest) -> Response:
    raise Problem(404, "The console has no such page.")


not_found_routes = [
    page("/{rest:path}", _not_found, admin=False),
    action("/{rest:path}", _not_found, admin=False),
]


def whole_number(request: ConsoleRequest, name: str, most: int) -> int:
    """From 0 to `most`, which is also the default."""
    text = request.query.get(name, "").strip() or str(most)
    if not (text.isdecimal() and len(text) < 20 and int(text) <= most):
        raise invalid_field(name, f"It must be a whole number from 0 to {most:,}.")
    return int(text)


def optional_number(request: ConsoleRequest, name: str) -> int | None:
    """One that a 64-bit column can be compared with, such as a cursor."""
    return whole_number(request, name, 2**62) if request.query.get(name) else None


def optional_text(request: ConsoleRequest, name: str) -> str | None:
    text = request.query.get(name)
    if text and "\0" in text:
        raise invalid_field(name, "It cannot hold a NUL character.")
    return text
