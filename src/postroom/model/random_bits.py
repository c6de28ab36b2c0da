"""Random numbers from the system, read in blocks.

A read for each number would release the GIL, and getting that back from SQLite's writer thread costs more
than all else in a send.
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
            # The time is mixed in because copies of a VM share the block.
            return (_unused[process].pop() ^ time.time_ns()) >> 2
        except LookupError:
            _unused.clear()
            _unused[process] = array("Q", os.urandom(4096))
