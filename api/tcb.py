"""Give keys a tension, continuity and bias."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import bpy
import numpy as np

from ..curves.tcb import CONVENTIONS, LIMIT
from ..errors import FootfallError, Notice, did_you_mean
from ..motion.controls import require_number
from ..rigs.arrays import Bools
from ..scene.actions import label
from ..scene.tcb_edit import Edit

PARAMETERS = ("tension", "continuity", "bias")


@dataclass(frozen=True)
class TcbResult:
    keys: int  # how many were set, those of sibling channels included
    custom_keys: int  # how many of them kept handles that their values only come near
    warnings: tuple[Notice, ...]


def set_tcb(
    fcurve: bpy.types.FCurve,
    tension: float = 0.0,
    continuity: float = 0.0,
    bias: float = 0.0,
    *,
    keys: Iterable[int] | None = None,
    convention: str = "kochanek",
    keep_shape: bool = False,
) -> TcbResult:
    """Make keys of the curve Kochanek-Bartels keys, in place. See docs/api.md."""
    values = require_values(tension, continuity, bias)
    if not isinstance(convention, str) or convention not in CONVENTIONS:
        hint = did_you_mean(str(convention), CONVENTIONS)
        raise FootfallError(f"convention must be 'kochanek' or 'fbx', not {convention!r}.{hint}")
    edit = Edit([(fcurve, _chosen(fcurve, keys))], replacing=not keep_shape)
    if keep_shape:
        edit.keep_shape(convention, values[2])
    else:
        edit.set(values, convention)
    return finished(edit)


def require_values(*values: float) -> list[float]:
    pairs = zip(PARAMETERS, values, strict=True)
    return [require_number(name, value, -LIMIT, LIMIT) for name, value in pairs]


def finished(edit: Edit) -> TcbResult:
    edit.write()
    return TcbResult(
        keys=sum(int(part.chosen.sum()) for part in edit.parts),
        custom_keys=sum(int(part.spline.marks.custom[part.chosen].sum()) for part in edit.parts),
        warnings=tuple(edit.warnings),
    )


def _chosen(curve: bpy.types.FCurve, keys: Iterable[int] | None) -> Bools:
    if not isinstance(curve, bpy.types.FCurve):
        raise FootfallError(f"set_tcb needs an F-curve, not {curve!r}.")
    count = len(curve.keyframe_points)
    if not count:
        raise FootfallError(f"{label(curve)} has no keys. Insert some first.")
    if keys is None:
        return np.ones(count, bool)
    indices = np.array(list(keys) if isinstance(keys, Iterable) else None)
    if indices.shape == (0,):
        raise FootfallError("keys is empty. Give the indices of some keys, or None for all.")
    if indices.ndim != 1 or indices.dtype.kind not in "iu":
        raise FootfallError(f"keys must be a list of key indices, such as [0, 2], not {keys!r}.")
    if len(outside := indices[(indices < -count) | (indices >= count)]):
        raise FootfallError(f"{label(curve)} has keys 0 to {count - 1}, and no key {outside[0]}.")
    chosen = np.zeros(count, bool)
    chosen[indices] = True
    return chosen
