from dataclasses import dataclass

import pytest

from postroom import App, ConfigurationError, Context, Event, Module, Reject
from tests.support.bus import ONCE, THRICE, Job, Noted, reaches, statuses


@dataclass
class Movement(Event):
    n: int


@dataclass
class Arrived(Movement): ...


@dataclass
class Left(Movement): ...


def listen(module, name, **options):
    """Add a handler of Noted, and return the list of the numbers that it gets."""
    numbers = []

    @module.handler(name=name, **options)
    async def record(event: Noted):
        numbers.append(event.n)

    return numbers


async def publish(app, url, *numbers, drain=True):
    async with app.connect(url) as bus:
        await bus.send_all(map(Noted, numbers))
        if drain:
            await bus.drain()


async def test_the_handlers_of_an_event_run_in_parallel_each_on_its_own_copy(app, url, gate):
    seen = []
    for name in "abc":

        @app.handler(name=name)
        async def record(event: Noted, name=name):
            event.n += 1
            await gate.hold(name)
            seen.append(event.n)

    async with app.run(url) as bus:
        receipt = await bus.publish(Noted(0))
        await gate.reached_by(*"abc")
        gate.lift()
        await bus.wait(receipt)
    assert seen == [1, 1, 1]


async def test_each_handler_is_retried_on_its_own(app, url):
    steady = listen(app, "steady")

    @app.handler(retry=THRICE)
    async def flaky(event: Noted, ctx: Context):
        assert ctx.attempt == 3

    async with app.run(url) as bus:
        receipt = await bus.publish(Noted(1))
        assert (await bus.wait(receipt)).status == "done"
        attempts = {record.handler: record.attempts for record in await bus.admin.trace(receipt)}
    assert (steady, attempts) == ([1], {"steady": 1, "shop.flaky": 3})


async def test_after_orders_the_handlers_of_one_event_and_not_of_two(app, url, gate):
    last = listen(app, "last", after=["left", "right"])
    for name in ("left", "right"):

        @app.handler(name=name)
        async def first(event: Noted, name=name):
            await gate.hold((name, event.n))

    async with app.run(url) as bus:
        one, two = await bus.send_all([Noted(1), Noted(2)])
        gate.release(("left", 1), ("left", 2), ("right", 2))
        await bus.wait(two)
        await reaches(bus, one, "done")
        assert await statuses(bus, one) == {"left": "done", "right": "running", "last": "waiting"}
        gate.lift()
        await bus.wait(one)
    assert last == [2, 1]


async def test_all_that_comes_after_a_rejection_is_skipped(app, url):
    second = listen(app, "second", after=["first"])
    third = listen(app, "third", after=["second"])
    beside = listen(app, "beside")

    @app.handler
    async def first(event: Noted):
        raise Reject("no")

    async with app.run(url) as bus:
        receipt = await bus.publish(Noted(1))
        assert (await bus.wait(receipt)).status == "rejected"
        states = await statuses(bus, receipt)
    assert states == {"shop.first": "rejected", "second": "skipped", "third": "skipped", "beside": "done"}
    assert (second, third, beside) == ([], [], [1])


@pytest.mark.parametrize(("action", "ending"), [("retry", "done"), ("discard", "skipped")])
async def test_what_comes_after_a_dead_letter_waits_for_the_operator(app, url, action, ending):
    second = listen(app, "second", after=["first"], keys=["k"])
    faults = [ValueError("broke")]

    @app.handler(retry=ONCE, keys=["k"])
    async def first(event: Noted):
        if faults:
            raise faults.pop()

    async with app.connect(url) as bus:
        receipt = await bus.publish(Noted(1))
        await bus.drain()
        assert await statuses(bus, receipt) == {"shop.first": "dead", "second": "waiting"}
        [dead] = await bus.admin.dead_letters()
        await getattr(bus.admin, action)(dead.id)
        await bus.drain()
        assert (await statuses(bus, receipt))["second"] == ending
    assert second == ([1] if action == "retry" else [])


