import asyncio
import codecs
import os

import pytest

from postroom import App, ConfigurationError, Unavailable
from postroom.testing import Harness
from postroom.transports.folder import FolderListener, FolderTransport
from tests.support.brokers import Counted, Counter, event, forwarder, send
from tests.support.waiting import eventually


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in box").mkdir()
    return tmp_path / "in box"


def is_empty(folder):
    return not any(folder.glob("*.json"))


async def test_two_services_share_a_folder(tmp_path, sqlite_url):
    address = (tmp_path / "new").as_uri()
    counter = Counter(address)
    async with counter.app.run(sqlite_url), forwarder(address).run(f"sqlite:///{tmp_path}/a.db") as bus:
        await bus.send_all([Counted(n) for n in range(10)])
        assert await counter.until(9) == list(range(10))
        await eventually(lambda: not os.listdir(tmp_path / "new"))


async def test_several_listeners_store_each_file_once_and_in_order(folder, url, caplog):
    for n in range(220):
        (folder / f"{n:03}.json").write_bytes(event(n))
    counter = Counter(folder.as_uri())
    async with counter.app.run(url), counter.app.run(url), counter.app.run(url):
        assert await counter.until(219) == list(range(220))
        await eventually(lambda: not os.listdir(folder))
    assert "keeps trying" not in caplog.text


async def test_a_file_is_synced_before_it_shows_and_its_name_is_ours(folder, monkeypatch):
    shown = []
    for name in ("sync_file", "sync_folder"):
        monkeypatch.setattr(
            f"postroom.transports.folder.{name}", lambda _: shown.append(not is_empty(folder))
        )
    await FolderTransport().send(folder.as_uri(), event(1, id="../../up"), {})
    assert shown == [False, True]
    assert [file.read_bytes() for file in folder.iterdir()] == [event(1, id="../../up")]


async def test_a_half_written_file_waits_and_holds_up_no_other(folder, sqlite_url):
    (folder / "a.json").write_bytes(event(2)[:-1])
    (folder / "b.json").touch()
    (folder / "C.JSON").write_bytes(codecs.BOM_UTF8 + b"[%b,\r\n%b]\r\n" % (event(0), event(1)))
    ignored = [".hidden.json", "~lock.json", "d.json.part"]
    for name in ignored:
        (folder / name).write_bytes(event(9))
    (folder / "link.json").symlink_to(folder / "d.json.part")
    os.mkfifo(folder / "pipe.json")
    counter = Counter(folder.as_uri())
    async with counter.app.run(sqlite_url):
        await counter.until(1)
        with (folder / "a.json").open("ab") as file:
            file.write(b"}")
        assert await counter.until(2) == [0, 1, 2]
    assert {*ignored, "b.json", "link.json", "pipe.json"} <= set(os.listdir(folder))


async def test_bad_files_are_kept_with_the_reason(folder, sqlite_url):
    bad = {
        "cut": (event(1)[:20], "not one complete JSON document"),
        "deep": (b"[" * 100_000, "nested too deeply"),
        "wide": (event(2).decode().encode("utf-16"), "UTF-8"),
        "unknown": (event(3, type="brokers.unknown"), "brokers.unknown"),
        "x" * 250: (event(4, data={}), "InvalidMessage"),
    }
    for name, (content, _) in bad.items():
        (folder / f"{name}.json").write_bytes(content)
    with (folder / "huge\n\x1b.json").open("wb") as file:
        file.truncate(2**36)
    (folder / "z.json").write_bytes(event(5))
    counter = Counter(f"{folder.as_uri()}?settle=0.1")
    async with counter.app.run(sqlite_url):
        assert await counter.until(5) == [5]
        await eventually(lambda: len(list(folder.glob("rejected/*.json"))) == len(bad) + 1)
    for name, (content, reason) in bad.items():
        [kept] = folder.glob(f"rejected/{name[:20]}*.json")
        assert kept.read_bytes() == content
        assert reason in kept.with_suffix(".reason.txt").read_text()
    [huge] = folder.glob("rejected/huge__.*.json")
    huge.unlink()
    assert "68,719,476,736 bytes" in huge.with_suffix(".reason.txt").read_text()


async def test_dying_between_storing_and_deleting_is_harmless(folder, sqlite_url, listening):
    await send(FolderTransport(), folder.as_uri(), 0, 1)
    counter = Counter(folder.as_uri())
    async with counter.app.connect(sqlite_url) as bus:

        async def store_and_die(body, headers):
            await bus.receive(body, headers)
            raise asyncio.CancelledError

        await asyncio.wait([listening(FolderListener(folder.as_uri()), store_and_die)])
    assert len(os.listdir(folder)) == 2
    await send(FolderTransport(), folder.as_uri(), 2)
    async with counter.app.run(sqlite_url):
        assert await counter.until(2) == [0, 1, 2]


async def test_an_outage_and_a_name_that_is_used_again_lose_nothing(folder, listening):
    (folder / "order.json").write_bytes(event(1))
    offered = []

    async def receive(body, headers):
        offered.append(body)
        if len(offered) == 1:
            (folder / "order.json").write_bytes(event(2))
            raise Unavailable("away")

    listening(FolderListener(folder.as_uri()), receive)
    await eventually(lambda: len(offered) == 3 and not os.listdir(folder))
    assert offered == [event(1), event(1), event(2)]


async def test_a_harness_takes_nobodys_messages(folder, sqlite_url, monkeypatch):
    started = []

    async def run(self, receive):
        started.append(self)

    monkeypatch.setattr(FolderListener, "run", run)
    counter = Counter(folder.as_uri())
    async with Harness(counter.app) as harness:
        await harness.receive(event(1), {})
    assert (counter.seen, started) == ([1], [])
    async with counter.app.run(sqlite_url):
        await eventually(lambda: started)


async def test_wrong_addresses_are_explained(tmp_path):
    with pytest.raises(ConfigurationError, match="Create or mount it"):
        await send(FolderTransport(), (tmp_path / "share" / "inbox").as_uri(), 1)
    with pytest.raises(ConfigurationError, match="no host"):
        App("a").listen("file://inbox/orders")
    with pytest.raises(ConfigurationError, match="settle=SECONDS"):
        App("a").listen("file:///inbox?settle=soon")
