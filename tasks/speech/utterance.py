"""One spoken line, as mouth shapes in time."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

from ...errors import FootfallError, brief
from .cues import read_cues
from .sounds import VOWELS, Sound, sounds_of
from .words import words_of

MOST_CHARACTERS = 5000
# The mouth leaves its rest and returns to it within the line's own time.
LEAD_IN_S, LEAD_OUT_S = 0.1, 0.12
STRETCHES = (0.5, 4.0)  # the least and the most of its natural length that a line may take


@dataclass(frozen=True)
class Utterance:
    sounds: tuple[Sound, ...]  # end to end, from its start
    is_cued: bool = False  # Rhubarb has already let its shapes affect one another

    @cached_property
    def duration_s(self) -> float:
        return round(math.fsum(sound.length_s for sound in self.sounds), 9)


def speak(text: str, *, seconds: float | None = None, cues: str | None = None) -> Utterance:
    """`cues` is the text of a Rhubarb file, which then gives the shapes and their timing."""
    if cues is not None:
        natural = Utterance(tuple(read_cues(cues)), is_cued=True)
    elif len(text) > MOST_CHARACTERS:
        raise FootfallError(
            f"{brief(text)} has {len(text):,} characters, over the limit of {MOST_CHARACTERS:,}. "
            "Split it among several say commands."
        )
    else:
        said = sounds_of(words_of(text))
        natural = Utterance((Sound("sil", LEAD_IN_S), *said, Sound("sil", LEAD_OUT_S)))
    return natural if seconds is None else _fitted(natural, seconds, text)


def _fitted(natural: Utterance, seconds: float, text: str) -> Utterance:
    least_s, most_s = (round(natural.duration_s * stretch, 2) for stretch in STRETCHES)
    if not (least_s <= seconds <= most_s and seconds > 0):
        raise FootfallError(
            f"{brief(text)} cannot be said in {seconds:g} s. It takes {natural.duration_s:.2f} s, "
            f"and can be fitted to between {least_s:g} and {most_s:g} s."
        )
    # Vowels and pauses give more than consonants do. A recording is stretched evenly.
    stiff = 1.0 if natural.is_cued else math.sqrt(natural.duration_s / seconds)
    lengths = [s.length_s * (1 if s.viseme in ("sil", *VOWELS) else stiff) for s in natural.sounds]
    scale = seconds / math.fsum(lengths)
    pairs = zip(natural.sounds, lengths, strict=True)
    return Utterance(tuple(s._replace(length_s=scale * n) for s, n in pairs), natural.is_cued)
