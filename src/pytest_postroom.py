"""The pytest plugin: `--explore` runs each test that opens a harness again and again, on other courses.

pytest loads it wherever postroom is installed. So it lies outside the package, and imports that only to
explore.
"""

import copy
import inspect
import os
import shlex
from collections.abc import Callable, Generator
from contextlib import closing
from itertools import chain
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, cast

import pytest

if TYPE_CHECKING:
    from postroom.testing.exploring.explorer import ExploredRun, Explorer

_MARKER_OPTIONS = ("runs", "seed", "crashes")
_TIMEOUT = pytest.StashKey[Any]()
_IS_EXPLORING = pytest.StashKey[bool]()


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    add = parser.getgroup("postroom", "finding races and crash bugs with postroom").addoption
    add("--explore", type=int, metavar="RUNS", help="run each test that opens a harness up to RUNS times")
    add("--explore-seed", type=int, metavar="N", help="try other courses (default: 0)")
    add("--explore-crashes", type=int, metavar="N", help="most deaths of a worker in one run (default: 1)")
    add("--explore-replay", metavar="CHOICES", help="take only the course that a failure printed")
    # pytest would rewrite the asserts in all of a plugin's distribution, which makes importing postroom slow.
    getattr(pluginmanager.rewrite_hook, "_must_rewrite", set()).discard("postroom")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "explore(runs=200, seed=0, crashes=1): explore this test, with or without --explore. "
        "explore(runs=0) exempts it.",
    )
    if (options := _command_line(config)) and options.get("runs") != 0:
        from postroom import ConfigurationError
        from postroom.testing.exploring.explorer import Explorer

        try:
            Explorer(**options)
        except ConfigurationError as error:
            raise pytest.UsageError(f"--explore: {error}") from None


def _command_line(config: pytest.Config) -> dict[str, Any]:
    given = {name: config.getoption(f"explore_{name}") for name in ("seed", "crashes", "replay")}
    given["runs"] = config.getoption("explore")
    return {name: value for name, value in given.items() if value is not None}


def _explorer_of(item: pytest.Function) -> "Explorer | None":
    """None if the test is to run in the ordinary way. A marker's options go before the command line's.

    But `--explore` can raise a marker's `runs`, so that a long search includes the tests that need it most.
    """
    options, marker = _command_line(item.config), item.get_closest_marker("explore")
    if options.get("runs") == 0 or item.config.getoption("setuponly", False):
        return None
    if marker:
        if marker.args or not marker.kwargs.keys() <= {*_MARKER_OPTIONS}:
            raise TypeError("It takes only the keywords runs, seed and crashes, as in explore(runs=500).")
        asked, marked = options.get("runs", 0), marker.kwargs.get("runs")
        options.update(marker.kwargs)
        if type(marked) is int and 0 < marked < asked:
            options["runs"] = asked
    elif not options.keys() & {"runs", "replay"} or item.get_closest_marker("hypothesis"):
        return None  # Hypothesis draws other examples each time, so no run could be replayed
    if options.get("runs") == 0:
        return None

    from postroom.testing.exploring.explorer import Explorer

    classes = [each.name for each in item.listchain() if isinstance(each, pytest.Class)]
    file = os.path.relpath(item.path, item.config.invocation_params.dir)
    name = shlex.quote("::".join([file, *classes, item.name]))
    return Explorer(**options, replay_hint=f"pytest {name} --explore-replay={{choices}}")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item: pytest.Item, nextitem: pytest.Item | None) -> bool | None:
    if not isinstance(item, pytest.Function):
        return None
    try:
        explorer = _explorer_of(item)
    except Exception as error:
        explorer, mistake = None, f"@pytest.mark.explore is used wrongly. {error}"
    else:
        if explorer is None:
            return None
    item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
    item.config.stash[_IS_EXPLORING] = True
    try:
        if explorer:
            phases = _explore(item, nextitem, explorer)
        else:
            phases = [_failed(item, "setup", mistake), _tear_down_wider_fixtures(item, nextitem)]
        for call, report in phases:
            item.ihook.pytest_runtest_logreport(report=report)
            if report.failed and call.excinfo:
                item.ihook.pytest_exception_interact(node=item, call=call, report=report)
    finally:
        item.config.stash[_IS_EXPLORING] = False
        vars(item).update(_request=False, funcargs=None)  # as pytest does, to free the fixtures' values
    item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
    return True


_When = Literal["setup", "call", "teardown"]


class _Phase(NamedTuple):
    call: pytest.CallInfo[Any]
    report: pytest.TestReport

    @property
    def error(self) -> BaseException | None:
        """What it raised, also if `xfail` expects that. A skip is no error."""
        skips = (pytest.skip.Exception, pytest.xfail.Exception)
        excinfo = self.call.excinfo
        return excinfo.value if excinfo and not isinstance(excinfo.value, skips) else None


