import asyncio
from contextlib import asynccontextmanager, closing, suppress

import pytest

from postroom import Conflict, Unavailable, open_store
from tests.support.apps.tally import TableStorage, Tally, note, notes
from tests.support.timings import set_timings


@asynccontextmanager
async def losing_a_reply(port):
    """A proxy that passes the first commit on, and hangs up in place of its answer."""
    lost, clients = [], set()

    async def serve(client, to_client):
        clients.add(asyncio.current_task())
        server, to_server = await asyncio.open_connection("127.0.0.1", port)
        is_commit = False

        async def requests():
            nonlocal is_commit
            with closing(to_server), suppress(ConnectionError):
                while data := await client.read(65536):
                    is_commit |= data.startswith(b"PUT ") and b"/streams/" in data.split(b"\r")[0]
                    to_server.write(data)

        sending = asyncio.create_task(requests())
        with closing(to_client), closing(to_server), suppress(ConnectionError, asyncio.CancelledError):
            while data := await server.read(65536):
                if is_commit and not lost:
                    lost.append(int(data.split()[1]))
                    break
                to_client.write(data)
        sending.cancel()

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as proxy:
        try:
            yield proxy.sockets[0].getsockname()[1], lost
        finally:
            for task in clients:
                task.cancel()
            await asyncio.wait(clients)


@pytest.mark.parametrize("kind", ["s3", "azure"])
async def test_a_commit_whose_connection_is_cut_is_saved_once(kind, request):
    url, port = request.getfixturevalue(f"{kind}_url"), request.getfixturevalue(f"{kind}_port")
    async with (
        losing_a_reply(port) as (proxy, lost),
        open_store(url.replace(f":{port}", f":{proxy}")) as store,
    ):
        await note(store, "a", "once")
    assert lost in ([200], [201])
    assert await notes("a", url) == ["once"]


class Faulty(TableStorage):
    fault = None

    async def append(self, *commit):
        fault, self.fault = self.fault, None
        write = super().append
        await (fault(lambda: write(*commit)) if fault else write(*commit))


@pytest.mark.parametrize("arrives", [True, False])
@pytest.mark.parametrize("error", [TimeoutError, RuntimeError, Unavailable, Conflict])
async def test_an_unclear_error_saves_once_and_reruns_nothing(tmp_path, error, arrives):
    async def fault(write):
        if arrives:
            await write()
        raise error

    storage, runs = Faulty(tmp_path / "own.db"), []
    async with open_store(storage) as store:
        storage.fault = fault
        await store.update(Tally, "a", lambda tally: runs.append(tally.note("once")))
    assert (await notes("a", storage), len(runs)) == (["once"], 1)


async def test_a_rival_with_equal_events_is_not_taken_for_our_commit(tmp_path):
    storage = Faulty(tmp_path / "own.db")

    async def fault(write):
        async with open_store(storage) as rival:
            await note(rival, "a", "same")
        raise TimeoutError

    async with open_store(storage) as store:
        storage.fault = fault
        with pytest.raises(Conflict):
            async with store.edit(Tally, "a") as tally:
                tally.note("same")


async def test_a_lasting_outage_says_that_the_outcome_is_unknown(tmp_path):
    storage = Faulty(tmp_path / "own.db")

    async def fault(write):
        storage.fault = fault
        raise ConnectionError

    async with open_store(storage) as store:
        set_timings(store._journal, sender_timeout=0.05)
        storage.fault = fault
        with pytest.raises(Unavailable, match=r"may or may not.*Faulty.append raised ConnectionError"):
            await note(store, "a", "never")
    assert await notes("a", storage) == []


async def test_a_listing_that_misses_our_commit_and_shows_the_next_does_not_repeat_it(tmp_path):
    class Late(TableStorage):
        misses = 0

        async def append(self, stream, first_version, commit):
            await super().append(stream, first_version, commit)
            if (stream, first_version) == ("Tally/a", 1):
                async with open_store(TableStorage(self.path)) as other:
                    await note(other, "a", "next")
                self.misses = 1
                raise TimeoutError

        async def read(self, stream, first_version):
            missed, self.misses = self.misses, 0
            return (await super().read(stream, first_version))[missed:]

    storage = Late(tmp_path / "own.db")
    async with open_store(storage) as store:
        await note(store, "a", "once")
    assert await notes("a", storage) == ["once", "next"]
