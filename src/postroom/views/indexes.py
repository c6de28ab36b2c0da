"""A view's indexes: the key that a document has in each, and the ranges of keys that a query has to read."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from hashlib import blake2b
from itertools import product
from math import prod
from typing import NamedTuple

from postroom.model.errors import InvalidMessage
from postroom.model.messages import stored_version
from postroom.views.conditions import Conditions, KeyRanges
from postroom.views.fields import declared_defaults, field_of
from postroom.views.ordering import Order, SortField, SortPlace, order_of
from postroom.views.sort_keys import END, inverted, sort_key

DECLARED = "__indexes__"  # the class attribute that keeps the keyword

# The keys of entries that cannot be found by their value. They sort before all others, and every query
# reads their documents.
UNKNOWN = ""  # its writer did not compute it; a worker will
UNINDEXABLE = "!"  # the key is too long, or the document cannot be read
_LONGEST_KEY = 1500  # with the longest id, it fits into a row of a PostgreSQL index
_MOST_RANGES = 10_000
_ALL = KeyRanges(["", END])


class ViewIndex(NamedTuple):
    fields: Order
    definition: str  # a digest of all that its keys depend on, by which releases recognise it

    def key(self, document: object) -> str:
        key = "".join(each.key(document) for each in self.fields)
        return key if len(key) <= _LONGEST_KEY else UNINDEXABLE


def indexes_of(kind: type) -> Mapping[str, ViewIndex]:
    """By definition. Each declared index also gives one for every run of its first fields.

    That is because ties are ordered by id: an index on status and total is of no use for a page by status.
    """
    return _indexes(kind)


@lru_cache(maxsize=1024)
def _indexes(kind: type) -> Mapping[str, ViewIndex]:
    declared = vars(kind).get(DECLARED, ())
    label = f"The indexes of {kind.__name__}"
    if not isinstance(declared, list | tuple):
        raise InvalidMessage(f'{label} must be a list, as in [("status", "total")], not {declared!r:.80}.')
    indexes = {}
    for each in declared:
        fields = order_of(kind, each, f"An index of {kind.__name__}")
        if not fields:
            raise InvalidMessage(f"{label} include {each!r}, but an index needs a field other than the id.")
        for length in range(1, len(fields) + 1):
            facts = stored_version(kind), [_facts(kind, field) for field in fields[:length]]
            definition = blake2b(ascii(facts).encode(), digest_size=8).hexdigest()
            indexes[definition] = ViewIndex(fields[:length], definition)
    return indexes


def _facts(kind: type, field: SortField) -> object:
    """The default is among them, as it is the value of a document from before the field was added."""
    if field.name == "id":
        return tuple(field)
    default = ""
    with suppress(InvalidMessage):
        default = sort_key(declared_defaults(kind)[field.name])
    return *field, sorted(each.__name__ for each in field_of(kind, field.name).types), default


class IndexRange(NamedTuple):
    """The entries with keys from `low` up to but not with `high`."""

    low: str
    high: str
    fixed: Mapping[str, str]  # the sort keys of the fields that are the same in all of them


class IndexPlan:
    """How one index serves a query: its first fields are fixed by the conditions, and the next bounded."""

    def __init__(self, index: ViewIndex, conditions: Conditions, order: Order) -> None:
        self.index, self._order = index, order
        self._fixed: dict[SortField, KeyRanges] = {}
        for field in index.fields:
            keys = conditions.ranges.get(field.name, _ALL)
            if not keys.is_points or (self._fixed and self._size() * len(keys.edges) > 2 * _MOST_RANGES):
                break
            self._fixed[field] = keys
        self._rest = rest = index.fields[len(self._fixed) :]
        self._bounds = conditions.ranges.get(rest[0].name, _ALL) if rest else _ALL
        used = {each.name for each in index.fields[: len(self._fixed) + 1]} & conditions.ranges.keys()
        # Whether the ranges hold only matches.
        self.is_exact = not conditions.equalities and len(used) == len(conditions.ranges)

        constant = {
            name for name, keys in conditions.ranges.items() if keys.is_points and len(keys.edges) < 3
        }
        constant = (constant - {each.name for each in rest}) | {each.name for each in self._fixed}
        self._constant = {name: conditions.ranges[name] for name in constant}
        varying = tuple(each for each in order if each.name not in constant)
        turned = tuple(SortField(name, not is_descending) for name, is_descending in rest)
        # Whether each range can be read in the query's order, and else whether that order is the ids'.
        self.is_sorted = varying in (rest, turned)
        self.is_backward = self.is_sorted and varying != rest
        self.is_by_id = not self.is_sorted and not varying

        self.is_useful = bool(used) or self.is_sorted
        self.rank = (len(self._fixed), len(used), self.is_sorted, -len(index.fields))

    def _size(self) -> int:
        return prod(len(keys.edges) // 2 for keys in self._fixed.values())

    def ranges(self) -> Iterator[IndexRange]:
        if not all(keys.edges for keys in self._constant.values()):
            return
        bounds = list(self._bounds.pairs())
        if self._rest and self._rest[0].is_descending:
            bounds = [(_mirrored(high), _mirrored(low)) for low, high in bounds]
        constant = {name: keys.edges[0] for name, keys in self._constant.items()}
        for keys in product(*(each.edges[::2] for each in self._fixed.values())):
            fixed = constant | {field.name: key for field, key in zip(self._fixed, keys, strict=True)}
            for low, high in bounds:
                prefix = self._prefix(fixed)
                yield IndexRange(prefix + low or "0", prefix + high, fixed)

    def _prefix(self, fixed: Mapping[str, str]) -> str:
        return "".join(each.directed(fixed[each.name]) for each in self._fixed)

    def start(self, within: IndexRange, after: SortPlace) -> tuple[IndexRange, str, str]:
        """What is left of a range after a place, and the key and id after which to read that.

        It is for a plan that is sorted or by id.
        """
        key, id, is_past = self._prefix(within.fixed), after.id, False
        for field, wanted in zip(self._order, after.keys, strict=False):
            if field.name not in within.fixed:
                # The place's keys run in the query's direction, which is the index's unless it is backward.
                key += inverted(wanted) if self.is_backward else wanted
            elif (held := field.directed(within.fixed[field.name])) != wanted:
                id, is_past = "", held < wanted
                break
        # With an id, `key` is a whole key. Without, all that start with it are wanted, or all are past.
        edge = key + END if (is_past != self.is_backward and not id) else key
        if self.is_by_id:
            return within._replace(high=within.low) if is_past else within, "", id
        if self.is_backward:
            within = within if id else within._replace(high=min(within.high, edge))
            return within, *((edge, id) if edge < within.high else (within.high, ""))
        return within, *max((within.low, ""), (edge, id))


def _mirrored(edge: str) -> str:
    """Where an edge lies among inverted keys."""
    return inverted(edge[:-1]) if edge.endswith(END) else inverted(edge) + END


def best_plan(indexes: Sequence[ViewIndex], conditions: Conditions, order: Order) -> IndexPlan | None:
    plans = [plan for each in indexes if (plan := IndexPlan(each, conditions, order)).is_useful]
    # One that is exact and sorted costs a page, which no other can beat.
    return max(plans, key=lambda plan: (plan.is_exact and plan.is_sorted, plan.rank), default=None)
