"""The order in which feet land, for each gait."""

from __future__ import annotations

from ..errors import FootfallError, did_you_mean

# Stored in .blend files: a number never changes or returns with another meaning.
GAIT_NUMBERS = {
    "auto": 0,
    "walk": 1,
    "amble": 2,
    "trot": 3,
    "pace": 4,
    "canter": 5,
    "transverse_gallop": 6,
    "rotary_gallop": 7,
    "gallop": 8,
    "bound": 9,
    "pronk": 10,
    "run": 11,
    "happy_walk": 12,
    "tiptoe": 13,
    "limp": 14,
    "fast_run": 15,
    "hop": 16,
    "long_hop": 17,
}
LEADS = ("left", "right")
# The strides into and out of a jump, and a quadruped's walk backward. They have no number,
# because no animator chooses them.
JUMP, BACK = "jump", "back"
LIMP, HOPS = "limp", ("hop", "long_hop")

# Touchdowns as fractions of a stride.
_TOUCHDOWNS = {
    "quadruped": {
        "walk": {"LH": 0.0, "LF": 0.23, "RH": 0.5, "RF": 0.73},
        "amble": {"LH": 0.0, "LF": 0.23, "RH": 0.5, "RF": 0.73},
        "trot": {"LH": 0.0, "LF": 0.5, "RH": 0.5, "RF": 0.0},
        "pace": {"LH": 0.0, "LF": 0.04, "RH": 0.5, "RF": 0.54},
        "canter": {"LH": 0.0, "LF": 0.29, "RH": 0.27, "RF": 0.54},
        "transverse_gallop": {"LH": 0.0, "LF": 0.31, "RH": 0.14, "RF": 0.47},
        "rotary_gallop": {"LH": 0.0, "LF": 0.6, "RH": 0.12, "RF": 0.43},
        # No animal lands a pair of feet at the very same instant; exact twins look mechanical.
        "bound": {"LH": 0.0, "LF": 0.49, "RH": 0.02, "RF": 0.51},
        "pronk": {"LH": 0.0, "LF": 0.005, "RH": 0.015, "RF": 0.02},
        BACK: {"LH": 0.0, "LF": 0.45, "RH": 0.5, "RF": 0.95},
        JUMP: {"LH": 0.0, "LF": 0.56, "RH": 0.05, "RF": 0.66},
    },
    "biped": {
        name: {"L": 0.0, "R": 0.012 if name in HOPS else 0.5}
        for name in ("walk", "run", "happy_walk", "tiptoe", LIMP, "fast_run", *HOPS, JUMP)
    },
}
# The last forefoot to land in the rows above. The other gaits are the same on both leads.
_LEAD_AS_WRITTEN = {
    "canter": "right",
    "transverse_gallop": "right",
    "rotary_gallop": "left",
    "bound": "right",
    "pronk": "right",
    JUMP: "right",
}
# Names that a style resolves to one of the rows above.
_ALIASES = {"quadruped": ("auto", "gallop"), "biped": ("auto",)}


def gait_names(kind: str) -> tuple[str, ...]:
    """The gaits of a "quadruped" or a "biped", in the order of the menu."""
    return tuple(name for name in GAIT_NUMBERS if name in (*_TOUCHDOWNS[kind], *_ALIASES[kind]))


def require_gait(name: object, kind: str, rig_name: str) -> None:
    names = gait_names(kind)
    if name in names:
        return
    if isinstance(name, str) and name in GAIT_NUMBERS:
        cause = f"'{rig_name}' is a {kind}, and has no gait '{name}'."
    else:
        cause = f"There is no gait called {name!r}.{did_you_mean(str(name), names)}"
    raise FootfallError(f"{cause} Choose from: {', '.join(names)}.")


def has_lead(name: str) -> bool:
    """Whether the choice of lead can matter to this gait."""
    return name in (*_LEAD_AS_WRITTEN, *_ALIASES["quadruped"])


def touchdowns(name: str, kind: str, lead: str | None) -> dict[str, float]:
    """When each leg lands, as a fraction of the stride after the first hind foot."""
    written = _TOUCHDOWNS[kind][name]
    if lead is None or lead == _LEAD_AS_WRITTEN.get(name, lead):
        return dict(written)
    return {leg: written[{"L": "R", "R": "L"}[leg[0]] + leg[1:]] for leg in written}
