"""Runs the samples of every page. docs/contributing.md gives the convention."""

import collections
import contextlib
import json
import re
import subprocess
import tomllib

import pytest

from tests.support.markdown import FENCE, blocks_of
from tests.support.processes import ROOT
from tests.support.servers import free_ports
from tests.support.terminal import Terminal, shows

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
POSTGRES_URL = re.compile(r"postgres(ql)?(\+\w+)?://(?!\.\.\.)[^\s\"')]*")
AMQP_URL = re.compile(r"amqps?://[^\s\"')?]*")
AMQP_NAME = re.compile(r"(?<=[?&]queue=)[\w.-]+|(?<=[?&]exchange=)[\w.-]+")
PARSERS = {"json": json.loads, "toml": tomllib.loads}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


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


@each_page
@pytest.mark.no_schema
def test_samples_run(page, tmp_path, spawn, request, monkeypatch):
    for name in "PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX":  # Files looks for the bytecode
        monkeypatch.delenv(name, raising=False)
    [port] = free_ports(1)
    blocks = list(blocks_of(with_test_servers(page.read_text(encoding="utf-8"), port, request)))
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


@each_page
def test_no_command_hides_in_a_text_block(page):
    texts = [block.text for block in blocks_of(page.read_text(encoding="utf-8")) if block.language == "text"]
    commands = re.findall(r"^(?:\$|postroom|python3?|uvicorn|curl) .*", "".join(texts), re.MULTILINE)
    assert [command for command in commands if not re.search(r" [A-Z]{2,}\b", command)] == []


@each_page
def test_nothing_is_installed_by_the_bare_name(page):
    """postroom is not on PyPI, so that would fail, or install someone else's package."""
    text = page.read_text(encoding="utf-8")
    assert re.findall(r"""pip install (?:-\S+ )*["']?postroom\b(?!(?:\[[\w,]+\])? @ ).*""", text) == []


@each_page
def test_links_lead_to_files(page):
    prose = FENCE.sub("", page.read_text(encoding="utf-8"))
    links = re.findall(r"\]\((?!\w+:)([^)#\s]+)", re.sub(r"`[^`\n]*`", "", prose))
    assert [link for link in links if not (page.parent / link).exists()] == []
