"""What a release's user docs show keeps working, and the reference has a text for every public name."""

import inspect

import click
import pytest

from postroom import Bus
from postroom.cli import postroom
from tests.api import surface


def test_nothing_that_the_docs_of_a_release_show_has_gone():
    broken = surface.broken(surface.released(), surface.current())
    assert broken == [], "Restore it, or add the upgrade step to CHANGELOG.md and remove its line."


def test_only_what_the_user_docs_show_is_recorded(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "README.md").write_text("`bus.send(command, delay=1)`, `postroom status` and actor.")
    (tmp_path / "docs" / "architecture.md").write_text("`bus.drain()` and `GET /healthz`.")
    shown = {"postroom.Bus.send is async", "postroom.Bus.send(delay=)", "$ postroom status needs: spec"}
    others = {
        "postroom.Bus.send(actor=)",
        "postroom.Bus.drain is async",
        "$ postroom status --json",
        "GET /healthz",
    }
    assert surface.documented(shown | others, tmp_path) == shown


async def renamed(self, receipt): ...
async def needing_more(self, id, actor): ...
async def keyword_only(self, *, id): ...
def blocking(self, id): ...


@pytest.mark.parametrize("method", [None, renamed, needing_more, keyword_only, blocking])
def test_a_changed_method_is_noticed(monkeypatch, method):
    monkeypatch.setattr(Bus, "outcome", method)
    broken = surface.broken(surface.released(), surface.current())
    assert broken and all(fact.startswith("postroom.Bus.outcome") for fact in broken)


def test_a_method_may_take_more_and_need_less(monkeypatch):
    async def outcome(self, id=None, *, actor=None): ...

    monkeypatch.setattr(Bus, "outcome", outcome)
    assert surface.broken(surface.released(), surface.current()) == []


def test_a_lost_flag_and_a_lost_route_are_noticed(monkeypatch):
    status = postroom.get_command(click.Context(postroom), "status")
    monkeypatch.setattr(status, "params", [each for each in status.params if "--json" not in each.opts])
    monkeypatch.setattr("postroom.web.app.console_routes", lambda *_: [])
    broken = surface.broken(surface.released(), surface.current())
    assert {"$ postroom status --json", "GET /console/"} <= set(broken)


def test_every_public_class_function_and_property_has_a_docstring():
    documented = {}
    for name, value in surface.public_names():
        if inspect.isclass(value):
            # A dataclass without one gets its signature.
            documented[name] = value.__doc__ and not value.__doc__.startswith(f"{value.__name__}(")
            for member, each in surface.members(value).items():
                if not member.startswith("_") and (surface.function_of(each) or isinstance(each, property)):
                    documented[f"{name}.{member}"] = inspect.getdoc(getattr(value, member))
        elif inspect.isfunction(value):
            documented[name] = value.__doc__
    assert [name for name, docstring in documented.items() if not docstring] == []


def test_every_command_and_flag_has_help():
    helps = {}
    for name, command in surface.commands():
        helps[name] = command.help
        helps |= {
            f"{name} {each.opts[0]}": each.help for each in command.params if isinstance(each, click.Option)
        }
    assert [name for name, text in helps.items() if not text] == []
