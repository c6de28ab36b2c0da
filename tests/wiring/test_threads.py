import asyncio
import subprocess
import sys
import threading

import pytest

from postroom.threads import Threads


def test_the_pool_grows_to_what_runs_at_once(threads):
    barrier = threading.Barrier(50)
    futures = [threads.submit(barrier.wait, 30) for _ in range(50)]
    assert sorted(future.result(30) for future in futures) == list(range(50))


def test_calls_made_in_turn_share_a_thread(threads):
    assert len({threads.submit(threading.current_thread).result(30) for _ in range(200)}) == 1


async def test_stop_iteration_reaches_a_coroutine(threads):
    with pytest.raises(RuntimeError, match="StopIteration"):
        await asyncio.wrap_future(threads.submit(next, iter(())))


def test_an_idle_thread_ends_and_no_call_is_lost_meanwhile():
    pool = Threads(linger=0)
    used = [pool.submit(threading.current_thread).result(30) for _ in range(300)]
    for thread in used:
        thread.join(30)
    assert not any(thread.is_alive() for thread in used)


def test_close_lets_a_running_call_finish(threads):
    started, release = threading.Event(), threading.Event()
    busy = threads.submit(lambda: (started.set(), release.wait(30), threading.current_thread())[-1])
    started.wait(30)
    idle = threads.submit(threading.current_thread).result(30)
    threads.close()
    release.set()
    for thread in (idle, busy.result(30)):
        thread.join(30)
        assert not thread.is_alive()
    with pytest.raises(RuntimeError, match="closed"):
        threads.submit(print)


def test_a_hung_call_does_not_keep_the_process_alive():
    script = (
        "import threading; from postroom.threads import Threads; Threads().submit(threading.Event().wait)"
    )
    assert subprocess.run([sys.executable, "-c", script], timeout=60).returncode == 0
