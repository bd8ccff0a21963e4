"""Typed text as the words that are said, and the pauses between them."""

from __future__ import annotations

import re
import unicodedata
from typing import NamedTuple

from ...errors import FootfallError, brief
from .numbers import spell_numbers

PAUSES_S = {",": 0.2, ";": 0.3, ":": 0.3, "(": 0.15, ")": 0.15, "--": 0.3, "\n": 0.2}
PAUSES_S |= {".": 0.4, "!": 0.4, "?": 0.4, "..": 0.6}

# Signs that are read aloud, and letters that Unicode does not split into a plain one and an accent.
_SIGNS = {"&": "and", "%": "percent", "+": "plus", "=": "equals", "@": "at", "°": "degrees"}
_SIGNS |= {"¢": "cents", "½": "a half", "¼": "a quarter", "¾": "three quarters", "™": ""}
_LETTERS = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "đ": "d", "ð": "th", "þ": "th", "ł": "l"}
_PLAIN = str.maketrans(
    {sign: f" {word} " for sign, word in _SIGNS.items()}
    | _LETTERS
    | {letter.upper(): plain.upper() for letter, plain in _LETTERS.items() if letter != "ß"}
    | dict.fromkeys("\u2018\u2019\u02bb\u02bc\u00b4`", "'")
    | {"\u0131": "i", "\u2014": "--", "\u2013": "-", "\u2212": "-"}
)
_SHORT = {"mr": "mister", "mrs": "missus", "ms": "miz", "dr": "doctor", "prof": "professor"}
_SHORT |= {"st": "saint", "vs": "versus", "etc": "et cetera", "jr": "junior"}
_SHORTENED = re.compile(rf"\b({'|'.join(_SHORT)})\b\.?", re.IGNORECASE)
# Initials, or a word; then all up to the next word.
_WORD = re.compile(r"((?:[a-z]\.){2,}|[a-z]+(?:'[a-z]+)*)([^a-z]*)", re.IGNORECASE | re.ASCII)


class Word(NamedTuple):
    letters: str  # as typed, in ASCII; initials keep their full stops
    pause_s: float  # after it
    is_marked: bool  # by capitals, asterisks or an exclamation mark


def words_of(text: str) -> list[Word]:
    plain = _SHORTENED.sub(lambda found: _SHORT[found[1].lower()], spell_numbers(_plain(text)))
    has_lower_case, words = text != text.upper(), []
    for letters, after in _WORD.findall(plain):
        gap = after.replace(" - ", "--")
        pause_s = max((pause for mark, pause in PAUSES_S.items() if mark in gap), default=0.0)
        is_loud = has_lower_case and letters.isupper() and letters.isalpha() and len(letters) > 1
        words.append(Word(letters, pause_s, is_loud or "!" in gap or gap.startswith("*")))
    if not words:
        raise FootfallError(
            f'{brief(text)} has nothing to pronounce. Give some words, as in say "Hello", '
            "or use wait for a silence."
        )
    return words


def _plain(text: str) -> str:
    """Without accents, and with the digits of any script as 0 to 9."""
    kept = []
    for character in unicodedata.normalize("NFKD", text.translate(_PLAIN)).translate(_PLAIN):
        kind = unicodedata.category(character)
        if character.isascii() or kind[0] not in "LM":
            if kind != "Cf":  # a soft hyphen or a joiner does not end a word
                kept.append(str(unicodedata.decimal(character, character)))
        elif kind[0] == "L" and "LATIN" not in unicodedata.name(character, ""):
            word = next(w for w in text.split() if character in unicodedata.normalize("NFKD", w))
            raise FootfallError(
                f"{brief(word)} is not in Latin letters, and only English spelling can be read. "
                "Write it as it sounds, or time the line with a Rhubarb cue file."
            )
    return "".join(kept)
