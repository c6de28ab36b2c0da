"""Finds erased values in other text. They are only ever held in memory."""

import json
import re
from collections.abc import Iterator
from typing import Any

STRUCK = "[erased]"
_SHORTEST_TEXT, _SHORTEST_NUMBER = 2, 5  # characters; anything shorter is in every text
_FEW = 20  # up to so many, looking for each costs less than splitting the text into words
_WORD = re.compile(r"[A-Za-z0-9]+")
_ESCAPE = re.compile(r"\\[nrt]")


class Texts:
    """A set of texts, each also as JSON and `repr` spell it. None is found inside a longer word or number."""

    def __init__(self) -> None:
        self._by_word: dict[str, set[str]] = {}  # by the longest word, or "" if it has none
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def add(self, data: Any) -> None:
        """Adds the texts and long numbers in this JSON data."""
        for text in _texts_in(data):
            once = {json.dumps(text, ensure_ascii=each)[1:-1] for each in (True, False)} | {repr(text)[1:-1]}
            for spelling in {text, *once, *(json.dumps(each, ensure_ascii=False)[1:-1] for each in once)}:
                alike = self._by_word.setdefault(max(_words(spelling), key=len, default=""), set())
                self._count += spelling not in alike
                alike.add(spelling)

    def found_in(self, text: str) -> list[str]:
        """Those that the text has, the longest first."""
        words = self._by_word if self._count <= _FEW else self._by_word.keys() & {"", *_words(text)}
        found = (each for word in words for each in self._by_word[word] if each in text)
        return sorted((each for each in found if _pattern(each).search(text)), key=len, reverse=True)

    def strike(self, text: str, kept: "Texts | None" = None) -> str:
        """The text without them, but for those that are also in `kept`."""
        others = kept.found_in(text) if kept else ()
        for each in self.found_in(text):
            if each not in others and each not in STRUCK:
                text = _pattern(each).sub(STRUCK, text)
        return text


def _words(text: str) -> list[str]:
    return _WORD.findall(text) + (_WORD.findall(_ESCAPE.sub(" ", text)) if "\\" in text else [])


def _pattern(text: str) -> re.Pattern[str]:
    """It starts with the text itself and then looks back, since a search for a literal is much quicker."""
    literal = re.escape(text)
    before = rf"(?:(?<![A-Za-z0-9]{literal})|(?<=\\[nrt]{literal}))" if _WORD.match(text[0]) else ""
    after = r"(?![A-Za-z0-9])" if _WORD.match(text[-1]) else ""
    return re.compile(literal + before + after)


def _texts_in(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        if len(data.strip()) >= _SHORTEST_TEXT:
            yield data.strip()
    elif isinstance(data, list | dict):
        for each in data.values() if isinstance(data, dict) else data:
            yield from _texts_in(each)
    elif type(data) in (int, float) and len(str(data)) >= _SHORTEST_NUMBER:
        yield str(data)
