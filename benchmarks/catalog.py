"""Every workload, with the systems that can do it and its target."""

from dataclasses import dataclass
from itertools import product

STORES = {"sqlite": "SQLite", "postgres": "PostgreSQL"}
# Each peer is imported by its name, and runs on these stores.
PEERS = {
    "huey": ("sqlite",),
    "pgqueuer": ("postgres",),
    "eventsourcing": ("sqlite", "postgres"),
    "dbos": ("sqlite", "postgres"),
    "awa": ("postgres",),
    "honker": ("sqlite",),
}
OPTIONAL_PEERS = {"awa", "honker"}  # they are compiled, and have no wheels for some machines
DISTRIBUTIONS = {"awa": "awa-pg"}
EARLIER = "17ef084"  # a commit with no `pure`, and no shared transactions for handlers' own SQL
POSTROOMS = ("postroom", "pure", EARLIER)  # with no option, with pure=True, and at that commit
SYSTEMS = (*POSTROOMS, *PEERS, "raw")

MOST_COST = 1.5  # of a message in a grown database, against a small one
LEAST_THROUGHPUT = 0.5  # while something is held open
MOST_MEMORY_MB = 150
MOST_RUN_MEMORY_MB = 300  # with one large run of a workflow
MOST_IDLE_PERCENT = 2
LEAST_SPEEDUP = 3.5  # of 4 workers
MOST_ROUTED_WAIT_MS = 50  # behind a backlog, at p99
MOST_FRESH_WAIT_MS = 250  # behind one that was just sent
LEAST_USE = 0.9  # of a rate limit
LEAST_BATCH_GAIN = 3  # against a loop that commits each row
LEAST_PURE_RATE = 0.9  # against the same handlers without the option
LEAST_EXPLORED_RUNS = 50  # a second
MOST_PAGE_COST = 2  # of an indexed page of a large view, against a small one
LEAST_COPIED = 20_000  # messages a second
LEAST_ERASED = 20_000  # messages scanned a second
LEAST_PRUNED_RATE = 0.9  # with retention, against none
MOST_PRUNED_GROWTH = 1.25  # in the second half of a run, in which a database without retention doubles

# The messages that must not wait for a backlog.
OVERTAKERS = {
    "handler": "Another handler",
    "priority": "A higher priority",
    "tenant": "Another `fair_by` value",
}


@dataclass(frozen=True)
class Workload:
    name: str
    suite: str
    title: str
    systems: tuple[str, ...] = ("postroom",)
    targets: tuple[float, float] | None = None  # against the fastest peer, on SQLite and on PostgreSQL
    compared_with: str | None = None  # the workload whose peers it is compared with, if not its own
    stores: tuple[str, ...] = tuple(STORES)
    peers_do: str | None = None  # the workload that the peers run for it, if not its own

    @property
    def repeats_itself(self):
        """Whether one process takes all the samples, because setting up is costly."""
        return self.suite not in ("peers", "limits", "apps", "workflow_peers")


_ALL = ("postroom", "huey", "pgqueuer", "eventsourcing", "dbos")
_QUEUES = ("postroom", "huey", "pgqueuer", "eventsourcing")
_STREAMS = ("postroom", "eventsourcing")
_BOTH_WAYS = ("postroom", "pure")

