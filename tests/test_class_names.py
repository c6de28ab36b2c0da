"""No two classes in the package share a name, so a search for one finds one."""

import ast
from collections import defaultdict

from tests.support.processes import ROOT

PACKAGE = ROOT / "src" / "postroom"
DICTATED = {("django/management/commands/postroom.py", "Command")}  # Django looks it up by this name


def test_no_two_classes_share_a_name():
    files = defaultdict(set)
    for path in PACKAGE.rglob("*.py"):
        file = path.relative_to(PACKAGE).as_posix()
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ClassDef) and (file, node.name) not in DICTATED:
                files[node.name].add(file)
    assert files["Command"] == {"model/messages.py"}
    assert {name: found for name, found in files.items() if len(found) > 1} == {}
