"""What every page and action goes through: who may see it, CSRF, errors as HTML, and the headers.

A module of pages exports `routes = [page("/things", show), action("/things/retry", retry)]`.
Templates get `link`, `here`, `principal`, `csrf` and `query`, and macros.html as `ui`.
"""

import re
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from http import HTTPStatus
from urllib.parse import parse_qsl, unquote, urlencode

from jinja2 import Environment
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from postroom.bus import Bus
from postroom.model.actors import Actor
from postroom.model.errors import Conflict, NotFound, storable
from postroom.model.limits import MAX_BYTES
from postroom.web import http
from postroom.web.access import Access, Principal
from postroom.web.console import cookies, drafts
from postroom.web.console.sessions import session_owner
from postroom.web.console.status_cache import StatusCache
from postroom.web.http import Problem, invalid_field, problem_of, read_body

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
}
_MOST_FIELDS = 10_000
_QUESTION = "_question"  # the field of a form that asks first. console.js removes it once it has asked
_BACK = "_back"  # the field that holds the address of a form's page
# A browser resolves the segments "." and "..", however they are escaped. So a link puts a "~" before them.
_DOTS = re.compile(r"~*\.\.?")
_KEPT = "You were signed out, so nothing was sent. Sign in again, and the form will have what you typed."
_TOO_LONG = (
    "You were signed out, so nothing was sent. To keep what you typed, sign in again in another tab, "
    "and then reload this one."
)


class ConsoleRequest:
    """One request. `form` holds a POST's fields, without the CSRF proof, and `back` the page it came from."""

    def __init__(
        self,
        bus: Bus,
        access: Access,
        templates: Environment,
        status_cache: StatusCache,
        request: Request,
        route: str,
    ) -> None:
        self.bus = bus
        self.runtime = bus._runtime  # for what the public API does not offer
        self.access = access
        self.status_cache = status_cache
        self.http = request
        self.query = request.query_params
        self.path: dict[str, str] = {
            name: value.removeprefix("~") if _DOTS.fullmatch(value) else value
            for name, value in request.path_params.items()
        }
        self.form = FormData()
        self.back = ""
        self.principal: Principal | None = None
        self._templates = templates
        self._route = route
        self._draft = drafts.read(request)
        self._has_taken_draft = False

    @property
    def posted(self) -> dict[str, str]:
        """`form`, with the last value of each name."""
        return {name: str(value) for name, value in self.form.items()}

    @property
    def is_refresh(self) -> bool:
        """Whether console.js asks, to update a page that is open."""
        return "x-refresh" in self.http.headers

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
        parts = [f"~{each}" if _DOTS.fullmatch(each) else each for each in map(str, segments or [""])]
        path = http.link(self.http, "console", *parts)
        given = urlencode({name: value for name, value in query.items() if value is not None})
        return f"{path}?{given}" if given else path

    def here(self, **changes: object) -> str:
        """This page, with some parameters changed or, by None, left out."""
        parts = self._route.removeprefix("/").split("/")
        segments = [self.path[each[1:-1].partition(":")[0]] if each[:1] == "{" else each for each in parts]
        return self.link(*segments, **{**self.query, **changes})

    def take_draft(self) -> dict[str, str]:
        """What this actor had typed on this page when their session ended. It is given once."""
        page = self._draft.get(drafts.PAGE, "").partition("?")[0]
        self._has_taken_draft = self._owns_draft() and page == self.here().partition("?")[0]
        return self._draft if self._has_taken_draft else {}

    def render(
        self,
        template: str,
        /,
        *,
        status_code: int = 200,
        notice: str = "",
        warning: str = "",
        **context: object,
    ) -> Response:
        csrf = cookies.read(self.http, cookies.CSRF) or secrets.token_urlsafe(24)
        # A page that refreshes itself must not take the notice of another tab.
        names = () if self.is_refresh else (cookies.NOTICE, cookies.WARNING)
        left = {name: text for name in names if (text := cookies.read(self.http, name))}
        if self._has_taken_draft:
            warning = "This is what you had typed. It has not been sent yet."
        html = self._templates.get_template(template).render(
            {"link": self.link, "here": self.here, "query": self.query, **context},
            app_name=self.runtime.wiring.app,
            section=self._segments()[0],
            principal=self.principal,
            signed_in=cookies.SESSION in self.http.cookies,
            csrf=csrf,
            back=self.back if self.http.method == "POST" else self.here(),
            notice=notice or left.get(cookies.NOTICE),
            warning=warning or left.get(cookies.WARNING),
        )
        response = HTMLResponse(html.encode(errors="backslashreplace"), status_code)
        if csrf != cookies.read(self.http, cookies.CSRF):
            cookies.write(self.http, response, cookies.CSRF, csrf)
        for name in left:
            cookies.clear(self.http, response, name)
        return response

    def redirect(self, to: str, notice: str = "", *, warning: str = "") -> Response:
        """`to` comes from `link`. The next page shows `notice`, as a success, and `warning`, once."""
        response = RedirectResponse(to, 303)
        for name, text in ((cookies.NOTICE, notice), (cookies.WARNING, warning)):
            if text:
                cookies.write(self.http, response, name, storable(text, 300), 60)
        return response

    def _owns_draft(self) -> bool:
        return self._draft.get(drafts.AUTHOR) == self.actor

    def _forget_draft(self, response: Response) -> None:
        """Delete the draft once its author has it back, and as soon as anyone else uses the browser."""
        if self._draft and self.principal and (self._has_taken_draft or not self._owns_draft()):
            cookies.clear(self.http, response, cookies.DRAFT)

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
            request = ConsoleRequest(bus, access, templates, status_cache, http_request, self.path)
            try:
                response = await self._answer(request)
            except Exception as error:
                response = _error_page(request, error)
            request._forget_draft(response)
            response.headers.update(_HEADERS)
            return response

        return http.route("/console" + self.path, {self.method: answer})

    async def _answer(self, request: ConsoleRequest) -> Response:
        access, cookie = request.access, cookies.read(request.http, cookies.SESSION)
        # A session comes first, so that its owner can try no tokens past the throttle.
        session = await session_owner(request.runtime.database, access, cookie)
        try:
            request.principal = session or await access.identify(request.http)
        except HTTPException as refusal:  # `authenticate` may raise for a stranger, as a dependency does
            if self.method == "POST" and not self.public:
                return await _keep_draft(request, refusal)
            raise
        has_token = session is None and access.has_token(request.http)
        if not self.public:
            if request.principal is None:
                if self.method == "POST":
                    return await _keep_draft(request)
                return ask_to_sign_in(request, request.here())
            if self.admin and not request.principal.admin:
                raise Problem(403, f"This page is for admins, and {request.actor} is not one.")
        if self.method == "GET" and (segments := request._segments())[0] and segments[1:] == [""]:
            return request.redirect(request.link(segments[0], **request.query))  # a list, typed with a slash
        if self.method == "POST":
            fields = await _read_form(request.http)
            if cookies.is_forged(request.http, dict(fields).get("_csrf", ""), has_token=has_token):
                raise Problem(403, "The form is out of date or from another site. Reload its page and retry.")
            request.form = FormData([(name, value) for name, value in fields if name not in ("_csrf", _BACK)])
            if back := dict(fields).get(_BACK):
                request.back = within(request.link(), back)
            if not self.public and request.form.get(drafts.AUTHOR, request.actor) != request.actor:
                raise Problem(403, "Someone else was signed in when this form was opened. Nothing was sent.")
            if _QUESTION in request.form:
                posted = request.posted
                return request.render("confirm.html", question=posted.pop(_QUESTION), fields=posted)
        try:
            return await self.view(request)
        except (Conflict, NotFound) as lost_race:  # what the form's page showed has changed since
            if not request.back:
                raise
            return request.redirect(request.back, warning=str(lost_race))


