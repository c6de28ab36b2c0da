"""Optional packages load only when they are used, and a missing one is named with its extra."""

from subprocess import PIPE

import pytest

OPTIONAL = {
    *("aio_pika", "aiosqlite", "asyncpg", "django", "fastapi", "obstore", "opentelemetry"),
    *("psycopg", "psycopg2", "pytest", "sqlalchemy", "starlette", "uvicorn", "watchfiles"),
}
WORK = """
from tests.support.apps.desk import Pay, app
async def main():
    async with app.run("sqlite:///desk.db") as bus:
        await bus.call(Pay("1"))
asyncio.run(main())
"""


@pytest.fixture
def python(spawn, tmp_path):
    def python(code):
        return spawn(
            "-c", f"import asyncio, sys\n{code}", stdout=PIPE, stderr=PIPE, cwd=tmp_path
        ).communicate()

    return python


@pytest.mark.parametrize(
    "code", ["import postroom", "import postroom.cli", WORK], ids=["import", "cli", "work"]
)
def test_no_optional_package_is_loaded(python, code):
    out, errors = python(f"{code}\nprint(*sys.modules)")
    assert "postroom" in out.split(), errors
    assert not OPTIONAL & set(out.split())


@pytest.mark.parametrize(
    ("package", "extra", "use"),
    [
        ("psycopg", "postgres", "asyncio.run(postroom.App('a').connect('postgresql:///a').__aenter__())"),
        ("obstore", "objects", "asyncio.run(postroom.open_store('s3://bucket/a').__aenter__())"),
        ("django", "django", "import postroom.django"),
        ("starlette", "web", "import postroom.web"),
    ],
)
def test_a_missing_extra_is_named_with_its_command(python, package, extra, use):
    _, errors = python(f"sys.modules[{package!r}] = None\nimport postroom\n{use}")
    assert errors.endswith(
        f"needs {package}. Install postroom with its extra: pip install 'postroom[{extra}]'\n"
    )


SESSION = """
from dataclasses import dataclass
from sqlalchemy import create_engine, text
from sqlalchemy.orm import Session
from postroom import App, Command

app = App("a")

@dataclass
class Ask(Command[int]): ...

@app.handler
def ask(command: Ask, session: Session) -> int:
    return session.scalar(text("SELECT 42"))

with app.run_sync("sqlite:///a.db") as bus:
    with Session(create_engine("sqlite:///a.db")) as session, session.begin():
        bus.send(Ask(), using=session)
    print(bus.call(Ask()))
"""


def test_a_session_needs_no_other_optional_package(python):
    out, errors = python(f"sys.modules.update(greenlet=None, aiosqlite=None, psycopg=None)\n{SESSION}")
    assert out == "42\n", errors
