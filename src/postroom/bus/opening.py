"""What `App.connect` and `App.run` return."""

import warnings
from contextlib import AbstractAsyncContextManager
from typing import Any, NoReturn

from postroom.bus.bus import Bus
from postroom.model.errors import ConfigurationError


class Opening:
    """The `async with` block of a bus. Used in any other way, it says how to use it."""

    def __init__(self, method: str, block: AbstractAsyncContextManager[Bus]) -> None:
        self._method = method
        self._block = block
        self._is_entered = False
        self._is_refused = False

    async def __aenter__(self) -> Bus:
        if self._is_entered:
            raise ConfigurationError(f"Call app.{self._method} anew for each `async with` block.")
        self._is_entered = True
        return await self._block.__aenter__()

    async def __aexit__(self, *exception: Any) -> None:
        await self._block.__aexit__(*exception)

    def _refuse(self, *_: object) -> NoReturn:
        self._is_refused = True
        raise ConfigurationError(self._usage())

    __await__ = __enter__ = __exit__ = _refuse

    def __getattr__(self, name: str) -> NoReturn:
        self._is_refused = True
        raise AttributeError(f"This is not a bus yet, so it has no {name!r}. {self._usage()}")

    def __del__(self) -> None:
        if not (self._is_entered or self._is_refused):  # in many frameworks, a bare app.run() serves for ever
            warnings.warn(f"No bus was opened. {self._usage()}", RuntimeWarning, stacklevel=2)

    def _usage(self) -> str:
        call = f"app.{self._method}"
        return f"Write `async with {call}() as bus:` or, in blocking code, `with {call}_sync() as bus:`."
