"""The messages that this process has just committed, so that its worker need not read them back."""

from collections import OrderedDict
from collections.abc import Sequence

from postroom.storage.committer import message_size
from postroom.storage.rows import StoredMessage
from postroom.storage.ticks import BATCH, BATCH_BYTES
from postroom.storage.units import NewMessage


class RecentMessages:
    """A guess at what comes next in the log. It may be wrong: a tick stops at a message that it lacks."""

    def __init__(self) -> None:
        self.was_used = False  # for the last routes that were made
        self._messages: OrderedDict[int, NewMessage] = OrderedDict()  # by seq
        self._size = 0
        self._skipped: set[int] = set()
        self._is_complete = False  # as far as is known, nothing else waits to be routed

    def begin(self) -> None:
        """A worker has routed all that there was."""
        self._is_complete = True

    def forget(self) -> None:
        self._messages.clear()
        self._size, self._is_complete = 0, False

    def add(self, seqs: Sequence[int], messages: Sequence[NewMessage]) -> None:
        """`seqs` are those of the messages that were not stored already."""
        if not self._is_complete or len(seqs) < len(messages):
            self.forget()
            return
        for seq, message in zip(seqs, messages, strict=True):
            if not (message.delay or message.at or seq in self._skipped):
                self._messages[seq] = message
                self._size += message_size(message)
        if self._size > BATCH_BYTES:
            self.forget()

    def skip(self, messages: Sequence[StoredMessage]) -> None:
        """They were read from the database, perhaps before their commit's reply came."""
        self.was_used = False
        self._skipped = {each.seq for each in messages}
        self._size -= sum(
            message_size(self._messages.pop(seq)) for seq in self._skipped if seq in self._messages
        )

    def take(self) -> list[StoredMessage]:
        taken = [self._messages.popitem(last=False) for _ in range(min(len(self._messages), BATCH))]
        self.was_used = bool(taken)
        self._size -= sum(message_size(message) for _, message in taken)
        # From `id` to `stream_version` the two have the same fields, but for `size`.
        return [StoredMessage._make((None, seq, *message[:5], *message[6:15])) for seq, message in taken]
