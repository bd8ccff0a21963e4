"""Read `characters/<species>/body.toml`. The format is described in docs/characters.md."""

from __future__ import annotations

import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, unit
from ..species import FOLDER, Species
from .mouth_recipe import Mouth, read_mouth
from .shapes import WORLD, Blob, Frame, Loft, Rod, Shape, resample

Row = dict[str, Any]
ZERO = (0.0, 0.0, 0.0)


class Colour(NamedTuple):
    name: str
    linear_rgb: tuple[float, ...]
    roughness: float


class Blend(NamedTuple):
    """How the skin passes from a bone's parent to the bone."""

    reach_m: float  # to each side of the joint
    shift_m: float = 0.0  # of the halfway line, along the bone


class Joint(NamedTuple):
    """A blend for each side of a limb: the inside of a fold needs another than its point."""

    front: Blend
    back: Blend
    depth_m: float = 1.0  # one gives way to the other over this far before and behind the joint


class Sinew(NamedTuple):
    """Skin that is held taut between two points, and so spans the joints that fold under it."""

    ends_m: Floats  # (2, 4): x, y, z, reach
    bones: tuple[str, ...]  # one for each end
    hold: float  # 0 to 1


class Detail(NamedTuple):
    """Where a part bends too finely for its usual edges."""

    shapes: tuple[Shape, ...]
    edge_m: float


class Paint(NamedTuple):
    colour: int
    shapes: tuple[Shape, ...]


@dataclass(frozen=True)
class Part:
    """One closed surface, or a left and right pair."""

    shapes: tuple[Shape, ...]
    colour: int
    paints: tuple[Paint, ...]
    sinews: tuple[Sinew, ...]
    cell_m: float
    edge_m: float
    turn_deg: float
    detail: Detail | None
    soften_m: float  # how far the weights of neighbouring shapes run into each other
    smoothing: int  # passes that spread them further over the surface
    over: str | None  # an earlier part that this one lies on and moves with, as a mane does


@dataclass(frozen=True)
class Locks:
    """Tapered locks of hair, rooted along a line or spread over a region."""

    part: str
    colours: tuple[int, ...]
    count: int
    line_m: Floats | None  # (points, 3)
    region: tuple[Shape, ...]
    comb: Floats  # (3,)
    parted: bool  # the right side mirrors the left
    fan_from_m: Floats | None  # (3,)
    length_m: tuple[float, ...]
    width_m: float
    thickness_m: float
    lift_m: float
    cling: float
    stray: float
    curl: float


@dataclass(frozen=True)
class Line:
    """A cord laid on the skin: a mouth, a brow, a lace."""

    part: str
    colour: int
    path_m: Floats  # (points, 4): x, y, z, radius


@dataclass(frozen=True)
class Patch:
    """Rings of colour raised from the skin: an eye, a nostril. It looks along the frame's -Y."""

    part: str
    frame: Frame
    rings_m: Floats  # (rings, 4), outermost first: half width, half height, relief, almond
    colours: tuple[int, ...]  # inside each ring
    lid: float  # the share of each ring's upper half that shows


@dataclass(frozen=True)
class Recipe:
    colours: tuple[Colour, ...]
    joints: dict[str, Joint]
    parts: dict[str, Part]
    locks: tuple[Locks, ...]
    lines: tuple[Line, ...]
    patches: tuple[Patch, ...]
    mouth: Mouth | None


def load_recipe(species: Species) -> Recipe:
    data = tomllib.loads((FOLDER / species.name / "body.toml").read_text(encoding="utf-8"))
    reader = _Reader(data, species)
    return Recipe(
        colours=tuple(_colour(name, *row) for name, row in data["colours"].items()),
        joints={bone: _joint(row) for bone, row in data["joints"].items()},
        parts={name: reader.part(row) for name, row in data["parts"].items()},
        locks=tuple(map(reader.locks, data.get("locks", ()))),
        lines=tuple(map(reader.line, data.get("lines", ()))),
        patches=tuple(map(reader.patch, data.get("patches", ()))),
        mouth=read_mouth(data["mouth"], reader.colours) if "mouth" in data else None,
    )


def _colour(name: str, srgb_hex: str, roughness: float) -> Colour:
    srgb = (byte / 255 for byte in bytes.fromhex(srgb_hex.removeprefix("#")))
    linear = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in srgb)
    return Colour(name, tuple(linear), roughness)


def _joint(row: Row | list[float] | float) -> Joint:
    if isinstance(row, dict):
        return Joint(Blend(*row["front"]), Blend(*row["back"]), row["depth"])
    blend = Blend(*np.atleast_1d(row))
    return Joint(blend, blend)


