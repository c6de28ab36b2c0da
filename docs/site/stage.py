"""Gathers the site's sources in build/docs, which zensical.toml names.

The pages link to code by relative paths, which work in the repository. So that they work on the site too,
each linked file or folder becomes a page at the same place.
"""

import os
import re
import shutil
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
STAGE = ROOT / "build" / "docs"
TOP_PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md"]
ASSETS = {".css", ".png", ".svg"}
LANGUAGES = {".py": "python", ".sql": "sql", ".toml": "toml"}
LINK = re.compile(r"(?<=\]\()(?!\w+:)[^)#\s]+(?=[)#])")
UNSEARCHED = "---\nsearch:\n  exclude: true\n---\n\n"


def stage() -> None:
    shutil.rmtree(STAGE, ignore_errors=True)
    for file in [*TOP_PAGES, *(ROOT / "docs").rglob("*")]:
        if file.suffix == ".md":
            place_of(file).write_text(with_code_pages(file), encoding="utf-8")
        elif file.suffix in ASSETS:
            shutil.copyfile(file, place_of(file))


def place_of(path: Path) -> Path:
    place = STAGE / path.relative_to(ROOT)
    place.parent.mkdir(parents=True, exist_ok=True)
    return place


def with_code_pages(page: Path) -> str:
    """The page's text, in which each link to code leads to a page that shows the code."""

    def relink(link: re.Match[str]) -> str:
        target = (page.parent / link[0]).resolve()
        if target.is_relative_to(ROOT / "docs") or target in TOP_PAGES:
            return link[0]
        shown = target.with_name(f"{target.name}.md")
        if target.exists():  # or else the build reports the link
            place_of(shown).write_text(code_page(target), encoding="utf-8")
        return Path(os.path.relpath(shown, page.parent)).as_posix()

    return LINK.sub(relink, page.read_text(encoding="utf-8"))


def code_page(target: Path) -> str:
    head = f"{UNSEARCHED}# `{target.relative_to(ROOT).as_posix()}`\n\n"
    if target.is_file():
        return head + listing(target)
    files = [file for file in sorted(target.rglob("*.py")) if file.stat().st_size]
    return head + "".join(f"## `{file.relative_to(target).as_posix()}`\n\n{listing(file)}" for file in files)


def listing(file: Path) -> str:
    return f"````{LANGUAGES.get(file.suffix, 'text')}\n{file.read_text(encoding='utf-8')}````\n\n"


if __name__ == "__main__":
    stage()
