"""What an exploration returns or raises."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from postroom.model.errors import ConfigurationError
from postroom.testing.exploring.advice import Advice, likely_fixes
from postroom.testing.exploring.course import Course, Move
from postroom.testing.exploring.departures import find_detours, format_plan
from postroom.testing.exploring.orders import OfferMismatch
from postroom.testing.exploring.story import describe_error, describe_move, printable, tell

_WIDTH = 100
_MAKE_REPEATABLE = (
    "Make its fakes, lists and database anew in each run, and keep what it does from depending on random "
    "numbers, the real time, the timing of threads or the order of a set."
)


@dataclass(frozen=True)
class Exploration:
    """What `explore` tried, without finding a failure."""

    runs: int
    """How often the scenario ran."""
    distinct: int
    """The runs that differed in more than the order of independent steps."""
    exhausted: bool
    """Whether every order of the steps was tried, or one equivalent to it, with up to `crashes` crashes.

    It says nothing of races inside one step, or of inputs that the scenario does not send.
    """


class Counterexample(AssertionError):
    """A course that production allows, and on which the scenario fails. Its cause is the scenario's error.

    `str()` gives the whole report: the story, the likely fix and the line that replays it.
    """

    story: Sequence[str]
    """The simplest failing run found, in numbered lines. A `*` marks departures from the plain run."""
    choices: str
    """Give it to `replay=`, in any process, to take that course again."""

    def __init__(self, report: str, story: Sequence[str] = (), choices: str = "") -> None:
        super().__init__(report)
        self.story = story
        self.choices = choices


def counterexample(course: Course, error: BaseException, found_in: int | None, hint: str) -> Counterexample:
    """`found_in` is the number of the run that first failed, or None in a replay."""
    detours = find_detours(course)
    story, left_out = tell(course, detours, error)
    choices = format_plan(tuple(each.departure for each in detours))
    if detours:
        found = f" (found in run {found_in:,})" if found_in else ""
        headline = f"The test fails on a course that production allows{found}. * marks what is unusual."
    else:
        headline = "The test fails on the plain run, with nothing delayed and no crash."
    note = f"\n({left_out:,} other steps are left out.)" if left_out else ""
    fixes = map(_format_advice, likely_fixes(course, detours))
    replay = f"Replay: {hint.replace('{choices}', choices)}"
    result = Counterexample("\n\n".join([headline, "\n".join(story) + note, *fixes, replay]), story, choices)
    result.__cause__ = error
    return result


def _format_advice(advice: Advice) -> str:
    text = printable(f"Likely fix: {advice.text}")
    text = textwrap.fill(text, _WIDTH, break_long_words=False, break_on_hyphens=False)
    return f"{text}\n    {printable(advice.code)}" if advice.code else text


def unrepeatable(what: str, error: BaseException) -> ConfigurationError:
    return _differs(f"{what}. The failure: {describe_error(error)}", error)


def diverged(mismatch: OfferMismatch, course: Course, error: BaseException | None) -> ConfigurationError:
    after, before, now = mismatch
    where = f"After {describe_move(course.taken[after - 1])}" if after else "At the start"
    return _differs(f"{where}, one run {_offer(before)}, and another {_offer(now)}.", error)


def _offer(moves: Sequence[Move]) -> str:
    steps = [describe_move(each) for each in moves if each.kind != "crash"]
    return f"could go on with {' or '.join(steps)}" if steps else "had ended"


def _differs(how: str, cause: BaseException | None) -> ConfigurationError:
    error = ConfigurationError(
        f"The scenario differs under the same choices, so it cannot be explored.\n\n{how}\n\n"
        f"{_MAKE_REPEATABLE}"
    )
    error.__cause__ = cause
    return error
