"""Finding a name as people type it."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import accumulate

INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u2060\u00ad"))
SINGLE_QUOTES, DOUBLE_QUOTES = "'\u2018\u2019\u201a", '"\u201c\u201d\u201e\u00ab\u00bb'
MOST_LISTED = 8

# Not \w, which would break a word at a decomposed accent.
_PIECE = re.compile(rf"([^\s!-/:-@\[-^`{{-~{SINGLE_QUOTES}{DOUBLE_QUOTES}]+|\S)\s*")
_PLAINER = INVISIBLE | str.maketrans(
    {"_": " ", "ø": "o", "ł": "l", "đ": "d", "\u0131": "i", "æ": "ae", "œ": "oe"}
    | dict.fromkeys(SINGLE_QUOTES, "'")
    | dict.fromkeys(DOUBLE_QUOTES, '"')
)


@lru_cache(maxsize=4096)
def _bare(piece: str) -> str:
    """Its words with no case or accents, each with a space after it."""
    letters = unicodedata.normalize("NFKD", piece).casefold().translate(_PLAINER)
    words = "".join(letter for letter in letters if not unicodedata.combining(letter)).split()
    return "".join(f"{word} " for word in words)


def _key(name: str) -> str:
    return "".join(map(_bare, _PIECE.findall(name)))


def _tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


_LIKENESSES: tuple[Callable[[str], str], ...] = (str, _tidy, lambda name: _tidy(name).casefold())


def best_of(typed: str, alike: list[str]) -> list[str]:
    """Those that are exactly it, or else differ only in case, or else all of them."""
    for form in _LIKENESSES if len(alike) > 1 else ():
        if same := [name for name in alike if form(name) == form(typed)]:
            return same
    return alike


def listed(names: Iterable[str], joint: str = "or") -> str:
    shown = [f"'{name}'" for name in names]
    if len(shown) > MOST_LISTED:
        shown[MOST_LISTED - 1 :] = [f"{len(shown) - MOST_LISTED + 1:,} more"]
    return f" {joint} ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))


class Names:
    """A look-up costs the same however many there are."""

    def __init__(self, names: Iterable[str]) -> None:
        self.exact = dict.fromkeys(names)
        self._alike: dict[str, list[str]] = defaultdict(list)
        for name in self.exact:
            self._alike[_key(name)].append(name)
        self._beginnings: set[str] = set()
        for key in self._alike:
            self._beginnings.update(accumulate(map(_bare, key.split()), initial=""))

    def alike(self, typed: str) -> list[str]:
        """All that differ from it only in case, accents, spaces and underscores."""
        return self._alike.get(_key(typed), [])

    def matches(self, typed: str) -> list[str]:
        return [typed] if typed in self.exact else best_of(typed, self.alike(typed))

    def spans(self, text: str, at: int) -> Iterator[tuple[str, int]]:
        """Each name that begins here, as it is typed, and where the text goes on."""
        key = ""
        for piece in _PIECE.finditer(text, at):
            key += _bare(piece[1])
            if key not in self._beginnings:
                return
            # Among "Cup #1" and "Cup #2", "Cup #3" is a slip, and not "Cup" with a comment.
            is_cut_short = f"{key}# " in self._beginnings and re.match(r"#\S", text[piece.end() :])
            if key in self._alike and not is_cut_short:
                yield text[at : piece.end(1)], piece.end()
