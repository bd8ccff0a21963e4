"""How one kind of animal moves in each gait, read from `styles/<name>.toml`.

Angles are degrees and lengths are hip heights, so that a style fits any size. A gait's table
overrides the gait that it is `like`, or else the file's `[base]`. Its `slow` and `fast` tables hold
amounts that are added as the speed goes from the natural one to their `speed` times that.
`[leap]` holds the poses of a jump's flight, and `[gaits.jump]` the strides either side of it.
A gait's `lame` table is how it looks in a full limp, with the legs as `sore` and `sound`.
The walk's `burdened` table is the same for a leg that is heavy or slow, and does not hurt.
A file that is `like` another holds only what differs.
"""

from __future__ import annotations

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from ..errors import FootfallError
from ..rigs.rig_map import LEGS, is_fore
from .adapting import adapted_leg, mixed, sources

FOLDER = Path(__file__).parent / "styles"

Keys = tuple[float, ...]
# An amplitude, and when it peaks: in strides after the touchdown of the legs that it follows.
Wave = tuple[float, float]
STILL = (0.0, 0.0)
Roles = tuple[tuple[str, ...], ...]  # those that the hind legs have, then the forelegs if any
ENDS = ("hind", "fore")


@dataclass(frozen=True)
class Timing:
    froude: float  # of the natural speed, at which the rest of the style is given
    froude_range: tuple[float, float]  # where the gait is believable
    stride: float
    stride_exponent: float  # stride grows as Froude to this power
    duty: float
    duty_exponent: float
    duty_range: tuple[float, float]
    longest_stance: float  # the most ground that the body can cover over one foot


@dataclass(frozen=True)
class LegStyle:
    """Joints go by role, and their angles are flexion from rest.

    Stance keys are evenly spaced from touchdown to lift-off. Swing keys are evenly spaced between
    the two, without them: a swing starts and ends in whatever pose its stances need.
    """

    stance: Mapping[str, Keys]
    swing: Mapping[str, Keys]
    # How the joints share the work of shortening a planted leg. This, `buckle`, `girdle_share`
    # and `girdle_slide` are the animal's build, and belong in `[base]` alone.
    fold: Mapping[str, float]
    roll: Keys  # the sole's pitch on the ground, heel up
    sweep: Keys  # how far the swing has come, from 0 at lift-off to 1 at touchdown
    stretch: float = 0.0  # how far the fold may open past the stance keys before the body drops
    buckle: float = 0.0  # how readily a straight cannon joint gives when the leg is deeply folded
    ahead: float = 0.0  # the footprint's lead on its place at rest, as a share of the stance
    lead_ahead: float = 0.0  # more of that for the second of a pair to land, and less for the first
    track: float = 1.0  # the footprint's distance from the midline, against its place at rest
    toe_out: float = 0.0
    swing_out: Keys = (0.0,)  # how wide the foot swings, to pass the other legs
    clearance: float = 0.014
    girdle_share: float = 0.0  # of the whole leg's swing
    girdle_slide: float = 0.0  # along the ribs, per radian of that swing
    girdle_rise: float = 0.0  # under load; it hangs as much lower without


@dataclass(frozen=True)
class GirdleStyle:
    vault: Wave = STILL  # rise, twice a stride
    yaw: Wave = STILL  # left side forward
    roll: Wave = STILL  # left side up
    sway: Wave = STILL  # to the left


@dataclass(frozen=True)
class TrunkStyle:
    spring: bool = False  # whether the body bounces on the ground force and flies between
    force_peak: float = 0.0  # how much sharper than a half sine that force is
    fore_weight: float = 0.0
    rock: float = 0.0  # 1 lets each end bounce on its own legs; 0 keeps the trunk level
    rear: Wave = STILL  # the shoulders' rise and the hips' fall, once a stride
    surge: Wave = STILL  # forward, twice a stride
    lunge: Wave = STILL  # forward, once a stride
    heave: Wave = STILL  # up, once a stride: a hop leaves the ground taller than it lands
    bow: Wave = STILL  # the whole trunk's lean, once a stride
    lean: float = 0.0
    pelvis_tilt: float = 0.0
    arch: float = 0.0  # rounding of the back
    flex_once: Wave = STILL
    flex_twice: Wave = STILL
    flex_centre: float = 0.5  # where the back bends most, from pelvis to chest


