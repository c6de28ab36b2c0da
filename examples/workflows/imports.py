"""Imports rows in parallel under a rate limit, shows how far it has got, and reports once at the end."""

from dataclasses import dataclass

from postroom import App, Bus, Command, Context, Event, Flow, Limit, Reject

app = App("imports")
directory = Limit("directory", rate=50)


@dataclass
class Report:
    imported: int
    problems: list[str]


@dataclass
class ImportContacts(Command[Report]):
    import_id: str
    emails: list[str]


@dataclass
class ImportContact(Command[None]):
    email: str


@dataclass
class ContactAdded(Event):
    email: str


@dataclass
class ImportFinished(Event):
    import_id: str
    report: Report


@app.workflow(by="import_id")
async def import_contacts(job: ImportContacts, flow: Flow) -> Report:
    calls = [flow.call(ImportContact(email)) for email in job.emails]  # all are sent now
    problems: list[str] = []
    for line, call in enumerate(calls, 1):
        try:
            await call
        except Reject as rejection:  # a bad row does not stop the others
            problems.append(f"Line {line}: {rejection.reason}")
    report = Report(len(calls) - len(problems), problems)
    flow.publish(ImportFinished(job.import_id, report))
    return report


@app.handler(limits=[directory])
async def import_contact(command: ImportContact, ctx: Context) -> None:
    if "@" not in command.email:
        raise Reject(f"{command.email!r} is no email address.")
    ctx.publish(ContactAdded(command.email))


async def progress(bus: Bus, import_id: str) -> tuple[int, int]:
    """How many rows have ended, and how many there are. It is one read, however large the import."""
    record = await bus.workflows.get(import_contacts, import_id)
    counts = record.calls.get("ImportContact") if record else None
    if counts is None:
        return 0, 0
    return counts["done"] + counts["rejected"], sum(counts.values())
