"""What every store promises."""

import asyncio
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

import pytest

from postroom import Aggregate, ConfigurationError, Conflict, Event, InvalidMessage, NotFound, applies
from tests.support.apps.counter import Cleared, Counter, Raised
from tests.support.streams import Erased, Notebook, Written, counting, lines, write


async def test_an_edit_is_saved_and_its_history_has_envelopes(store, opener):
    await write(store, "a", "b", actor="ann")
    async with store.edit(Notebook, "n") as notebook:
        notebook.emit(Erased())
    async with opener() as other:
        notebook, history = await other.load(Notebook, "n"), await other.history(Notebook, "n")
    assert (notebook.id, notebook.version, notebook.lines) == ("n", 3, ["a"])
    assert [(each.event, each.version, each.stream, each.envelope.actor) for each in history] == [
        (Written("a"), 1, "Notebook/n", "ann"),
        (Written("b"), 2, "Notebook/n", "ann"),
        (Erased(), 3, "Notebook/n", None),
    ]


async def test_an_edit_that_raises_or_emits_nothing_writes_nothing(store):
    await write(store)
    with pytest.raises(IndexError):
        async with store.edit(Notebook, "n") as notebook:
            for event in Written("a"), Erased(), Erased():
                notebook.emit(event)
    with pytest.raises(ConfigurationError, match="has ended"):
        notebook.emit(Written("late"))
    loaded, tried = await store.load(Notebook, "n"), []
    with pytest.raises(ConfigurationError, match=r"only for reading.* edit or update"):
        loaded.emit(Written("only loaded"))
    loaded.changes.subscribe(tried.append)
    loaded.emit(Written("tried"))
    assert (loaded.lines, len(tried)) == (["tried"], 1)
    assert await store.history(Notebook, "n") == []
    assert (await store.load(Notebook, "n")).version == 0


async def test_the_second_writer_gets_a_conflict_and_saves_nothing(store, opener):
    async with opener() as other:
        with pytest.raises(Conflict):
            async with store.edit(Notebook, "n") as notebook:
                notebook.emit(Written("lost"))
                notebook.emit(Written("lost too"))
                await write(other, "first")
    with pytest.raises(Conflict, match="at version 1, not the expected 0"):
        await write(store, "b", expected_version=0)
    await write(store, "b", expected_version=1)
    assert await lines(store) == ["first", "b"]


async def test_racing_updates_lose_nothing_and_return_the_saved_run(store, opener):
    def add(notebook):
        notebook.emit(Written(str(notebook.version)))
        return notebook.version

    async with opener() as other:
        results = await asyncio.gather(*(each.update(Notebook, "n", add) for each in [store, other] * 5))
    assert sorted(results) == list(range(1, 11))
    assert await lines(store) == list("0123456789")


async def test_update_does_not_retry_a_conflict_of_the_change_itself(store):
    async def change(notebook):
        async with store.edit(Notebook, "inner") as inner:
            inner.emit(Written("lost"))
            await write(store, "first", id="inner")

    with pytest.raises(Conflict):
        await store.update(Notebook, "n", change)
    assert await lines(store, "inner") == ["first"]


async def test_loading_as_of_a_version_or_a_time(store):
    await write(store, *"abcde")
    await write(store, *"fg")
    assert await lines(store) == list("abcdefg")  # later state in memory must not leak into the past
    for version in range(8):
        assert await lines(store, version=version) == list("abcdefg")[:version]
    with pytest.raises(NotFound, match="no version 8: it is at 7"):
        await lines(store, version=8)
    first, *_, last = (each.envelope.created_at for each in await store.history(Notebook, "n"))
    assert await lines(store, at=first - timedelta(microseconds=1)) == []
    assert await lines(store, at=first) == list("abcde")
    assert await lines(store, at=last) == list("abcdefg")


async def test_bad_arguments_are_named(store):
    for options, cause in [
        ({"version": -1}, "whole number"),
        ({"version": "1"}, "whole number"),
        ({"at": datetime(2030, 1, 1)}, "time zone"),
        ({"version": 1, "at": datetime.now(UTC)}, "not both"),
        ({"id": ""}, "1 to 255"),
    ]:
        with pytest.raises(InvalidMessage, match=cause):
            await lines(store, **options)
    with pytest.raises(InvalidMessage, match="actor"):
        await write(store, actor=7)


async def test_ids_and_texts_stay_apart_and_exact(store):
    ids = ["a", "A", "a/b", "..", "é'%_", 'x"\\', "a\x1fb", "a "]
    texts = [f"{id}\x1f\0,]" for id in ids]
    for id, text in zip(ids, texts, strict=True):
        await write(store, text, id=id)
    assert await asyncio.gather(*(lines(store, id) for id in ids)) == [[text] for text in texts]


