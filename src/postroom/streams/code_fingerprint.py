"""Describes a class's code, with all of the user's code and constants that it reaches, in any module.

A description that changes needlessly only costs a replay, so in doubt a thing is described. The names of the
user's modules are left out, so that moving code keeps its snapshots.
"""

import dis
import re
import site
import sys
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, MutableMapping, MutableSequence, MutableSet
from contextlib import suppress
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from functools import cache, cached_property, partial, partialmethod, singledispatchmethod
from hashlib import blake2b
from importlib import import_module
from importlib.util import find_spec, resolve_name
from itertools import pairwise
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

from pydantic import BaseModel

from postroom.streams.state_equality import attributes
from postroom.wiring.signatures import code_objects

_CONSTANTS = (str, bytes, int, float, type(None), Decimal, date, time, timedelta, Enum)
# Packages that are never described: a release of theirs does not change what a replay gives.
_PLATFORM = frozenset({*sys.stdlib_module_names, "postroom", "pydantic", "pydantic_core", "reactivex"})
_MUTATORS = frozenset(
    {"append", "appendleft", "extend", "insert", "add", "update", "setdefault", "pop", "remove", "clear"}
)
_OUTER_ACCESS = ("LOAD_GLOBAL", "LOAD_DEREF", "STORE_GLOBAL", "STORE_DEREF")
# Since Python 3.14, a function makes a class's annotations. It reaches the line on which the class stands.
_ANNOTATIONS = ("__annotate__", "__annotate_func__")

_Named = tuple[str, Any]


def code_fingerprint(cls: type) -> list[object]:
    """Leaves out the variables that the code itself assigns or fills, such as counters and caches."""
    return _CodeWalk(cls).run()


