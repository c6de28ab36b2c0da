"""Reading annotations that may name what is not defined yet, as Python 3.14 allows without quotes."""

import inspect
import sys
from collections.abc import Callable
from typing import Any

from typing_extensions import Format, get_annotations

_FORWARD_REFS: dict[str, Any] = (
    {"annotation_format": Format.FORWARDREF} if sys.version_info >= (3, 14) else {}
)


def own_annotations(owner: Any) -> dict[str, Any]:
    """The annotations of a function, or of a class without its bases."""
    return get_annotations(owner, format=Format.FORWARDREF)


def signature_of(function: Callable[..., Any], *, follow_wrapped: bool = True) -> inspect.Signature:
    return inspect.signature(function, follow_wrapped=follow_wrapped, **_FORWARD_REFS)
