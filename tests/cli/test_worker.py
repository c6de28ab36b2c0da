"""`postroom worker` as real processes."""

import os
import signal
from subprocess import PIPE, STDOUT
from unittest.mock import Mock

import pytest

from postroom import App, ConfigurationError
from tests.cli.conftest import APP
from tests.cli.kiosk import Fail, Linger, Sell
from tests.support import wait_until


@pytest.fixture
def log(tmp_path):
    return tmp_path / "log"


@pytest.fixture
def start(spawn, tmp_path, log):
    def start(kiosk, *args, app=APP):
        with log.open("w") as file:
            command = "-m", "postroom", "worker", app, "--db", kiosk.url, *args
            return spawn(*command, stdout=file, stderr=STDOUT, cwd=tmp_path)

    return start


def pid_in_handler(folder):
    wait_until((folder / "started").exists)
    return int((folder / "started").read_text())


def workers(kiosk):
    return {worker.pid for worker in kiosk.status().workers if worker.alive}


def test_options_reach_the_worker_and_its_log_is_safe(any_kiosk, start, log):
    sale = any_kiosk.send(Sell("tea"))
    failure = any_kiosk.send(Fail("\x1b[2J amqp://me:hunter2@broker/"))
    process = start(any_kiosk, "--concurrency", 3, "--queue", "default", "--lease", 600)
    wait_until(lambda: any_kiosk.outcome(sale) and any_kiosk.outcome(failure), interval=0.1)

    status = any_kiosk.status()
    [worker] = status.workers
    assert (worker.pid, worker.concurrency) == (process.pid, 3)
    assert (worker.expires_at - worker.started_at).total_seconds() > 590
    assert [(each.name, each.has_worker) for each in status.handlers if each.backlog] == [
        ("kiosk.book", False)
    ]
    assert f" {process.pid}  " in any_kiosk("status").text
    process.terminate()
    assert process.wait() == 0
    text = log.read_text()
    assert r"\x1b[2J amqp://me:***@broker/" in text and "hunter2" not in text and "\x1b" not in text


def test_the_number_of_handles_reaches_the_worker(kiosk, monkeypatch):
    run = Mock(side_effect=ConfigurationError("That will do."))
    monkeypatch.setattr(App, "run", run)
    monkeypatch.setattr("postroom.cli.commands.worker.log_to_stderr", Mock())
    assert "That will do." in kiosk("worker", "--handles", 3).refusal
    assert run.call_args.kwargs["handles"] == 3
    assert "--handles" in kiosk("worker", "--handles", 0).refusal


def test_a_worker_collects_garbage_less_often(kiosk, start, tmp_path):
    kiosk.send(Linger(str(tmp_path)))
    start(kiosk)
    pid_in_handler(tmp_path)
    assert (tmp_path / "threshold").read_text() == "50000"


def test_a_worker_names_its_file_by_the_absolute_path(kiosk, start, tmp_path, log):
    kiosk.url = "sqlite:///relative.db"
    start(kiosk)
    wait_until(lambda: "is running on" in log.read_text())
    assert f"is running on sqlite:///{tmp_path / 'relative.db'}." in log.read_text()


@pytest.mark.parametrize(
    ("mode", "kill", "number"),
    [
        pytest.param([], os.kill, signal.SIGINT, id="alone"),
        pytest.param(["--processes", 1], os.kill, signal.SIGTERM, id="supervisor"),
        pytest.param(["--processes", 1], os.killpg, signal.SIGINT, id="whole group"),
    ],
)
def test_a_signal_lets_running_handlers_finish(kiosk, start, tmp_path, log, mode, kill, number):
    id = kiosk.send(Linger(str(tmp_path)))
    process = start(kiosk, *mode)
    pid_in_handler(tmp_path)
    kill(process.pid, number)
    wait_until(lambda: "Stopping" in log.read_text())
    (tmp_path / "release").touch()
    assert process.wait() == 0
    assert kiosk.outcome(id) == "done" and workers(kiosk) == set()
    assert "Traceback" not in log.read_text()


