"""The bank's processes. They are forked from a server that has done the imports, so a restart is cheap."""

import multiprocessing.connection
import os
import signal
import threading

from chaos import roles

CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload(["chaos.roles"])
# Seconds after which something that should be quick counts as hung, even on a busy machine.
TIMEOUT = 60
# Starting a process polls all the others, and two threads must not read one exit code.
_polling = threading.Lock()


class ManagedProcess:
    """A role that one process after another fills, as faults restart it.

    A fault holds `lock` while it acts.
    """

    def __init__(self, role, name, release, setting, *arguments):
        self.role, self.name, self.release = role, name, release
        self._rest = setting, *arguments
        self.lock = threading.Lock()
        self.troubles = []
        self.log = setting.folder / f"{name}.log"
        self.log.touch()
        self.start()

    def start(self):
        process = CONTEXT.Process(target=roles.main, args=(self.role, self.name, self.release, *self._rest))
        with _polling:
            process.start()
        self._process, self.pid = process, process.pid

    @property
    def exit_code(self):
        with _polling:
            return self._process.exitcode

    def signal(self, number):
        if self.exit_code is None:
            os.kill(self.pid, number)

    def end(self, number):
        self.signal(number)
        self.wait(expected=(0, -number))

    def wait(self, expected=(0,)):
        if not self._ended(TIMEOUT):
            self.troubles.append(f"{self.name} (process {self.pid}) did not end within {TIMEOUT} s")
            self.signal(signal.SIGKILL)
            self._ended(None)
        elif self.exit_code not in expected:
            self.troubles.append(f"{self.name} ended with code {self.exit_code}; see {self.name}.log")

    def _ended(self, timeout):
        return self.exit_code is not None or multiprocessing.connection.wait(
            [self._process.sentinel], timeout
        )
