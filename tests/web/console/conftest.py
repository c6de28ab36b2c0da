"""Fixtures for the console, over in-process HTTP and in a browser.

async with client(bus, "root") as root:          # tests/web/console/support.py
    await root.post("/console/…", data={…})      # a bearer token needs no CSRF proof

async with browse(bus, "root") as page:          # runs twice: plain and under a prefix
    await page.goto("dead-letters")              # relative to the console
"""

import os
import shutil
from contextlib import asynccontextmanager

import pytest
from playwright.async_api import async_playwright

from tests.support.web import serving
from tests.web.console.support import chromium, console, sign_in


@pytest.fixture(params=["", "/ops/post room"], ids=["plain", "prefixed"])
def prefix(request):
    return request.param


@pytest.fixture(scope="session")
def _chromium(tmp_path_factory):
    """One for each pytest process. Tests connect to it, since each has its own event loop."""
    if (program := shutil.which("chromium")) is None:
        if os.environ.get("CI", "").lower() in ("true", "1"):
            pytest.fail("CI must test the console in a browser, but chromium is not on PATH", pytrace=False)
        pytest.skip("chromium is not on PATH")
    with chromium(program, tmp_path_factory.mktemp("chromium")) as endpoint:
        yield endpoint


@pytest.fixture
def visit(_chromium):
    """Gives a blank page whose addresses are relative to `base_url`. Options go to `new_context`.

    It accepts confirmations, and fails on a script's error, a breach of the CSP or a missing asset.
    """

    @asynccontextmanager
    async def visit(base_url, **options):
        faults = []

        def note(message):
            if "Content Security Policy" in message.text or "/static/" in message.location["url"]:
                faults.append(message.text)

        async with async_playwright() as playwright:
            browser = await playwright.chromium.connect_over_cdp(_chromium)
            async with await browser.new_context(base_url=base_url, **options) as context:
                page = await context.new_page()
                page.on("pageerror", lambda error: faults.append(error))
                page.on("console", note)
                page.on("dialog", lambda dialog: dialog.accept())
                yield page
        assert not faults

    return visit


@pytest.fixture
def browse(visit, prefix):
    """Serves a bus's console, and gives a page that is signed in as `actor`, unless that is None."""

    @asynccontextmanager
    async def browse(bus, actor="root", groups=None, **options):
        async with (
            serving(console(bus, prefix, groups=groups)) as base,
            visit(f"{base}{prefix}/console/", **options) as page,
        ):
            if actor:
                await page.goto("")
                await sign_in(page, actor)
            yield page

    return browse
