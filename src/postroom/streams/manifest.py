"""Records which locations make up a store, so that it is never opened with another list.

Each location has two create-only records: a random id of its own, then the ids of the whole list. URLs
are not recorded, so data may move and keys may change.

Records never change, so a later release marks its format with a third, and this one then refuses the store.
"""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from postroom.model.errors import ConfigurationError, Conflict
from postroom.storage.database import Database
from postroom.storage.objects import MANIFEST
from postroom.storage.queries import load_queries
from postroom.streams import object_storage
from postroom.streams.object_storage import ObjectStorage, Storage

SQL = load_queries(__name__)

_FORMAT = 1
_ID_RECORD, _LIST_RECORD, _UPGRADE_RECORD = 1, 2, 3
_ADVICE = "Open a store with the locations that it was made with, in the same order."


@dataclass
class _Versioned:
    """The one field that a record of any format has."""

    format: int


@dataclass
class _Record(_Versioned):
    id: str = ""
    locations: list[str] = field(default_factory=list)


_VERSIONED = TypeAdapter(_Versioned)
_RECORD = TypeAdapter(_Record)


class StoreLocation(NamedTuple):
    label: str  # without secrets
    records: Storage
    has_streams: bool = False  # a bus writes streams without a manifest


class DatabaseRecords:
    """A database's manifest table, as the Storage of that one stream."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def read(self, stream: str, first_version: int) -> Sequence[bytes]:
        return [
            record.encode() for (record,) in await self._database.fetch(SQL["read"], number=first_version)
        ]

    async def append(self, stream: str, first_version: int, commit: bytes) -> None:
        if not await self._database.execute(SQL["create"], number=first_version, record=commit.decode()):
            raise Conflict

    async def has_streams(self) -> bool:
        return bool(await self._database.fetch(SQL["any_stream"]))


async def verify_or_record(locations: Sequence[StoreLocation]) -> None:
    """Checks the list, and records it where it is new. Safe beside other openers, and if killed midway."""
    for location in locations:
        await _read(location, _UPGRADE_RECORD)
    # Read the lists before the ids: a list is written last, so all the ids in it can then be read.
    listings = [await _read(location, _LIST_RECORD) for location in locations]
    id_records = [await _read(location, _ID_RECORD) for location in locations]
    for location, listing in zip(locations, listings, strict=True):
        if listing:
            _compare(
                location,
                listing,
                locations,
                [id_record.id if id_record else "" for id_record in id_records],
            )
        elif location.has_streams and len(locations) > 1:
            raise ConfigurationError(
                f"{location.label} already holds streams of its own, which a list of {len(locations)} "
                "locations would hide. Open it alone."
            )
    if all(listings):
        return
    for location, listing in zip(locations, listings, strict=True):
        if not listing:
            await _refuse_orphans(location)
    ids = [
        id_record.id
        if id_record
        else (await _write(location, _ID_RECORD, _Record(_FORMAT, uuid.uuid4().hex))).id
        for location, id_record in zip(locations, id_records, strict=True)
    ]
    for location, id in zip(locations, ids, strict=True):
        if ids.count(id) > 1:
            raise ConfigurationError(f"{location.label} is in the list twice. Name each location once.")
        if await object_storage.append(location.records, MANIFEST, _ID_RECORD, _encode(_Record(_FORMAT, id))):
            raise ConfigurationError(
                f"{location.label} accepted a second write of one version, so it would lose updates. A "
                "server must honour If-None-Match, and a Storage's append must raise Conflict."
            )
    # Write in the order of the ids, so that of two openers with different lists one wins everywhere.
    for id, location in sorted(zip(ids, locations, strict=True)):
        _compare(location, await _write(location, _LIST_RECORD, _Record(_FORMAT, id, ids)), locations, ids)


async def require_unpartitioned(database: Database) -> None:
    """Raises if the database is one of several locations of a store. A bus would miss the others' streams."""
    location = StoreLocation("The bus's database", DatabaseRecords(database))
    listing = await _read(location, _LIST_RECORD)
    if listing and len(listing.locations) > 1:
        raise ConfigurationError(
            f"{location.label} is location {listing.locations.index(listing.id) + 1} of "
            f"{len(listing.locations)} in a store, so it lacks the others' streams. Use open_store with the "
            "whole list, or give the bus a database of its own."
        )


async def _refuse_orphans(location: StoreLocation) -> None:
    """Raises if a location has streams but no list of locations.

    The list is read again after the streams, since another opener may have written both meanwhile.
    """
    records = location.records
    if (
        isinstance(records, ObjectStorage)
        and await records.has_streams()
        and not await _read(location, _LIST_RECORD)
    ):
        raise ConfigurationError(
            f"{location.label} holds streams but no manifest, so nothing says which locations hold the "
            f"rest. Restore its {MANIFEST!r} folder from a backup, or from where the streams were copied."
        )


def _compare(
    location: StoreLocation, listing: _Record, locations: Sequence[StoreLocation], ids: list[str]
) -> None:
    wanted = listing.locations
    if len(wanted) != len(ids):
        raise ConfigurationError(
            f"{location.label} is location {wanted.index(listing.id) + 1} of {len(wanted)} in its store, but "
            f"the list has {len(ids)}. {_ADVICE}"
        )
    for number, (given, id, expected) in enumerate(zip(locations, ids, wanted, strict=True), 1):
        if id != expected:
            actual = f"its location {wanted.index(id) + 1}" if id in wanted else "empty or another store's"
            raise ConfigurationError(
                f"{given.label} is given as location {number} of the store in {location.label}, but it is "
                f"{actual}. {_ADVICE}"
            )


async def _read(location: StoreLocation, number: int) -> _Record | None:
    found = await object_storage.read(location.records, MANIFEST, number)
    return _decode(location, number, found[0]) if found else None


async def _write(location: StoreLocation, number: int, record: _Record) -> _Record:
    """Creates the record unless it exists. Returns the stored one, which may be another opener's."""
    first = await object_storage.append_once(location.records, MANIFEST, number, _encode(record))
    return _decode(location, number, first)


def _encode(record: _Record) -> bytes:
    return _RECORD.dump_json(record, exclude_defaults=True) + b"\n"


def _decode(location: StoreLocation, number: int, data: bytes) -> _Record:
    damaged = f"The manifest of {location.label} is damaged: {data[:100]!r}. Restore it from a backup."
    try:
        if (found := _VERSIONED.validate_json(data).format) > _FORMAT:
            raise ConfigurationError(
                f"{location.label} has store format {found}, and this release of postroom knows up to "
                f"{_FORMAT}. Install a newer release of postroom."
            )
        record = _RECORD.validate_json(data)
    except ValidationError:
        raise ConfigurationError(damaged) from None
    if found < 1 or not record.id or (number == _LIST_RECORD and record.id not in record.locations):
        raise ConfigurationError(damaged)
    return record
