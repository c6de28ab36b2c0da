"""No request gets a server error, and no command line a traceback, whichever part of it is damaged."""

import asyncio
import json
from contextlib import AsyncExitStack, suppress
from urllib.parse import quote, unquote

import click
import pytest

from postroom import PostroomError
from postroom.cli import postroom
from postroom.web import create_app
from postroom.web.console.shown import pack_shown
from tests.properties import desk
from tests.properties.desk import EVENT, ORDER, app, furnish
from tests.properties.mutations import damaged, damaged_json, fuzz, raw

FORM = {
    "answer.price": "1,5",
    "answer.count": "2",
    "answer.weight": "0.5",
    "answer.at": "2030-01-31T10:00",
    "answer.items:rows": "0",
    "answer.items.0.sku": "a",
    "answer.items.0.count": "1",
    "answer.extra": "[1]",
    "answer.sizes:rows": "0",
    "answer.sizes.0:key": "a",
    "answer.size": '"s"',
    "answer.sizes.0": "",  # the answer is never whole, so the work item stays open
}
PAGING = {"?cursor": "1", "?limit": "10"}
FILTERS = {"?uri": "app://check", "?slip_id": "1", "?assignee": "a", "?claimed_by": "a", **PAGING}
CLOUDEVENT = {"content-type": "application/cloudevents+json", "body": EVENT}

