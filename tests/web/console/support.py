"""The console of a bus, and clients for it. "root" is the admin; "ann" and "bob" are not."""

import os
import re
import signal
import subprocess
from contextlib import contextmanager
from html import unescape

import httpx2
from playwright.async_api import expect
from starlette.applications import Starlette
from starlette.routing import Mount

from postroom.web import create_app
from tests.support.waiting import wait_until
from tests.support.web import TOKENS, bearer

expect.set_options(timeout=30_000)


def console(bus, prefix="", **options):
    api = create_app(bus, **{"tokens": TOKENS, "admins": ["root"], **options})
    return Starlette(routes=[Mount(prefix, api)]) if prefix else api


def client(bus, actor="root", prefix="", **options):
    """In process, with the actor's bearer token if there is an actor. It follows redirects."""
    return httpx2.AsyncClient(
        transport=httpx2.ASGITransport(console(bus, prefix, **options)),
        base_url=f"http://console.test{prefix}",
        headers=bearer(actor) if actor else {},
        follow_redirects=True,
    )


def words(response):
    assert response.status_code == 200, response.text
    return " ".join(unescape(re.sub(r"<[^>]*>", "", response.text)).split())


def following(page):
    """The address of the next page."""
    return unescape(re.search(r'rel="next" href="([^"]+)"', page)[1])


def target(response, text):
    """Where the button with this text posts to."""
    [action] = re.findall(rf'action="([^"]+)"(?:(?!</form>).)*>{text}</button>', response.text, re.DOTALL)
    return unescape(action)


async def press(http, response, text):
    """Posts the first form of the page whose button has this text, as after a yes to its question."""
    pattern = rf'action="([^"]+)"((?:(?!</form>).)*)>{text}</button>'
    action, inputs = re.search(pattern, response.text, re.DOTALL).groups()
    fields = {name: unescape(value) for name, value in re.findall(r'name="(\w+)" value="([^"]*)"', inputs)}
    fields.pop("_question", None)
    return await http.post(unescape(action), data=fields)


async def sign_in(page, actor):
    await page.get_by_label("Token").fill(TOKENS[actor])
    await page.keyboard.press("Enter")
    await page.get_by_role("button", name="Sign out").wait_for()
    await page.wait_for_load_state()


@contextmanager
def chromium(program, folder):
    """Gives the address to connect to. The browser can look up no host."""
    command = [
        program,
        "--headless",
        "--no-sandbox",  # containers run tests as root
        "--no-first-run",
        "--no-proxy-server",
        "--disable-gpu",
        "--disable-dev-shm-usage",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-extensions",
        # Without a new frame for each page, spare renderers and the browser's own pages, a load costs half.
        "--disable-back-forward-cache",
        "--disable-features=RenderDocument,SpareRendererForSitePerProcess,PreloadTopChromeWebUI,"
        "WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,WebUIReloadButton",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--remote-debugging-port=0",
        f"--user-data-dir={folder}",
        "about:blank",
    ]
    ports = folder / "DevToolsActivePort"
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, start_new_session=True, **quiet) as process:
        try:
            port = wait_until(lambda: ports.exists() and ports.read_text().split(), 60)[0]
            yield f"http://127.0.0.1:{port}"
        finally:
            os.killpg(process.pid, signal.SIGKILL)
