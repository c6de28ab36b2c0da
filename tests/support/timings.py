"""Shortens or lengthens postroom's internal intervals and timeouts."""

from dataclasses import replace

from postroom import Bus


def set_timings(holder, monkeypatch=None, **seconds):
    """Changes fields of the `Timings` of an app, an open bus, or a part that was given its own.

    With the class `App` it applies to every app. Pass `monkeypatch` if the holder outlives the test.
    """
    if isinstance(holder, Bus):
        holder = holder._runtime.database
    name = "_timings" if hasattr(holder, "_timings") else "timings"
    assign = monkeypatch.setattr if monkeypatch else setattr
    assign(holder, name, replace(getattr(holder, name), **seconds))
