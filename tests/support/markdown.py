"""Reads the fenced blocks of a page."""

import re
import textwrap
from dataclasses import dataclass

FENCE = re.compile(r"^ *(`{3,})(\w*)([^\n]*)\n(.*?)^ *\1 *$", re.MULTILINE | re.DOTALL)


@dataclass
class Block:
    language: str
    title: str | None
    line: int
    text: str
    follows_python: bool


def blocks_of(markdown):
    above = None
    for match in FENCE.finditer(markdown):
        title = re.search(r'title="([^"]+)"', match[3])
        line = markdown.count("\n", 0, match.start(4))
        follows_python = above and above[2] == "python" and not markdown[above.end() : match.start()].strip()
        yield Block(match[2], title and title[1], line, textwrap.dedent(match[4]), bool(follows_python))
        above = match