# Each request with its parts: "{}" in the path, "?query", "=form field", "body", or a header.
REQUESTS = [
    ("POST /commands/{}", {"{}": "desk.Order", "body": ORDER, "idempotency-key": '"a\\"b"'}),
    (
        "POST /commands/desk.Order",
        {"body": ORDER, "traceparent": f"00-{'a' * 32}-{'b' * 16}-01", "tracestate": "a=b"},
    ),
    (
        "POST /commands/desk.Order",
        {"body": ORDER, "content-length": "200", "content-type": "application/json"},
    ),
    ("POST /events", CLOUDEVENT),
    ("POST /events", {"body": {**EVENT, "id": "2", "data": {"document": {}}, "type": "postroom.step"}}),
    ("POST /events", {"body": {**EVENT, "data": {"token": "MQ.abc"}, "type": "postroom.reply"}}),
    ("POST /replies/{}", {"{}": "MQ.abc", "body": {"document": {"a": 1}}}),
    (
        "GET /messages/{}",
        {"{}": "jam", "prefer": 'respond-async, wait="0.5"', "authorization": "Bearer secret"},
    ),
    ("GET /events", {"last-event-id": "1"}),
    ("GET /events", {"?cursor": "1"}),
    ("GET /worklist", FILTERS),
    ("GET /worklist/{}", {"{}": "a"}),
    ("POST /worklist/ITEM/complete", {"body": {"price": 1.5, "count": 1, "items": [{"sku": "a"}]}}),
    ("POST /worklist/{}/fail", {"{}": "a", "body": {"reason": "no"}}),
    ("POST /worklist/ITEM/reassign", {"body": {"to": "ann"}}),
    ("GET /console/", {"?span": "1h", "cookie": "postroom_notice=a%20b; postroom_csrf=a"}),
    ("GET /console/", {"authorization": "", "cookie": "postroom_session=99.abc"}),
    (
        "POST /console/sign-in",
        {"=token": "secret", "=then": "/console/", "=_csrf": "a", "cookie": "postroom_csrf=a"},
    ),
    ("GET /console/messages", {"?q": "desk.Jam", "?by": "name", "?cursor": "9"}),
    ("GET /console/search", {"?q": "jam"}),
    ("GET /console/search", {"?q": "1", "?before": "2999-01-01T00:00", "?cursor": ""}),
    ("GET /console/chains/{}", {"{}": "jam", "?cursor": "1"}),
    ("GET /console/messages/{}", {"{}": "jam", "?cursor": "1"}),
    ("GET /console/dead-letters", {"?handler": "desk.jam", "?error": "RuntimeError: jammed", "?cursor": "0"}),
    ("POST /console/dead-letters/retry", {"=shown": pack_shown({99: 1}), "=_back": "/console/messages/jam"}),
    ("POST /console/dead-letters/retry", {"=shown": pack_shown({98: 0, 99: 1}), "=out_of_order": "yes"}),
    ("GET /console/flowchart", {"?focus": "message::desk.Jam"}),
    ("GET /console/flowchart/messages", {"?node": "part::desk.jam", "?only": "dead", "?cursor": "0"}),
    ("GET /console/handlers", {"?cursor": "1"}),
    ("POST /console/handlers/resume", {"=name": "desk.jam"}),
    ("POST /console/handlers/rebuild", {"=name": "Shelf"}),
    ("GET /console/sagas", {"?saga": "Chase", "?status": "running", "?cursor": "0", "?id": ""}),
    ("GET /console/sagas/{}", {"{}": "1", "?saga": "Chase", "?cursor": "9"}),
    ("POST /console/sagas/{}/cancel", {"{}": "2", "=saga": "Chase"}),
    ("GET /console/streams", {"?prefix": "Book", "?cursor": "A"}),
    ("GET /console/streams/{}", {"{}": "Book/1", "?version": "1"}),
    ("GET /console/slips", {"?status": "held", "?cursor": "0", "?id": ""}),
    ("GET /console/slips/{}", {"{}": "1"}),
    ("POST /console/slips/{}/cancel", {"{}": "2", "=reason": "no"}),
    ("POST /console/slips/1/revise", {"=routes": "app://check Look\nnowhere://a", "=done": "0"}),
    ("GET /console/workflows/{}", {"{}": "1", "?workflow": "desk.flow", "?steps": "all"}),
    ("POST /console/schedules/pause", {"?schedule": "nightly", "?name": "a"}),
    ("GET /console/limits", {"?name": "a", "?cursor": "a"}),
    ("GET /console/timers", {"?prefix": "a", "?cursor": "a"}),
    ("POST /console/timers/cancel", {"?name": "a", "?id": "a"}),
    ("POST /console/messages/{}/abort", {"{}": "jam", "=reason": "no"}),
    ("GET /console/views/{}", {"{}": "Shelf", "?field": "a", "?value": "1", "?order": "id", "?cursor": "a"}),
    ("GET /console/views/Shelf/document", {"?id": "1"}),
    ("GET /console/erase", {"?kind": "person", "?id": "1"}),
    ("POST /console/erase/dry-run", {"=kind": "person", "=id": "1"}),
    ("GET /console/erase/dry-run", {"?run": "a"}),
    ("POST /console/erase/start", {"?kind": "nobody", "?id": "1"}),
    ("GET /console/workflows/{}", {"{}": "desk.flow", "?status": "stuck", "?cursor": "a", "?id": ""}),
    (
        "POST /console/workflows/{}/cancel",
        {"{}": "1", "?command": "a", "=workflow": "desk.flow", "=reason": "no"},
    ),
    ("GET /console/schedules", {"?name": "", "?cursor": "a"}),
    ("POST /console/schedules/trigger", {"?schedule": "nightly"}),
    ("GET /console/worklist", FILTERS),
    ("POST /console/worklist/ITEM", {f"={name}": value for name, value in FORM.items()}),
]


def damaged_request(chance):
    line, parts = chance.choice(REQUESTS)
    name = chance.choice(list(parts))
    damage = damaged_json if name == "body" else damaged
    texts = {key: json.dumps(value) if key == "body" else value for key, value in parts.items()}
    return line, {**texts, name: damage(chance, parts[name])}


async def status_of(api, line, parts):
    """Calls the app as a server does, since a client would refuse to send some of this."""

    def encoded(mark):
        return "&".join(
            f"{quote(name[1:])}={quote(raw(text))}" for name, text in parts.items() if name[0] == mark
        )

    method, path = line.format(quote(raw(parts.get("{}", "")))).split()
    form = {"content-type": "application/x-www-form-urlencoded"} if encoded("=") else {}
    headers = {"host": "desk.test", "authorization": "Bearer secret", **form, **parts}
    scope = {
        "type": "http",
        "method": method,
        "scheme": "http",
        "http_version": "1.1",
        "root_path": "",
        "path": unquote(path),
        "raw_path": path.encode(),
        "query_string": encoded("?").encode(),
        "headers": [
            (name.encode(), raw(text).translate(None, b"\0\r\n"))  # no server lets these through
            for name, text in headers.items()
            if name[0].isalpha() and name != "body"
        ],
    }
    incoming = asyncio.Queue()
    incoming.put_nowait({"type": "http.request", "body": raw(parts.get("body", encoded("=")))})
    statuses = []

    async def send(message):
        if message["type"] == "http.response.start":
            statuses.append(message["status"])
            incoming.put_nowait({"type": "http.disconnect"})  # ends an event stream

    await api(scope, incoming.get, send)
    return statuses[0]


