"""What a script can speak of: things, their parts, and "it"."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple

from ...errors import brief, did_you_mean
from .. import features
from ..commands import Command, Relation
from ..world import World
from .line import Found, Line, words
from .names import MOST_LISTED, SINGLE_QUOTES, Names, best_of, listed

SIDES = Names(tuple(features.SIDES))  # which every mesh has
HANDLING = ("pick", "put", "place")

_IT, _ITS, _OF = words("it"), words("its"), words("of")
_FLOOR = words("(?:the )?(?:floor|ground)")
_OWNS = re.compile(rf"(?:\.|[{SINGLE_QUOTES}]s?(?!\w))\s*", re.IGNORECASE)


class Mention(NamedTuple):
    owner: str | None  # None where only the part is named
    typed: str


class Nouns:
    def __init__(self, world: World) -> None:
        self._world, self._things = world, Names(world.things)
        self._parts: dict[str, Names] = {}
        held = [name for name, thing in world.things.items() if thing.held_in]
        self._handled, self._last_target = held, list[str]()

    def note(self, command: Command) -> None:
        """Keep track of "it"."""
        if command.target is not None and not command.overlaps:
            self._last_target = [] if command.verb == "sit" else [command.target]
            if command.verb in HANDLING:
                self._handled = [command.target]

    def thing(
        self, line: Line, at: int, *, is_held: bool = False, is_expected: bool = True
    ) -> Iterator[Found]:
        it = _IT.match(line.text, at)
        yield from line.name(at, self._things, self._unknown if is_expected and not it else None)
        if it and not self._things.alike("it"):
            # After "walk to BAR", what is put down is not the bar, but what is picked up may be.
            meant = list(dict.fromkeys(self._handled + self._last_target * (not is_held)))
            if len(meant) == 1:
                yield Found(meant[0], it.end())
            else:
                could = f"could be {listed(meant)}" if meant else "stands for nothing yet"
                line.complain(it.end(), lambda: f"'it' {could}. Name the object.")

    def surface(self, line: Line, at: int) -> Iterator[Found]:
        floor = _FLOOR.match(line.text, at)
        is_plain = floor and not self._things.alike(floor[0].split()[-1])
        if floor and is_plain:
            yield Found("", floor.end())
        yield from self.thing(line, at, is_expected=not is_plain)

    def _unknown(self, typed: str) -> str:
        known = self._things.exact
        if not typed.strip():
            return f"An object's name is missing.{self._choice()}"
        hint = did_you_mean(typed[:80], known)
        if not hint:
            holding = [name for name in known if typed.casefold() in name.casefold()]
            holding = holding or self._things.matches(typed.rsplit(maxsplit=1)[0])
            hint = f" Did you mean {listed(holding)}?" if holding else self._choice()
        return f"There is no object called {brief(typed)}.{hint}"

    def _choice(self) -> str:
        known = self._things.exact
        return f" The scene has {listed(known, 'and')}." if known else " Add one to the scene."

    def _parts_of(self, owner: str) -> Names:
        if owner not in self._parts:
            self._parts[owner] = Names(self._world.things[owner].parts)
        return self._parts[owner]

    def _no_part(self, owner: str, typed: str, *, has_sides: bool = True) -> str:
        thing = self._world.things[owner]
        known = [*thing.parts, *(SIDES.exact if has_sides and len(thing.triangles) else ())]
        hint = f" It has {listed(known, 'and')}." if known else ""
        hint = did_you_mean(typed[:80], known) or hint
        way_out = hint or " Give it a vertex group or a child empty of that name."
        return f"'{owner}' has no part called {brief(typed)}.{way_out}"

    def grip(self, line: Line, at: int, owner: str) -> Iterator[Found]:
        unknown = partial(self._no_part, owner, has_sides=False)
        for start in {at, line.past(_ITS, at)}:
            yield from line.name(start, self._parts_of(owner), unknown)

    @cached_property
    def _owners(self) -> dict[str, list[str]]:
        owners = defaultdict(list)
        for name, thing in self._world.things.items():
            for part in thing.parts:
                owners[part].append(name)
        return dict(owners)

    @cached_property
    def _all_parts(self) -> Names:
        return Names((*self._owners, *SIDES.exact))

    @cached_property
    def _meshes(self) -> list[str]:
        return [name for name, thing in self._world.things.items() if len(thing.triangles)]

    def mention(self, line: Line, at: int, placed: str) -> Iterator[Found]:
        """PART, OBJECT.PART, OBJECT's PART, PART of OBJECT or its PART."""
        for typed, end, weight in line.typed(at, self._all_parts, self._unknown_part):
            yield Found(Mention(None, typed), end, weight)
            if of := _OF.match(line.text, end):
                for owner in self.thing(line, of.end()):
                    yield Found(Mention(owner.value, typed), owner.end, weight + owner.weight)
        owners = [Found(placed, its.end())] if (its := _ITS.match(line.text, at)) else []
        for name, end, weight in line.name(at, self._things, None):
            if owns := _OWNS.match(line.text, end):
                owners.append(Found(name, owns.end(), weight))
        for name, start, weight in owners:
            for part in line.typed(start, self._all_parts, partial(self._no_part, name)):
                yield Found(Mention(name, part.value), part.end, weight + part.weight)

    def _unknown_part(self, typed: str) -> str:
        if things := self._things.matches(typed):
            return f"'{typed}' is an object. Name a part of it, as in {things[0]}.top."
        if qualified := re.fullmatch(rf"(.+)(?:\.|[{SINGLE_QUOTES}]s\s)\D.*", typed):
            return self._unknown(qualified[1])
        hint = did_you_mean(typed[:80], self._all_parts.exact)
        hint = hint or " A part is a vertex group, a child empty, or a side such as TABLE.top."
        return f"No object has a part called {brief(typed)}.{hint}"

    def _on(self, owner: str, typed: str) -> list[str]:
        has_sides = len(self._world.things[owner].triangles) > 0
        return self._parts_of(owner).matches(typed) or SIDES.matches(typed) * has_sides

    def _elsewhere(self, placed: str, mention: Mention) -> list[tuple[str, str]]:
        """The other things and their parts that it may mean: the first few, if there are many."""
        owner, typed = mention
        if owner is not None:
            return [(owner, part) for part in self._on(owner, typed) if owner != placed]
        alike = self._all_parts.alike(typed)
        real = [part for part in alike if self._owners.get(part, [placed]) != [placed]]
        pairs = ((name, part) for part in best_of(typed, real) for name in self._owners[part])
        sides = ((name, side) for side in SIDES.matches(typed) for name in self._meshes)
        others = (pair for pair in (pairs if real else sides) if pair[0] != placed)
        return list(islice(others, MOST_LISTED))

    def relation(self, placed: str, kind: str, first: Mention, second: Mention) -> Relation | str:
        """Or else why there is none. Either part may be the placed thing's."""
        for own, other in ((first, second), (second, first)):
            parts = self._on(placed, own.typed) if own.owner in (None, placed) else []
            if parts and (others := self._elsewhere(placed, other)):
                if len(parts) == len(others) == 1:
                    return Relation(kind, parts[0], *others[0])
                typed, meant = (own.typed, parts) if parts[1:] else (other.typed, [])
                could = listed(meant or map(".".join, others))
                return f"'{typed}' is ambiguous: it could be {could}. Type one exactly."
        for owner, typed in (first, second):
            if owner is not None and not self._on(owner, typed):
                return self._no_part(owner, typed)
        if first.owner is None and not self._on(placed, first.typed):
            return self._no_part(placed, first.typed)
        return (
            f"One part must belong to '{placed}', and the other to another object. "
            "Write it as in (bottom against TABLE.top)."
        )
