"""Each key's line, as one tick on SQLite changes it."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from pydantic_core import to_json

from postroom.storage.queries import load_queries
from postroom.storage.rows import as_list
from postroom.storage.sqlite.statements import Steps, for_rows, gather, step

SQL = load_queries(__name__)


class QueuePosition(NamedTuple):
    place: int
    blockers: int
    state: str
    ticket: int | None


class KeyQueue:
    def __init__(self, place: int, ticket: int) -> None:
        self.place = place
        self.ticket = ticket

    def draw_ticket(self) -> int:
        self.ticket += 1
        return self.ticket

    def pass_on(self) -> Steps[None]:
        """Frees the turns that commits have given up."""
        vacancies = yield from gather(SQL["vacancies"])
        yield from step(SQL["clear_vacancies"])
        yield from self._wake({place: keys for place, keys, wake in vacancies if wake})
        yield from self._leave([(key, place) for place, keys, _ in vacancies for key in keys])

    def join(self, joining: Sequence[tuple[int | None, Sequence[str]]]) -> Steps[list[QueuePosition]]:
        """Adds (delivery, keys) at the back, in order. A new delivery's id is its first place."""
        wanted = {key for _, keys in joining for key in keys}
        occupied = set((yield from for_rows(SQL["occupied"], [(key,) for key in wanted])))
        turns: list[tuple[str, int, int, int]] = []
        standings = []
        for delivery, keys in joining:
            self.place += 1
            blockers = 0
            for key in keys:
                waits = int(key in occupied)  # a bool is slow to bind
                blockers += waits
                turns.append((key, self.place, delivery or self.place, waits))
                occupied.add(key)
            if blockers:
                standings.append(QueuePosition(self.place, blockers, "waiting", None))
            else:
                standings.append(QueuePosition(self.place, 0, "ready", self.draw_ticket()))
        yield from for_rows(SQL["add_turns"], turns)
        return standings

    def rejoin(self, delivery: int) -> Steps[None]:
        """Sends a delivery to the back of its lines.

        Those that run after= it go too, or one of them could head a line that it needs while waiting for it.
        """
        moving: list[tuple[int, int, list[str]]] = []
        linked: set[str] = set()
        for id, place, keys, stored_links in (yield from step(SQL["siblings"], delivery)):
            links = as_list(stored_links)
            if id == delivery or not linked.isdisjoint(links):
                linked.update(links)
                moving.append((id, place, as_list(keys) + links))
        yield from self._leave([(key, place) for _, place, keys in moving for key in keys])
        standings = yield from self.join([(id, keys) for id, _, keys in moving])
        yield from for_rows(SQL["move"], [(m[0], *s) for m, s in zip(moving, standings, strict=True)])

    def _wake(self, wakers: dict[int, list[str]]) -> Steps[None]:
        """What is parked on a key gets its old place back, which is ahead of all that waits.

        It keeps only keys that its waker has too, since that must head each line which it rejoins.
        """
        parked = yield from for_rows(SQL["parked"], [(keys[0], place) for place, keys in wakers.items()])
        woken = [(id, at, [key for key in keys if key in wakers[waker]]) for id, at, keys, waker in parked]
        yield from for_rows(SQL["unpark"], [(id, to_json(keys).decode()) for id, _, keys in woken])
        yield from for_rows(SQL["add_turns"], [(key, at, id, True) for id, at, keys in woken for key in keys])

    def _leave(self, turns: list[tuple[str, int]]) -> Steps[None]:
        yield from for_rows(SQL["remove_turns"], turns)
        heads = yield from for_rows(SQL["heads"], list({(key,) for key, _ in turns}))
        yield from for_rows(SQL["promote"], [(key, place) for key, place, _, _ in heads])
        gains = Counter((place, id, blockers) for _, place, id, blockers in heads if blockers is not None)
        rows = [
            (id, blockers - gained, self.draw_ticket() if blockers == gained else None)
            for (_, id, blockers), gained in sorted(gains.items())
        ]
        yield from for_rows(SQL["unblock"], rows)