async def test_a_long_stream_of_mixed_types_and_sizes_replays_in_order(store):
    async with store.edit(Notebook, "n") as notebook:
        for n in range(3000):
            notebook.emit(Written("x" * 300_000 if n in (0, 1500) else str(n)))
            if n % 3 == 1:
                notebook.emit(Erased())
    assert await lines(store, version=2400) == notebook.lines[:1200]
    loaded = await store.load(Notebook, "n")
    assert (loaded.version, loaded.lines) == (4000, notebook.lines)


async def test_loads_share_no_state_and_see_other_writers(store, opener):
    await write(store, *"abcdef")
    for _ in range(2):
        (await lines(store)).append("scribble")
    with pytest.raises(ConfigurationError, match="outside an @applies method"):
        await store.update(Notebook, "n", lambda notebook: notebook.lines.append("without an event"))
    await write(store, "g")
    async with opener() as other:
        await write(other, "h")
    assert await lines(store) == list("abcdefgh")


async def test_a_recently_loaded_aggregate_replays_only_what_is_new(store):
    applied = []
    kind = counting(applied)
    await write(store, *"x" * 50, kind=kind)
    await write(store, "y", kind=kind)
    applied.clear()
    length = await store.load(kind, "n")
    assert (length.id, length.version, length.total, applied) == ("n", 51, 51, [51])


async def test_snapshots_change_no_result(opener):
    kind = counting([], snapshot_every=4)
    async with opener() as store:
        for _ in range(3):
            await write(store, *"xyz", kind=kind)
    async with opener() as store:
        assert (await store.load(kind, "n")).total == 9
        assert [(await store.load(kind, "n", version=n)).total for n in range(10)] == list(range(10))


async def test_observe_gives_what_was_saved_and_a_failing_subscriber_harms_nobody(opener, caplog):
    seen, ended = [], []
    async with opener() as store:
        store.observe().subscribe(lambda change: 1 / 0, on_completed=lambda: ended.append(True))
        with store.observe().subscribe(seen.append):
            async with store.edit(Notebook, "n", actor="ann") as notebook:
                notebook.emit(Written("a"))
                assert seen == []
            with pytest.raises(Conflict):
                await write(store, "b", expected_version=0)
        await write(store, "c")
        assert [each.envelope for each in seen] == [(await store.history(Notebook, "n"))[0].envelope]
    assert [(each.event, each.version, each.stream) for each in seen] == [(Written("a"), 1, "Notebook/n")]
    assert ended and "ZeroDivisionError" in caplog.text


async def test_observe_completes_a_subscriber_that_comes_after_the_closing(opener):
    ended = []
    async with opener() as store:
        early = store.observe()
    for observable in early, store.observe():
        observable.subscribe(on_completed=lambda: ended.append(True)).dispose()
    assert ended == [True, True]


async def test_a_class_that_knows_only_change(store):
    for event in Raised(5), Cleared(), Raised(2):
        await store.update(Counter, "c", lambda counter, event=event: counter.record(event))
    with pytest.raises(InvalidMessage, match=r"annotation of Counter\.on_next"):
        async with store.edit(Counter, "c") as counter:
            counter.record(Raised(1))
            with pytest.raises(InvalidMessage):
                counter.record(Erased())
    counter = await store.load(Counter, "c")
    assert (counter.id, counter.version, counter.value) == ("c", 3, 2)
    assert (await store.load(Counter, "c", version=1)).value == 5
    assert [each.event for each in await store.history(Counter, "c")] == [Raised(5), Cleared(), Raised(2)]


async def test_renamed_and_upcast_types_go_on_with_old_history(store):
    @dataclass
    class Penned(Event, aliases=["Written"], version=2):
        words: list[str]

        @classmethod
        def upcast(cls, data, version):
            return {"words": data["text"].split()}

    @dataclass
    class Diary(Aggregate, aliases=["Notebook"]):
        words: list[str] = field(default_factory=list)

        @applies
        def penned(self, event: Penned) -> None:
            self.words += event.words

    await write(store, "a b")
    await store.update(Diary, "n", lambda diary: diary.emit(Penned(["c"])))
    assert (await store.load(Diary, "n")).words == list("abc")
    assert [(each.event, each.stream) for each in await store.history(Diary, "n")] == [
        (Penned(["a", "b"]), "Notebook/n"),
        (Penned(["c"]), "Notebook/n"),
    ]


async def test_an_event_that_cannot_be_read_is_named(store):
    @dataclass
    class Incompatible(Event, name="Raised"):
        by: str

    @dataclass
    class Writer(Aggregate, name="Counter"): ...

    async with store.edit(Writer, "c") as writer:
        writer.emit(Incompatible("1"))
        writer.emit(Incompatible("many"))
    with pytest.raises(InvalidMessage, match=r"Version 2 of the stream 'Counter/c'.*Raised\.by"):
        await store.load(Counter, "c")
