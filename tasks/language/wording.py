"""A command as the text that reads back as it."""

from __future__ import annotations

import re

from ..commands import Command
from .line import KEYWORDS
from .names import DOUBLE_QUOTES

_PLAIN = re.compile(r"\w+(?:[-. ]\w+)*")
_KEYWORD = re.compile(rf"\b(?:{KEYWORDS}|it|its|off|upon)\b", re.IGNORECASE)


def worded(command: Command) -> str:
    said = ["meanwhile"] * command.overlaps + [_core(command)]
    if command.source is not None:
        said.append(f"from {named(command.source)}")
    if command.seconds is not None:
        word = {"wait": "", "look": "for "}.get(command.verb, "in ")
        said.append(f"{word}{_number(command.seconds)} s")
    if command.at_frame is not None:
        said.append(f"at frame {_number(command.at_frame)}")
    for word, arrival in (("when", command.when), ("until", command.until)):
        if arrival:
            said.append(f"{word} {named(arrival.who)} arrives at {named(arrival.where)}")
    return " ".join(said)


def named(name: str) -> str:
    return name if _PLAIN.fullmatch(name) and not _KEYWORD.search(name) else _quoted(name)


def _quoted(text: str) -> str:
    return '"{}"'.format(re.sub(f"[{DOUBLE_QUOTES}]", r"\g<0>\g<0>", re.sub("[\r\n]", " ", text)))


def _number(value: float) -> str:
    return str(float(value)).removesuffix(".0")


def _core(command: Command) -> str:
    target = named(command.target or "")
    match command.verb:
        case "go":
            return f"{command.gait.replace('_', ' ')} to {target}"
        case "turn":
            return f"turn to {target}"
        case "look":
            return f"look at {target}"
        case "pick" if command.part is not None:
            return f"grasp {target} by {named(command.part)}"
        case "pick":
            return f"pick up {target}"
        case "put" if command.onto is None:
            return f"put {target} down"
        case "put":
            return f"put {target} on {named(command.onto) if command.onto else 'the floor'}"
        case "place":
            pairs = (
                f"({named(part)} {kind} {named(other)}.{named(other_part)})"
                for kind, part, other, other_part in command.relations
            )
            return f"place {target} so {' and '.join(pairs)}"
        case "sit":
            return "sit down" if command.target is None else f"sit down on {target}"
        case "stand":
            return "stand up"
        case "say":
            cues = f" using {_quoted(command.cues)}" if command.cues else ""
            return f"say {_quoted(command.text)}{cues}"
    return command.verb
