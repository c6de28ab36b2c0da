from dataclasses import dataclass

from postroom import Event
from postroom.admin.erasure import tables


@dataclass
class Padded(Event):
    text: str


async def test_pages_keep_to_their_size_and_miss_no_row(app, url, monkeypatch):
    monkeypatch.setattr(tables, "_PAGE", 4)
    monkeypatch.setattr(tables, "_PAGE_SIZE", 1000)
    async with app.connect(url) as bus:
        for size in (0, 2000, 400, 400, 400, *[0] * 12):
            await bus.publish(Padded("x" * size))
        read = tables.pages(bus._runtime.database, "messages", ["CAST(payload AS text)"])
        pages = [page async for page in read]
    assert [seq for page in pages for seq, _ in page] == list(range(1, 18))
    assert all(len(page) == 1 or sum(len(text) for _, text in page) <= 1000 for page in pages)
    assert max(map(len, pages)) == 4
