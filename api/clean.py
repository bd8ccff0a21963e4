"""Clean an action's curves: work on a copy, and assign it once it is whole."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any

import bpy

from ..errors import FootfallError, Notice, did_you_mean
from ..ga.settings import ANGLES_DEG, EFFORTS, MOST_DENOISE, WORLD_ERRORS_M, Settings
from ..motion.controls import require_number, require_whole
from ..progress import Work, finish, stage
from ..scene.actions import fcurves, keys_digest
from ..scene.draft import adopt, require_action, scratch
from ..scene.frames import MAX_FRAMES, require_range
from .cleaning import Figures, Plan, clean_in_place

Curves = Iterable[bpy.types.FCurve] | None


@dataclass(frozen=True, kw_only=True)
class CleanResult(Figures):
    action: bpy.types.Action
    original: bpy.types.Action  # the same as `action` if there was nothing to change


def clean_curves(
    obj: bpy.types.ID,
    *,
    max_angle_deg: float = 0.5,
    max_world_error_m: float | None = None,
    key_poses: int | None = None,
    denoise: float = 0.0,
    remove_spikes: bool = False,
    curves: Curves = None,
    frames: tuple[int, int] | None = None,
    effort: str = "thorough",
    crossover: float = Settings.crossover,
    mutation: float = Settings.mutation,
    elite: float = Settings.elite,
    seed: int = 0,
) -> CleanResult:
    """Give the object a copy of its action with far fewer keys. See docs/api.md."""
    return finish(clean_curves_steps(**locals()))


def clean_curves_steps(
    obj: bpy.types.ID, *, curves: Curves = None, **options: Any
) -> Work[CleanResult]:
    """`clean_curves`, yielding its progress. Nothing is assigned until after the last yield."""
    return (yield from clean_together([(obj, curves)], **options))[0]


def clean_together(
    jobs: Sequence[tuple[bpy.types.ID, Curves]], **options: Any
) -> Work[list[CleanResult]]:
    """Clean the curves of several owners, so that either all change or none does."""
    plan = _plan(**options)
    chosen = [_chosen(owner, curves, plan) for owner, curves in jobs]
    results = []
    with ExitStack() as drafts:
        for number, ((owner, _), channels) in enumerate(zip(jobs, chosen, strict=True)):
            original, slot = owner.animation_data.action, owner.animation_data.action_slot
            draft = drafts.enter_context(scratch(original.copy()))
            slot = draft.slots[slot.identifier]
            curves = [c for c in fcurves(draft, slot) if (c.data_path, c.array_index) in channels]
            before = list(map(keys_digest, curves))
            work = clean_in_place(owner, draft, slot, curves, plan)
            figures = yield from stage(work, number / len(jobs), (number + 1) / len(jobs))
            result = CleanResult(**vars(figures), action=draft, original=original)
            results.append(
                _unchanged(result) if before == list(map(keys_digest, curves)) else result
            )
        for (owner, _), result in zip(jobs, results, strict=True):
            if result.action != result.original:
                adopt(owner, result.action)
    return results


def summary(result: Figures) -> list[tuple[str, str]]:
    """The report's rows, for the panel and the terminal."""
    rows = [("Keys", f"{result.keys_before:,} to {result.keys_after:,}")]
    if result.pose_frames:
        rows.append(("Poses", str(len(result.pose_frames))))
    if result.world_error_m is not None:
        rows.append(("World error", f"{1000 * result.world_error_m:.2f} mm"))
    rows.append(("Angle error", f"{result.angle_error_deg:.2f}°"))
    rows.append(("Location error", f"{1000 * result.distance_error_m:.2f} mm"))
    if result.smoothed_deg:
        rows.append(("Smoothed first", f"by up to {result.smoothed_deg:.2f}°"))
        jitter = result.jitter_before_deg, result.jitter_after_deg
        rows.append(("Jitter", "{:.2f}° to {:.2f}°".format(*jitter)))
    return rows


def _plan(
    *,
    max_angle_deg: float = Plan.max_angle_deg,
    max_world_error_m: float | None = None,
    key_poses: int | None = None,
    denoise: float = 0.0,
    remove_spikes: bool = False,
    frames: tuple[int, int] | None = None,
    effort: str = "thorough",
    seed: int = 0,
    **shares: float,
) -> Plan:
    if not isinstance(effort, str) or effort not in EFFORTS:
        hint = did_you_mean(str(effort), EFFORTS)
        raise FootfallError(f"effort must be 'quick' or 'thorough', not {effort!r}.{hint}")
    shares = {name: require_number(name, share, 0, 1) for name, share in shares.items()}
    settings = Settings(
        EFFORTS[effort], seed=require_whole("seed", seed, -(2**63), 2**63), **shares
    )
    if (total := settings.crossover + settings.mutation + settings.elite) > 1 + 1e-6:
        raise FootfallError(
            f"crossover, mutation and elite are shares of one population, and add up to {total:g}. "
            "Lower them to 1 or less in all."
        )
    if max_world_error_m is not None:
        if key_poses is not None:
            raise FootfallError("key_poses is a budget instead of a bound. Drop max_world_error_m.")
        max_world_error_m = require_world_error("max_world_error_m", max_world_error_m)
    return Plan(
        max_angle_deg=require_number("max_angle_deg", max_angle_deg, *ANGLES_DEG),
        max_world_error_m=max_world_error_m,
        key_poses=None
        if key_poses is None
        else require_whole("key_poses", key_poses, 2, MAX_FRAMES),
        denoise=require_number("denoise", denoise, 0, MOST_DENOISE),
        remove_spikes=bool(remove_spikes),
        frames=None if frames is None else require_range(frames),
        settings=settings,
    )


def require_world_error(name: str, metres: Any) -> float:
    return require_number(name, metres, *WORLD_ERRORS_M)


def _chosen(owner: bpy.types.ID, curves: Curves, plan: Plan) -> set[tuple[str, int]]:
    """The channels to clean, by data path and index."""
    animation = require_action(owner)
    if plan.max_world_error_m and not isinstance(owner, bpy.types.Object):
        raise FootfallError(f"'{owner.name}' is not an object, so bound its channels instead.")
    own = set(fcurves(animation.action, animation.action_slot))
    try:
        chosen = own if curves is None else set(curves)
    except TypeError:
        raise FootfallError(f"curves must be a list of F-curves, not {curves!r}.") from None
    if not chosen:
        raise FootfallError("No curves are chosen. Select some, or clean them all.")
    if not chosen <= own:
        raise FootfallError(
            f"curves must all be F-curves that '{owner.name}' plays from '{animation.action.name}'."
        )
    first, last = animation.action.curve_frame_range
    if plan.frames and (plan.frames[1] < first or last < plan.frames[0]):
        raise FootfallError(
            "Frames {} to {} hold none of the keys, ".format(*plan.frames)
            + f"which run from {first:g} to {last:g} in '{animation.action.name}'."
        )
    return {(curve.data_path, curve.array_index) for curve in chosen}


def _unchanged(result: CleanResult) -> CleanResult:
    message = f"'{result.original.name}' has no keys to spare here, and is unchanged."
    warnings = (*result.warnings, Notice("unchanged", None, message))
    return replace(result, action=result.original, warnings=warnings)