def _sinew(row: Row) -> Sinew:
    return Sinew(np.array(row["ends"], float), tuple(row["bones"]), row["hold"])


class _Reader:
    """Turns rows into records, looking up the colours, chains and frames that they name."""

    def __init__(self, data: Row, species: Species) -> None:
        self.bones = {bone.name: bone for bone in species.bones}
        self.colours = {name: index for index, name in enumerate(data["colours"])}
        self.chains = data["chains"]
        self.frames = {"world": WORLD}
        for name, row in data.get("frames", {}).items():
            self.frames[name] = self.frame(row)

    def frame(self, row: Row) -> Frame:
        parent = self.frames[row.get("frame", "world")]
        return parent.child(row.get("at", ZERO), row.get("turn", ZERO))

    def shape(self, row: Row) -> Shape:
        solid: Blob | Rod | Loft
        bones = self.chains.get(row["bones"], [row["bones"]]) if "bones" in row else ()
        frame = self.frame(row)
        if "digit" in row:
            solid, frame = self.digit(bones[1:], row["digit"]), WORLD
        elif "blob" in row:
            solid = Blob(tuple(row["blob"]))
        elif "rod" in row:
            path = np.array(row["rod"], float)
            solid = Rod(resample(path, 3 * len(path)) if row.get("curved") else path)
        else:
            sections = sorted([*section, 0.0, 0.0][:6] for section in row["loft"])
            axis = {"y": 1, "z": 2}[row["along"]]
            solid = Loft(axis, np.array(sections), tuple(row["ends"]), row.get("square", 0.0))
        blend_m, carve = row.get("blend", 0.002), row.get("carve", False)
        return Shape(solid, frame, blend_m, carve, tuple(bones), row.get("firm", 0.0))

    def digit(self, bones: Sequence[str], radii_m: Sequence[float]) -> Rod:
        """A rod through the bones' joints, whose round end stops at the last one's tail."""
        last = self.bones[bones[-1]]
        tip = last.tail_m - radii_m[-1] * unit(np.subtract(last.tail_m, last.head_m))
        return Rod(np.column_stack([[*(self.bones[b].head_m for b in bones), tip], radii_m]))

    def shapes(self, rows: Iterable[Row]) -> tuple[Shape, ...]:
        """A row whose `at` lists several places gives a shape at each."""
        return tuple(
            self.shape(row | {"at": at})
            for row in rows
            for at in np.atleast_2d(row.get("at", ZERO))
        )

    def part(self, row: Row) -> Part:
        shared = {key: row[key] for key in ("bones", "frame") if key in row}
        paints = (
            Paint(self.colours[p["colour"]], self.shapes(shared | s for s in p["shapes"]))
            for p in row.get("paints", ())
        )
        fine = row.get("detail")
        return Part(
            shapes=self.shapes(shared | shape for shape in row["shapes"]),
            colour=self.colours[row["colour"]],
            paints=tuple(paints),
            sinews=tuple(map(_sinew, row.get("sinews", ()))),
            cell_m=row["cell"],
            edge_m=row["edge"],
            turn_deg=row.get("edge_turn", 35.0),
            detail=fine and Detail(self.shapes(shared | s for s in fine["shapes"]), fine["edge"]),
            soften_m=row.get("soften", 0.02),
            smoothing=row.get("smoothing", 6),
            over=row.get("over"),
        )

    def locks(self, row: Row) -> Locks:
        return Locks(
            part=row["on"],
            colours=tuple(self.colours[name] for name in row["colours"]),
            count=row["count"],
            line_m=np.array(row["line"], float) if "line" in row else None,
            region=self.shapes(row.get("region", ())),
            comb=np.array(row["comb"], float),
            parted=row.get("parted", False),
            fan_from_m=np.array(row["fan_from"], float) if "fan_from" in row else None,
            length_m=tuple(row["length"]),
            width_m=row["width"],
            thickness_m=row["thickness"],
            lift_m=row.get("lift", 0.0),
            cling=row.get("cling", 1.0),
            stray=row.get("stray", 0.1),
            curl=row.get("curl", 0.3),
        )

    def line(self, row: Row) -> Line:
        path = np.array(row["path"], float)
        path[:, :3] = self.frame(row).to_world(path[:, :3])
        return Line(row["on"], self.colours[row["colour"]], path)

    def patch(self, row: Row) -> Patch:
        rings = np.array([[*ring[1:], 0.0][:4] for ring in row["rings"]])
        colours = tuple(self.colours[ring[0]] for ring in row["rings"])
        return Patch(row["on"], self.frame(row), rings, colours, row.get("lid", 1.0))
