"""Opens an event store that has no bus."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import PurePath

from postroom.model.errors import ConfigurationError, require_extra
from postroom.storage.committer import Committer
from postroom.storage.objects import BUCKET_SCHEMES, ObjectContainer, parse_bucket_url, parse_folder_url
from postroom.storage.objects.folder import Folder
from postroom.storage.opening import open_database
from postroom.storage.urls import redact
from postroom.streams.database_journal import DatabaseJournal
from postroom.streams.journal import Journal, PartitionedJournal
from postroom.streams.manifest import DatabaseRecords, StoreLocation, verify_or_record
from postroom.streams.object_journal import StorageJournal
from postroom.streams.object_storage import ObjectStorage, Storage
from postroom.streams.store import EventStore

_KINDS = (
    "file:///folder, sqlite:///file.db, postgresql://host/database, s3://bucket/prefix, "
    "az://container/prefix, gs://bucket/prefix, or an object with the methods of postroom.Storage"
)


@asynccontextmanager
async def open_store(*where: str | Storage) -> AsyncIterator[EventStore]:
    """Open an `EventStore` that has no bus, for an `async with` block. A new location sets itself up.

    A location is a `Storage`, or a URL with the scheme sqlite, postgresql, file, s3, az or gs. The last three
    need the `objects` extra. In a folder, a bucket or a `Storage`, a save is one write and a load reads each
    commit since the last snapshot.

    Several locations share the streams by a stable hash. The first opening fixes their number and order for
    good, and any other list raises `ConfigurationError`. Later openings make three small reads in each
    location.
    """
    if not where:
        raise ConfigurationError(f"open_store needs a location: {_KINDS}.")
    async with AsyncExitStack() as stack:
        opened = [await _open(each, stack) for each in where]
        await verify_or_record([location for location, _ in opened])
        journals = [journal for _, journal in opened]
        store = EventStore(PartitionedJournal(journals) if len(journals) > 1 else journals[0])
        stack.push_async_callback(store._aclose)
        yield store


async def _open(where: object, stack: AsyncExitStack) -> tuple[StoreLocation, Journal]:
    if isinstance(where, Storage) and not isinstance(where, type):
        return StoreLocation(f"The {type(where).__name__}", where), StorageJournal(where)
    if not isinstance(where, str):
        raise ConfigurationError(f"A location is {_KINDS}; not a {type(where).__name__}.{_hint(where)}")
    url = where.strip()
    scheme = url.partition(":")[0].partition("+")[0].lower()
    if scheme in ("sqlite", "postgresql", "postgres"):
        database = await stack.enter_async_context(open_database(url))
        committer = Committer(database)
        stack.push_async_callback(committer.close)
        records = DatabaseRecords(database)
        location = StoreLocation(repr(redact(url)), records, await records.has_streams())
        return location, DatabaseJournal(database, committer)
    label, container = _open_container(scheme, url)
    storage = ObjectStorage(container)
    stack.push_async_callback(storage.close)
    return StoreLocation(label, storage), StorageJournal(storage)


def _open_container(scheme: str, url: str) -> tuple[str, ObjectContainer]:
    if scheme == "file":
        path = parse_folder_url(url)
        return repr(str(path)), Folder(path)
    if scheme not in BUCKET_SCHEMES:
        # The rest is not shown, as nothing says where its secrets are.
        given = f"{scheme}://..." if "://" in url and scheme.isalnum() else "A location without a scheme"
        raise ConfigurationError(f"{given} is not one that postroom knows. Use {_KINDS}.")
    bucket = parse_bucket_url(url)
    require_extra(f"{scheme}://", "obstore", "objects")
    from postroom.storage.objects.bucket import Bucket

    return repr(bucket), Bucket(bucket)


def _hint(where: object) -> str:
    if isinstance(where, PurePath):
        return " For a folder, pass path.resolve().as_uri()."
    if isinstance(where, list | tuple):
        return " For several, write open_store(*locations)."
    return " Pass an instance of it." if isinstance(where, type) else ""
