"""Put a baked motion's travel and heading on its root."""

from __future__ import annotations

import numpy as np

from ...motion import root_motion
from ...motion.root_motion import Shift
from ...rigs.rotations import Z, about
from ...rigs.skeleton import BonePose
from .baking import Baked
from .motion import FIXED_M, Motion
from .subject import Subject

# As a share of the body's size: feet that come no nearer the floor than this walk on another.
ANOTHER_FLOOR = 0.1


def find_root(subject: Subject, baked: Baked, rate: float) -> tuple[Shift, bool]:
    """The root's way, and whether the motion is a loop."""
    skeleton, size_m, body = subject.skeleton, subject.size_m, subject.trunk[0]
    # The root and the carriers are left out: they may well stay behind.
    riding = [i for i, name in enumerate(skeleton.names) if i and name not in subject.carriers]
    riding = [body, *riding]
    pose = BonePose(baked.pose.turn[:, riding], baked.pose.head_m[:, riding])
    loops = root_motion.repeats(pose, 0, size_m)
    for shift in baked.carriers:
        if not root_motion.is_still(shift, size_m):
            return shift, loops
    trunk = BonePose(baked.pose.turn[:, subject.trunk], baked.pose.head_m[:, subject.trunk])
    to_root_m, still = skeleton.heads_m[0] - skeleton.heads_m[body], baked.carriers[-1]
    # A BVH skeleton rests with its hips on the ground that its feet then walk on.
    rest_m = skeleton.heads_m[riding, 2].min() - skeleton.heads_m[0, 2]
    rise_m = (pose.head_m[..., 2].min(axis=1) - still.place_m[:, 2]).min() - rest_m
    if rise_m > ANOTHER_FLOOR * size_m:
        still = Shift(still.place_m + rise_m * Z, still.heading_rad)
    return root_motion.under_body(trunk, to_root_m, still, size_m, rate, loops=loops), loops


def rooted(
    subject: Subject,
    baked: Baked,
    root: Shift,
    name: str,
    *,
    loops: bool,
    in_place: bool,
    from_rest: bool,
) -> Motion:
    """With `from_rest`, the root sets out from its place in the bind pose."""
    skeleton, pose = subject.skeleton, BonePose(*map(np.array, baked.pose))
    pose.turn[:, 0], pose.head_m[:, 0] = about(Z, root.heading_rad), root.place_m
    # A weightless bone between the root and the body may not trail behind. The body's offset from
    # it would grow with every step, and no engine could repeat or blend that.
    between = [i for i, bone in enumerate(skeleton.names) if i and bone in subject.carriers]
    left = [i for i in between if np.ptp(pose.head_m[:, i], axis=0).max() < FIXED_M]
    if left and not root_motion.is_still(root, subject.size_m):
        first = BonePose(pose.turn[:1, left], pose.head_m[:1, left])
        start = Shift(root.place_m[:1], root.heading_rad[:1])
        pose.turn[:, left], pose.head_m[:, left] = root_motion.moved(first, start, root)
    things = baked.things
    if in_place or from_rest:
        held = slice(None) if in_place else slice(1)
        start = Shift(root.place_m[held].copy(), root.heading_rad[held])
        start.place_m[:, 2] = root.place_m[0, 2] if from_rest else skeleton.heads_m[0, 2]
        end = Shift(skeleton.heads_m[:1], np.zeros(1))
        pose = root_motion.moved(pose, start, end)
        things = root_motion.moved(things, start, end) if things else None
    return Motion(name, loops, pose.turn, pose.head_m, baked.shapes, things)
