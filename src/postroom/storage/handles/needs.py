"""Which kind of handle a function gets, given what it and its providers ask for."""

from collections.abc import Sequence
from dataclasses import dataclass

from postroom.storage.handles.kinds import KINDS, ORM_KINDS, HandleKind
from postroom.storage.urls import PRODUCT_NAMES


@dataclass(frozen=True, slots=True)
class HandleNeed:
    name: str
    style: str  # "def" or "async def"
    asked: Sequence[Sequence[HandleKind]]  # for each parameter, the kinds that its annotation names

    def kind(self, dialect: str) -> HandleKind | None:
        """The first that all the parameters name, and that the function can use on this store."""
        shared = (kind for kind in self.asked[0] if all(kind in kinds for kinds in self.asked))
        return next((kind for kind in shared if self._suits(kind, dialect)), None)

    def unsuited(self, dialect: str) -> str | None:
        if self.kind(dialect):
            return None
        for kinds in self.asked:
            if not any(self._suits(kind, dialect) for kind in kinds):
                fitting = " or ".join(
                    kind.name for kind in (*KINDS, *ORM_KINDS) if self._suits(kind, dialect)
                )
                return (
                    f"{self.name} asks for a {_spelled(kinds)}, but the database is "
                    f"{PRODUCT_NAMES[dialect]}, where a function written with `{self.style}` takes a "
                    f"{fitting}. Change the annotation, or add that with `|`."
                )
        named = " and a ".join(dict.fromkeys(map(_spelled, self.asked)))
        return (
            f"{self.name} asks for a {named}, itself or through providers, but it has one transaction and so "
            "one handle. Ask for the same kind everywhere."
        )

    def _suits(self, kind: HandleKind, dialect: str) -> bool:
        return kind.dialect == dialect and self.style in kind.functions


def _spelled(kinds: Sequence[HandleKind]) -> str:
    return " | ".join(dict.fromkeys(kind.name for kind in kinds))
