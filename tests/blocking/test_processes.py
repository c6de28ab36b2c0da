import signal
import socket
import subprocess
import textwrap
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import pytest

from tests.support.apps.bank import Account, make_app

PRELUDE = """
import os, sys, threading, warnings
warnings.filterwarnings("ignore", ".*use of fork.*")
from tests.support.apps.bank import *
app = make_app()
"""
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


@pytest.fixture
def script(spawn):
    def start(url, text):
        return spawn("-W", "error", "-c", PRELUDE + textwrap.dedent(text), env={"POSTROOM_URL": url}, **PIPES)

    return start


def output(process):
    out, err = process.communicate(timeout=60)
    assert (process.returncode, err) == (0, "")
    return out.split()


def balance(url):
    with make_app().connect_sync(url) as bus:
        bus.drain(timeout=60)
        return bus.streams.load(Account, "a").balance


@pytest.mark.parametrize("worker", ["no", "yes"])
def test_gunicorn_preload(url, worker, spawn):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port, fd = listener.getsockname()[1], listener.fileno()
        options = f"--preload --workers 2 --max-requests 10 --no-control-socket --bind fd://{fd}"
        server = spawn(
            *f"-m gunicorn {options} tests.blocking.wsgi:application".split(),
            env={"POSTROOM_URL": url, "WORKER": worker},
            pass_fds=[fd],
            **PIPES,
        )

    def request(_):
        with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as client:
            client.request("GET", "/")
            response = client.getresponse()
            assert response.status == 200
            return int(response.read())

    with ThreadPoolExecutor(4) as pool:
        pids = set(pool.map(request, range(25)))
    assert len(pids) >= 3 and server.pid not in pids
    server.terminate()
    log = server.communicate(timeout=60)[1]
    assert server.returncode == 0 and "Traceback" not in log, log
    assert balance(url) == 26


def test_a_childs_exit_leaves_the_parent_working(url, script):
    process = script(
        url,
        """
        bus = app.run_sync()
        print(bus.call(Deposit("a", 1)), flush=True)
        if os.fork() == 0:
            print(bus.call(Deposit("a", 1)))
            sys.exit()
        assert os.wait()[1] == 0
        sender = app.connect_sync()  # so only a worker that runs by itself can answer
        print(sender.call(Deposit("a", 1)))
        """,
    )
    assert output(process) == ["1", "2", "3"]


def test_a_child_keeps_its_commits_when_the_parent_closes_first(url, script):
    """With inherited locks, the parent would take itself for the last user and delete SQLite's log."""
    process = script(
        url,
        """
        bus = app.connect_sync()
        bus.send(Deposit("a", 1))
        opened, closed = os.pipe(), os.pipe()
        if os.fork() == 0:
            bus.send(Deposit("a", 1))
            os.write(opened[1], b".")
            os.read(closed[0], 1)
            bus.send(Deposit("a", 1))
            os._exit(0)
        os.read(opened[0], 1)
        bus.send(Deposit("a", 1))
        bus.close()
        os.write(closed[1], b".")
        print(os.wait()[1])
        """,
    )
    assert output(process) == ["0"]
    assert balance(url) == 4


def test_a_fork_during_a_live_stream(url, script):
    process = script(
        url,
        """
        from postroom import ConfigurationError
        bus = app.run_sync()
        events = bus.events(Deposited)
        if os.fork() == 0:
            for use in (lambda: next(events), lambda: bus.slips.find()):
                try:
                    print(use())
                except ConfigurationError as error:
                    print("refused" if "fork" in str(error) else error)
            sys.exit()
        assert os.wait()[1] == 0
        bus.send(Deposit("a", 7))
        print(next(events).event.amount)
        """,
    )
    assert output(process) == ["refused", "refused" if url.startswith("sqlite") else "[]", "7"]


def test_exit_lets_a_running_handler_finish(url, script):
    process = script(
        url,
        """
        import atexit
        started, exiting = threading.Event(), threading.Event()

        @app.handler
        def slow(event: Deposited):
            started.set()
            exiting.wait()
            print(bus.streams.load(Account, "a").balance)

        bus = app.run_sync()
        bus.events()
        bus.send(Deposit("a", 1))
        started.wait()
        atexit.register(exiting.set)
        """,
    )
    assert output(process) == ["1"]


def test_ctrl_c_interrupts_a_wait_and_the_bus_goes_on(sqlite_url, script):
    process = script(
        sqlite_url,
        """
        import signal
        from tests.support.waiting import wait_until
        signal.signal(signal.SIGINT, signal.default_int_handler)
        bus = app.connect_sync()
        receipt = bus.send(Deposit("a", 1))
        waits = bus._connection._bus_thread.opened.result()._runtime.waiter._waiting
        threading.Thread(target=lambda: wait_until(lambda: waits) and print("waiting", flush=True)).start()
        try:
            bus.wait(receipt, timeout=600)
        except KeyboardInterrupt:
            print(len(waits))
        bus.drain()
        print(bus.wait(receipt).status)
        """,
    )
    assert process.stdout.readline() == "waiting\n"
    process.send_signal(signal.SIGINT)
    assert output(process) == ["0", "done"]
