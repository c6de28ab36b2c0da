from dataclasses import dataclass
from typing import Annotated

from postroom import App, Event, Personal

app = App("guests")
APP = f"{__name__}:app"


@dataclass
class GuestCame(Event):
    guest: str
    name: Annotated[str, Personal("guest", by="guest")]
    note: str


def test_a_dry_run_prints_what_erasing_then_does(postroom, sqlite_url):
    with app.connect_sync(sqlite_url) as bus:
        bus.publish(GuestCame("g1", "Ann Lee", "Ann Lee is late"), id="came")
    erase = "erase", APP, "guest", "g1", "g2", "--db", sqlite_url
    rest = [
        "  GuestCame: 1",
        "Not marked, and so left, though it holds an erased text:",
        "  message came (GuestCame)",
    ]
    assert postroom(*erase, "--dry-run").text.splitlines() == ["Would erase 1 value.", *rest]
    assert postroom(*erase).text.splitlines() == ["Erased 1 value.", *rest]
    assert postroom(*erase, "--json").data == {"changed": {}, "pending": [], "remaining": []}
    assert "Did you mean 'guest'" in postroom("erase", APP, "gest", "g1", "--db", sqlite_url).refusal
