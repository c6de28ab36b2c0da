"""The manual stays short, and each of its pages can be found."""

from tests.support.processes import ROOT

DOCS = ROOT / "docs"


def words_in(folder):
    """As `wc -w` counts them, so code and the bars of tables are words too."""
    return sum(len(page.read_text(encoding="utf-8").split()) for page in folder.rglob("*.md"))


def test_the_guide_and_the_whole_manual_keep_to_their_lengths():
    assert 0 < words_in(DOCS / "guide") <= 15_000
    assert words_in(DOCS) < 60_000


def test_each_page_is_in_the_navigation_and_the_readme():
    navigation = (ROOT / "zensical.toml").read_text(encoding="utf-8")
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    paths = [page.relative_to(ROOT).as_posix() for page in DOCS.rglob("*.md")]
    assert [path for path in ["README.md", *paths] if f'"{path}"' not in navigation] == []
    # The README links to the index of the API pages alone.
    assert [path for path in paths if "/api/" not in path and f"]({path})" not in readme] == []
