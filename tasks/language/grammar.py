"""From one line to its commands: a verb and its clauses in any order, then any that overlap it."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from ...cpg.gaits import GAIT_NUMBERS
from ...errors import brief, did_you_mean
from ..commands import MOST_RELATIONS, Arrival, Command, Relation
from . import verbs
from .line import Found, Line, words
from .nouns import Nouns
from .verbs import as_in
from .wording import worded

Fields = dict[str, Any]

_OPENING = re.compile(r"\s*(?:[-*\u2022]\s+|\d+[.)]\s*)?(?:(?:and\s+)?then\b[\s,]*)?", re.I)
_END = re.compile(r"[\s.!;,]*(?:#|$)")
_COMMA = re.compile(r",\s*")
_MEANWHILE = words("meanwhile")
_WHILE, _AND_WHILE = words("(?:and )?(?:while|whilst)"), words("and(?= (?:saying|looking))")
_ARRIVES = words("arrives?(?: (?:at|in|on))?|reach(?:es)?|gets? to")
_RELATION = words(
    "(?:is )?(?:(?P<against>against)|(?P<coplanar>coplanar)(?: (?:with|to))?)"
    "|(?P<fits>fits)(?: (?:into|in|on|onto))?"
)
_OPEN, _CLOSE = re.compile(r"\(\s*"), re.compile(r"\)\s*")
_AND = re.compile(r"(?:,\s*)?and\b\s*|,\s*|(?=\()", re.IGNORECASE)
_FIELD = {"to": "target", "seat": "target", "in": "seconds", "for": "seconds"}


class Reading(NamedTuple):
    commands: tuple[Fields, ...]
    weight: int


class Grammar:
    def __init__(self, nouns: Nouns, gaits: Collection[str]) -> None:
        self._nouns, self._gaits = nouns, gaits
        every = sorted({*GAIT_NUMBERS, *gaits}, key=len, reverse=True)
        self._gait = words("|".join(re.escape(gait).replace("_", r"[-_\s]+") for gait in every))

    def read(self, line: Line) -> list[Command]:
        at = line.past(_OPENING, 0)
        if _END.match(line.text):
            return []
        readings = list(self._begin(line, at, {}))
        if not readings:
            raise line.failure()
        most = max(reading.weight for reading in readings)
        first, *rivals = (
            [_command(line, fields) for fields in reading.commands]
            for reading in readings
            if reading.weight == most
        )
        for rival in rivals:
            if rival != first:
                one, other = (", ".join(map(worded, commands)) for commands in (first, rival))
                raise line.refusal(f"It is ambiguous. Write either: {one}, or: {other}")
        return first

    def _begin(self, line: Line, at: int, fields: Fields) -> Iterator[Reading]:
        """Up to the verb, and on from there."""
        text, at = line.text, line.past(_COMMA, at)
        if verb := verbs.ANY_VERB.match(text, at):
            yield from self._go_on(line, verb.end(), fields | {"verb": verb.lastgroup})
        elif gait := self._gait.match(text, at):
            chosen = {"verb": "go", "gait": self._usable(line, gait[0])}
            yield from self._go_on(line, gait.end(), fields | chosen)
        elif meanwhile := _MEANWHILE.match(text, at):
            yield from self._begin(line, meanwhile.end(), fields | {"overlaps": True})
        elif clause := verbs.LEADING_CLAUSE.match(text, at):
            for more, end, weight in self._clause(line, clause, fields):
                for rest in self._begin(line, end, fields | more):
                    yield Reading(rest.commands, rest.weight + weight)
        else:
            line.complain(at, lambda: self._unknown_verb(text[at:]))

    def _usable(self, line: Line, typed: str) -> str:
        gait = "_".join(re.findall(r"[^-_\s]+", typed.lower()))
        if gait in self._gaits:
            return gait
        if gait == "run" and "gallop" in self._gaits:
            return "gallop"
        raise line.refusal(
            f"This character has no gait '{gait}'. Choose from: {', '.join(self._spoken_gaits())}."
        )

    def _spoken_gaits(self) -> list[str]:
        return [gait.replace("_", " ") for gait in self._gaits if gait != "auto"]

    def _unknown_verb(self, rest: str) -> str:
        known = [*self._spoken_gaits(), *verbs.SUGGESTED]
        word = "".join(rest.split()[:1])
        hint = did_you_mean(word[:40], known) or f" Choose from: {', '.join(known)}."
        return (f"There is no verb {brief(word)}." if word else "It has no verb.") + hint

    def _go_on(self, line: Line, at: int, fields: Fields) -> Iterator[Reading]:
        text, verb = line.text, fields["verb"]
        is_over, at = _END.match(text, at), line.past(_COMMA, at)
        during = _WHILE.match(text, at) or (fields.get("overlaps") and _AND_WHILE.match(text, at))
        if (is_over or during) and (fault := verbs.fault(fields)):
            line.complain(at, lambda: fault)
        elif is_over:
            yield Reading((fields,), 0)
            return
        elif during:
            for rest in self._begin(line, during.end(), {"overlaps": True}):
                yield Reading((fields, *rest.commands), rest.weight)
            return

        clause = verbs.CLAUSES_OF[verb].match(text, at)
        ways = list(self._clause(line, clause, fields)) if clause else []
        if (field := verbs.VERBS[verb].takes) and field not in fields:
            taken = self._taken(line, at, verb, is_expected=not (clause or is_over))
            ways += [Found({field: value}, end, weight) for value, end, weight in taken]
        for more, end, weight in ways:
            for rest in self._go_on(line, end, fields | more):
                yield Reading(rest.commands, rest.weight + weight)
        if not ways:
            line.complain(at - 0.5, lambda: _unexpected(text, at, verb))

    def _taken(self, line: Line, at: int, verb: str, *, is_expected: bool) -> Iterator[Found]:
        if verb == "wait":
            return line.seconds(at) if is_expected else iter(())
        if verb == "say":
            if is_expected:
                line.complain(at, lambda: f"The words need a quote at each end. {as_in(verb)}")
            return line.quotations(at)
        is_held = verb in ("put", "place")
        return self._nouns.thing(line, at, is_held=is_held, is_expected=is_expected)

    def _clause(self, line: Line, clause: re.Match[str], fields: Fields) -> Iterator[Found]:
        """The fields that it adds."""
        name, at = clause.lastgroup or "", clause.end()
        field = _FIELD.get(name, name)
        for value, end, weight in self._value(line, name, at, fields):
            more = {"at_frame": value, "seconds": 0.0} if name == "until_frame" else {field: value}
            if more.keys() & fields.keys():
                line.complain(end, lambda: f"'{clause[0].strip()}' repeats a clause. Keep one.")
            else:
                yield Found(more, end, weight)

    def _value(self, line: Line, clause: str, at: int, fields: Fields) -> Iterator[Found]:
        if clause in ("up", "down"):
            return iter([Found(True, at)])
        if clause in ("in", "for"):
            return line.seconds(at)
        if clause in ("at_frame", "until_frame"):
            return line.frame(at)
        if clause in ("when", "until"):
            return self._arrival(line, at)
        if clause == "onto":
            return self._nouns.surface(line, at)
        if clause == "cues":
            line.complain(at, lambda: 'A cue file needs quotes, as in: using "hello.json"')
            return (found for found in line.quotations(at) if found.value.strip())
        if clause not in ("part", "relations"):
            return self._nouns.thing(line, at)
        if "target" not in fields:
            line.complain(at, lambda: f"It names no object. {as_in(fields['verb'])}")
            return iter(())
        if clause == "part":
            return self._nouns.grip(line, at, fields["target"])
        return self._relations(line, at, fields["target"], ())

    def _arrival(self, line: Line, at: int) -> Iterator[Found]:
        for who in self._nouns.thing(line, at):
            if arrives := _ARRIVES.match(line.text, who.end):
                for where, end, weight in self._nouns.thing(line, arrives.end()):
                    yield Found(Arrival(who.value, where), end, who.weight + weight)
            else:
                cause = "It does not say where that arrives. Write it as in: CAR arrives at DOOR"
                line.complain(who.end, cause.__str__)

    def _relations(
        self, line: Line, at: int, placed: str, before: tuple[Relation, ...]
    ) -> Iterator[Found]:
        if len(before) == MOST_RELATIONS:
            raise line.refusal(f"It has over {MOST_RELATIONS} relations. Three fix an object.")
        for relation, end, weight in self._relation(line, line.past(_OPEN, at), placed):
            so_far, after = (*before, relation), line.past(_CLOSE, end)
            yield Found(so_far, after, weight)
            if joint := _AND.match(line.text, after):
                for rest in self._relations(line, joint.end(), placed, so_far):
                    yield Found(rest.value, rest.end, rest.weight + weight)

    def _relation(self, line: Line, at: int, placed: str) -> Iterator[Found]:
        for first in self._nouns.mention(line, at, placed):
            if not (kind := _RELATION.match(line.text, first.end)):
                cause = f"Two parts need against, coplanar or fits between them. {as_in('place')}"
                line.complain(first.end, cause.__str__)
                continue
            for second, end, weight in self._nouns.mention(line, kind.end(), placed):
                found = self._nouns.relation(placed, kind.lastgroup or "", first.value, second)
                if isinstance(found, str):
                    line.complain(end, found.__str__)
                else:
                    yield Found(found, end, first.weight + weight)


def _unexpected(text: str, at: int, verb: str) -> str:
    if clause := verbs.ANY_CLAUSE.match(text, at):
        return f"'{clause[0].strip()}' does not go with this verb. {as_in(verb)}"
    if re.match(r"(?:and|then)\b|[;.]", text[at:], re.IGNORECASE):
        return f"{brief(text[at:])} comes after the command's end. Give each command its own line."
    return f"{brief(text[at:])} is not understood. {as_in(verb)}"


def _command(line: Line, fields: Fields) -> Command:
    kept = {name: value for name, value in fields.items() if name not in ("up", "down")}
    if kept["verb"] == "place" and "relations" not in kept:
        kept["verb"] = "put"
    return Command(line.number, **kept)
