"""Recognise a face's shape keys by their names, and say how much of each a viseme takes."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...rigs.arrays import Floats
from .sounds import VISEMES

Recipes = Mapping[str, Mapping[str, float]]  # shape -> viseme -> amount

# How far each viseme opens the jaw.
OPENING = {"FF": 0.08, "TH": 0.22, "DD": 0.22, "kk": 0.32, "CH": 0.16, "SS": 0.1, "nn": 0.28}
OPENING |= {"RR": 0.22, "aa": 1.0, "E": 0.6, "ih": 0.35, "oh": 0.7, "ou": 0.3}


class Convention(NamedTuple):
    name: str
    recipes: Recipes  # a shape's other names follow its first, after spaces
    needed: tuple[str, ...]
    stand_ins: Recipes  # for a shape that the face lacks, how much of which others


_BY_VOWELS: Recipes = {
    "ff": {"ih": 0.2},
    "th": {"e": 0.35},
    "dd": {"ih": 0.35, "e": 0.15},
    "kk": {"ih": 0.3, "e": 0.3},
    "ch": {"ih": 0.3, "ou": 0.35},
    "ss": {"ih": 0.45},
    "nn": {"ih": 0.25, "e": 0.25},
    "rr": {"ou": 0.5, "e": 0.15},
    "e": {"aa": 0.55},
    "ih": {"aa": 0.3},
    "oh": {"aa": 0.6},
    "ou": {"oh": 0.5},
    "pp": {"sil": 1.0},
}
_OTHER_NAMES = {"aa": "a ah あ", "E": "ee eh え", "ih": "i い", "oh": "o お", "ou": "u oo う"}
_OCULUS = {f"{name.lower()} {_OTHER_NAMES.get(name, '')}": {name: 1.0} for name in VISEMES}
_DRAWN: Sequence[tuple[str, str, Mapping[str, float]]] = (
    ("a", "mbp bmp", {"PP": 1}),
    ("b", "etc", {"ih": 1, "SS": 1, "DD": 1, "kk": 0.7, "TH": 0.7, "CH": 0.7, "RR": 0.3}),
    ("c", "e", {"E": 1, "kk": 0.3}),
    ("d", "ai", {"aa": 1}),
    ("e", "o", {"oh": 1, "RR": 0.3}),
    ("f", "u", {"ou": 1, "CH": 0.3, "RR": 0.4}),
    ("g", "fv", {"FF": 1}),
    ("h", "l", {"nn": 1, "TH": 0.3}),
    ("x", "rest", {"sil": 1}),
)
_PAIRED: Recipes = {
    "mouthpress": {"PP": 0.4},
    "mouthsmile": {"ih": 0.25, "E": 0.12, "SS": 0.2},
    "mouthstretch": {"ih": 0.3, "E": 0.3, "SS": 0.25, "DD": 0.15, "kk": 0.15, "nn": 0.12},
    "mouthupperup": {"FF": 0.35, "CH": 0.3, "SS": 0.15, "TH": 0.12, "E": 0.12, "ih": 0.12},
    "mouthlowerdown": {"aa": 0.2, "E": 0.3, "ih": 0.3, "SS": 0.3, "CH": 0.25, "DD": 0.2},
}
_JAW = {viseme: 0.55 * share for viseme, share in OPENING.items()}  # all of jawOpen is a yawn
_ARKIT: Recipes = {
    "jawopen": _JAW,
    # This only undoes jawOpen at the lips. More of it than of that pushes them through each other.
    "mouthclose": {"ou": 0.05, "FF": 0.04},
    "mouthfunnel": {"oh": 0.5, "ou": 0.3, "CH": 0.45, "RR": 0.25},
    "mouthpucker": {"ou": 0.75, "oh": 0.25, "RR": 0.3, "CH": 0.1},
    "mouthrolllower": {"FF": 0.55, "PP": 0.15},
    "mouthrollupper": {"PP": 0.15},
    "tongueout": {"TH": 0.2},
    **{f"{n}{s} {n}{s[0]}": recipe for n, recipe in _PAIRED.items() for s in ("left", "right")},
}
# The most exact first, since one face may have several.
CONVENTIONS = (
    Convention("Oculus", _OCULUS, ("aa", "pp"), _BY_VOWELS),
    Convention(
        "Preston Blair",
        {names: recipe for _, names, recipe in _DRAWN},
        ("ai", "o"),
        {"fv": {"etc": 0.5}, "l": {"e": 0.7}, "etc": {"e": 0.5}, "e": {"ai": 0.6}}
        | {"u": {"o": 0.6}, "mbp": {"rest": 1.0}},
    ),
    Convention(
        "Rhubarb",
        {letter: recipe for letter, _, recipe in _DRAWN},
        tuple("abcdef"),
        {"g": {"b": 0.5}, "h": {"c": 0.7}},
    ),
    Convention("VRM", _OCULUS, ("aa", "oh"), _BY_VOWELS),
    Convention("ARKit", _ARKIT, ("jawopen",), {}),
    Convention("open and shut", {"mouthopen openmouth": OPENING}, ("mouthopen",), {}),
)
_OF_THE_MOUTH = re.compile(r"mouth|mth|lip|vis|phon|rhubarb|teeth|tongue|\bv\b")
_ELSEWHERE = re.compile(r"\b(eye|brow|brw|lid|hair|ear|hand|cloth|corrective)s?\b")


def name_words(name: str) -> list[str]:
    """In lower case, split at signs, digits and capitals."""
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_A-Za-z]+", name)
    return [word.lower() for word in words]


def key_mixes(meshes: Sequence[Sequence[str]]) -> list[dict[str, Floats]]:
    """For each mesh's key names, the keys that speak, and each one's amount (15,) by viseme."""
    mixes: list[dict[str, Floats]] = [{} for _ in meshes]
    words = [{name: name_words(name) for name in names} for names in meshes]
    for convention in CONVENTIONS:
        sets = [{} if mix else _sets(convention, w) for mix, w in zip(mixes, words, strict=True)]
        whole = [(p, s) for each in sets for p, s in each.items() if _is_whole(convention, p, s)]
        if not whole:
            continue
        # Teeth and tongue may have only some shapes, and must still move as the face does.
        amounts = _amounts(convention, max((shapes for _, shapes in whole), key=len))
        prefixes = {prefix for prefix, _ in whole}
        for mix, each in zip(mixes, sets, strict=True):
            own = [s for p, s in each.items() if p in prefixes or _OF_THE_MOUTH.search(p)]
            shapes = max(own, key=len, default={})
            mix |= {name: amounts[shape] for shape, name in shapes.items()}
    return mixes


def by_viseme(amounts: Mapping[str, float]) -> Floats:
    return np.array([amounts.get(viseme, 0.0) for viseme in VISEMES], float)


def _sets(convention: Convention, keys: Mapping[str, list[str]]) -> dict[str, dict[str, str]]:
    """Prefix -> shape -> key. A lone "Blink_L" is thus never taken for the shape L."""
    shapes = {name: names.split()[0] for names in convention.recipes for name in names.split()}
    found: dict[str, dict[str, str]] = {}
    for key, words in keys.items():
        for cut in range(len(words)):
            if shape := shapes.get("".join(words[cut:])):
                if not _ELSEWHERE.search(prefix := " ".join(words[:cut])):
                    found.setdefault(prefix, {}).setdefault(shape, key)
                break
    return found


def _is_whole(convention: Convention, prefix: str, shapes: Mapping[str, str]) -> bool:
    # Anything may be lettered from A to F.
    is_vague = convention.name == "Rhubarb" and prefix and not _OF_THE_MOUTH.search(prefix)
    return shapes.keys() >= {*convention.needed, *(["x"] if is_vague else [])}


def _amounts(convention: Convention, present: Mapping[str, str]) -> dict[str, Floats]:
    amounts = {names.split()[0]: by_viseme(recipe) for names, recipe in convention.recipes.items()}
    for shape, others in convention.stand_ins.items():
        if shape not in present:
            for other, share in others.items():
                amounts[other] = amounts[other] + share * amounts[shape]
    return amounts
