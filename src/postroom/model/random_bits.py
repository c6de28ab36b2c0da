"""Random numbers from the system, read in blocks.

Each read gives up the GIL, and getting it back from SQLite's writer costs more than all else in a send.
"""

import os
import time
from array import array

_unused: dict[int, "array[int]"] = {}  # by process id: a server may fork without telling Python


def random_bits() -> int:
    """62 random bits."""
    process = os.getpid()
    while True:
        try:
            return (_unused[process].pop() ^ time.time_ns()) >> 2  # copies of a VM share the block
        except LookupError:
            _unused.clear()
            _unused[process] = array("Q", os.urandom(4096))
