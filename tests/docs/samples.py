"""Runs the samples of a page. docs/contributing.md gives the convention."""

import collections
import contextlib
import json
import re
import subprocess
import tomllib

import pytest

from tests.support.markdown import blocks_of
from tests.support.servers import free_ports
from tests.support.terminal import Terminal, shows

POSTGRES_URL = re.compile(r"postgres(ql)?(\+\w+)?://(?!\.\.\.)[^\s\"')]*")
AMQP_URL = re.compile(r"amqps?://[^\s\"')?]*")
AMQP_NAME = re.compile(r"(?<=[?&]queue=)[\w.-]+|(?<=[?&]exchange=)[\w.-]+")
PARSERS = {"json": json.loads, "toml": tomllib.loads}


def commands_of(block):
    """Each command, with the output that the page shows for it, or None."""
    text = block.text.replace("\\\n", " ")
    if block.language == "sh":
        return [(re.sub(r"\s+#.*", "", line), None) for line in text.splitlines() if line]
    return [tuple(part.split("\n", 1)) for part in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]]


def with_test_servers(markdown, port, request):
    samples = "".join(block.text for block in blocks_of(markdown) if block.language != "text")
    if POSTGRES_URL.search(samples):
        markdown = POSTGRES_URL.sub(request.getfixturevalue("postgres_url"), markdown)
    if AMQP_URL.search(samples):
        names = collections.defaultdict(request.getfixturevalue("amqp_name"))
        markdown = AMQP_URL.sub(request.getfixturevalue("amqp_url"), markdown)
        markdown = AMQP_NAME.sub(lambda name: names[name[0]], markdown)
    return markdown.replace("127.0.0.1:8000", f"127.0.0.1:{port}")


class Files:
    """Saves the titled blocks, and notices a Python file that nothing goes on to import or run."""

    def __init__(self, folder):
        self.folder = folder
        self.not_run = set()

    def save(self, block):
        file = self.folder / block.title
        assert file not in self.unused(), f"{block.title} is replaced before anything has used it"
        for compiled in self._compiled(file):
            compiled.unlink()
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(block.text, encoding="utf-8")
        if block.language == "python":
            self.not_run.add(file)

    def note(self, command):
        self.not_run -= {self.folder / word for word in command.split()}

    def unused(self):
        return [file for file in self.not_run if not self._compiled(file)]

    def _compiled(self, file):
        return list(file.parent.glob(f"__pycache__/{file.stem}.*.pyc"))


def run_samples(page, markdown, request):
    """Runs `markdown` from top to bottom, in an empty folder. Tracebacks name the path `page`."""
    tmp_path, spawn, monkeypatch = map(request.getfixturevalue, ("tmp_path", "spawn", "monkeypatch"))
    for name in "PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX":  # Files looks for the bytecode
        monkeypatch.delenv(name, raising=False)
    [port] = free_ports(1)
    blocks = list(blocks_of(with_test_servers(markdown, port, request)))
    program = [block for block in blocks if block.language == "python" and not block.title]
    files, printed = Files(tmp_path), ""

    with contextlib.ExitStack() as stack:
        terminal = Terminal(tmp_path, port, stack)
        for block in blocks:
            if block.title:
                files.save(block)
            elif block.language in ("sh", "console"):
                for command, shown in commands_of(block):
                    terminal.run(command, shown)
                    files.note(command)
            elif block.language in PARSERS:
                PARSERS[block.language](block.text)
            elif program and block is program[-1]:
                pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
                python = spawn("-m", "tests.support.python_blocks", page, cwd=tmp_path, **pipes)
                printed, _ = python.communicate(json.dumps([(part.line, part.text) for part in program]))
                assert python.returncode == 0, f"the Python samples of {page.name} failed; see stderr"
            else:
                assert block.language in ("python", "text", "sql"), f"nothing runs line {block.line}"
        terminal.stop_background()
    assert files.unused() == []

    for block in blocks:  # these need the program to have run
        if block.language == "text" and block.follows_python:
            assert shows(printed, f"...{block.text.strip()}..."), printed
        elif block.language == "sql":
            with pytest.importorskip("psycopg").connect(request.getfixturevalue("postgres_url")) as db:
                db.execute(block.text)
