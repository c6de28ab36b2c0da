from examples.workflows.imports import ContactAdded, ImportContacts, ImportFinished, Report, app, progress
from postroom.testing import Harness

EMAILS = ["ann@example.com", "bob", "cat@example.com"]


async def test_it_shows_its_progress_and_reports_once(url):
    async with Harness(app, url=url) as bus:
        assert await progress(bus, "i1") == (0, 0)
        await bus.admin.pause("imports.import_contact")
        await bus.send(ImportContacts("i1", EMAILS))
        assert await progress(bus, "i1") == (0, 3)

        await bus.admin.resume("imports.import_contact")
        assert await progress(bus, "i1") == (3, 3)
        report = Report(2, ["Line 2: 'bob' is no email address."])
        assert bus.messages(ImportFinished) == [ImportFinished("i1", report)]
        assert {event.email for event in bus.messages(ContactAdded)} == {EMAILS[0], EMAILS[2]}
