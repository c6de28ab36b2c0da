"""Every route against every kind of actor, by every way of signing in."""

import re

import httpx2
import pytest

from postroom import Actor, App, Hold, RoutingSlip
from postroom.web import create_app
from postroom.web.console.shown import pack_shown
from tests.support.bus import Job, Noted
from tests.support.timings import set_timings

SECRET = "s3cret-claim"

# Each item is assigned to the group "managers", except that the owner's is assigned to her by name. It
# excludes the two requesters. The owner also sent the message and is the only sender of the event.
KINDS = ["nobody", "impostor", "stranger", "owner", "manager", "requester", "admin", "admin-requester"]
ADMINS = ["admin", "admin-requester"]
MANAGERS = ["manager", "requester"]
TOKENS = {name: f"{name}-token" for name in KINDS[2:]}

OK = "ok"  # any success or redirect
# fmt: off
#            nobody impostor stranger owner manager requester admin admin-requester
PUBLIC =    (OK,    OK,      OK,      OK,   OK,     OK,       OK,   OK)
ANY_ACTOR = (401,   401,     OK,      OK,   OK,     OK,       OK,   OK)
ADMIN =     (401,   401,     403,     403,  403,    403,      OK,   OK)
SENDERS =   (401,   401,     403,     OK,   403,    403,      OK,   OK)
ITS_ACTOR = (401,   401,     404,     OK,   404,    404,      OK,   OK)
ASSIGNEE =  (401,   401,     404,     OK,   OK,     OK,       OK,   OK)
DECIDER =   (401,   401,     404,     OK,   OK,     409,      OK,   409)
TAKER =     (401,   401,     403,     403,  403,    403,      OK,   409)
# fmt: on


def but(row, status):
    """For a route that is asked for something which does not exist, so that who gets in gets `status`."""
    return tuple(status if each == OK else each for each in row)


TABLE = {
    "GET /healthz": PUBLIC,
    "POST /replies/{token}": but(PUBLIC, 404),
    "GET /openapi.json": ANY_ACTOR,
    "GET /metrics": ADMIN,
    "POST /commands/{name:path}": ANY_ACTOR,
    "POST /": SENDERS,
    "POST /events": SENDERS,
    "GET /events": ADMIN,
    "GET /messages/{id:path}": ITS_ACTOR,
    "GET /worklist": ANY_ACTOR,
    "GET /worklist/{id}": ASSIGNEE,
    "POST /worklist/{id}/claim": DECIDER,
    "POST /worklist/{id}/release": ASSIGNEE,
    "POST /worklist/{id}/complete": DECIDER,
    "POST /worklist/{id}/fail": DECIDER,
    "POST /worklist/{id}/take-over": TAKER,
    "POST /worklist/{id}/reassign": ADMIN,
    "GET /console/static/{file}": PUBLIC,
    "GET /console": PUBLIC,
    "GET /console/sign-in": PUBLIC,
    "POST /console/sign-in": but(PUBLIC, 401),
    "GET /console/": ANY_ACTOR,
    "GET /console/worklist": ANY_ACTOR,
    "GET /console/worklist/{id}": ASSIGNEE,
    "GET /console/worklist/{id}/{button}": ANY_ACTOR,  # it only leads to the item's page
    "POST /console/worklist/{id}": DECIDER,
    "POST /console/worklist/{id}/claim": DECIDER,
    "POST /console/worklist/{id}/release": ASSIGNEE,
    "POST /console/worklist/{id}/fail": DECIDER,
    "POST /console/worklist/{id}/reassign": ADMIN,
    "GET /console/messages": ADMIN,
    "GET /console/messages/{id:path}": ADMIN,
    "GET /console/dead-letters": ADMIN,
    "POST /console/dead-letters/retry": ADMIN,
    "POST /console/dead-letters/discard": ADMIN,
    "GET /console/handlers": ADMIN,
    "POST /console/handlers/pause": ADMIN,
    "POST /console/handlers/resume": ADMIN,
    "POST /console/handlers/rebuild": but(ADMIN, 404),
    "GET /console/sagas": ADMIN,
    "GET /console/sagas/{id:path}": but(ADMIN, 404),
    "POST /console/sagas/{id:path}/cancel": but(ADMIN, 404),
    "GET /console/streams": ADMIN,
    "GET /console/streams/{stream:path}": but(ADMIN, 404),
    "GET /console/slips": ADMIN,
    "GET /console/slips/{id:path}": ADMIN,
    "POST /console/slips/{id:path}/cancel": ADMIN,
    "POST /console/slips/{id:path}/revise": ADMIN,
    "GET /console/flowchart": ADMIN,
    "GET /console/flowchart.css": ADMIN,
    "GET /console/flowchart/messages": but(ADMIN, 404),
    "GET /console/search": ADMIN,
    "GET /console/chains/{id:path}": but(ADMIN, 404),
    "POST /console/messages/{id:path}/abort": ADMIN,
    "GET /console/workflows": ADMIN,
    "GET /console/workflows/{id:path}": but(ADMIN, 404),
    "POST /console/workflows/{id:path}/cancel": but(ADMIN, 404),
    "GET /console/schedules": ADMIN,
    "POST /console/schedules/pause": but(ADMIN, 422),
    "POST /console/schedules/resume": but(ADMIN, 422),
    "POST /console/schedules/trigger": but(ADMIN, 422),
    "GET /console/limits": ADMIN,
    "GET /console/timers": ADMIN,
    "POST /console/timers/cancel": but(ADMIN, 422),
    "GET /console/views": ADMIN,
    "GET /console/views/{name:path}": but(ADMIN, 404),
    "GET /console/views/{name:path}/document": but(ADMIN, 404),
    "GET /console/erase": ADMIN,
    "POST /console/erase/dry-run": but(ADMIN, 422),
    "GET /console/erase/dry-run": ADMIN,
    "POST /console/erase/start": but(ADMIN, 422),
    "GET /console/{rest:path}": but(ANY_ACTOR, 404),
    "POST /console/{rest:path}": but(ANY_ACTOR, 404),
    "POST /console/sign-out": PUBLIC,
}

