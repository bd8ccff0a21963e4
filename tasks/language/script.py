"""Read a script, one command a line. It is only ever matched against a grammar, never evaluated."""

from __future__ import annotations

import re
from collections.abc import Collection

from ...errors import FootfallError, brief
from ..commands import Command
from ..world import World
from .grammar import Grammar
from .line import Line
from .names import DOUBLE_QUOTES, INVISIBLE, SINGLE_QUOTES
from .nouns import Nouns

MOST_LINES, MOST_LETTERS_A_LINE, MOST_LETTERS = 10_000, 2_000, 2_000_000
_CUE_FILE = re.compile(
    rf"\b(?:using|with)\s*[{SINGLE_QUOTES}{DOUBLE_QUOTES}]([^\n{DOUBLE_QUOTES}]{{1,1000}}?)"
    rf"[{SINGLE_QUOTES}{DOUBLE_QUOTES}](?!\w)",
    re.IGNORECASE,
)


def require_script(text: object) -> str:
    """With plain line ends, and no byte order mark."""
    if not isinstance(text, str):
        raise FootfallError(f"The script must be text, one command a line, not {brief(text)}.")
    count = text.count("\n") + text.count("\r") - text.count("\r\n")
    count += not text.endswith(("\n", "\r"))
    if count > MOST_LINES:
        raise FootfallError(
            f"Line {MOST_LINES + 1}: The script has {count:,} lines, over the limit of "
            f"{MOST_LINES:,} lines. Split it into shots."
        )
    if len(text) > MOST_LETTERS:
        raise FootfallError(
            f"The script is over the limit of {MOST_LETTERS:,} letters. Split it into shots."
        )
    plain = text.replace("\r\n", "\n").replace("\r", "\n").translate(INVISIBLE)
    for number, line in enumerate(plain.split("\n"), 1):
        if len(line) > MOST_LETTERS_A_LINE:
            raise Line(number, line).refusal(
                f"It is over the limit of {MOST_LETTERS_A_LINE:,} letters a line. Split it."
            )
    return plain


def read_script(text: str, world: World, gaits: Collection[str]) -> tuple[Command, ...]:
    """`gaits` are those that the character has."""
    lines, nouns = require_script(text).split("\n"), Nouns(world)
    grammar, commands = Grammar(nouns, gaits), list[Command]()
    for number, line in enumerate(lines, 1):
        for command in grammar.read(Line(number, line)):
            if command.overlaps and not commands:
                raise command.refusal("No command comes before it. Leave out 'meanwhile'.")
            nouns.note(command)
            commands.append(command)
    if not commands:
        raise FootfallError("The script has no commands. Write one a line, as in: walk to BAR")
    return tuple(commands)


def cue_files(script: str) -> list[str]:
    """The paths that it may name as cue files, for whoever has no world to read it against."""
    return list(dict.fromkeys(found[1] for found in _CUE_FILE.finditer(script)))
