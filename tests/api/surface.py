"""The public surface as a set of facts, one to a line, and which of them the user docs show.

`python -m tests.api.surface` records those at a release.
"""

import asyncio
import importlib
import inspect
import re
import tomllib
import typing
from collections.abc import Coroutine
from pathlib import Path

import click

from postroom import App
from postroom.blocking.deriving import Derived
from postroom.cli import postroom as root_command
from postroom.web import create_app
from tests.support.processes import ROOT

RELEASED = Path(__file__).with_name("released.txt")
MODULES = [
    "postroom",
    "postroom.django",
    "postroom.django.tasks",
    "postroom.django.testing",
    "postroom.fastapi",
    "postroom.testing",
    "postroom.transports",
    "postroom.web",
]
# Users get these from postroom, so their constructors are private.
RECEIVED = {
    *("Activity", "Admin", "Bus", "Context", "EventStore", "Projection", "RunningSlip"),
    *("Sagas", "Schedules", "ScheduleRecord", "Slips", "SyncBus", "Views", "Worklist"),
    *("Flow", "WorkflowRecord", "Workflows"),
    *("DeliveryRecord", "SagaRecord", "SlipEntry", "SlipRecord", "WorkItem"),
    *("HandlerStatus", "ReadModelStatus", "Status", "TimerStatus", "UnknownMessages", "WorkerStatus"),
}
# The docs show members of these, often on pages that do not name the class.
USED_UNNAMED = {
    *("App", "Call", "Change", "CommandFailed", "Envelope", "Failure", "Harness", "Message", "Module"),
    *("Outcome", "Receipt", "Storage", "SyncHarness", "Transport"),
}
PROTOCOLS = {"__aenter__", "__aexit__", "__call__", "__enter__", "__exit__", "__init_subclass__"}
NOT_FOR_USERS = {"architecture.md", "benchmarks.md", "chaos.md", "contributing.md"}
NEEDS = " needs: "


def public_names():
    for name in MODULES:
        module = importlib.import_module(name)
        for each in module.__all__:
            yield f"{name}.{each}", getattr(module, each)


def members(cls):
    """What the class, and those of its bases that are ours, define, declare or set on an instance."""
    found = {}
    for base in reversed(cls.__mro__):
        if base.__module__.startswith("postroom.") and base is not Derived:
            made = getattr(vars(base).get("__init__"), "__code__", None)
            if made and made.co_filename.endswith(".py"):  # a dataclass's has no source
                found |= dict.fromkeys(re.findall(r"self\.(\w+)(?::.*)? = ", inspect.getsource(made)))
            found |= dict.fromkeys(inspect.get_annotations(base)) | dict(vars(base))
    return {name: value for name, value in found.items() if name in PROTOCOLS or not name.startswith("_")}


def function_of(member):
    function = member.__func__ if isinstance(member, classmethod | staticmethod) else member
    return function if inspect.isfunction(function) else None


def _choices(name, annotation):
    if typing.get_origin(annotation) is typing.Literal:
        yield from (f"{name} may be {value!r}" for value in typing.get_args(annotation))
    else:
        for part in typing.get_args(annotation):
            yield from _choices(name, part)


