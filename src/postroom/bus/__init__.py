"""The facade through which an application sends, waits and reaches every feature."""

from postroom.bus.bus import Bus

__all__ = ["Bus"]
