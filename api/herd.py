"""Herds: every animal is solved on the leader's rig, and only then are the copies made."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

import bpy
import numpy as np
from mathutils import Matrix

from ..errors import FootfallError, Notice, brief, did_you_mean
from ..motion.controls import RANGES, require_number, require_whole
from ..motion.herding.crowding import crowding
from ..motion.herding.herd import (
    LAYOUT,
    MOST_ANIMALS,
    WIDEST_M,
    Herd,
    Layout,
    plan_herd,
    require_modest,
)
from ..progress import Work, finish, stage
from ..scene import herds
from ..scene.armature import MappedArmature, read_armature, require_armature
from ..scene.family import Pattern
from ..scene.footprints import refresh_footprints
from ..scene.frames import require_range
from ..scene.guards import interference, require_animatable
from ..scene.guide_reading import Setting
from ..scene.nla import require_assignable
from ..scene.ownership import deliver
from ..scene.preset_format import MAX_SEED
from ..scene.units import frames_per_second
from .direction import Request, direct
from .performance import Output, Performance, perform

NOT_FOR_A_HERD = ("loop", "in_place", "only_frames")
MOTION = (
    *(field.name for field in fields(Request) if field.name not in ("loop", "controls")),
    *RANGES,
    *("frames", "keys_per_frame", "clean_error_m"),
)


@dataclass(frozen=True)
class HerdResult:
    action: bpy.types.Action  # of the armature that was given
    warnings: tuple[Notice, ...]
    animals: Mapping[int, bpy.types.Object]  # by number; 1 is the leader
    collection: bpy.types.Collection  # of the followers
    width_m: float
    spacing_m: float


class Drove(NamedTuple):
    """A herd that is planned, and from which any animal can be solved."""

    leader: bpy.types.Object
    mapped: MappedArmature
    herd: Herd
    keywords: dict[str, Any]
    output: Output
    warnings: tuple[Notice, ...]


class Solved(NamedTuple):
    number: int
    seed: int
    move: Matrix  # in the world, from the leader's object to this one's
    performance: Performance


def generate_herd(
    armature: bpy.types.Object,
    count: int,
    *,
    width_m: float | None = None,
    spacing_m: float | None = None,
    variety: float = 0.5,
    seeds: Mapping[int, int] | None = None,
    leave_out: Iterable[int] | None = None,
    **motion: Any,
) -> HerdResult:
    """Lead a herd of copies with this armature. `motion` is for `generate_gait`: docs/api.md."""
    layout = {"width_m": width_m, "spacing_m": spacing_m, "variety": variety}
    steps = generate_herd_steps(
        armature, count=count, seeds=seeds, leave_out=leave_out, **layout, **motion
    )
    return finish(steps)


def reseed_animal(armature: bpy.types.Object, seed: int | None = None) -> HerdResult:
    """Give one animal of a herd another size, phase and style. None is the seed after its own."""
    return finish(reseed_animal_steps(armature, seed))


def generate_herd_steps(
    armature: bpy.types.Object, *, seeds: Any = None, leave_out: Any = None, **keywords: Any
) -> Work[HerdResult]:
    """`generate_herd`, yielding its progress. Nothing is written until after the last yield."""
    member = herds.member_of(require_armature(armature))
    if member and member.leader != armature:
        raise FootfallError(
            f"'{armature.name}' is in the herd of '{member.leader.name}'. Generate it from there."
        )
    drove = yield from stage(plan_drove(armature, keywords), 0, 0.01)
    cast = _cast(armature, drove.keywords["count"], seeds, leave_out)
    solved = []
    for index, (number, seed) in enumerate(cast.items()):
        span = (0.01 + 0.99 * done / len(cast) for done in (index, index + 1))
        solved.append((yield from stage(solve(drove, number, seed), *span)))
    warnings = drove.warnings + crowding(drove.herd, cast)

    present = herds.animals_of(require_armature(armature))
    result = _deliver(drove, solved, warnings)
    herds.remove_animals([obj for number, obj in present.items() if number not in cast])
    return replace(result, animals=herds.animals_of(armature))


def reseed_animal_steps(armature: bpy.types.Object, seed: int | None = None) -> Work[HerdResult]:
    member = herds.member_of(require_armature(armature))
    keywords = herds.read_herd(member.leader) if member else {}
    if member is None or not keywords:
        raise FootfallError(
            f"'{armature.name}' is not in a herd, or its leader or its collection was deleted. "
            "Use Generate Herd first."
        )
    if herds.animals_of(member.leader)[member.number] != armature:
        raise FootfallError(f"'{armature.name}' is a duplicate, and has no place in the herd.")
    seed = require_whole(
        "seed", (member.seed + 1) % MAX_SEED if seed is None else seed, 0, MAX_SEED
    )
    drove = yield from stage(plan_drove(member.leader, keywords), 0, 0.3)
    solved = yield from stage(solve(drove, member.number, seed), 0.3, 1)
    return _deliver(drove, [solved], ())


def plan_drove(leader: bpy.types.Object, given: Mapping[str, Any]) -> Work[Drove]:
    require_animatable(leader)
    keywords = {key: herds.plain(value) for key, value in given.items()}
    layout = _layout(**{key: keywords.pop(key) for key in LAYOUT if key in keywords})
    _require_suited(keywords)
    scene, motion = bpy.context.scene, dict(keywords)
    asked = motion.pop("frames", None)
    first, last = require_range((scene.frame_start, scene.frame_end) if asked is None else asked)
    output = Output.of(motion.pop("keys_per_frame", 1), motion.pop("clean_error_m", None))
    require_modest(layout.count, output.keyed_times((first, last)))

    mapped = read_armature(leader)
    setting = Setting(leader, mapped, range(first, last + 1), frames_per_second(scene))
    direction, warnings = yield from direct(Request.of(**motion), setting)
    herd = plan_herd(mapped.rig, direction, layout)
    warnings += mapped.warnings + herd.notices + interference(leader, travels=True)
    keywords |= {**vars(layout), "frames": [first, last]}
    return Drove(leader, mapped, herd, keywords, output, warnings)


def _layout(count: Any, width_m: Any = None, spacing_m: Any = None, variety: Any = 0.5) -> Layout:
    return Layout(
        require_whole("count", count, 1, MOST_ANIMALS),
        None if width_m is None else require_number("width_m", width_m, 0, WIDEST_M),
        None if spacing_m is None else require_number("spacing_m", spacing_m, 0, WIDEST_M),
        require_number("variety", variety, 0, 1),
    )


def _require_suited(keywords: dict[str, Any]) -> None:
    for key in NOT_FOR_A_HERD:
        if keywords.pop(key, None):
            raise FootfallError(
                f"A herd travels, and is generated whole, so it cannot have {key}. Turn that off."
            )
    for key in keywords:
        if key not in MOTION:
            hint = did_you_mean(key, (*MOTION, *LAYOUT))
            raise FootfallError(f"A herd has no setting '{key}'.{hint}")


def _cast(leader: bpy.types.Object, count: int, seeds: Any, leave_out: Any) -> dict[int, int]:
    """The seed of each animal that there is to be. What is not given stays as in the scene."""
    if not isinstance(seeds, Mapping | None):
        raise FootfallError(f"seeds must be {{animal's number: seed}}, not {brief(seeds)}.")
    if not isinstance(gaps := herds.plain(leave_out), list | set | None):
        raise FootfallError(f"leave_out must be a list of animals' numbers, not {brief(gaps)}.")
    for number in gaps or ():
        require_whole("Each number in leave_out", number, 2, MOST_ANIMALS)
    for number, seed in (seeds or {}).items():
        require_whole("Each animal's number in seeds", number, 1, MOST_ANIMALS)
        require_whole(f"The seed of animal {number}", seed, 0, MAX_SEED)
    gaps = herds.gaps_of(leader) if gaps is None else gaps
    seeds = herds.seeds_of(leader) if seeds is None else seeds
    return {n: int(seeds.get(n, 0)) for n in range(1, count + 1) if n not in gaps}


def solve(drove: Drove, number: int, seed: int) -> Work[Solved]:
    """Keys are in the armature's own space, so the leader can stand in for a copy of any size."""
    animal, output = drove.herd.animal(number, seed), drove.output
    mapped = read_armature(drove.leader, size=animal.size) if animal.size != 1 else drove.mapped
    if output.clean_error_m:  # which is measured on the leader
        output = output._replace(clean_error_m=output.clean_error_m / max(animal.size, 1))
    frames = tuple(drove.keywords["frames"])
    try:
        performance = yield from perform(drove.leader, mapped, animal.direction, frames, output)
    except FootfallError as error:
        raise FootfallError(f"Animal {number} of the herd: {error}") from None
    placed = np.diag([*(animal.size,) * 3, 1])
    placed[:3, 3] = animal.origin_m
    from_world = drove.mapped.from_world
    move = np.linalg.inv(from_world) @ placed @ from_world
    return Solved(number, seed, Matrix(move.tolist()), performance)


