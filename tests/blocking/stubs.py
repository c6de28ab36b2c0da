"""Writes the stubs of the blocking classes from the source of the async ones: `make stubs`."""

import ast
import importlib
import inspect
import re
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

MODULES = ["postroom.blocking.bus", "postroom.testing.blocking"]
HEADER = """\
# Written by `make stubs` from the async classes. Do not edit.
from collections.abc import Generator
from contextlib import AbstractContextManager
"""


def path_of(name):
    return Path(importlib.import_module(name).__file__).with_suffix(".pyi")


def stub_of(name):
    module = importlib.import_module(name)
    classes, imports = [], {}
    for node in _tree(module).body:
        if isinstance(node, ast.ClassDef):
            source = getattr(module, node.keywords[0].value.id)
            home = inspect.getmodule(source)
            classes.append(text := _class(node, _find(_tree(home).body, source.__name__)))
            for each in (home, module):
                imports |= {key: line for key, line in _imports(each) if re.search(rf"\b{key}\b", text)}
    text = "\n".join([HEADER, *(line for line in imports.values() if f"from {name} " not in line), *classes])
    for command in (["check", "--select=I,F401", "--fix-only"], ["format"]):
        ruff = [sys.executable, "-m", "ruff", *command, "--quiet", "--stdin-filename", path_of(name)]
        text = subprocess.run(ruff, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout
    return text


def _tree(module):
    return ast.parse(inspect.getsource(module))


def _find(nodes, name):
    return next(node for node in nodes if getattr(node, "name", None) == name)


def _imports(module):
    """How a stub gets each name of a module."""
    for node in _tree(module).body:
        if isinstance(node, ast.ImportFrom):
            yield from ((each.name, f"from {node.module} import {each.name}") for each in node.names)
        elif isinstance(node, ast.ClassDef):
            yield node.name, f"from {module.__name__} import {node.name}"
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            name = node.targets[0].id
            yield name, f"from {module.__name__} import {name}"
        elif isinstance(node, ast.AnnAssign):
            yield node.target.id, f"from {module.__name__} import {node.target.id}"


def _class(node, source):
    own = [each for each in node.body if isinstance(each, ast.FunctionDef)]
    parts = [
        each
        for part, doc in pairwise(source.body)
        if isinstance(part, ast.AnnAssign) and not part.target.id.startswith("_")
        for each in (ast.parse(f"{part.target.id}: Sync{part.annotation.id}").body[0], doc)
    ]
    # A method that wraps the async class's has the signature of that.
    own = [_find(source.body, m.name) if "functools.wraps" in ast.unparse(m) else m for m in own]
    public = [
        each
        for each in source.body
        if isinstance(each, ast.FunctionDef | ast.AsyncFunctionDef)
        and not each.name.startswith("_")
        and each.name not in {method.name for method in own}
    ]
    overloaded = {each.name for each in public if "overload" in _decorators(each)}
    methods = [
        _method(each, ast.get_docstring([m for m in own + public if m.name == each.name][-1], clean=False))
        for each in own + public
        if each.name not in overloaded or "overload" in _decorators(each)
    ]
    bases = [base for base in node.bases if base.id != "Derived"]
    node.bases, node.keywords, node.body = bases, [], [node.body[0], *parts, *methods]
    return ast.unparse(ast.fix_missing_locations(node))


def _decorators(method):
    return [ast.unparse(each) for each in method.decorator_list]


def _method(method, doc):
    returns = ast.unparse(method.returns)
    origin, _, arguments = returns.removesuffix("]").partition("[")
    if origin == "AbstractAsyncContextManager" or "asynccontextmanager" in _decorators(method):
        returns = f"AbstractContextManager[{arguments.removesuffix(', None')}, None]"  # it swallows nothing
    elif origin == "AsyncIterator":
        returns = f"Generator[{arguments}]"
    stub = ast.parse(f"def {method.name}({ast.unparse(method.args)}) -> {returns}: ...").body[0]
    for defaults in (stub.args.defaults, stub.args.kw_defaults):
        defaults[:] = [d if isinstance(d, ast.Constant | None) else ast.Constant(...) for d in defaults]
    stub.decorator_list = [d for d in method.decorator_list if ast.unparse(d) in ("overload", "property")]
    if doc:
        stub.body = [ast.Expr(ast.Constant(doc))]
    return stub


if __name__ == "__main__":
    for name in MODULES:
        path_of(name).write_text(stub_of(name), encoding="utf-8")