async def test_a_new_handler_starts_now_or_at_the_beginning(app, url):
    old = listen(app, "old", keys=["old"])
    await publish(app, url, 1, 2)
    await publish(app, url, 3, drain=False)
    now = listen(app, "now")
    replay = listen(app, "replay", start="beginning", keys=["replay"])
    await publish(app, url, 4)
    await publish(app, url)
    assert (old, now, replay) == ([1, 2, 3, 4], [4], [1, 2, 3, 4])


async def test_a_replaying_handler_runs_after_one_that_has_long_finished(app, url):
    @app.handler
    async def first(event: Noted):
        if event.n == 2:
            raise Reject("no")

    await publish(app, url, 1, 2, 3)
    second = listen(app, "second", after=["first"], start="beginning", keys=["k"])
    await publish(app, url)
    assert second == [1, 3]


async def test_a_backlog_makes_way_for_a_new_handler_that_it_must_run_after(url):
    before, after = App("shop", serial=True), App("shop", serial=True)
    listen(before, "second")
    async with before.connect(url) as bus:
        await bus.admin.pause("second")
        await bus.send_all([Noted(1), Noted(2)])
        await bus.drain()  # its deliveries head the line that the new handler's will join
    second = listen(after, "second", after=["first"])

    @after.handler(name="first", start="beginning")
    async def first(event: Noted):
        assert event.n not in second

    async with after.run(url) as bus:
        await bus.drain()
        await bus.admin.resume("second")
        await bus.drain(timeout=10)
        assert await bus.admin.dead_letters() == []
    assert second == [1, 2]


async def test_a_handler_gets_what_was_published_while_its_app_was_away(app, url):
    numbers = listen(app, "record", keys=["k"])
    await publish(app, url, drain=False)
    await publish(App("till"), url, 1, 2)
    await publish(app, url)
    assert numbers == [1, 2]


async def test_an_alias_takes_over_the_place_and_the_backlog(url):
    before, after = App("shop"), App("shop")
    old = listen(before, "old", keys=["k"])
    new = listen(after, "new", keys=["k"], aliases=["old"], start="beginning")
    await publish(before, url, 1)
    async with before.connect(url) as bus:
        await bus.admin.pause("old")
        await bus.publish(Noted(2))
        await bus.drain()  # a delivery now
        await bus.admin.resume("old")
        await bus.publish(Noted(3))  # not routed
    await publish(after, url, 4)
    assert (old, new) == ([1], [2, 3, 4])


async def test_a_worker_refuses_what_looks_like_a_rename_until_the_old_name_is_forgotten(url):
    before, after = App("shop"), App("shop")
    listen(before, "mail.old")
    new = listen(after, "mail.new")
    await publish(before, url, 1)
    for _ in range(2):  # neither a refusal nor a sender may hide the evidence
        with pytest.raises(ConfigurationError) as caught:
            async with after.run(url):
                pass
        assert all(word in str(caught.value) for word in ("mail.old", "mail.new", "aliases", "forget"))
        await publish(after, url, drain=False)
    async with after.connect(url) as bus:
        await bus.admin.forget("mail.old")
    await publish(after, url, 2)
    assert new == [2]


async def test_another_apps_handler_is_not_taken_for_a_vanished_one(url):
    mail, audit = App("mail"), App("audit")
    mailed, audited = listen(mail, "mail.send"), listen(audit, "audit.keep")
    async with mail.run(url), audit.run(url) as bus:
        await bus.wait(await bus.publish(Noted(1)))
    assert mailed == audited == [1]


async def test_a_renamed_command_handler_does_not_run_old_commands_again(url):
    ran = []
    for n, name in enumerate(["old", "new"]):
        app = App("shop")

        @app.handler(name=name)
        async def job(command: Job, name=name):
            ran.append((name, command.n))

        async with app.run(url) as bus:
            await bus.call(Job(n))
            await bus.drain()
    assert ran == [("old", 0), ("new", 1)]