def _deliver(drove: Drove, solved: list[Solved], warnings: tuple[Notice, ...]) -> HerdResult:
    # The file may have changed while the work was paused.
    leader = require_armature(drove.leader)
    animals, pattern, actions = herds.animals_of(leader), Pattern(leader), []
    for one in solved:
        require_assignable(animals.get(one.number, leader))
    collection = herds.store_herd(leader, drove.keywords)
    added = []
    for number, seed, move, made in solved:
        if number not in animals:
            animals[number], *parts = pattern.copy(f"{leader.name} {number:03}", collection)
            for part in parts:
                part[herds.PART_KEY] = True
            added += [animals[number], *parts]
        animal = animals[number]
        herds.enrol(animal, leader, number, seed)
        if animal != leader:
            animal.matrix_world = move @ pattern.world
        actions.append(deliver(animal, made.label, made.frames, made.fill, new_action=False))
        if animal == leader:
            first, last = made.frames
            refresh_footprints(leader, drove.mapped, made.record, first, made.fps, last)
    # A copy is selected if its original was.
    for obj in set(added).intersection(bpy.context.view_layer.objects.selected):
        obj.select_set(False)
    warnings += solved[0].performance.unkeyed + _gathered(solved, animals)
    herd = drove.herd
    return HerdResult(actions[0], warnings, animals, collection, herd.width_m, herd.spacing_m)


def _gathered(solved: list[Solved], animals: Mapping[int, bpy.types.Object]) -> tuple[Notice, ...]:
    """One warning of each kind, which says how many more animals have it."""
    kinds: dict[str, dict[int, Notice]] = {}
    for one in solved:
        for notice in one.performance.warnings:
            kinds.setdefault(notice.code, {}).setdefault(one.number, notice)
    gathered = []
    for notices in kinds.values():
        (number, notice), *others = notices.items()
        who = f"'{animals[number].name}'" + f" and {len(others)} more" * bool(others)
        gathered.append(replace(notice, message=f"{who}: {notice.message}"))
    return tuple(gathered)
