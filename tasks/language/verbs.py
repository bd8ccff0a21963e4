"""The words of each verb, the clauses that it takes, and what it cannot do without."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from .line import words


class Verb(NamedTuple):
    spoken: str  # a pattern
    example: str
    clauses: tuple[str, ...]  # beside those of `TIMING`
    takes: str = ""  # the field that stands after it with no word of its own


CLAUSES = {
    "to": "to face|(?:(?:over|up|back|round|around) )?(?:to|towards?)",
    "seat": r"on|onto|in(?! [-+.\d])",
    "onto": "on top of|onto|upon|on",
    "up": "up",
    "down": "down",
    "part": "by",
    "relations": "so that|so",
    "cues": "using|with",
    "source": "from|off",
    "at_frame": "at frame",
    "until_frame": "(?:until|till) frame",
    "in": "in",
    "for": "for",
    "when": "when",
    "until": "until|till",
}
TIMING = ("at_frame", "when")
OVERLAPPING = ("look", "say")
VERBS = {
    "go": Verb("go", "walk to BAR", ("to", "source", "in", "until")),
    "turn": Verb("turn|face", "turn to BAR", ("to", "source", "in"), "target"),
    "look": Verb(
        "look(?:ing)?(?: (?:at|to|towards?))?",
        "look at BAR for 2 s",
        ("source", "in", "for", "until"),
        "target",
    ),
    "wait": Verb("wait|pause", "wait 2 s", ("for", "until_frame", "until"), "seconds"),
    "pick": Verb("pick|take|grasp|grab", "pick up GLASS", ("up", "part", "source", "in"), "target"),
    "put": Verb("put|set", "put GLASS on TABLE", ("onto", "down", "source", "in"), "target"),
    "place": Verb(
        "place",
        "place BOX so (bottom against TABLE.top)",
        ("relations", "onto", "down", "source", "in"),
        "target",
    ),
    "sit": Verb("sit", "sit down on CHAIR", ("seat", "down", "source", "in")),
    "stand": Verb("stand|get(?= up)", "stand up", ("up", "source", "in")),
    "say": Verb("say(?:ing)?", 'say "Hello"', ("cues", "source", "in", "for"), "text"),
}
SUGGESTED = (*VERBS, "face", "take", "grasp")


def _any_of(patterns: Mapping[str, str]) -> str:
    return "|".join(f"(?P<{name}>{pattern})" for name, pattern in patterns.items())


ANY_VERB = words(_any_of({name: verb.spoken for name, verb in VERBS.items()}))
ANY_CLAUSE = words(_any_of({name: CLAUSES[name] for name in CLAUSES if name != "seat"}))
LEADING_CLAUSE = words(_any_of({name: CLAUSES[name] for name in TIMING}))
CLAUSES_OF = {
    name: words(_any_of({clause: CLAUSES[clause] for clause in (*TIMING, *verb.clauses)}))
    for name, verb in VERBS.items()
}


def as_in(verb: str) -> str:
    return f"Write it as in: {VERBS[verb].example}"


def fault(fields: Mapping[str, Any]) -> str:
    """Why these are not a whole command, or nothing."""
    verb, has = fields["verb"], fields.keys()
    if verb in ("go", "turn", "look", "pick", "put", "place") and "target" not in has:
        return f"It names no object. {as_in(verb)}"
    if verb in ("put", "place") and not has & {"onto", "down", "relations"}:
        return f"It does not say where '{fields['target']}' goes. {as_in(verb)}"
    if "relations" in has and "onto" in has:
        return f"It has both 'on' and 'so'. {as_in(verb)}"
    if verb == "wait" and not has & {"seconds", "until"}:
        return f"It does not say how long to wait. {as_in(verb)}"
    if verb == "say" and not fields.get("text", "").strip():
        return f"It has no words to say. {as_in(verb)}"
    if "seconds" in has and ("cues" in has or ("until" in has and verb != "go")):
        other = "a cue file" if "cues" in has else "'until'"
        return f"It has both a duration and {other}. Keep one."
    if fields.get("seconds") == 0 and verb != "wait":
        return "It cannot be done in 0 s. Give it longer."
    if fields.get("overlaps") and verb not in OVERLAPPING:
        return "Only look and say can go on during another command. Give this one its own turn."
    if fields.get("overlaps") and "source" in has:
        return "'from' does not go with what happens meanwhile. Put it with the command before."
    return ""