WORKLOADS = {
    workload.name: workload
    for workload in (
        Workload("one_sender", "peers", "Commands, one sender", _ALL, (1, 1)),
        Workload("many_senders", "peers", "Commands, 64 senders", _ALL, (4, 4)),
        Workload("bulk", "peers", "Commands in bulk", _QUEUES, (3, 1)),
        Workload("sagas", "peers", "Four-step sagas", _ALL, (3, 3)),
        Workload("slips", "peers", "Four-step slips", targets=(3, 3), compared_with="sagas"),
        Workload("one_caller", "peers", "Load, append, save: one caller", _STREAMS, (1, 1)),
        Workload("many_callers", "peers", "Load, append, save: 64 callers", _STREAMS, (4, 4)),
        Workload("replay", "peers", "Replay of a long stream", _STREAMS, (5, 5)),
        Workload("view", "peers", "A view catching up", _STREAMS, (1.5, 1.5)),
        Workload("latency", "peers", "Idle send to handled", _ALL, (1.25, 1.25)),
        Workload("commits", "limits", "Commits of one row", ("raw",)),
        Workload("rows", "limits", "Rows, 500 to a commit", ("raw",)),
        Workload("long_log", "growth", "A log of a million messages"),
        Workload("backlog", "growth", "A backlog of 200,000"),
        Workload("hot_key", "growth", "100,000 behind one hot key"),
        Workload("hot_line", "growth", "The same, for the messages in that line"),
        Workload("waiting_sagas", "growth", "100,000 waiting sagas and timers"),
        Workload("many_handlers", "growth", "300 unrelated handlers"),
        Workload("stale_statistics", "growth", "Tables analysed when tiny, then grown"),
        Workload("open_snapshot", "growth", "A snapshot held for 30 s", stores=("postgres",)),
        Workload("open_sender", "growth", "A sender's transaction held for 30 s", stores=("postgres",)),
        Workload("idle", "workers", "An idle worker"),
        Workload("scaling", "workers", "4 workers against 1"),
        Workload("orders", "shop", "Orders"),
        Workload("slow_orders", "shop", "Orders, with a 20 ms wait in the reservation"),
        Workload("routed_backlog", "scheduling", "Behind a routed backlog"),
        Workload("fresh_backlog", "scheduling", "Behind a backlog that was just sent"),
        Workload("many_tenants", "scheduling", "10,000 `fair_by` values with work waiting"),
        Workload("tenant_turns", "scheduling", "The same, for the messages of those values"),
        Workload("limit_waiters", "scheduling", "100,000 waiting for a limit"),
        Workload("many_schedules", "scheduling", "100,000 schedules not yet due"),
        Workload("slow_limit", "scheduling", "A limit of 20 a second"),
        Workload("fast_limit", "scheduling", "A limit of 1,000 a second"),
        Workload("batches", "scheduling", "Batches with a SQLAlchemy session"),
        Workload("plain_sender", "before", "Commands, one sender"),
        Workload("plain_bulk", "before", "Commands in bulk"),
        Workload("plain_sagas", "before", "Four-step sagas"),
        Workload("own_sql", "apps", "A row through a `Session`", ("postroom", "raw", "dbos")),
        Workload("hot_aggregate", "apps", "One hot aggregate", POSTROOMS),
        Workload("real_orders", "apps", "Real orders", ("postroom", EARLIER)),
        Workload("app_sagas", "apps", "Four-step sagas", POSTROOMS),
        Workload("app_slips", "apps", "Four-step slips", POSTROOMS),
        Workload("batch_bulk", "apps", "Bulk with `batch=500`", (*_QUEUES, "awa", "honker"), peers_do="bulk"),
        Workload("hot_rejections", "apps", "A hot aggregate, with rejections", _BOTH_WAYS),
        Workload("hot_retries", "apps", "A hot aggregate, with retries", _BOTH_WAYS),
        Workload("troubled_sagas", "apps", "Sagas, with rejections and retries", _BOTH_WAYS),
        Workload("lone_command", "apps", "One command at a time", _BOTH_WAYS),
        Workload("lone_saga", "apps", "One saga at a time", _BOTH_WAYS),
        Workload("lone_slip", "apps", "One slip at a time", _BOTH_WAYS),
        Workload("four_steps", "workflow_peers", "Four-step workflows", _ALL, peers_do="sagas"),
        Workload("fan_out", "workflows", "A fan-out of 100,000 calls"),
        Workload("long_loop", "workflows", "A loop of 10,000 calls"),
        Workload("waiting_runs", "workflows", "100,000 waiting runs of a workflow"),
        Workload("exploring", "exploring", "A scenario of ten deliveries", stores=("sqlite",)),
        Workload("indexed_page", "queries", "An indexed page of a view"),
        Workload("copying", "copying", "`postroom copy`", stores=("postgres",)),
        Workload("erasing", "erasing", "`admin.erase`"),
        Workload("steady_state", "retention", "24 retention periods under full load"),
    )
}


@dataclass(frozen=True)
class Goal:
    """The least ratio of one system's rate to another's."""

    workload: str
    system: str
    against: str
    targets: tuple[float, float]  # on SQLite and on PostgreSQL

    @property
    def title(self):
        is_named = self.system == "pure" and self.against != "postroom"
        return WORKLOADS[self.workload].title + (", pure" if is_named else "")


FASTEST_PEER = "the fastest peer"
GOALS = (
    Goal("own_sql", "postroom", "raw", (0.8, 0.8)),
    Goal("own_sql", "postroom", "dbos", (3, 3)),
    Goal("hot_aggregate", "pure", EARLIER, (8, 15)),
    Goal("real_orders", "postroom", EARLIER, (3, 2)),
    Goal("app_sagas", "pure", EARLIER, (4, 3)),
    Goal("app_slips", "pure", EARLIER, (3, 2)),
    Goal("app_sagas", "postroom", EARLIER, (1.25, 1.25)),
    Goal("app_slips", "postroom", EARLIER, (1.25, 1.25)),
    Goal("batch_bulk", "postroom", FASTEST_PEER, (1, 1.5)),
    *(
        Goal(name, "pure", "postroom", (LEAST_PURE_RATE, LEAST_PURE_RATE))
        for name, each in WORKLOADS.items()
        if "pure" in each.systems
    ),
)
WORKFLOW_GOALS = (
    Goal("four_steps", "postroom", "dbos", (5, 5)),
    Goal("four_steps", "postroom", FASTEST_PEER, (1, 1)),
)


def tunings(system, workload, store):
    """The settings to try for a peer. Which is best depends on the machine, so each run finds out."""
    choices = {}
    if workload in ("many_senders", "many_callers") and system in ("huey", "eventsourcing", "dbos"):
        choices["threads"] = (4, 64)  # in a blocking system, many may only queue for locks
    if system == "eventsourcing" and workload in ("one_sender", "many_senders", "bulk", "sagas"):
        choices["runner"] = ("single-threaded", "multi-threaded")
    if (system, workload, store) == ("eventsourcing", "one_caller", "postgres"):
        # Its function skips the lock that keeps readers from missing events, so it suits only one writer.
        choices["append"] = ("statements", "function")
    if system == "pgqueuer" and workload in ("bulk", "sagas"):
        choices["batch"] = (100, 500)
    if system == "awa":
        choices["workers"] = (128, 1024)
    if (system, workload) == ("dbos", "own_sql"):
        choices["threads"] = (1, 8)
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]


def systems_for(workload, store):
    """The systems that do this workload on this store."""
    return [system for system in workload.systems if store in PEERS.get(system, workload.stores)]
