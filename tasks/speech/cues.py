"""Read the mouth cues that Rhubarb Lip Sync writes, as TSV, JSON or XML."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple
from xml.etree import ElementTree

from ...errors import FootfallError, brief
from .sounds import Sound

MOST_CHARACTERS, LONGEST_S = 2_000_000, 3600.0
SHAPES = {"A": "PP", "B": "ih", "C": "E", "D": "aa", "E": "oh", "F": "ou", "G": "FF", "H": "nn"}
SHAPES |= {"X": "sil"}
# Cues carry no stress, so the widest shapes stand for it when they are held this long.
ACCENTS, ACCENT_S = {"aa": 1.0, "E": 0.6, "oh": 0.6}, 0.1
AGAIN = "Export it again with rhubarb -f tsv, json or xml."


class _Cue(NamedTuple):
    where: str
    start: object
    shape: object
    end: object = None  # None lasts until the next


def read_cues(text: str) -> list[Sound]:
    """From the start of the recording to its end."""
    if len(text) > MOST_CHARACTERS:
        raise FootfallError(
            f"The cue file has {len(text):,} characters, over the limit of {MOST_CHARACTERS:,}. "
            "Split the recording into shorter lines."
        )
    text = text.lstrip("\ufeff")
    reader = {"{": _json, "[": _json, "<": _xml}.get(text.lstrip()[:1], _tsv)
    changes = [(0.0, "sil")]
    for cue in reader(text):
        shape = str(cue.shape).strip().upper()
        if shape not in SHAPES:
            raise _refusal(cue.where, f"{brief(cue.shape)} is not a mouth shape, A to H or X")
        changes.append((_seconds(cue.start, changes[-1][0], cue.where), SHAPES[shape]))
        if cue.end is not None:
            changes.append((_seconds(cue.end, changes[-1][0], cue.where), "sil"))
    if changes[-1][1] not in ("sil", "PP"):
        raise FootfallError(
            f"The cue file stops at {changes[-1][0]:g} s with the mouth open, so it may be cut "
            "short. End it with a line that has the recording's length and X."
        )
    sounds = [
        Sound(viseme, end - start, accent=ACCENTS.get(viseme, 0.0) * (end - start >= ACCENT_S))
        for (start, viseme), (end, _) in pairwise(changes)
        if end > start
    ]
    if all(sound.viseme == "sil" for sound in sounds):
        raise FootfallError(f"The cue file has no speech in it. Check the recording. {AGAIN}")
    return sounds


def _refusal(where: str, cause: str) -> FootfallError:
    return FootfallError(f"In the cue file, {where}: {cause}. {AGAIN}")


def _seconds(value: object, earliest_s: float, where: str) -> float:
    try:
        time_s = float(str(value).replace(",", "."))
    except ValueError:
        time_s = math.nan
    if not 0 <= time_s <= LONGEST_S:
        raise _refusal(where, f"{brief(value)} is not a time from 0 to {LONGEST_S:g} seconds")
    if time_s < earliest_s:
        raise _refusal(where, f"the time goes back from {earliest_s:g} s to {time_s:g} s")
    return time_s


def _tsv(text: str) -> Iterator[_Cue]:
    if text.lstrip().startswith("MohoSwitch"):
        raise _refusal("line 1", "this is a Moho file, which does not say its frame rate")
    has_begun = False
    for number, line in enumerate(text.splitlines(), 1):
        # A comma between digits is a decimal one.
        cells = re.findall(r"""(?:[^\s;,"']|(?<=\d),(?=\d))+""", line.partition("#")[0])
        is_heading = not has_begun and not any(c.isdigit() for c in "".join(cells))
        if cells and not is_heading:
            if len(cells) != 2:
                raise _refusal(f"line {number}", f"{brief(line)} is not a time and a shape")
            has_begun = True
            yield _Cue(f"line {number}", cells[0], cells[1])


def _json(text: str) -> Iterator[_Cue]:
    try:
        whole = json.loads(text, parse_int=float)
    except json.JSONDecodeError as error:
        raise _refusal(f"line {error.lineno}", f"the JSON is broken ({error.msg})") from None
    except RecursionError:
        whole = None
    cues = whole.get("mouthCues") if isinstance(whole, dict) else whole
    if not isinstance(cues, list) or not all(isinstance(cue, dict) for cue in cues):
        raise _refusal("mouthCues", "there is no such list of cues")
    for number, cue in enumerate(cues, 1):
        yield _Cue(f"cue {number}", cue.get("start"), cue.get("value"), cue.get("end"))


def _xml(text: str) -> Iterator[_Cue]:
    # Entities can be declared only there, and a few can expand to fill the memory.
    if "<!DOCTYPE" in text:
        raise _refusal("DOCTYPE", "Rhubarb writes none, and none is read")
    try:
        root = ElementTree.fromstring(text.lstrip())
    except (ElementTree.ParseError, ValueError) as error:
        raise _refusal("the XML", str(error)) from None
    for number, cue in enumerate(root.iterfind(".//{*}mouthCue"), 1):
        yield _Cue(f"cue {number}", cue.get("start"), cue.text, cue.get("end"))
