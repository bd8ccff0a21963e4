"""Let Blender pose a temporary copy of an object, constraints and drivers included.

The copy has a scene of its own, so no skin is deformed and the animator's playhead does not move.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

import bpy
import numpy as np

from ..errors import FootfallError
from ..ga.contacts import Contacts, by_foot, find_contacts
from ..ga.series import starts
from ..progress import Work, stage
from ..rigs.arrays import Bools, Floats, Ints
from .landmarks import find_landmarks
from .object_copy import copied
from .tracks import Track
from .units import frames_per_second, metres_per_unit

SAMPLES_AT_ONCE = 64
PROBES = 6  # poses in which each curve's leverage is measured
NO_LEVERAGE = 3e-6  # of the largest coordinate: a smaller movement is rounding


@contextmanager
def stand_in(
    obj: bpy.types.Object, action: bpy.types.Action, slot: bpy.types.ActionSlot
) -> Iterator[StandIn]:
    if obj.type == "ARMATURE" and obj.data.pose_position == "REST":
        raise FootfallError(f"'{obj.name}' is in Rest Position. Choose Pose Position.")
    if obj.type == "ARMATURE" and obj.data.is_editmode:
        raise FootfallError(f"'{obj.name}' is in Edit Mode, which hides its pose. Leave it first.")
    with ExitStack() as temporary:
        scene = bpy.data.scenes.new("Footfall")
        temporary.callback(bpy.data.scenes.remove, scene)
        copy = temporary.enter_context(copied(obj))
        scene.render.fps = bpy.context.scene.render.fps
        scene.render.fps_base = bpy.context.scene.render.fps_base
        scene.collection.objects.link(copy)
        copy.hide_viewport = False
        copy.modifiers.clear()
        animation = copy.animation_data or copy.animation_data_create()
        animation.action, animation.action_slot, animation.action_influence = action, slot, 1
        if any(track.is_solo for track in animation.nla_tracks):
            animation.use_nla = False
        yield StandIn(obj, copy, scene)


class StandIn:
    """`watch` records the motion as it is; the other methods compare with that."""

    def __init__(
        self, obj: bpy.types.Object, copy: bpy.types.Object, scene: bpy.types.Scene
    ) -> None:
        self._name, self._copy, self._scene = obj.name, copy, scene
        self._marks, self._metres = find_landmarks(obj), metres_per_unit(bpy.context.scene)
        self._firsts = starts(self._marks.counts)
        self._frames: Floats = np.empty(0)
        self._watched: Floats = np.empty(0)

    def watch(self, frames: Floats) -> Work[None]:
        self._frames = frames
        self._watched = np.empty((len(frames), len(self._marks.points), 3))
        for block in self._blocks(len(frames)):
            self._watched[block] = self._points(frames[block])
            yield block.start / len(frames)

    def strays_m(self, samples: Ints) -> Work[Floats]:
        """How far each bone is now (samples, bones) from where it was."""
        strays = np.empty((len(samples), len(self._firsts)))
        for block in self._blocks(len(samples)):
            strays[block] = self._moved(samples[block])
            yield block.start / len(strays)
        return strays

    def leverage_m(self, tracks: Sequence[Track], nudges: Sequence[float]) -> Work[Floats]:
        """How far a unit of each track moves each bone (tracks, bones), at most, in a few poses."""
        count, moved = len(self._frames), np.zeros((len(tracks), len(self._firsts)))
        probes = min(PROBES, count)
        apart = count // probes  # so many tracks can be nudged at once, each at its own samples
        for first in range(0, len(tracks), apart):
            batch = range(first, min(first + apart, len(tracks)))
            samples = np.arange(len(batch))[:, None] + apart * np.arange(probes)
            work = self._nudged([(tracks[i], nudges[i]) for i in batch], samples)
            moved[batch] = yield from stage(work, first / len(tracks), batch.stop / len(tracks))
        rounding = NO_LEVERAGE * np.abs(self._watched).max()
        return np.where(moved > rounding, moved, 0) / np.array(nudges)[:, None]

    def _nudged(self, nudges: list[tuple[Track, float]], samples: Ints) -> Work[Floats]:
        added, frames = [], self._frames
        halfway = np.r_[frames[0] - 1, (frames[1:] + frames[:-1]) / 2, frames[-1] + 1]
        for (track, nudge), own in zip(nudges, samples, strict=True):
            for at in own:
                bump = track.curve.modifiers.new("GENERATOR")
                bump.use_additive, bump.coefficients = True, (nudge, 0)
                bump.use_restricted_range = True
                bump.frame_start, bump.frame_end = halfway[at], halfway[at + 1]
                bump.frame_start = halfway[at]  # each end is clamped to the other
                added.append((track.curve, bump))
        self._copy.animation_data.action.update_tag()
        moved = []
        for own in samples:
            moved.append(self._moved(own).max(axis=0))
            yield len(moved) / len(samples)
        for curve, bump in added:
            curve.modifiers.remove(bump)
        return np.array(moved)

    @property
    def height_m(self) -> float:
        return float(np.ptp(self._watched[..., 2], axis=1).max())

    def planted(self) -> Bools:
        """Which bones are at rest on something (samples, bones)."""
        return self._contacts().resting

    def feet_down(self) -> Bools:
        """(samples, feet)"""
        return by_foot(self._contacts().feet_down, self._marks.parents)

    def _contacts(self) -> Contacts:
        marks, seconds = self._marks, self._frames / frames_per_second(self._scene)
        masks = np.zeros((2, len(seconds), len(marks.counts)), bool)
        if (body := marks.is_body).any():
            points, firsts = self._watched[:, body.repeat(marks.counts)], starts(marks.counts[body])
            masks[..., body] = find_contacts(points, firsts, seconds, self.height_m)
        return Contacts(*masks)

    def _blocks(self, count: int) -> Iterator[slice]:
        self._copy.animation_data.action.update_tag()
        firsts = range(0, count, SAMPLES_AT_ONCE)
        return (slice(first, first + SAMPLES_AT_ONCE) for first in firsts)

    def _moved(self, samples: Ints) -> Floats:
        moves = self._points(self._frames[samples]) - self._watched[samples]
        return np.maximum.reduceat(np.linalg.norm(moves, axis=-1), self._firsts, axis=1)

    def _points(self, frames: Floats) -> Floats:
        """The landmarks (frames, points, 3) in the world, in metres."""
        marks = self._marks
        matrices = np.array([self._matrices(frame) for frame in frames.tolist()])
        if not (finite := np.isfinite(matrices).all(axis=(1, 2, 3))).all():
            raise FootfallError(
                f"The pose of '{self._name}' is not a number at frame {frames[~finite][0]:g}. "
                "Delete or correct the keys there, or bound the angle instead."
            )
        matrices = matrices[:, :, :3].repeat(marks.counts, axis=1)
        turned = np.einsum("fpij,pj->fpi", matrices[..., :3], marks.points)
        return (turned + matrices[..., 3]) * self._metres

    def _matrices(self, frame: float) -> Floats:
        self._scene.frame_set(int(frame // 1), subframe=frame % 1)
        posed = self._copy.evaluated_get(self._scene.view_layers[0].depsgraph)
        to_world = np.array(posed.matrix_world)
        if not len(self._marks.bones):
            return to_world[None]
        flat = np.empty(16 * len(posed.pose.bones), np.float32)
        posed.pose.bones.foreach_get("matrix", flat)
        # foreach_get gives each matrix column by column.
        return to_world @ flat.reshape(-1, 4, 4)[self._marks.bones].swapaxes(1, 2)