@pytest.mark.parametrize("mode", [[], ["--processes", 1]], ids=["alone", "supervised"])
def test_a_second_signal_ends_even_a_blocked_loop(kiosk, spawn, tmp_path, mode):
    id = kiosk.send(Linger(str(tmp_path), blocking=True))
    process = spawn("-m", "postroom", "worker", APP, "--db", kiosk.url, *mode, stderr=PIPE)
    pid_in_handler(tmp_path)
    process.send_signal(signal.SIGINT)
    process.send_signal(signal.SIGTERM)
    process.communicate(timeout=30)  # the pipe closes when the last process that has it ends
    assert process.returncode in (130, 143)
    assert kiosk.outcome(id) is None


def test_a_crashed_child_is_replaced_and_all_die_with_the_supervisor(any_kiosk, spawn, tmp_path):
    id = any_kiosk.send(Linger(str(tmp_path)))
    args = "--db", any_kiosk.url, "--processes", 2, "--lease", 1
    process = spawn("-m", "postroom", "worker", APP, *args, stderr=PIPE)
    crashed = pid_in_handler(tmp_path)
    os.kill(crashed, signal.SIGKILL)
    (tmp_path / "release").touch()
    wait_until(lambda: len(workers(any_kiosk) - {crashed}) == 2 and any_kiosk.outcome(id), interval=0.2)
    assert any_kiosk.outcome(id) == "done"

    process.kill()
    _, text = process.communicate(timeout=30)
    assert f"Process {crashed} was ended by signal 9" in text


@pytest.mark.parametrize("mode", [[], ["--processes", 2]], ids=["alone", "supervised"])
def test_a_mistake_at_start_is_one_line(kiosk, start, log, mode):
    assert start(kiosk, "--queue", "boks", *mode).wait() == 1
    [line] = log.read_text().splitlines()
    assert line.startswith("Error: ") and "books" in line


def test_a_replacement_that_cannot_start_is_tried_again(kiosk, start, tmp_path, log):
    source = "import os\nassert not os.path.exists('broken')\nfrom tests.cli.kiosk import app\n"
    (tmp_path / "deployed.py").write_text(source)
    process = start(kiosk, "--processes", 1, app="deployed:app")
    wait_until(lambda: "is running" in log.read_text())
    [first] = workers(kiosk)
    (tmp_path / "broken").touch()
    os.kill(first, signal.SIGKILL)
    wait_until(lambda: "failed: Importing deployed failed" in log.read_text())
    (tmp_path / "broken").unlink()
    wait_until(lambda: log.read_text().count("is running") == 2)
    process.terminate()
    assert process.wait() == 0


def test_ctrl_c_while_a_child_imports_the_app_is_a_clean_stop(kiosk, start, tmp_path, log):
    (tmp_path / "slow.py").write_text(
        "import os, time\nos.mkdir('importing')\nwhile os.path.exists('importing'): time.sleep(0.01)\n"
        "from tests.cli.kiosk import app\n"
    )
    process = start(kiosk, "--processes", 1, app="slow:app")
    wait_until((tmp_path / "importing").exists)
    os.killpg(process.pid, signal.SIGINT)
    (tmp_path / "importing").rmdir()
    assert process.wait() == 0
    assert "Interrupt" not in log.read_text()


FORKING = """
import multiprocessing, signal, time
from dataclasses import dataclass
from postroom import App, Event
app = App("forking")

@dataclass
class Forked(Event):
    pass

@app.handler(start="beginning")
def fork(event: Forked):
    child = multiprocessing.get_context("fork").Process(target=time.sleep, args=(600,))
    child.start()
    child.terminate()
    child.join(20)
    print("The child ended with", child.exitcode, signal.pthread_sigmask(signal.SIG_BLOCK, []), flush=True)

with app.connect_sync("sqlite:///forking.db") as bus:
    bus.publish(Forked())
"""


def test_a_child_that_a_handler_forks_ends_on_sigterm(spawn, tmp_path):
    (tmp_path / "forking.py").write_text(FORKING)
    command = "-m", "postroom", "worker", "forking:app", "--db", "sqlite:///forking.db"
    worker = spawn(*command, stdout=PIPE, cwd=tmp_path)
    assert worker.stdout.readline() == f"The child ended with {-signal.SIGTERM} set()\n"
    worker.terminate()
    assert worker.wait() == 0
