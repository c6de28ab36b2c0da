"""Choosing one of several addresses by rendezvous hashing."""

from collections.abc import Callable
from hashlib import blake2b
from operator import attrgetter
from typing import Any

from postroom.engine.wiring.folds import By
from postroom.engine.wiring.states import id_text
from postroom.model.errors import ConfigurationError
from postroom.model.transport import scheme_of, without_secrets


def spread(*addresses: str, by: By) -> Callable[[Any], str]:
    """Return a function for the `to` of `Module.forward` that picks one address for each value of `by`.

    `by` is a field's name or a function of the message. The choice is the same in every process and for any
    order of the addresses. A new address takes an even share from the others, and a removed one gives up only
    its own. Each message costs one hash for each address. Raises `ConfigurationError` if there is no address,
    or one without a scheme.
    """
    if not addresses or not all(map(scheme_of, addresses)):
        raise ConfigurationError(
            "spread takes one or more addresses, as in spread('https://a/', 'https://b/', by='order_id'). "
            "For a list, write spread(*addresses, by=...)."
        )
    if not (isinstance(by, str) or callable(by)):
        raise ConfigurationError(f"by must be a field's name or a function of the message, not {by!r:.80}.")
    pick = attrgetter(by) if isinstance(by, str) else by
    # A new password must move nothing.
    seeds = {
        each: f"{without_secrets(each)}{''.join(each.partition('?')[1:])}\0" for each in sorted(addresses)
    }

    def choose(message: Any) -> str:
        value = id_text(pick(message), "address", "spread")
        return max(seeds, key=lambda each: blake2b((seeds[each] + value).encode(), digest_size=8).digest())

    return choose
