"""Check a BVH file's text, and lay it out in the one way that Blender's importer reads."""

from __future__ import annotations

import codecs
import math
import re
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from ..errors import FootfallError, Notice
from .rates import FASTEST, rate_of_step

_MOTION = re.compile(r"^[ \t}]*(MOTION)\s+(?=Frame)", re.I | re.M)
_HEADER = re.compile(r"Frames\s*:?\s*(\d+)\s+Frame\s*Time\s*:?\s*(\S+)", re.I)
_STATEMENT = re.compile(
    r"""\s*(?: (?P<brace>[{}])
             | (?P<joint>(?:ROOT|JOINT)[ \t]+[^\n{]+)
             | (?P<end>End\s+Site[^\n{]*)
             | OFFSET(?P<offset>(?:\s+[^\s{}]+){3})
             | CHANNELS\s+(?P<count>\d+)(?P<channels>(?:\s+[XYZ](?:position|rotation))*) )""",
    re.I | re.X,
)
_NEXT = {
    "start": {"joint"},
    "joint": {"{"},
    "end": {"{"},
    "{": {"offset"},
    "offset": {"channels", "}"},
    "channels": {"joint", "end", "}"},
    "}": {"joint", "end", "}"},
}


class Bvh(NamedTuple):
    text: str
    rate: float
    warnings: tuple[Notice, ...]


class _FaultError(Exception):
    """What is wrong with the text, as the end of a sentence about the file."""


def read_bvh(path: Path) -> Bvh:
    text, guessed = _decode(path.read_bytes())
    text = re.sub(r"\r+\n|\r", "\n", text).rstrip("\0\x1a").replace("\xa0", " ")
    try:
        bvh = _parse(text, path.name)
    except _FaultError as fault:
        raise FootfallError(f"'{path}' {fault}") from None
    message = f"'{path.name}' is not UTF-8. Its names were read as Western European text."
    return bvh._replace(warnings=bvh.warnings + (Notice("encoding", None, message),) * guessed)


def _decode(data: bytes) -> tuple[str, bool]:
    """The text, and whether its encoding is a guess."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace"), False
    try:
        return data.decode("utf-8-sig"), False
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace"), True


def _parse(text: str, name: str) -> Bvh:
    text = re.sub(r"^[ \t]*(#|//).*", "", text, flags=re.M)
    start = re.match(r"\s*HIERARCHY", text, re.I)
    if not start:
        raise _FaultError("is not a BVH file: it does not begin with HIERARCHY.")
    motion = _MOTION.search(text)
    header = motion and _HEADER.match(text, motion.end())
    if not motion or not header:
        raise _FaultError("has no animation: it lacks MOTION, then Frames: and Frame Time:.")
    hierarchy, channels = _hierarchy(text[: motion.start(1)].rstrip(), start.end())

    line = text.count("\n", 0, header.end()) + 1
    (step_s,) = _numbers(header[2], line)
    if not 1 / FASTEST <= step_s <= 1:
        raise _FaultError(f"has a Frame Time of {header[2]}. Give it in seconds, as 0.033333.")
    last_digit_s = 10.0 ** int(Decimal(header[2].replace(",", ".")).as_tuple().exponent)

    rows = _rows(text[header.end() :], line, channels)
    if not rows:
        raise _FaultError("has no animation: it holds a skeleton and no frames.")
    warnings = []
    if len(rows) != int(header[1]):
        message = f"'{name}' says it has {header[1]} frames, but holds {len(rows)}."
        warnings.append(Notice("frame_count", None, message))
    lines = [*hierarchy, "MOTION", f"Frames: {len(rows)}", f"Frame Time: {step_s}", *rows, ""]
    return Bvh("\n".join(lines), rate_of_step(step_s, last_digit_s), tuple(warnings))


def _hierarchy(text: str, at: int) -> tuple[list[str], int]:
    """A statement a line, and the number of channels."""
    lines, channels, depth, previous = ["HIERARCHY"], 0, 0, "start"
    while at < len(text):
        found = _STATEMENT.match(text, at)
        line = text.count("\n", 0, len(text) - len(text[at:].lstrip())) + 1
        kind = found and (found["brace"] or found.lastgroup)
        depth += (kind == "{") - (kind == "}")
        if not found or not kind or kind not in _NEXT[previous] or depth < 0:
            word = text[at:].split()[0][:40]
            raise _FaultError(f"has a broken skeleton: {word!r} is out of place on line {line}.")
        words = found[0].split()
        if kind == "offset":
            words[1:] = map(repr, _numbers(found["offset"], line))
        elif kind == "channels":
            if len(words) - 2 != int(found["count"]):
                raise _FaultError(f"does not name {found['count']} channels on line {line}.")
            if found["channels"].lower().count("rotation") not in (0, 3):
                raise _FaultError(f"needs three rotation channels, or none, on line {line}.")
            channels += len(words) - 2
        lines.append(" ".join(words))
        at, previous = found.end(), kind
    if depth or previous != "}":
        raise _FaultError("has a broken skeleton: it is not closed before MOTION.")
    return lines, channels


def _rows(text: str, first_line: int, channels: int) -> list[str]:
    lines = [
        (line, _numbers(row, line))
        for line, row in enumerate(text.split("\n"), first_line)
        if row.strip()
    ]
    rows: list[str] = []
    pending: list[float] = []
    # Some programs wrap a long frame. If the first is whole, though, so must the rest be.
    wraps = bool(lines) and len(lines[0][1]) < channels
    for line, values in lines:
        pending += values
        if len(pending) == channels:
            rows.append(" ".join(map(repr, pending)))
            pending = []
        elif len(pending) > channels or not wraps or line == lines[-1][0]:
            line, count = (lines[0][0], len(lines[0][1])) if not rows else (line, len(pending))
            raise _FaultError(
                f"has {count} values on line {line}, where its skeleton needs {channels}. "
                "The file is damaged or cut short."
            )
    return rows


def _numbers(text: str, line: int) -> list[float]:
    values = []
    for word in text.split():
        try:
            values.append(float(word.replace(",", ".")))  # a decimal comma, from a locale
        except ValueError:
            values.append(math.nan)
        if not abs(values[-1]) < 1e30:
            raise _FaultError(f"has {word[:40]!r} on line {line}, where a number belongs.")
    return values
