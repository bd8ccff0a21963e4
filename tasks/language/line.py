"""One line of a script: the names, numbers and quotations in it, and what is wrong with it.

A name may hold keywords, so each reader yields every way to go on. Where none reaches the end of
the line, the complaint of the one that got furthest is the error.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ...errors import FootfallError, brief
from .names import DOUBLE_QUOTES, SINGLE_QUOTES, Names, listed

MOST_TRIES = 400  # at a name or a quotation, which bounds the time that a line can take
MOST_SECONDS, LAST_FRAME = 3600, 1_048_574
KEYWORDS = (
    "to|on|onto|at|in|into|for|from|by|so|and|then|up|down|when|until|till|while|using|with|of|is|"
    "arrives?|reach|reaches|gets|against|coplanar|fits"
)


def words(pattern: str) -> re.Pattern[str]:
    """Whole words in any case, with any spaces between them and after them."""
    return re.compile(rf"(?:{pattern})(?!\w)\s*".replace(" ", r"\s+"), re.IGNORECASE)


_ARTICLE = words("the|an?")
_SPACE = re.compile(r"\s*")
_PHRASE_END = re.compile(rf"\s(?:{KEYWORDS})(?!\w)|\s#(?!\d)|[,;()]|[.!]?\s*$|[.!]\s", re.I)
_CLOSERS = {
    opener: re.compile(rf"([{family}])\1|[{family}]")
    for family in (SINGLE_QUOTES, DOUBLE_QUOTES)
    for opener in family
}
_NUMBER = re.compile(r"([-+\u2212]?(?:\d+(?:[.,]\d+)*|\.\d+)(?:e[-+]?\d+)?)\s*", re.IGNORECASE)
_SECONDS = words("s|secs?|seconds?")
_OTHER_UNIT = words("f|frames?|ms|milliseconds?|m|mins?|minutes?|h|hours?")


class Found(NamedTuple):
    value: Any
    end: int  # where the line goes on
    weight: int = 0  # of two readings, the one with more of the line in its names is taken


class Line:
    def __init__(self, number: int, text: str) -> None:
        self.number, self.text, self._tries = number, text, 0
        self._complaints: list[tuple[float, Callable[[], str]]] = []
        self._sought: list[tuple[int, Names, Callable[[str], str]]] = []

    def refusal(self, cause: str) -> FootfallError:
        return FootfallError(f"Line {self.number}: {cause}")

    def complain(self, at: float, cause: Callable[[], str]) -> None:
        """The cause is worded only if it is needed, since a suggestion is slow to find."""
        self._complaints.append((at, cause))

    def failure(self) -> FootfallError:
        for at, names, unknown in reversed(self._sought):
            typed, end = self.phrase(at)
            if not names.alike(typed):
                self.complain(end, lambda: unknown(typed))  # noqa: B023
                break
        return self.refusal(max(self._complaints, key=lambda complaint: complaint[0])[1]())

    def phrase(self, at: int) -> tuple[str, int]:
        """What was probably meant as a name, and its end."""
        if article := _ARTICLE.match(self.text, at):
            at = article.end() if article.end() < len(self.text) else at
        for quoted in self._quotations(at):
            return quoted.value, quoted.end
        stop = _PHRASE_END.search(self.text, at)
        end = stop.start() if stop else len(self.text)
        return self.text[at:end].strip(), end

    def past(self, pattern: re.Pattern[str], at: int) -> int:
        """After something that may be left out."""
        found = pattern.match(self.text, at)
        return found.end() if found else at

    def quotations(self, at: int) -> Iterator[Found]:
        for found in self._quotations(at):
            self._count_try()
            yield found

    def _quotations(self, at: int) -> Iterator[Found]:
        """Any later quote may be the closing one, the nearest first. A doubled one is a letter."""
        if closer := _CLOSERS.get(self.text[at : at + 1]):
            closings = (found for found in closer.finditer(self.text, at + 1) if not found[1])
            for passed, closing in enumerate(closings):
                inside = closer.sub(lambda quote: quote[0][0], self.text[at + 1 : closing.start()])
                yield Found(inside, self.past(_SPACE, closing.end()), -passed)

    def _count_try(self) -> None:
        self._tries += 1
        if self._tries > MOST_TRIES:
            raise self.refusal("It can be read in too many ways. Shorten it, or quote its names.")

    def typed(self, at: int, names: Names, unknown: Callable[[str], str] | None) -> Iterator[Found]:
        """Each of these names that may stand here, as it is typed. `unknown` words the error."""
        if unknown:
            self._sought.append((at, names, unknown))
        for start in {at, self.past(_ARTICLE, at)}:
            for typed, end in names.spans(self.text, start):
                self._count_try()
                yield Found(typed, end, len(typed))
            for typed, end, _ in self.quotations(start):
                if names.alike(typed):
                    yield Found(typed, end, len(typed))

    def name(self, at: int, names: Names, unknown: Callable[[str], str] | None) -> Iterator[Found]:
        for typed, end, weight in self.typed(at, names, unknown):
            if (name := self.only(typed, names.matches(typed), end)) is not None:
                yield Found(name, end, weight)

    def only(self, typed: str, matches: list[str], end: int) -> str | None:
        if len(matches) == 1:
            return matches[0]
        self.complain(
            end + 0.5,
            lambda: f"'{typed}' is ambiguous: it could be {listed(matches)}. Type one exactly.",
        )
        return None

    def seconds(self, at: int) -> Iterator[Found]:
        for value, end, _ in self._number(at, MOST_SECONDS, "a number of seconds", "2.5 s"):
            if unit := _OTHER_UNIT.match(self.text, end):
                cause = f"Durations are in seconds, not '{unit[0].strip()}'. Write it as in 2.5 s."
                self.complain(unit.end(), cause.__str__)
            else:
                yield Found(value, self.past(_SECONDS, end))

    def frame(self, at: int) -> Iterator[Found]:
        return self._number(at, LAST_FRAME, "a frame", "48")

    def _number(self, at: int, most: int, noun: str, example: str) -> Iterator[Found]:
        found = _NUMBER.match(self.text, at)
        try:
            value = float(found[1]) if found else -1.0
        except ValueError:  # such as 1,500, which is one number here and another abroad
            value = -1.0
        if found and 0 <= value <= most:
            yield Found(abs(value), found.end())
            return
        typed = found[1] if found else self.phrase(at)[0]
        wrong = f"{brief(typed)} is not {noun}" if typed else f"It needs {noun}"
        self.complain(at, lambda: f"{wrong} from 0 to {most:,}. Write one such as {example}.")
