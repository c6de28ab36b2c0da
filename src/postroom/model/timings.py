"""The internal intervals and timeouts that tests need to change."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Timings:
    """All in seconds. An `App` holds one, and what runs on its database reads `database.timings`."""

    # Between reads of the database while no notification comes. Shorter means more idle queries.
    poll_interval: float = 0.5
    # How long a sender retries in an outage. It covers a dropped connection or a quick restart.
    sender_timeout: float = 3.0
    # The cap on any retry's backoff. It keeps every due time within what the databases can store.
    longest_backoff: float = 100 * 365 * 86400.0

    # How long a worker pauses after a tick, or a registration, has failed.
    worker_error_pause: float = 0.1
    # How long running handlers get to finish when their worker stops, before they are cancelled.
    shutdown_grace: float = 10.0
    # How long a stopping worker then waits for its cancelled tasks, and again to give up its lease.
    shutdown_timeout: float = 3.0
    # How long a handler that its timeout has cancelled gets to clean up, before it counts as hanging.
    cancellation_grace: float = 1.0
    # How long a delivery is postponed while its handler has too many hanging attempts.
    overrun_delay: float = 1.0
    # How long after a pure handler's return its follow-ups may start, and its commit may wait for a tick.
    follow_up_window: float = 0.25
    # How long after that return one that still runs is cancelled, to run again as an ordinary delivery.
    follow_up_timeout: float = 1.0
    # How long a run of pure deliveries may keep its slot, and hold back the results of its first steps.
    run_limit: float = 0.1

    # Between a worker's looks for commands that no live worker handles.
    unhandled_interval: float = 3.0
    # Between looks at whose definitions of the declared schedules hold, in an app that declares any.
    schedule_interval: float = 3.0
    # Between looks for due schedules whose timer is lost. One that is mended in a minute is on time.
    lost_timer_interval: float = 15.0
    # Between looks for erasures whose pending work has ended, in a process that has a Personal mark.
    erasure_interval: float = 3.0
    # How long workers leave an erasure to whoever began it, before they take it for interrupted.
    erasure_takeover: float = 15.0
    # How long an erasure waits for the attempts that may have read a value, before it calls them pending.
    erasure_wait: float = 5.0
    # Between a worker's prunes at most, in an app that has a retention.
    retention_interval: float = 60.0

    # Between tries at an event that a read model could not apply. It doubles from the first to the longest.
    first_read_model_retry: float = 0.5
    longest_read_model_retry: float = 30.0

    # Between comparisons of this machine's clock with PostgreSQL's, since either may drift or be set.
    clock_sync_interval: float = 10.0
    # A sync to disk within this time counts as quick. On a quick disk, small SQLite writes run on the loop.
    quick_sync: float = 0.001
    # How long a call with `using=` waits for SQLite's write lock. There is a limit because the holder may
    # be another connection of the caller itself.
    write_lock_timeout: float = 30.0
    # How long a blocking call waits for its bus to open, when that may need a lock that the caller holds.
    open_timeout: float = 10.0

    # How long GET /events stays silent before it sends a heartbeat.
    event_stream_heartbeat: float = 15.0
    # How long the console waits for an activity to accept an answer, so that it can show a refusal in the
    # form.
    answer_timeout: float = 2.0
    # How long a console session lasts after signing in.
    session_lifetime: int = 12 * 3600
    # How long the console reuses its counts while there is much open work.
    status_cache_ttl: float = 5.0
    # Between checks of tokens from an address that has sent many wrong ones. Nobody waits for over 40.
    throttle_interval: float = 0.25
    # How long after its last wrong token an address starts afresh.
    throttle_memory: float = 60.0


DEFAULT_TIMINGS = Timings()
