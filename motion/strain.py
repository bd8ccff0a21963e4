"""Warnings for a performance that asks more of the legs than they have."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from ..errors import Notice
from ..rigs.arrays import Floats
from ..rigs.clip import Clip
from ..rigs.rig import Rig
from ..rigs.rotations import inverse, multiply

# A miss under this share of the body's height cannot be seen.
UNSEEN_MISS = 0.002
# The hip, shoulder and foot joints go where the ground puts them; a little past a limit is give.
GIVE_RAD = np.radians(10)


def strain_notices(
    rig: Rig, clip: Clip, miss_m: Mapping[str, Floats], frames: Floats
) -> tuple[Notice, ...]:
    """`frames` (samples,) numbers the clip's samples."""
    advice = "Lower the stride length, bounce, crouch or speed."
    notices = []
    leg = max(miss_m, key=lambda leg: miss_m[leg].max())
    if miss_m[leg].max() > UNSEEN_MISS * rig.height_m:
        frame = round(frames[miss_m[leg].argmax()])
        message = f"Foot {leg} misses its print by {1000 * miss_m[leg].max():.0f} mm"
        notices.append(Notice("out_of_reach", frame, f"{message} at frame {frame}. {advice}"))

    bones = [bone for bones in rig.map.legs.values() for bone in bones]
    excess = beyond_limits_rad(rig, clip, bones)
    if excess.max() > GIVE_RAD:
        sample, bone = np.unravel_index(excess.argmax(), excess.shape)
        frame = round(frames[sample])
        message = f"'{bones[bone]}' bends {np.degrees(excess.max()):.0f} degrees past its limit"
        notices.append(Notice("joint_limit", frame, f"{message} at frame {frame}. {advice}"))
    return tuple(notices)


def beyond_limits_rad(rig: Rig, clip: Clip, bones: list[str]) -> Floats:
    """How far each bone is outside its limits (samples, bones); negative inside them."""
    indices = [rig.skeleton.index(bone) for bone in bones]
    parents = [rig.skeleton.parents[bone] for bone in indices]
    local = multiply(inverse(clip.turns[:, parents]), clip.turns[:, indices])
    angles = 2 * np.arctan(local[..., 1] / local[..., 0])
    low, high = rig.skeleton.limits_rad[indices].T
    return np.maximum(low - angles, angles - high)
