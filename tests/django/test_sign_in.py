"""The manual's `authenticate` function, against a real Django session."""

from tests.support.markdown import blocks_of
from tests.support.processes import ROOT

SIGN_IN = """
import asyncio
from dataclasses import dataclass

import django
import httpx2
from django.conf import settings
from django.core.management import call_command

from postroom import App, Command
from postroom.web import create_app
from staff import authenticate

settings.configure(
    SECRET_KEY="not for production",
    INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes", "django.contrib.sessions"],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "site.db"}},
)
django.setup()
call_command("migrate", verbosity=0)

from django.contrib.auth.models import User
from django.test import Client

ann = User.objects.create_user("ann")
ann.groups.create(name="finance")
browser = Client()
browser.force_login(ann)


@dataclass
class PayOut(Command):
    claim: str


app = App("expenses")
app.expose(PayOut, senders=["group:finance"])


@app.handler
async def pay_out(command: PayOut) -> None:
    pass


async def visit():
    async with app.connect("sqlite:///bus.db") as bus:
        transport = httpx2.ASGITransport(create_app(bus, authenticate=authenticate, admins=["root"]))
        async with httpx2.AsyncClient(transport=transport, base_url="http://site") as client:
            assert (await client.get("/console/worklist")).status_code == 401
            client.cookies["sessionid"] = browser.cookies["sessionid"].value
            assert (await client.get("/console/worklist")).status_code == 200
            assert (await client.post("/commands/PayOut", json={"claim": "C1"})).status_code == 202


asyncio.run(visit())
"""


def test_a_django_user_signs_in_with_her_groups(spawn, tmp_path):
    page = (ROOT / "docs" / "reference" / "access.md").read_text(encoding="utf-8")
    [sample] = [block.text for block in blocks_of(page) if block.language == "python"]
    (tmp_path / "staff.py").write_text(sample, encoding="utf-8")
    assert spawn("-c", SIGN_IN, cwd=tmp_path).wait() == 0