def test_no_request_gets_a_server_error(url):
    def check(request):
        line, parts = request
        status = runner.run(status_of(api, line.replace("ITEM", item), parts))
        assert status < 500 or (status, line) == (503, "POST /events")  # a newer version must come again

    stack = AsyncExitStack()
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        try:
            bus = runner.run(stack.enter_async_context(app.connect(url)))
            api = create_app(bus, tokens={"root": "secret"}, admins=["root"])
            item = runner.run(furnish(bus))
            fuzz(700, damaged_request, check)
        finally:
            runner.run(stack.aclose())


def test_no_body_gets_a_server_error_from_fastapi():
    def request(chance):
        line, sample = chance.choice([("POST /order", ORDER), ("POST /orders", [ORDER])])
        return line, {"content-type": "application/json", "body": damaged_json(chance, sample)}

    statuses = set()

    def check(request):
        statuses.add(runner.run(status_of(desk.api, *request)))
        assert max(statuses) < 500

    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        fuzz(300, request, check)
    assert statuses >= {200, 422}


# Each command with its options and arguments.
COMMANDS = [
    ("send", {"--id": "a", "--delay": "15m", "--actor": "ann"}, ["desk.Order", json.dumps(ORDER)]),
    ("trace", {}, ["jam"]),
    ("dead list", {"--handler": "desk.jam", "--limit": "1", "--cursor": "0"}, []),
    ("dead retry", {"--actor": "ann"}, ["99"]),
    ("sagas list", {"--limit": "1", "--cursor": "0"}, ["Chase"]),
    ("sagas show", {}, ["Chase", "1"]),
    ("sagas cancel", {"--actor": "ann"}, ["Chase", "1"]),
    ("slips list", {"--status": "held", "--limit": "1", "--cursor": "0"}, []),
    ("slips show", {}, ["1"]),
    ("slips cancel", {"--reason": "no", "--actor": "ann"}, ["2"]),
    ("slips revise", {}, ["1", "app://check", "nowhere://a"]),
    (
        "worklist list",
        {"--uri": "app://check", "--slip-id": "1", "--assignee": "a", "--limit": "1", "--cursor": "0"},
        [],
    ),
    ("worklist claim", {"--actor": "ann"}, ["ITEM"]),
    ("worklist complete", {"--actor": "ann"}, ["ITEM", '{"price": 1.5}']),
    ("schedules list", {"--limit": "1", "--cursor": "0"}, []),
    ("schedules trigger", {"--actor": "ann"}, ["nightly"]),
    ("resume", {"--actor": "ann"}, ["desk.jam"]),
    ("prune", {"--older-than": "30d", "--actor": "ann"}, []),
]


def damaged_command(chance):
    command, options, arguments = chance.choice(COMMANDS)
    values = [*options.values(), *arguments]
    place = chance.randrange(len(values))
    # As Python reads an argument: it cannot hold NUL, and a byte that is not UTF-8 becomes a surrogate.
    values[place] = raw(damaged(chance, values[place])).replace(b"\0", b"").decode(errors="surrogateescape")
    named = [f"{name}={value}" for name, value in zip(options, values, strict=False)]
    return command.split(), [*named, "--", "tests.properties.desk:app", *values[len(options) :]]


@pytest.mark.usefixtures("capsys")
def test_no_command_line_gets_a_traceback(sqlite_url):
    async def furnished():
        async with app.connect(sqlite_url) as bus:
            return await furnish(bus)

    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        item = runner.run(furnished())

    def check(line):
        command, rest = line
        arguments = [*command, f"--db={sqlite_url}", *(each.replace("ITEM", item) for each in rest)]
        with (
            suppress(PostroomError, click.ClickException),
            postroom.make_context("postroom", arguments) as context,
        ):
            postroom.invoke(context)

    fuzz(100, damaged_command, check)