def _call(name, function, skip=0):
    returned = typing.get_origin(inspect.signature(function).return_annotation)
    is_async = inspect.iscoroutinefunction(function) or returned is Coroutine
    yield f"{name} is {'async' if is_async else 'callable'}"
    parameters = list(inspect.signature(function).parameters.values())[skip:]
    parameters = [each for each in parameters if not each.name.startswith("_")]
    named = [each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    yield name + NEEDS + (" ".join(each.name for each in named if each.default is each.empty) or "-")
    for place, each in enumerate(parameters, 1):
        if each.kind is each.VAR_POSITIONAL:
            yield f"{name}(*args)"
        elif each.kind is each.VAR_KEYWORD:
            overloads = [variant.__annotations__.get(each.name) for variant in typing.get_overloads(function)]
            for annotation in (each.annotation, *overloads):
                for options in typing.get_args(annotation):  # of Unpack[...]
                    yield from (f"{name}({key}=)" for key in inspect.get_annotations(options))
        else:
            yield from _choices(f"{name}({each.name})", each.annotation)
            if each.kind is not each.KEYWORD_ONLY:
                yield f"{name}({each.name}) is argument {place}"
            if each.kind is not each.POSITIONAL_ONLY:
                yield f"{name}({each.name}=)"
            if isinstance(each.default, str | int | float):
                yield f"{name}({each.name}) defaults to {each.default!r}"


def _class(name, cls, public):
    yield from (f"{name} extends {base.__name__}" for base in cls.__mro__[1:] if base in public)
    if cls.__name__ not in RECEIVED and "__init__" in vars(cls) and typing.Protocol not in cls.__bases__:
        yield from _call(name, cls.__init__, skip=1)
    for member, value in members(cls).items():
        if any(member in members(base) for base in cls.__mro__[1:] if base in public):
            continue
        if function := function_of(value):
            yield from _call(f"{name}.{member}", function, skip=not isinstance(value, staticmethod))
        else:
            yield f"{name}.{member}"
            yield from _choices(f"{name}.{member}", inspect.get_annotations(cls).get(member))


def _python():
    names = dict(public_names())
    public = {Exception, *filter(inspect.isclass, names.values())} - {object}
    for name, value in names.items():
        yield name
        if inspect.isclass(value) and value in public:
            yield from _class(name, value, public)
        elif inspect.isfunction(value):
            yield from _call(name, value)


def commands(command=root_command, name="postroom"):
    yield name, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for each in command.list_commands(context):
            yield from commands(command.get_command(context, each), f"{name} {each}")


def _command_line():
    for name, command in commands():
        needed = (each.opts[0] for each in command.params if each.required)
        yield f"$ {name}{NEEDS}{' '.join(needed) or '-'}"
        arguments = [each for each in command.params if isinstance(each, click.Argument)]
        yield from (f"$ {name} {each.name} is argument {place}" for place, each in enumerate(arguments, 1))
        for option in (each for each in command.params if isinstance(each, click.Option)):
            for flag in (*option.opts, *option.secondary_opts):
                values = getattr(option.type, "choices", [""] if option.is_flag else ["VALUE"])
                yield from (f"$ {name} {flag} {value}".rstrip() for value in values)


async def _routes():
    async with App("shop").connect("sqlite:///:memory:") as bus:
        routes = create_app(bus, tokens={"ann": "a" * 32}).routes
    return [f"{method} {route.path_format}" for route in routes for method in route.methods - {"HEAD"}]


def _settings():
    source = "".join(file.read_text("utf-8") for file in (ROOT / "src").rglob("*.py"))
    return re.findall(r"""(?<=")POSTROOM_[A-Z_]+(?=")""", source)


def _extras():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    return (f"postroom[{extra}]" for extra in project["optional-dependencies"].keys() - {"dev", "docs"})


def current():
    return {*_python(), *_command_line(), *asyncio.run(_routes()), *_settings(), *_extras()}


def released():
    return set(RELEASED.read_text("utf-8").splitlines())


def broken(old, new):
    """The facts that no longer hold. A call may come to need fewer arguments, but not more."""
    needs = dict(fact.split(NEEDS) for fact in new if NEEDS in fact)

    def is_relaxed(fact):
        name, _, needed = fact.partition(NEEDS)
        return bool(needed) and name in needs and set(needs[name].split()) <= {"-", *needed.split()}

    return sorted(fact for fact in old - new if not is_relaxed(fact))


def documented(facts, root=ROOT):
    """The facts whose names all appear in the code, inline or fenced, of one page of the user docs."""
    files = [root / "README.md", *(root / "docs").rglob("*.md")]
    texts = [file.read_text("utf-8") for file in files if file.name not in NOT_FOR_USERS]
    pages = ["\n".join(re.findall(r"```.*?```|`[^`]+`", text, re.DOTALL)) for text in texts]
    needs = dict(fact.split(NEEDS) for fact in facts if NEEDS in fact)

    def is_shown(fact):
        patterns = [rf"(?<!\w){each}(?!\w)" for each in _patterns(fact, needs)]
        return any(all(re.search(pattern, page) for pattern in patterns) for page in pages)

    return set(filter(is_shown, facts))


def _patterns(fact, needs):
    if fact.startswith("$ "):  # the command's words and its flag
        return re.sub(r" needs: .*| \w+ is argument \d+| VALUE", "", fact).split()[1:]
    if fact.startswith("postroom["):
        return [fact.removeprefix("postroom[").removesuffix("]")]
    if not fact.startswith("postroom."):  # a route or a variable
        return [re.sub(r"\{\w+\}", r"\\S+", fact.split()[-1])]
    path, argument, rest = re.fullmatch(r"([\w.]+)(?:\((.*?)\))?(.*)", fact).groups("")
    *_, owner, name = path.split(".")
    patterns = [] if name in PROTOCOLS else [name]
    if owner[0].isupper() and owner not in RECEIVED | USED_UNNAMED:
        patterns.append(owner)
    if name[0].isupper() and (argument or rest.startswith((NEEDS, " is "))):  # a constructor
        patterns = [rf"{name}(?=\()\S*"]
    if (
        argument.removesuffix("=") in needs.get(path, "").split()
    ):  # passed by position, unless shown otherwise
        patterns += [rf"{argument}\S*"] if argument.endswith("=") else []
    elif argument and argument != "*args":
        patterns.append(argument.removesuffix("="))
    if rest.startswith((" extends ", " may be ")):
        patterns.append(re.escape(rest.split()[-1].strip("'")))
    return patterns


if __name__ == "__main__":
    facts = released() | documented(current())
    RELEASED.write_text("".join(f"{fact}\n" for fact in sorted(facts)), "utf-8")
