"""postroom against the fastest peer, row by row."""

from dataclasses import dataclass
from statistics import median

from benchmarks.catalog import PEERS, WORKLOADS, Workload, systems_for


@dataclass(frozen=True)
class Comparison:
    workload: Workload
    store: str
    figure: str
    ours: list[float]
    peers: dict[str, list[float]]
    doubt: str | None  # why it gives no verdict

    @property
    def is_time(self):
        return self.figure != "rate"

    @property
    def title(self):
        return self.workload.title + (f", {self.figure.replace('_', ' in ')}" if self.is_time else "")

    @property
    def target(self):
        return self.workload.targets[self.store == "postgres"]

    @property
    def ranking(self):
        """The peers, fastest first."""
        return sorted(self.peers, key=lambda peer: median(self.peers[peer]), reverse=not self.is_time)

    @property
    def ratio(self):
        return median(self.ours) / median(self.peers[self.ranking[0]])

    def as_speed(self, ratio):
        """A ratio of times turned over, so that more is always better."""
        return 1 / ratio if self.is_time else ratio

    @property
    def holds(self):
        return self.as_speed(self.ratio) >= self.as_speed(self.target)

    @property
    def peer_wins(self):
        return self.as_speed(self.ratio) < 1


def comparisons(results, store):
    for workload in WORKLOADS.values():
        ours = results.measured(workload.name, store)
        if not (workload.targets and ours):
            continue
        compared_with = WORKLOADS[workload.compared_with or workload.name]
        wanted = [system for system in systems_for(compared_with, store) if system in PEERS]
        peers = {
            peer: entry for peer in wanted if (entry := results.measured(compared_with.name, store, peer))
        }
        doubt = None
        if missing := [peer for peer in wanted if peer not in peers]:
            doubt = f"without {', '.join(missing)}"
        elif any(entry["run"] != ours["run"] for entry in peers.values()):
            doubt = "separate runs"
        for figure in ("rate", "p50_ms", "p99_ms"):
            if figure in ours["samples"]:
                theirs = {peer: entry["samples"][figure] for peer, entry in peers.items()}
                yield Comparison(workload, store, figure, ours["samples"][figure], theirs, doubt)