def _explore(item: pytest.Function, nextitem: pytest.Item | None, explorer: "Explorer") -> list[_Phase]:
    """Returns the phases of the one run to report: the first, or else the replay of a counterexample."""
    from postroom import ConfigurationError
    from postroom.testing.exploring.report import Counterexample

    first: list[_Phase] = []
    has_passed = is_exhausted = False
    properties, duration = list(item.user_properties), 0.0
    with closing(cast("Generator[ExploredRun]", iter(explorer))) as runs:
        for run in runs:
            _reset(item, properties)
            with run:
                last = _set_up_and_call(item)
                is_ordinary = not first and (
                    not run.harnesses or any(each.call.excinfo and not each.error for each in last)
                )
                # With a twin as the next test, pytest keeps the fixtures of the class, module and session.
                last.append(_tear_down(item, nextitem if is_ordinary else copy.copy(item)))
            if is_ordinary:
                return last
            first = first or last
            duration += sum(each.call.duration for each in last)
            run.error = next((each.error for each in last if each.error), None)
    try:
        exploration = explorer.result()
    except Counterexample as counterexample:
        phases = last
        _add_story(next(each.report for each in phases if each.error), str(counterexample))
    except ConfigurationError as error:
        advice = "To leave this test out, mark it @pytest.mark.explore(runs=0)."
        phases = [_phase(item, "setup", lambda: None), _failed(item, "call", f"{error}\n{advice}")]
        phases.append(_phase(item, "teardown", lambda: None))
    else:
        phases, has_passed, is_exhausted = first, True, exploration.exhausted
    vars(phases[-2].report)["explored"] = [has_passed, is_exhausted, explorer.runs]
    phases[-2].report.duration = duration
    if (wider := _tear_down_wider_fixtures(item, nextitem)).error:
        return [*phases, wider] if phases[-1].error else [*phases[:-1], wider]
    return phases


def _reset(item: pytest.Function, properties: list[tuple[str, object]]) -> None:
    """Makes the test as it was before it ran, with a new instance of its class and a new timeout."""
    item._initrequest()
    item._report_sections.clear()
    item.user_properties[:] = properties
    vars(item).pop("_excinfo", None)  # unittest's errors that were not reported
    if inspect.ismethod(item.obj) and item.obj.__self__ is item.instance:
        del item._instance
        item.obj = getattr(item.instance, item.originalname)
    if (settings := item.stash.get(_TIMEOUT, None)) and not settings.func_only:
        item.config.hook.pytest_timeout_cancel_timer(item=item)
        item.config.hook.pytest_timeout_set_timer(item=item, settings=settings)


def _phase(item: pytest.Item, when: _When, function: Callable[[], object]) -> _Phase:
    call = pytest.CallInfo.from_call(function, when, reraise=(pytest.exit.Exception, KeyboardInterrupt))
    return _Phase(call, item.ihook.pytest_runtest_makereport(item=item, call=call))


def _set_up_and_call(item: pytest.Item) -> list[_Phase]:
    phases = [_phase(item, "setup", lambda: item.ihook.pytest_runtest_setup(item=item))]
    if phases[0].report.passed:
        phases.append(_phase(item, "call", lambda: item.ihook.pytest_runtest_call(item=item)))
    return phases


def _tear_down(item: pytest.Item, nextitem: pytest.Item | None) -> _Phase:
    return _phase(item, "teardown", lambda: item.ihook.pytest_runtest_teardown(item=item, nextitem=nextitem))


def _tear_down_wider_fixtures(item: pytest.Item, nextitem: pytest.Item | None) -> _Phase:
    return _phase(item, "teardown", lambda: item.session._setupstate.teardown_exact(nextitem))


def _failed(item: pytest.Item, when: _When, reason: str) -> _Phase:
    def fail() -> None:
        raise pytest.fail.Exception(reason, pytrace=False) from None

    return _phase(item, when, fail)


def _add_story(report: pytest.TestReport, story: str) -> None:
    if add_section := getattr(report.longrepr, "addsection", None):
        add_section("postroom explore", story)
    else:
        report.longrepr = f"{report.longrepr}\n\n{story}"


@pytest.hookimpl(wrapper=True)
def pytest_fixture_setup(
    fixturedef: "pytest.FixtureDef[object]", request: pytest.FixtureRequest
) -> Generator[None, object, object]:
    """Keeps a harness that outlives the test out of the exploration: no later run would get a new one."""
    if fixturedef.scope == "function" or not request.config.stash.get(_IS_EXPLORING, False):
        return (yield)
    from postroom.testing.exploring.course import following

    with following(None, everywhere=True):
        return (yield)


@pytest.hookimpl(optionalhook=True, tryfirst=True)
def pytest_timeout_set_timer(item: pytest.Item, settings: Any) -> None:
    """Notes pytest-timeout's settings, so that each run can have the whole time."""
    item.stash[_TIMEOUT] = settings


def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> None:
    reports = chain.from_iterable(terminalreporter.stats.values())
    found = [each.explored for each in reports if hasattr(each, "explored")]
    if found or config.getoption("explore"):
        passed, exhausted, runs = map(sum, zip((0, 0, 0), *found, strict=True))
        terminalreporter.write_line(
            f"postroom: tests explored: {len(found):,}; passed: {passed:,}; "
            f"with every course tried: {exhausted:,}; runs: {runs:,}"
        )
