"""What one line of a script asks for. Every name is that of a thing or part in the world."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from ..errors import FootfallError

VERBS = ("go", "turn", "look", "wait", "pick", "put", "place", "sit", "stand", "say")
RELATIONS = ("against", "coplanar", "fits")
MOST_RELATIONS = 8


class Arrival(NamedTuple):
    """The moment at which another actor or object gets to a place."""

    who: str
    where: str


class Relation(NamedTuple):
    kind: str  # one of RELATIONS
    part: str  # of the thing that is placed
    other: str  # the thing that stays where it is
    other_part: str


@dataclass(frozen=True)
class Command:
    line: int
    verb: str  # one of VERBS
    target: str | None = None  # what it goes to, turns to, looks at, picks up, puts or sits on
    onto: str | None = None  # of put
    part: str | None = None  # of the target, to grasp it by
    gait: str = "walk"  # of go
    relations: tuple[Relation, ...] = ()  # of place
    text: str = ""  # of say
    cues: str | None = None  # of say: a Rhubarb file's path, as it was typed
    source: str | None = None  # from X
    seconds: float | None = None  # wait N, in N s, for N s
    at_frame: float | None = None
    when: Arrival | None = None
    until: Arrival | None = None
    overlaps: bool = False  # a look or a say that goes on during the command before it

    def refusal(self, cause: str) -> FootfallError:
        return FootfallError(f"Line {self.line}: {cause}")
