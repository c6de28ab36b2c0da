"""The test kit: the real engine under a virtual clock."""

from postroom.testing.blocking import SyncHarness
from postroom.testing.exploring.explorer import explore, explore_sync
from postroom.testing.exploring.report import Counterexample, Exploration
from postroom.testing.harness import Harness

__all__ = ["Counterexample", "Exploration", "Harness", "SyncHarness", "explore", "explore_sync"]
