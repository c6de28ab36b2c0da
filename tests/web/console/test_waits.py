"""The console names the deferral or the limit that work waits for."""

from html import unescape

from tests.support.apps.busy import app, stall
from tests.web.console.support import client


async def test_a_deferral_and_the_limit_that_it_closed_are_named(sqlite_url):
    deferred, limited = await stall(sqlite_url)
    async with app.connect(sqlite_url) as bus, client(bus) as root:
        paths = ["handlers", f"messages/{deferred}", f"messages/{limited}"]
        handlers, first, second = [(await root.get(f"/console/{path}")).text for path in paths]
    assert "1 deferred" in handlers and "2 wait for the limit 'bank'" in unescape(handlers)
    assert "runs again at" in first and "The bank is closed." in first
    assert "waits for the limit 'bank' for '<acme>'" in unescape(second) and "<acme>" not in second
