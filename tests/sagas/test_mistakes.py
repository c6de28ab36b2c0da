"""Mistakes in a saga's class are refused where they are written, or at start-up."""

import math
from dataclasses import dataclass

import pytest

from postroom import ConfigurationError, Saga, handles, starts
from tests.sagas.support import Add, Close, Late, Open


@dataclass
class Opened(Saga):
    @starts(by="order")
    async def open(self, command: Open) -> None: ...


async def test_all_mistakes_are_reported_together(app, sqlite_url):
    @app.saga
    @dataclass
    class Idle(Saga):
        total: int

        @handles(by="nte")
        async def late(self, event: Late, mailer: bytes) -> None: ...

        @handles
        async def again(self, event: Late) -> None: ...

        @handles
        async def bare(self, event) -> None: ...

        @handles
        async def complete(self, command: Close) -> None: ...

    @app.saga
    @dataclass
    class Hiding(Opened):
        id: str = ""

    @app.saga
    @dataclass(frozen=True)
    class Frozen(Saga, name="Hiding"):
        total: int = 0

        @starts
        async def add(self, command: Add | Open) -> None: ...

    with pytest.raises(ConfigurationError) as refusal:
        async with app.connect(sqlite_url):
            pass
    for expected in [
        "Give every field of Idle a default",
        "Nothing starts the saga Idle",
        "Idle.late has by='nte', but Late has no such field. Did you mean 'note'?",
        "Nothing provides bytes for parameter 'mailer' of Idle.late",
        "Idle takes Late in two methods",
        "Parameter 'event' of Idle.bare has no annotation",
        "Idle.complete hides Saga.complete",
        "Hiding has a field 'id', which hides Saga.id",
        "Frozen is frozen",
        "Two handlers have the name or alias 'Hiding'",
        "The command Open is handled by",
    ]:
        assert expected in str(refusal.value)


async def test_fields_without_the_dataclass_decorator_are_refused(app, sqlite_url):
    @app.saga
    class Plain(Opened):
        total: int = 0

    with pytest.raises(ConfigurationError, match="dataclass"):
        async with app.connect(sqlite_url):
            pass


@pytest.mark.parametrize(
    ("mistake", "error"),
    [
        (lambda app: app.saga(Open), "takes a subclass of Saga"),
        (lambda app: app.saga(keys=["a"]), "no option 'keys'"),
        (lambda app: starts("order"), "give `by` by keyword"),
        (lambda app: starts(again="yes"), "again must be True or False"),
        (lambda app: handles(wait=-1), "wait must be zero or more"),
        (lambda app: handles(wait=math.inf), "wait must be at most"),
        (lambda app: handles(starts(lambda self, event: None)), "marked twice"),
    ],
)
def test_a_bad_option_raises_where_it_is_written(app, mistake, error):
    with pytest.raises(ConfigurationError, match=error):
        mistake(app)


async def test_a_forgotten_mark_is_refused_and_helpers_are_not(app, url, caplog):
    @app.saga
    @dataclass
    class Forgetful(Opened):
        total: int = 0

        async def overdue(self, event: Late) -> None:
            self.complete()

        async def add(self, command: Add) -> int:
            self.total += 1
            return self.total

        @handles
        async def close(self, command: Close) -> None:
            self._private(Late())

        def _private(self, event: Late) -> None: ...

        def taken(self, command: Close) -> None: ...

    with pytest.raises(ConfigurationError) as refusal:
        async with app.connect(url):
            pass
    _, late, add = str(refusal.value).splitlines()
    assert caplog.messages == []
    assert "Forgetful.overdue takes Late" in late and "Forgetful.add takes Add" in add
    assert "with @starts or @handles" in late


async def test_a_public_helper_that_a_step_calls_is_no_mistake(app, sqlite_url, caplog):
    @app.saga
    @dataclass
    class Helped(Opened):
        @handles
        async def close(self, command: Close) -> None:
            self.note(Late())

        def note(self, event: Late) -> None: ...

    async with app.connect(sqlite_url):
        assert caplog.messages == []