@dataclass(frozen=True)
class NeckStyle:
    lower: float = 0.0
    head_pitch: float = 0.0
    nod_once: Wave = STILL
    nod_twice: Wave = STILL
    head_follow: float = 0.0  # the head's share of the nod
    delay: float = 0.0  # strides from the neck's base to the head
    steady: float = 1.0  # how much of the chest's turning the head ignores
    level: float = 0.0  # how much of the chest's rise and fall the neck takes out
    turn: Wave = STILL  # to the left
    tilt: Wave = STILL  # left side up


@dataclass(frozen=True)
class TailStyle:
    stream: float = 0.0  # from hanging as at rest to lying along `elevation`
    elevation: tuple[float, float] = (0.0, 0.0)  # at base and tip
    lift_once: Wave = STILL
    lift_twice: Wave = STILL
    swish: Wave = STILL
    delay: float = 0.0  # strides from base to tip


@dataclass(frozen=True)
class ArmStyle:
    spread: float = 0.0
    inward: float = 0.0  # the forearm's turn towards the midline
    crossing: float = 0.0  # more of that, per degree of forward swing
    forward: float = 0.0
    swing: Wave = STILL
    elbow: float = 0.0
    elbow_swing: Wave = STILL
    wrist: float = 0.0
    wrist_swing: Wave = STILL


@dataclass(frozen=True)
class Lurch:
    """What the body does to spare one leg. Each wave is a single pulse in that leg's stride."""

    tilt: Wave = STILL  # the chest, over that side
    hike: Wave = STILL  # that hip, up
    bow: Wave = STILL
    nod: Wave = STILL
    dip: Wave = STILL
    guard: float = 0.0  # how much that arm is held out, bent and still


@dataclass(frozen=True)
class GaitStyle:
    trunk: TrunkStyle
    hips: GirdleStyle
    shoulders: GirdleStyle
    neck: NeckStyle
    tail: TailStyle
    arms: ArmStyle
    legs: Mapping[str, LegStyle]  # "hind", "fore" if any, and by name those of a limp
    spare_L: Lurch = field(default_factory=Lurch)
    spare_R: Lurch = field(default_factory=Lurch)

    def leg(self, name: str) -> LegStyle:
        return self.legs.get(name) or self.legs["fore" if is_fore(name) else "hind"]


@dataclass(frozen=True)
class LeapStyle:
    """Keys are evenly spaced through the flight. Joints go by role; `sweep` is the whole leg."""

    first: Mapping[str, Keys]  # the legs that land first
    last: Mapping[str, Keys]  # the legs that push off
    arch: Keys
    neck: Keys  # lower
    tail: Keys  # higher
    arms: Mapping[str, Keys] = field(default_factory=dict)  # more spread, forward and elbow


@dataclass(frozen=True)
class Style:
    tables: Mapping[str, Mapping[str, Any]]  # by gait
    auto: Mapping[str, float]  # the Froude number from which each gait is chosen, rising
    aliases: Mapping[str, str]
    leap: LeapStyle
    poise: Mapping[str, float]  # the leg that a freeze holds up, by role as in a leap
    widest: tuple[float, float]  # how far a leg swings forward, and back, before it is reined in
    bend: float  # the most that the back curves sideways, from hips to shoulders
    hang: Keys  # the elevation, from base to tip, of a tail that was modelled sticking out
    croup: float  # how far the hips stand above the middle of the back, at the least
    roles: Roles

    def timing(self, gait: str) -> Timing:
        return Timing(**self.tables[gait]["timing"])

    def touchdowns(self, gait: str) -> Mapping[str, float]:
        """Those that differ from the gait's usual ones."""
        return self.tables[gait].get("touchdowns", {})

    def springs(self, gait: str) -> bool:
        return bool(self.tables[gait].get("trunk", {}).get("spring"))

    def by_speed(self, gait: str, sore: str | None = None) -> dict[float, GaitStyle]:
        """The gait as it looks at some multiples of its natural speed, slowest first."""
        table = self.tables[gait]
        if sore:
            return {1.0: _lame_style(table, table["lame"], self.roles, sore)}
        found = {1.0: _gait_style(table, self.roles)}
        for changes in (dict(table[pace]) for pace in ("slow", "fast") if pace in table):
            if speed := changes.pop("speed", None):
                found[speed] = _gait_style(_shifted(table, changes), self.roles)
        return dict(sorted(found.items()))

    def burdened(self, gait: str, leg: str) -> GaitStyle:
        return _lame_style(self.tables[gait], self.tables[gait]["burdened"], self.roles, leg)