class _CodeWalk:
    def __init__(self, cls: type) -> None:
        self._cls = cls
        self._package = _package_of(cls.__module__)
        self._description: list[object] = []
        self._seen: dict[int, object] = {}  # the objects are kept, so that no id is used twice
        # Each variable's name and its value's id, since another scope may have a constant of that name. An
        # attribute has None for the id.
        self._written: set[tuple[str, int | None]] = set()

    def run(self) -> list[object]:
        code: list[_Named] = [("", self._cls)]
        data: list[_Named] = []
        while code or data:  # code first, since it shows which variables to leave out
            name, value = (code or data).pop()
            if self._written & {(name, id(value)), (name, None)} and not _is_code(value):
                if self._is_users(type(value).__module__):  # its methods still count
                    code.append(("", type(value)))
                continue
            if text := _constant(value):
                self._description.append((name, text))
                if not isinstance(value, Enum):
                    continue
            if id(value) in self._seen and not isinstance(value, ModuleType):
                self._description.append(
                    (name, getattr(value, "__name__", None) if _is_code(value) else None)
                )
                continue
            self._seen[id(value)] = value
            for part in self._parts(name, value):
                (code if _is_code(part[1]) else data).append(part)
        return self._description

    def _parts(self, name: str, value: Any) -> Iterator[_Named]:
        """Describes one value, and gives those that it leads to."""
        note = self._description.append
        if isinstance(value, FunctionType):
            yield from self._function_parts(name, value)
        elif isinstance(value, type):
            yield from self._class_parts(value)
        elif isinstance(value, ModuleType):
            if not self._is_users(value.__name__):
                note(_library_version(value.__name__))
        elif isinstance(value, property):
            yield from ((name, value.fget), (name, value.fset))
        elif isinstance(value, cached_property):
            yield name, value.func
        elif isinstance(value, partial | partialmethod):
            yield from ((name, value.func), ("", value.args), ("", value.keywords))
        elif isinstance(value, singledispatchmethod):
            yield name, value.dispatcher
        elif isinstance(value, re.Pattern):  # its repr is cut short
            note((name, value.pattern, value.flags))
        elif isinstance(value, MethodType):
            yield from ((name, value.__func__), ("", value.__self__))
        elif isinstance(value, Mapping | list | tuple | deque | set | frozenset):
            members = sorted(value, key=repr) if isinstance(value, set | frozenset) else list(value)
            note((name, type(value).__name__, len(members)))
            yield from (("", each) for each in members)
            if isinstance(value, Mapping):
                yield from (("", each) for each in value.values())
            if isinstance(value, defaultdict):
                yield "", value.default_factory
            if self._is_users(type(value).__module__):
                yield "", type(value)
        elif isinstance(value, SimpleNamespace):
            yield from attributes(value).items()
        elif self._is_users(type(value).__module__):
            yield "", type(value)
            if isinstance(value, Enum):
                yield "", value.value
            yield from (each for each in attributes(value).items() if not _is_special(each[0]))
        elif isinstance(value, staticmethod | classmethod) or hasattr(type(value), "cache_info"):
            yield name, value.__wrapped__
        else:
            text = repr(value) if _package_of(type(value).__module__) in sys.stdlib_module_names else ""
            note((name, type(value).__name__, "" if " at 0x" in text else text))
            note(_library_version(type(value).__module__))

    def _class_parts(self, cls: type) -> Iterator[_Named]:
        self._description.append(cls.__name__)
        for base in cls.__mro__:
            # make_dataclass gives a class the module "types".
            if not (base is self._cls or base.__module__ == "types" or self._is_users(base.__module__)):
                self._description.append(_library_version(base.__module__))
                continue
            for name, value in sorted(vars(base).items()):
                # Python, pydantic and postroom keep their own records, some made late, under special names.
                if not _is_special(name) or (self._is_users_function(value) and name not in _ANNOTATIONS):
                    yield name, value
            if issubclass(base, BaseModel):
                for name, info in base.model_fields.items():
                    yield from ((name, info.default_factory), (name, info.default))
            for each in vars(base).get("__dataclass_fields__", {}).values():
                yield each.name, each.default_factory

    def _function_parts(self, name: str, function: FunctionType) -> Iterator[_Named]:
        module = function.__globals__.get("__name__", "")
        wrapped = getattr(function, "__wrapped__", None)
        if wrapped is not None:
            yield name, wrapped
        if not self._is_users(module):
            if wrapped is None:
                self._description += [function.__name__, _library_version(module)]
                yield from (each for each in _bound_values(function) if self._is_users_function(each[1]))
            elif hasattr(function, "registry"):  # of singledispatch
                yield "", function.registry
            return
        blocks = list(code_objects(function.__code__))
        reached = list(_bound_values(function))
        variables = function.__globals__ | dict(reached)
        for block in blocks:
            constants = [
                _constant(each) or repr(each) for each in block.co_consts if type(each) is not CodeType
            ]
            self._description += [name, block.co_code, block.co_names, constants]
            steps = [each for each in dis.get_instructions(block) if each.opname != "EXTENDED_ARG"]
            self._written.update(_written_variables(block, steps, variables))
            for index, step in enumerate(steps):
                if step.opname == "LOAD_GLOBAL" and step.argval in function.__globals__:
                    reached.append((step.argval, function.__globals__[step.argval]))
                elif step.opname == "IMPORT_NAME":
                    reached += self._imported(
                        function, step.argval, steps[index - 2].argval, steps[index - 1].argval
                    )
        # Of a module, follow the members that the function names anywhere, or all if it looks one up.
        names = {each for block in blocks for each in block.co_names}
        modules = set()
        for _, value in reached:  # the loop appends to `reached`
            if isinstance(value, ModuleType) and value not in modules and self._is_users(value.__name__):
                modules.add(value)
                reached += [
                    (member, held)
                    for member, held in sorted(vars(value).items())
                    if not _is_special(member) and (member in names or "getattr" in names)
                ]
        yield from reached
        for _, value in reached:
            if not (_is_code(value) or self._is_users(type(value).__module__)):
                yield from _settings_in(value, names)

    def _imported(self, function: FunctionType, name: str, level: int, members: Any) -> list[_Named]:
        """The user's modules of an import inside a function, which need not have run yet."""
        found: list[_Named] = []
        with suppress(Exception):  # the function would fail too, if it came to that
            name = resolve_name("." * level + name, function.__globals__.get("__package__"))
            if self._is_users(name):
                __import__(name, fromlist=members or ())
                found += [("", import_module(name)), ("", import_module(_package_of(name)))]
        return found

    def _is_users_function(self, value: Any) -> bool:
        while isinstance(value, FunctionType | staticmethod | classmethod):
            if isinstance(value, FunctionType) and self._is_users(value.__globals__.get("__name__", "")):
                return True
            value = getattr(value, "__wrapped__", None)
        return False

    def _is_users(self, module: str) -> bool:
        """Whether a module is of the class's own package, or is not an installed library's."""
        package = _package_of(module)
        if package in _PLATFORM:
            return module.startswith("postroom.demo")
        return package == self._package or not _is_installed(package)