async def test_base_classes_and_unions_get_each_event_once_as_its_own_class(app, url):
    by_base, by_union = [], []

    @app.handler(keys=["base"])
    async def base(event: Movement):
        by_base.append(event)

    @app.handler(keys=["union"])
    async def union(event: Left | Noted):
        by_union.append(event)

    async with app.connect(url) as bus:
        await bus.send_all([Arrived(1), Noted(2), Left(3), Movement(4)])
        await bus.drain()
    assert by_base == [Arrived(1), Left(3), Movement(4)]
    assert by_union == [Noted(2), Left(3)]


async def test_a_base_class_handler_misses_no_subclass_that_a_newer_release_added(url):
    def release():
        @dataclass
        class Notice(Event): ...

        app = App("shop")

        @app.handler
        async def watch(event: Notice):
            seen.append(type(event).__name__)

        return app, Notice

    seen = []
    old, _ = release()
    await publish(old, url)
    new, base = release()

    @dataclass
    class Warned(base): ...

    async with App("till").connect(url) as bus:
        await bus.publish(Warned())
    await publish(old, url)
    await publish(new, url)
    assert seen == ["Warned"]


async def test_an_included_module_adds_a_handler_without_the_sender_knowing(app, url):
    sales, audit = Module("sales"), Module("audit")

    @sales.handler
    async def job(command: Job, ctx: Context):
        ctx.publish(Noted())

    @audit.handler
    async def keep(event: Noted): ...

    app.include(sales, audit)
    app.include(audit)
    async with app.run(url) as bus:
        receipt = await bus.send(Job())
        await bus.wait(receipt, downstream=True)
        assert [record.handler for record in await bus.admin.trace(receipt)] == ["sales.job", "audit.keep"]


async def test_an_included_app_brings_the_modules_that_it_includes_later(app, sqlite_url):
    depot, audit, seen = App("depot"), Module("audit"), []

    @audit.handler
    async def keep(event: Noted):
        seen.append(event.n)

    app.include(depot)
    depot.include(audit, app)
    async with app.run(sqlite_url) as bus:
        await bus.wait(await bus.publish(Noted(7)))
    assert seen == [7]


async def test_an_included_app_keeps_its_order_and_its_behaviors_for_its_own_modules(app, url):
    depot, picking, wrapped = App("depot", serial=True), Module("picking"), []
    for module in app, depot, picking:
        listen(module, f"{module.name}.keep")

        @module.behavior
        async def note(call, call_next, name=module.name):
            wrapped.append((call.handler, name))
            return await call_next()

    app.include(picking, depot)
    depot.include(picking, app)
    async with app.connect(url) as bus:
        receipt = await bus.publish(Noted(1))
        await bus.drain()
        keys = {record.handler: list(record.keys) for record in await bus.admin.trace(receipt)}
    serial = ["postroom:serial:depot"]
    assert keys == {"shop.keep": [], "depot.keep": serial, "picking.keep": serial}
    assert {handler: [name for each, name in wrapped if each == handler] for handler in keys} == {
        "shop.keep": ["shop"],
        "depot.keep": ["shop", "depot"],
        "picking.keep": ["shop", "depot", "picking"],
    }


plugin = Module("plugin")


@plugin.handler
async def double(command: Job):
    return command.n * 2


def install(folder, monkeypatch, entry_points):
    info = folder / "shop_plugin-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: shop-plugin\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(entry_points)
    monkeypatch.syspath_prepend(folder)


@pytest.mark.parametrize("group", [None, "extras"])
async def test_discover_includes_the_modules_of_installed_packages(app, url, tmp_path, monkeypatch, group):
    install(tmp_path, monkeypatch, f"[{group or 'shop.modules'}]\nplugin = {__name__}:plugin\n")
    app.discover(*filter(None, [group]))
    async with app.run(url) as bus:
        assert await bus.call(Job(4)) == 8


@pytest.mark.parametrize("target", [f"{__name__}:install", "no_such_package:module"])
def test_discover_names_an_entry_point_that_is_no_module(app, tmp_path, monkeypatch, target):
    install(tmp_path, monkeypatch, f"[shop.modules]\nbroken = {target}\n")
    with pytest.raises(ConfigurationError, match="broken"):
        app.discover()