def page(path: str, view: View, *, admin: bool = True) -> ConsolePage:
    """A GET. `path` is below /console, as in "/messages/{id:path}"."""
    return ConsolePage("GET", path, view, admin)


def action(path: str, view: View, *, admin: bool = True) -> ConsolePage:
    """A POST, from `ui.form` or `ui.button`. It ends with `request.redirect`.

    A Conflict or NotFound that it raises is shown as a warning on the form's page.
    """
    return ConsolePage("POST", path, view, admin)


def within(home: str, address: str) -> str:
    """`address` if it is at or below `home`, and otherwise `home`."""
    is_inside = address.startswith(home) and ".." not in unquote(address).replace("\\", "/").split("/")
    return address if is_inside else home


def ask_to_sign_in(
    request: ConsoleRequest, then: str, refusal: HTTPException | None = None, *, warning: str = ""
) -> Response:
    """The sign-in page, which leads on to `then`. It has the status, text and headers of `refusal`."""
    response = request.render(
        "sign_in.html",
        status_code=refusal.status_code if refusal else 401,
        takes_tokens=request.access.takes_tokens,
        then=within(request.link(), then),
        error=refusal.detail if refusal else "",
        warning=warning,
    )
    response.headers.update({"WWW-Authenticate": "Bearer", **((refusal and refusal.headers) or {})})
    return response


async def _keep_draft(request: ConsoleRequest, refusal: HTTPException | None = None) -> Response:
    """Ask whoever has posted a form to sign in, and keep what they typed. Another site can plant no draft."""
    fields = dict(await _read_form(request.http))
    if cookies.is_forged(request.http, fields.pop("_csrf", ""), has_token=False) or drafts.PAGE not in fields:
        return ask_to_sign_in(request, "", refusal)
    fields.pop(_BACK, None)
    packed = drafts.pack(fields)
    response = ask_to_sign_in(request, fields[drafts.PAGE], refusal, warning=_KEPT if packed else _TOO_LONG)
    if packed:
        drafts.keep(request.http, response, packed)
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
