import re

import pytest
from playwright.async_api import expect
from starlette.exceptions import HTTPException

from postroom.web.console import _PAGES
from postroom.web.console.rendering import breakable, duration, exact_json, label, parsed
from tests.support.timings import set_timings
from tests.support.web import TOKENS
from tests.web.console.support import client, sign_in
from tests.web.shop import app


@pytest.fixture
async def bus(sqlite_url):
    async with app.run(sqlite_url) as bus:
        yield bus


def path_of(page):
    return "/console" + re.sub(r"\{.*?\}", "x", page.path)


async def enter(http, token, **fields):
    await http.get("/console/")
    form = {"token": token, "_csrf": http.cookies["postroom_csrf"], **fields}
    return await http.post("/console/sign-in", data=form, follow_redirects=False)


async def test_a_session_holds_wherever_its_token_does_and_nowhere_else(bus):
    async with client(bus, None) as http:
        assert (await enter(http, "wrong é")).status_code == 401
        cookie = (await enter(http, " root-secret\n")).headers["set-cookie"]
    assert all(part in cookie for part in ("HttpOnly", "SameSite=lax", "Path=/console"))
    assert "root-secret" not in cookie

    session = cookie.split(";")[0]

    async def status(path="/console/slips", cookie=session, **options):
        async with client(bus, None, **options) as other:
            return (await other.get(path, headers={"Cookie": cookie})).status_code

    assert await status() == 200
    assert await status("/worklist") == 401
    assert await status(tokens={**TOKENS, "root": "new"}) == 401
    assert await status(tokens={"ann": "a"}, admins=[]) == 401
    assert await status(admins=[]) == 403
    assert await status(cookie="postroom_session=x.%C3%A9") == 401
    set_timings(bus, session_lifetime=0)
    async with client(bus, None) as http:
        expired = (await enter(http, "root-secret")).headers["set-cookie"].split(";")[0]
    assert await status(cookie=expired) == 401


async def test_signing_out_ends_every_copy_of_that_session_in_every_process(url):
    async with app.connect(url) as one, app.connect(url) as two, client(two, None) as elsewhere:

        async def status(session):
            return (await elsewhere.get("/console/slips", headers={"Cookie": session})).status_code

        async with client(one, None) as phone, client(one, None) as desk:
            ended, other = [
                (await enter(each, "root-secret")).headers["set-cookie"].split(";")[0]
                for each in (phone, desk)
            ]
            assert await status(ended) == 200
            await phone.post("/console/sign-out", data={"_csrf": phone.cookies["postroom_csrf"]})
            assert [await status(ended), await status(other)] == [401, 200]
            await desk.post("/console/sign-out", data={"_csrf": desk.cookies["postroom_csrf"]})
            assert [await status(ended), await status(other)] == [401, 401]


async def test_failed_sign_ins_are_throttled_and_the_right_token_still_enters(bus):
    async with client(bus, None) as http:
        assert [(await enter(http, "wrong")).status_code for _ in range(10)] == [401] * 10
        throttled = await enter(http, "wrong")
        assert (throttled.status_code, throttled.headers["retry-after"]) == (429, "1")
        assert 'name="token"' in throttled.text
        assert (await enter(http, "ann-secret")).status_code == 303


async def test_every_page_is_guarded(bus):
    async with client(bus, None) as nobody, client(bus, "ann") as ann:
        for page in (each for each in _PAGES if not each.public):
            refused = await nobody.request(page.method, path_of(page))
            assert refused.status_code == 401, page.path
            assert "default-src 'none'" in refused.headers["content-security-policy"]
            if page.path != "/" and not page.path.startswith("/worklist"):
                assert (await ann.request(page.method, path_of(page))).status_code == 403, page.path


async def test_an_address_may_have_a_last_slash_and_parameters_of_any_name(bus):
    async with client(bus) as root:
        for section in ("messages", "slips", "worklist"):
            moved = await root.get(f"/console/{section}/?a=1", follow_redirects=False)
            assert moved.headers["location"] == f"/console/{section}?a=1"
        assert (await root.get("/console/?self=1")).status_code == 200


async def test_every_post_needs_the_forms_proof(bus):
    async def authenticate(request):
        return "root"

    async with client(bus, None, authenticate=authenticate) as http:
        assert (await http.get("/console/")).status_code == 200
        proof = {"_csrf": http.cookies["postroom_csrf"]}
        for path in (path_of(each) for each in _PAGES if each.method == "POST"):
            assert (await http.post(path)).status_code == 403, path
            assert (await http.post(path, data={"_csrf": "é"})).status_code == 403, path
            neighbour = {"Sec-Fetch-Site": "same-site"}
            assert (await http.post(path, data=proof, headers=neighbour)).status_code == 403, path
        assert (await http.post("/console/sign-out", data=proof)).status_code == 200
        assert (await http.post("/console/sign-out", content=b"a=%ff")).status_code == 400


@pytest.mark.parametrize("status", [401, 303])
async def test_a_hosts_refusal_keeps_what_was_typed_and_asks_for_no_token(bus, status):
    async def authenticate(request):
        raise HTTPException(status, "Sign in first.", {"Location": "/login"})

    async with client(bus, None, tokens=None, authenticate=authenticate) as http:
        http.follow_redirects = False
        await http.get("/console/")
        form = {"_csrf": http.cookies["postroom_csrf"], "_author": "root", "_page": "//elsewhere.test/"}
        refused = await http.post("/console/worklist/x", data=form)
    assert (refused.status_code, refused.headers["location"]) == (status, "/login")
    assert "postroom_draft" in refused.cookies
    assert "Sign in first." in refused.text
    assert 'name="token"' not in refused.text
    assert 'href="/console/">Continue' in refused.text


@pytest.mark.parametrize("then", ["//elsewhere.test/console/", "/console/../x", "/console/%2e%2e/x"])
async def test_signing_in_leads_only_into_the_console(bus, then):
    async with client(bus, None) as http:
        assert (await enter(http, "root-secret", then=then)).headers["location"] == "/console/"


def test_numbers_are_shown_as_they_were_stored():
    shown = exact_json(parsed('{"a":[12345678901234567890123,0.10,"1"],"b":{}}'))
    assert "".join(shown.split()) == '{"a":[12345678901234567890123,0.10,"1"],"b":{}}'


def test_a_fields_name_is_reworded_and_a_code_is_not():
    assert [label("order_id"), label("gift_0001_20")] == ["Order id", "gift_0001_20"]


def test_a_name_wraps_between_its_words_and_stays_text():
    assert breakable("app://a/b_<i>") == "app://<wbr>a/<wbr>b_<wbr>&lt;i&gt;"


def test_seconds_are_not_rounded_up_to_a_minute():
    assert [duration(59.7), duration(60)] == ["59 s", "1 min"]


async def test_signing_in_and_out_from_the_keyboard(bus, browse):
    async with browse(bus, None) as page:
        await page.goto("?span=5m")
        await sign_in(page, "root")
        await expect(page.get_by_role("link", name="5 min")).to_have_attribute("aria-current", "true")
        assert "postroom" not in await page.evaluate("document.cookie")
        await page.get_by_role("button", name="Sign out").press("Enter")
        await expect(page.get_by_role("status")).to_have_text("You are signed out.")
        await sign_in(page, "ann")
        assert page.url.endswith("/console/worklist")
        await expect(page.get_by_role("navigation", name="Console").get_by_role("link")).to_have_count(1)
