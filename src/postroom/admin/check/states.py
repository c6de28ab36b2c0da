"""Checks that the new classes can read the stored state of sagas, slips and views."""

from collections.abc import AsyncIterator, Callable, Sequence
from itertools import product
from typing import NamedTuple

from postroom.admin.check.ownership import Ownership
from postroom.admin.check.pages import pages
from postroom.admin.check.report import CheckReport
from postroom.engine.errors import Postpone
from postroom.engine.runtime import Runtime
from postroom.model.codec import codec_for
from postroom.model.errors import InvalidMessage
from postroom.model.messages import stored_names
from postroom.sagas.handler import saga_classes
from postroom.sagas.instances import FINISHED, RUNNING, Instance, collection
from postroom.slips.local import LocalRoute, LocalRouteStep
from postroom.slips.state import SlipState, Task
from postroom.slips.store import SLIPS, whole_slips
from postroom.slips.uris import is_remote
from postroom.storage.queries import load_queries
from postroom.storage.rows import StoredDocument
from postroom.views.documents import ViewDocuments
from postroom.views.follower import Follower

SQL = load_queries(__name__)
RESTORE = "Change the class so that it reads them, as with a higher `version` and an `upcast`."


class ProcessKind(NamedTuple):
    """How the unfinished processes of a saga or a workflow are stored, and what a report calls them."""

    noun: str
    subject: str
    counted_as: str
    collection: Callable[[str], str]
    statuses: Sequence[str]


_SAGAS = ProcessKind("saga", "Running instances", "sagas", collection, [RUNNING])


async def stored_documents(
    runtime: Runtime, collection: str, status: str | None = None, prefix: str = ""
) -> AsyncIterator[list[StoredDocument]]:
    """The pages of a collection: of the documents with this status, and whose ids go on from `prefix`."""
    query = SQL["documents_by_status" if status else "documents"]
    async for page in pages(runtime.database, query, prefix, collection=collection, status=status):
        if not (wanted := [(collection, id) for id, _ in page if id.startswith(prefix)]):
            return
        found = await runtime.documents.get_all(wanted)
        yield [each for each in found if each and status in (None, each.status)]


async def check_removed(
    runtime: Runtime, names: Sequence[str], report: CheckReport, kind: ProcessKind
) -> None:
    """Reports the unfinished processes under these names, which the new code lacks."""
    for name, status in product(names, kind.statuses):
        reason = f"The new code has no {kind.noun} {name}."
        fix = (
            f"If it was renamed, give it aliases=[{name!r}]. Otherwise keep it until they have finished, or "
            f"give them up with: postroom forget MODULE:APP {name}"
        )
        async for page in stored_documents(runtime, kind.collection(name), status):
            for document in page:
                report.add("unhandled", f"{kind.subject} of {name}", document.id, reason, fix)
            report.advance(kind.counted_as, len(page))


async def check_sagas(runtime: Runtime, ownership: Ownership, report: CheckReport) -> None:
    """Finished instances count too, since `Sagas.get` and `Sagas.find` read them."""
    for name, cls in saga_classes(runtime.wiring).items():
        codec = codec_for(cls)
        for stored, status in product(stored_names(cls), (RUNNING, *FINISHED)):
            subject = f"{'Running' if status == RUNNING else 'Finished'} instances of {name}"
            fix = RESTORE if status == RUNNING else f"{RESTORE} Or remove them with `postroom prune`."
            async for page in stored_documents(runtime, collection(stored), status):
                for document in page:
                    try:
                        codec.decode_to_change(Instance.read(document).state, document.version)
                    except InvalidMessage as error:
                        report.unreadable(subject, document.id, error, fix)
                report.advance("sagas", len(page))
    await check_removed(runtime, ownership.removed, report, _SAGAS)


async def check_slips(runtime: Runtime, ownership: Ownership, report: CheckReport) -> None:
    routes = {
        uri: step.route
        for handler in runtime.wiring.handlers.values()
        if handler.name.startswith("app:") and isinstance(step := handler.new_step(), LocalRouteStep)
        for uri in (handler.name, *handler.aliases)
    }
    for status in "running", "held", "undoing", "stuck":
        async for page in stored_documents(runtime, SLIPS, status):
            for document in page:  # singly, since the size of a page leaves out the parts of large slips
                for slip in await whole_slips(runtime.documents, [document]):
                    if slip.state.stage != "ended":
                        _check_slip(slip.state, routes, ownership, report)
            report.advance("slips", len(page))


def _check_slip(
    state: SlipState, routes: dict[str, LocalRoute], ownership: Ownership, report: CheckReport
) -> None:
    tasks: list[tuple[str, Task]] = [(each.uri, "undo") for each in state.undos]
    later = []
    if state.stage != "undo":
        tasks.append((state.uri, "answer" if state.item else "run"))
    if state.stage in ("forward", "error"):
        later = [
            each.uri for each in (*state.routes[state.done :], state.on_error, state.on_complete) if each
        ]
    for uri in dict.fromkeys([*(uri for uri, _ in tasks), *later]):
        if not is_remote(uri) and ownership.strands(uri, "", uri):
            fix = (
                f"If it was renamed, give the activity aliases=[{uri!r}]. Otherwise keep it until they have "
                "finished, or revise them with `postroom slips revise`."
            )
            reason = f"The new code has no activity {uri}."
            report.add("unhandled", f"Unfinished slips that need {uri}", state.id, reason, fix)
    # Later routes do not read it yet: the steps before them may add the fields that they need.
    for uri, task in dict.fromkeys(tasks):
        if uri in routes and (cls := routes[uri].document_class_of(task)):
            try:
                state.document.read_to_change(cls)
            except (InvalidMessage, Postpone) as error:
                subject = f"Slips that {'may have to undo' if task == 'undo' else 'are at'} {uri}"
                report.unreadable(subject, state.id, error, RESTORE)


async def check_views(runtime: Runtime, ownership: Ownership, report: CheckReport) -> None:
    """Until its own version has caught up, a view's readers get the documents of another."""
    database = runtime.database
    for service in runtime.wiring.services:
        if not (isinstance(service, Follower) and isinstance(view := service.model, ViewDocuments)):
            continue
        codec = codec_for(view.cls)
        generations = await database.fetch(SQL["generations"], models=[view.name, *view.aliases])
        is_built = any(version == view.version and is_served for _, version, is_served in generations)
        for generation, version, is_served in generations:
            if version == view.version:
                fix = "Raise the view's `version`, which builds it again, and write an `upcast`."
            elif is_served and not is_built:
                fix = f"Readers get these until version {view.version} is built. Have `upcast` convert them."
            else:
                continue
            async for page in pages(database, SQL["view_documents"], "", generation=generation):
                ids = [id for id, _ in page]
                for id, body in await database.fetch(SQL["view_bodies"], generation=generation, ids=ids):
                    try:
                        codec.decode(body, min(version, view.version))
                    except InvalidMessage as error:
                        report.unreadable(f"Documents of the view {view.name}", id, error, fix)
                report.advance("view documents", len(page))