def _written_variables(
    block: CodeType, steps: list[dis.Instruction], variables: Mapping[str, Any]
) -> Iterator[tuple[str, int | None]]:
    """The outer variables, and the attributes of globals, that the code assigns or changes in place."""
    stored_into = {_start(each) for each in steps if each.opname == "STORE_SUBSCR"} - {None}
    globals_at = {_start(each) for each in steps if each.opname == "LOAD_GLOBAL"} - {None}
    for step, following in pairwise(steps):
        if step.opname == "STORE_ATTR" and _start(step) in globals_at:
            yield step.argval, None
        elif step.opname in _OUTER_ACCESS and step.argval not in block.co_cellvars:
            value = variables.get(step.argval)
            # Only a collection's `add` changes it. That of an amount of money gives a new one.
            is_filled = (
                following.opname in ("LOAD_ATTR", "LOAD_METHOD")
                and following.argval in _MUTATORS
                and isinstance(value, MutableMapping | MutableSequence | MutableSet)
            )
            if step.opname.startswith("STORE") or _start(step) in stored_into or is_filled:
                yield step.argval, id(value)


def _settings_in(value: object, names: set[str]) -> Iterator[_Named]:
    """A library's object's attributes that are named as constants, as in Django's `settings.VAT_RATE`."""
    for name in sorted(filter(str.isupper, names)):
        with suppress(Exception):  # the name is of something else
            yield name, getattr(value, name)


def _start(step: dis.Instruction) -> tuple[int | None, int] | None:
    """Where its expression begins in the source. `a[k] = v` and `a.b = v` begin where `a` does."""
    where = step.positions
    return (where.lineno, where.col_offset) if where and where.col_offset is not None else None


def _is_code(value: object) -> bool:
    return callable(value) or isinstance(value, ModuleType | property | cached_property | classmethod)


def _is_special(name: str) -> bool:
    return (name.startswith("_") and name.endswith("_")) or name == "_abc_impl"


def _package_of(module: str | None) -> str:
    return (module or "").partition(".")[0]


@cache
def _is_installed(package: str) -> bool:
    with suppress(ImportError, ValueError):  # as for __main__, or a module that was made in memory
        if spec := find_spec(package):
            places = [*(spec.submodule_search_locations or ()), spec.origin or ""]
            folders = [*site.getsitepackages(), site.getusersitepackages()]
            return any(Path(places[0]).is_relative_to(folder) for folder in folders)
    return False


@cache
def _library_version(module: str) -> str:
    """Stands for an installed library's code, which is too much to follow: its version and one file."""
    if _package_of(module) in _PLATFORM:
        return ""
    source = b""
    with suppress(OSError, KeyError, AttributeError):
        source = Path(sys.modules[module].__file__ or "").read_bytes()
    version = getattr(sys.modules.get(_package_of(module)), "__version__", "")
    return f"{version} {blake2b(source, digest_size=16).hexdigest()}"


def _constant(value: object) -> str | None:
    """A constant as text that is the same in every process, or None for any other value."""
    if type(value) in (tuple, frozenset) and isinstance(value, tuple | frozenset):
        parts = [_constant(each) or "" for each in value]
        return repr(parts if isinstance(value, tuple) else sorted(parts)) if all(parts) else None
    if isinstance(value, Enum):  # its value may print with an address
        return f"{value.name} {_constant(value.value)}"
    return repr(value) if isinstance(value, _CONSTANTS) else None


def _bound_values(function: FunctionType) -> Iterator[_Named]:
    """The defaults of its parameters, and what it has from enclosing functions."""
    yield from (("", each) for each in function.__defaults__ or ())
    yield from (function.__kwdefaults__ or {}).items()
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # not assigned yet
            yield name, cell.cell_contents
