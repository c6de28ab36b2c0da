"""An app that uses every scheduling control. Its handlers only report their calls to a referee."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from postroom import App, Command, CommandFailed, Context, Limit, Retry

ATTEMPTS = 2
BACKOFF = 0.25
BATCH, BATCH_WAIT = 3, 0.75
# That night Berlin's clocks go back, so 02:30 comes at this time and again an hour later.
NIGHTLY_DUE = datetime(2200, 10, 26, 0, 30, tzinfo=UTC)


class Bounds(NamedTuple):
    concurrency: int | None = None
    rate: int | None = None  # a second
    by: str | None = None


BOUNDS = {
    "pool": Bounds(concurrency=2),
    "seat": Bounds(concurrency=1, by="tenant"),
    "api": Bounds(rate=2),
    "quota": Bounds(concurrency=1, rate=1, by="tenant"),
}
LIMITS = {name: Limit(name, **bounds._asdict()) for name, bounds in BOUNDS.items()}


class Options(NamedTuple):
    limits: tuple[str, ...] = ()
    priority: int = 0
    is_fair: bool = False
    batch: int = 1
    batch_wait: float = 0
    new_limits: tuple[str, ...] = ()  # those that only the new release has

    def limits_in(self, release):
        return self.limits + self.new_limits * (release == "new")


HANDLERS = {
    "plain": Options(is_fair=True),
    "urgent": Options(priority=5),
    "pooled": Options(("pool",)),
    "seated": Options(("pool", "seat")),
    "paced": Options(("api",), is_fair=True),
    "metered": Options(("api", "pool", "quota")),
    "changed": Options(new_limits=("pool", "api")),
    # No batch has a rate: the parts of one that is split run while the virtual clock stands still.
    "bulk": Options(("seat",), batch=BATCH),
    "digest": Options(is_fair=True, batch=BATCH, batch_wait=BATCH_WAIT),
}


@dataclass
class Work:
    id: str
    tenant: str
    keys: list[str]


COMMANDS = {name: dataclass(type(name.title(), (Work, Command), {})) for name in HANDLERS}


@dataclass
class Tick(Command):
    schedule: str


def make_app(referee, release):
    app = App("jobs")
    for name, options in HANDLERS.items():
        _add_handler(app, referee, name, options, release)

    @app.handler(limits=[LIMITS["pool"]])
    async def tick(command: Tick, ctx: Context) -> None:
        await referee.tick(command.schedule, ctx)

    @app.handler
    async def failed(event: CommandFailed) -> None:
        referee.codes.append(event.code)

    app.schedule("nightly", Tick("nightly"), cron="30 2 * * *", tz="Europe/Berlin", missed="all")
    return app


def _add_handler(app, referee, name, options, release):
    kind = COMMANDS[name]
    given = {
        "name": name,
        "keys": lambda work: work.keys,
        "retry": Retry(ATTEMPTS, delay=BACKOFF, factor=1),
        "priority": options.priority,
        "limits": [LIMITS[each] for each in options.limits_in(release)],
    }
    if options.is_fair:
        given["fair_by"] = "tenant"

    async def one(command: kind, ctx: Context) -> None:
        await referee.call([command.id], [ctx.attempt], ctx.now)

    async def many(commands: list[kind], ctx: Context) -> None:
        await referee.call(
            [each.id for each in commands], [ctx.of(each).attempt for each in commands], ctx.now
        )

    if options.batch > 1:
        app.handler(batch=options.batch, batch_wait=options.batch_wait, **given)(many)
    else:
        app.handler(**given)(one)