def side(limb: str) -> int:
    """The sign of X on the limb's side."""
    return 1 if limb.startswith("L") else -1


@cache
def _files() -> dict[str, dict[str, Any]]:
    files = {
        path.stem: tomllib.loads(path.read_text(encoding="utf-8"))
        for path in sorted(FOLDER.glob("*.toml"))
    }
    return {
        name: _merged(files.get(data.get("like", ""), {}), data) for name, data in files.items()
    }


def style_names(kind: str) -> tuple[str, ...]:
    return tuple(name for name, data in _files().items() if data["kind"] == kind)


def require_style(name: object, kind: str) -> None:
    if name not in (known := style_names(kind)):
        raise FootfallError(f"There is no {kind} style {name!r}. Choose from: {', '.join(known)}.")


@cache
def load_style(name: str, kind: str, roles: Roles) -> Style:
    require_style(name, kind)
    data = _files()[name]
    tables = {"base": data["base"]}
    for gait, table in data["gaits"].items():
        # Footfalls belong to one gait, whatever others look like it.
        model = tables[table.get("like", "base")] | {"touchdowns": {}}
        if table.get("one_pace"):  # the model's `slow` and `fast` would not fit its keys
            model = model | {"slow": {}, "fast": {}}
        tables[gait] = _merged(model, table)
    # Forelegs land first, and it is one of them that a freeze holds up.
    first, last = (
        sources(tables["walk"][ENDS[end]]["swing"], roles[end], fore=bool(end))
        for end in (len(roles) - 1, 0)
    )
    leap = LeapStyle(**data["leap"])
    return Style(
        tables={gait: tables[gait] for gait in data["gaits"]},
        auto=dict(sorted(data["auto"].items(), key=lambda item: item[1])),
        aliases=data.get("aliases", {}),
        leap=replace(leap, first=mixed(leap.first, first), last=mixed(leap.last, last)),
        poise=mixed(data["poise"], first),
        widest=data["widest"],
        bend=data["bend"],
        hang=data["hang"],
        croup=data.get("croup", 0),
        roles=roles,
    )


def _gait_style(table: Mapping[str, Any], roles: Roles) -> GaitStyle:
    return GaitStyle(
        trunk=TrunkStyle(**table.get("trunk", {})),
        hips=GirdleStyle(**table.get("hips", {})),
        shoulders=GirdleStyle(**table.get("shoulders", {})),
        neck=NeckStyle(**table.get("neck", {})),
        tail=TailStyle(**table.get("tail", {})),
        arms=ArmStyle(**table.get("arms", {})),
        legs={
            end: LegStyle(**adapted_leg(table[end], own, fore=end == "fore"))
            for end, own in zip(ENDS, roles, strict=False)
        },
    )


def _lame_style(
    table: Mapping[str, Any], lame: dict[str, Any], roles: Roles, sore: str
) -> GaitStyle:
    look, legs = _gait_style(_merged(dict(table), lame), roles), {}
    for leg in LEGS["biped"]:
        own = _merged(table["hind"], lame["sore" if leg == sore else "sound"])
        legs[leg] = LegStyle(**adapted_leg(own, roles[0], fore=False))
    spared: dict[str, Any] = {f"spare_{sore}": Lurch(**lame["lurch"])}
    return replace(look, legs=legs, **spared)


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        merged[key] = _merged(base.get(key, {}), value) if isinstance(value, dict) else value
    return merged


def _shifted(value: Any, change: Any) -> Any:
    if isinstance(change, dict):
        return value | {key: _shifted(value[key], part) for key, part in change.items()}
    if isinstance(change, list):
        return [_shifted(*pair) for pair in zip(value, change, strict=True)]
    return value + change
