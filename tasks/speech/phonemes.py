"""A word's sounds in ARPAbet: from the dictionary, from words in it, or from its letters.

A vowel ends in its stress: 1 primary, 2 secondary, 0 none.
"""

from __future__ import annotations

import re
from functools import lru_cache

from .dictionary import look_up

Phonemes = tuple[str, ...]

LONGEST_COMPOUND, SHORTEST_PART, LONGEST_ACRONYM = 30, 4, 6  # letters
_ENDINGS = {"'s": "Z", "'ll": "AH0 L", "'d": "D", "'ve": "AH0 V", "'re": "ER0", "n't": "AH0 N T"}
_ENDINGS |= {"s": "Z", "ed": "D", "ing": "IH0 NG", "in": "IH0 N", "er": "ER0", "ly": "L IY0"}
_ENDINGS |= {"ness": "N AH0 S", "less": "L AH0 S", "ish": "IH0 SH"}
_SILENT_E = "(?=[^aeiouyrwx]e[sd]?$)"  # lengthens the vowel before it
# The first pattern that matches is taken. They need only get the look of the lips right.
_RULES = (
    *(("^kn|^gn|^pn", "N"), ("^ps", "S"), ("^wr", "R"), ("mb$|mn$", "M"), ("p?ph", "F")),
    *(("[ts]ion", "SH AH N"), ("t?ch", "CH"), ("sc?h", "SH"), ("th", "TH"), ("wh", "W")),
    *(("igh", "AY"), ("(?<=[aeiou])gh?(?=h|t)h?", ""), ("ng", "NG"), ("qu", "K W"), ("ck", "K")),
    *(("c(?=[eiy])", "S"), ("d?g(?=e)|j", "JH"), ("^x", "Z"), ("x", "K S"), ("c+|q", "K")),
    *(("(?<=[aeiou])h(?![aeiouy])", ""), ("h+", "HH"), ("y(?=[aeiou])", "Y")),
    *(("(?<=[^aeiou])le$", "AH L"), ("(?<=[aeiouy][^aeiouy])e(?=s?$)", "")),
    *(("ee+|ea|ie|ey$|[iy]$", "IY"), ("oo+|ew|ue", "UW"), ("ou", "AW"), ("o[iy]", "OY")),
    *(("o[aw]|o$", "OW"), ("[ae][iy]|e$", "EY"), ("a[uw]|o(?=r)", "AO"), ("a+(?=r|h|$)", "AA")),
    *(("[eiu]r+(?![aeiouy])", "ER"), (f"a{_SILENT_E}", "EY"), (f"[iy]{_SILENT_E}", "AY")),
    *((f"o{_SILENT_E}", "OW"), (f"u{_SILENT_E}|u$", "UW")),
    *(("a+", "AE"), ("e", "EH"), ("[iy]+", "IH"), ("o", "AA"), ("u+", "AH")),
    *((f"{letter}+", letter.upper()) for letter in "bdfgklmnprstvwz"),
)
_ANY_RULE = "|".join(f"({pattern})" for pattern, _ in _RULES)


def is_vowel(phoneme: str) -> bool:
    return phoneme[0] in "AEIOU"


@lru_cache(maxsize=4096)
def pronounce(letters: str) -> Phonemes:
    """Of ASCII letters in any case, with apostrophes, or initials with full stops."""
    word = letters.lower()
    if "." in word:
        return _spelled(word)
    # Letters are repeated to draw a word out, as in "nooo" and "hmmmm".
    for form in (word, *(re.sub(r"(.)\1\1+", kept, word) for kept in (r"\1", r"\1\1"))):
        if (form == word or len(form) > 1) and (found := look_up(form)):
            return found
    is_acronym = letters.isupper() and len(word) <= LONGEST_ACRONYM
    if is_acronym and not re.search(r"[aeiouy].|(.)\1\1", word[1:]):
        return _spelled(word)
    return _derived(word) or _by_rule(word.replace("'", ""))


def _spelled(word: str) -> Phonemes:
    return tuple(sound for letter in word if letter.isalpha() for sound in look_up(f"{letter}."))


def _derived(word: str) -> Phonemes:
    """A known word with an ending, or two known words joined."""
    for ending, sounds in _ENDINGS.items():
        stem = word.removesuffix(ending)
        if stem != word and (len(stem) >= SHORTEST_PART or "'" in ending):
            found = look_up(stem) or (look_up(f"{stem}e") if ending[0] in "ei" else ())
            if found:
                return (*found, *sounds.split())
    if len(word) <= LONGEST_COMPOUND:
        for cut in range(len(word) - SHORTEST_PART, SHORTEST_PART - 1, -1):
            if (first := look_up(word[:cut])) and (second := look_up(word[cut:])):
                return (*first, *(sound.replace("1", "2") for sound in second))
    return ()


def _by_rule(word: str) -> Phonemes:
    """Every other syllable is stressed, and the first one most."""
    sounds, vowels = [], 0
    for found in re.finditer(_ANY_RULE, word):
        for sound in _RULES[(found.lastindex or 0) - 1][1].split():
            stress = "1" if vowels == 0 else "20"[vowels % 2]
            sounds.append(sound + stress if is_vowel(sound) else sound)
            vowels += is_vowel(sound)
    return tuple(sounds)
