"""What a process remembers outside the database: lines of JSON in a file of its own."""

import errno
import json
import time


def read(path):
    """A journal's records, without a last line that a kill or a full disk has torn."""
    return [json.loads(line) for line in path.read_bytes().split(b"\n")[:-1]]


class Journal:
    def __init__(self, path):
        self._file = path.open("ab", buffering=0)
        self._file.truncate(path.read_bytes().rfind(b"\n") + 1)
        self.earlier = read(path)

    def add(self, record):
        rest = json.dumps(record).encode() + b"\n"
        while rest:
            try:
                rest = rest[self._file.write(rest) :]
            except OSError as error:
                if error.errno != errno.EFBIG:
                    raise
                time.sleep(0.05)  # the full disk is this file's too

    def close(self):
        self._file.close()