app = App("claims")
app.expose(Job)
app.expose(Noted, senders=["owner"])


@app.handler
async def job(command: Job):
    pass


@app.activity("app://approve")
async def approve(claim: dict):
    return Hold(title=SECRET, assignee=claim["for"], excluded=["requester", "admin-requester"])


async def authenticate(request):
    name = request.headers.get("x-user")
    return Actor(name, ["managers"] * (name in MANAGERS)) if name in TOKENS else None


def api_of(bus, way):
    if way == "authenticate":
        return create_app(bus, authenticate=authenticate, admins=ADMINS)
    return create_app(bus, tokens=TOKENS, admins=ADMINS, groups={"managers": MANAGERS})


async def sign_in(http, way, kind):
    http.cookies["postroom_csrf"] = "proof"
    if kind == "nobody":
        return
    if way == "authenticate":
        http.headers["x-user"] = kind
    elif way == "bearer":
        http.headers["Authorization"] = f"Bearer {kind}-token"
    else:
        await http.post("/console/sign-in", data={"token": f"{kind}-token", "_csrf": "proof"})


def request_for(route, ids):
    """A request that is right in all but who sends it."""
    method, pattern = route.split()
    section = pattern.removeprefix("/console").removeprefix("/").partition("/")[0]
    path = re.sub(r"\{.*?\}", ids.get(section, "none"), pattern)
    if method == "GET":
        return {"method": "HEAD" if route == "GET /events" else "GET", "url": path}
    if pattern.startswith("/console"):
        form = {
            "_csrf": "proof",
            "reason": "no",
            "to": "owner",
            "name": "claims.job",
            "none": "on",
            "shown": pack_shown({10**6: 1}),
            "seen": "2",
        }
        return {"method": method, "url": path, "data": form}
    event = {"ce-specversion": "1.0", "ce-id": ids["kind"], "ce-source": "test", "ce-type": "Noted"}
    bodies = {"fail": {"reason": "no"}, "reassign": {"to": "owner"}, "complete": None}
    body = bodies.get(path.rpartition("/")[2], {"document": {}} if section == "replies" else {"n": 1})
    return {
        "method": method,
        "url": path,
        "json": body,
        "headers": event if section in ("", "events") else {},
    }


async def test_every_route_has_a_row(sqlite_url):
    async with app.connect(sqlite_url) as bus:
        routes = {
            f"{method} {re.sub(r'(?<=/static/).*', '{file}', route.path)}"
            for route in api_of(bus, "bearer").routes
            for method in route.methods - {"HEAD"}
        }
    assert routes == TABLE.keys()


@pytest.mark.parametrize("way", ["bearer", "session", "authenticate"])
async def test_each_kind_of_actor_gets_what_the_table_says(sqlite_url, way):
    wrong = []
    async with app.run(sqlite_url) as bus:
        set_timings(bus, throttle_memory=0)
        transport = httpx2.ASGITransport(api_of(bus, way))
        message = await bus.send(Job(1), actor="owner")

        async def hold(kind):
            claim = {"for": "owner" if kind == "owner" else "managers", "what": SECRET}
            receipt = await bus.slips.start(claim, RoutingSlip([approve]))
            await bus.wait(receipt)
            [item] = await bus.worklist.find(slip_id=receipt.id)
            return item

        for column, kind in enumerate(KINDS):
            async with httpx2.AsyncClient(transport=transport, base_url="http://api.test") as http:
                await sign_in(http, way, kind)
                item = await hold(kind)
                for route, row in TABLE.items():
                    ignores_cookie = way == "session" and " /console" not in route
                    expected = row[0 if ignores_cookie else column]
                    ids = {"worklist": item.id, "slips": item.slip_id, "messages": message.id, "kind": kind}
                    ids |= {"commands": "Job", "static": "console.css"}
                    answer = await http.request(**request_for(route, ids))
                    if (OK if answer.status_code < 400 else answer.status_code) != expected:
                        wrong.append((route, kind, answer.status_code))
                    if kind in KINDS[:3]:
                        assert SECRET not in answer.text, (route, kind)
                    if route.startswith("POST") and await bus.worklist.get(item.id) != item:
                        assert expected == OK, (route, kind)
                        item = await hold(kind)
    assert not wrong, wrong
