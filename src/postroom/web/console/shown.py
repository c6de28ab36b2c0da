"""The dead letters that a button acts on, as the text of its form's field `shown`.

The form names each one. No bound on ids or times could, since deliveries die in any order.
"""

import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from itertools import accumulate, pairwise

from postroom.admin.dead_letters import MOST_SHOWN, Tickets
from postroom.web.http import invalid_field

_LONGEST = MOST_SHOWN * 42  # bytes, for two signed 64-bit numbers each


def pack_shown(shown: Tickets) -> str:
    """It holds the differences between neighbours, which compress to a byte or two."""
    pairs = [(0, 0), *sorted(shown.items())]
    text = " ".join(f"{new[0] - old[0]} {new[1] - old[1]}" for old, new in pairwise(pairs))
    return urlsafe_b64encode(zlib.compress(text.encode())).decode()


def unpack_shown(packed: str) -> Tickets:
    try:
        stream = zlib.decompressobj()
        steps = list(map(int, stream.decompress(urlsafe_b64decode(packed), _LONGEST).split()))
        shown = dict(zip(accumulate(steps[::2]), accumulate(steps[1::2]), strict=True))
        if stream.eof and all(abs(each) < 2**63 for pair in shown.items() for each in pair):
            return shown
    except (ValueError, zlib.error):
        pass
    raise invalid_field("shown", "It is damaged. Reload the page, and press the button again.")
