"""The mouth's shapes, and which of them each phoneme takes, how far and for how long."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .phonemes import is_vowel, pronounce
from .words import Word

VISEMES = (
    *("sil", "PP", "FF", "TH", "DD", "kk", "CH", "SS", "nn", "RR"),
    *("aa", "E", "ih", "oh", "ou"),
)
VOWELS = VISEMES[-5:]

# The viseme, and its length in seconds in unhurried talk.
_CONSONANTS = {
    phoneme: (viseme, length_s)
    for phonemes, viseme, length_s in (
        *(("P", "PP", 0.085), ("B M", "PP", 0.075), ("F V", "FF", 0.08), ("TH", "TH", 0.08)),
        *(("DH", "TH", 0.05), ("T D", "DD", 0.06), ("K G NG", "kk", 0.07), ("S Z", "SS", 0.08)),
        *(("CH JH SH ZH", "CH", 0.1), ("N L", "nn", 0.06), ("R", "RR", 0.06)),
        *(("W", "ou", 0.07), ("Y", "ih", 0.05)),
    )
    for phoneme in phonemes.split()
}
# Its length in seconds when stressed, and each shape that it glides through, with how far.
_VOWELS: dict[str, tuple[float, dict[str, float]]] = {
    "AA": (0.15, {"aa": 1.0}),
    "AE": (0.15, {"aa": 0.85}),
    "AH": (0.11, {"aa": 0.7}),
    "AO": (0.15, {"oh": 1.0}),
    "AW": (0.19, {"aa": 1.0, "ou": 0.8}),
    "AY": (0.18, {"aa": 1.0, "ih": 0.8}),
    "EH": (0.11, {"E": 1.0}),
    "ER": (0.14, {"E": 0.7, "RR": 1.0}),
    "EY": (0.15, {"E": 1.0, "ih": 0.9}),
    "IH": (0.1, {"ih": 0.9}),
    "IY": (0.13, {"ih": 1.0}),
    "OW": (0.16, {"oh": 1.0, "ou": 0.9}),
    "OY": (0.2, {"oh": 1.0, "ih": 0.8}),
    "UH": (0.1, {"ou": 0.85}),
    "UW": (0.14, {"ou": 1.0}),
}
# By stress, the share of a vowel's length and of its shape.
_STRESSES = {"1": (1.0, 1.0), "2": (0.8, 0.85), "0": (0.55, 0.7)}
GLIDE = 0.4  # of a diphthong's length, for its second shape
BREATH_S = 0.05  # an h, which has the shape of the vowel after it
DRAWN_OUT = 1.3  # the last syllable before a pause, and a word that is marked
PLAIN_ACCENT = 0.6
_WEAK = """a am an and are as at be been but by can could did do does for from had has have he her
    him his i if in is it its me my of on or our shall she should so than that the their them
    there they to us was we were will with would you your"""
_WEAK_WORDS = frozenset(_WEAK.split())


class Sound(NamedTuple):
    viseme: str
    length_s: float
    strength: float = 1.0  # how far the mouth goes from rest towards the shape
    accent: float = 0.0  # how much the speaker leans on it, from 0 to 1


def sounds_of(words: Sequence[Word]) -> Iterator[Sound]:
    for word in words[:-1]:
        yield from _said(word, ends_phrase=word.pause_s > 0)
        if word.pause_s:
            yield Sound("sil", word.pause_s)
    yield from _said(words[-1], ends_phrase=True)


def _said(word: Word, *, ends_phrase: bool) -> Iterator[Sound]:
    phonemes = pronounce(word.letters)
    last_vowel = max((place for place, sound in enumerate(phonemes) if is_vowel(sound)), default=0)
    is_leant_on = word.is_marked or ends_phrase
    is_weak = word.letters.lower().partition("'")[0] in _WEAK_WORDS and not is_leant_on
    breath_s = 0.0
    for place, phoneme in enumerate(phonemes):
        slowing = DRAWN_OUT if word.is_marked or (ends_phrase and place >= last_vowel) else 1.0
        if phoneme == "HH":
            breath_s = BREATH_S
        elif not is_vowel(phoneme):
            viseme, length_s = _CONSONANTS[phoneme]
            yield Sound(viseme, length_s * slowing)
        else:
            stress = "0" if is_weak else phoneme[-1]
            (length_s, shapes), (time, reach) = _VOWELS[phoneme[:2]], _STRESSES[stress]
            length_s *= time * slowing
            accent = (stress == "1") * (1.0 if is_leant_on else PLAIN_ACCENT)
            (viseme, strength), *glides = shapes.items()
            first_s = breath_s + length_s * (1 - GLIDE * len(glides))
            yield Sound(viseme, first_s, strength * reach, accent)
            yield from (Sound(shape, length_s * GLIDE, far * reach) for shape, far in glides)
            breath_s = 0.0
    if breath_s:
        yield Sound("aa", breath_s, _STRESSES["0"][1] / 2)
