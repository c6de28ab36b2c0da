from dataclasses import dataclass, field

from postroom import Aggregate, Event, applies


@dataclass
class Written(Event):
    text: str


@dataclass
class Erased(Event):
    pass


@dataclass
class Notebook(Aggregate):
    lines: list[str] = field(default_factory=list)

    @applies
    def written(self, event: Written) -> None:
        self.lines.append(event.text)

    @applies
    def erased(self, event: Erased) -> None:
        self.lines.pop()


async def write(store, *texts, kind=Notebook, id="n", **options):
    """One commit."""
    async with store.edit(kind, id, **options) as aggregate:
        for text in texts:
            aggregate.emit(Written(str(text)))


async def lines(store, id="n", **options):
    return (await store.load(Notebook, id, **options)).lines


def counting(applied, **keywords):
    """A class on the stream "Length" that notes in `applied` each event that it is given."""

    @dataclass
    class Length(Aggregate, **keywords):
        total: int = 0

        @applies
        def written(self, event: Written) -> None:
            applied.append(self.version + 1)
            self.total += len(event.text)

    return Length
