"""Write glTF: Blender's exporter writes the model, and the clips are added from their arrays.

That is exact in time at any frame rate, and many times quicker than having it sample them.
"""

from __future__ import annotations

import base64
import json
from collections.abc import Sequence
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix

from ...errors import Notice
from ...rigs.arrays import Floats
from ...rigs.rotations import IDENTITY, inverse, multiply, rotate
from ...rigs.skeleton import BonePose
from ..files import require_add_on
from ..glb import CHUNK_HEADER, Document, append_floats, edited
from .engines import Engine
from .model import model_of
from .motion import TO_Y_UP, GameSkeleton, Motion, relative
from .subject import Subject


def write(
    path: Path, subject: Subject, motions: Sequence[Motion], rate: float, engine: Engine
) -> tuple[Notice, ...]:
    require_add_on(".glb")
    binary_path = path.with_suffix(".glb")
    try:
        with model_of(subject, subject.skeleton, subject.armature.name, Matrix()) as model:
            bpy.ops.export_scene.gltf(
                filepath=str(binary_path),
                export_format="GLB",
                use_active_scene=True,
                export_animations=False,
                export_current_frame=True,
                export_all_influences=engine.influences is None,
                export_influence_nb=engine.influences or 4,
            )
            mesh_names = {original: obj.name for original, obj in model.meshes.items()}
            thing_names = {obj.name: index for index, obj in model.things}
        with edited(binary_path) as (document, binary):
            clips = _Clips(document, binary, subject.skeleton, mesh_names, thing_names)
            document["animations"] = [clips.add(motion, rate) for motion in motions]
        if path != binary_path:
            data = base64.b64encode(binary[CHUNK_HEADER.size :]).decode()
            document["buffers"][0]["uri"] = f"data:application/octet-stream;base64,{data}"
            path.write_text(json.dumps(document, indent=1), encoding="utf-8")
    finally:
        if path != binary_path:
            binary_path.unlink(missing_ok=True)
    return model.warnings


class _Clips:
    def __init__(
        self,
        document: Document,
        binary: bytearray,
        skeleton: GameSkeleton,
        mesh_names: dict[str, str],
        thing_names: dict[str, int],
    ) -> None:
        self.document, self.binary, self.skeleton = document, binary, skeleton
        nodes = document["nodes"]
        joints = {nodes[node]["name"]: node for node in document["skins"][0]["joints"]}
        self.joints = [joints[name] for name in skeleton.names]
        morphing = {
            node["name"]: (index, document["meshes"][node["mesh"]]["extras"]["targetNames"])
            for index, node in enumerate(nodes)
            if "mesh" in node and "weights" in document["meshes"][node["mesh"]]
        }
        self.morphing = {
            original: morphing[name] for original, name in mesh_names.items() if name in morphing
        }
        self.things = {
            index: thing_names[node["name"]]
            for index, node in enumerate(nodes)
            if "mesh" in node and node["name"] in thing_names
        }
        # Each joint's axes as the exporter left them, in our space. Row -1 is the root's parent.
        self.axes = np.tile(inverse(TO_Y_UP), (len(self.joints) + 1, 1))
        for bone, node in enumerate(self.joints):
            own = np.roll(nodes[node].get("rotation", np.roll(IDENTITY, -1)), 1)
            self.axes[bone] = multiply(self.axes[skeleton.parents[bone]], own / np.linalg.norm(own))

    def add(self, motion: Motion, rate: float) -> Document:
        turns, offsets_m = relative(self.skeleton, motion)
        to_parent = inverse(self.axes[list(self.skeleton.parents)])
        rotations = np.roll(multiply(to_parent, turns, self.axes[:-1]), -1, axis=-1)
        translations = rotate(to_parent, offsets_m)
        tracks = [
            (node, path, values[:, bone], kind)
            for bone, node in enumerate(self.joints)
            for path, values, kind in (
                ("translation", translations, "VEC3"),
                ("rotation", rotations, "VEC4"),
            )
        ]
        tracks += self._thing_tracks(motion.things) if motion.things else []
        for name, shapes in motion.shapes.items():
            node, targets = self.morphing.get(name, (0, []))
            if targets:
                weights = np.column_stack([shapes[target] for target in targets])
                tracks.append((node, "weights", weights, "SCALAR"))

        times_s = np.arange(len(turns)) / rate
        ends = np.unique([0, len(turns) - 1])
        every, at_ends = self._times(times_s), self._times(times_s[ends])
        samplers, channels = list[Document](), list[Document]()
        for node, path, values, kind in tracks:
            # A still channel is keyed too, so that no other clip's pose shows through.
            moves = np.ptp(values, axis=0).max() > 1e-6
            output = append_floats(
                self.document, self.binary, values if moves else values[ends], kind
            )
            channels.append({"sampler": len(samplers), "target": {"node": node, "path": path}})
            samplers.append({"input": every if moves else at_ends, "output": output})
        return {"name": motion.name, "samplers": samplers, "channels": channels}

    def _thing_tracks(self, things: BonePose) -> list[tuple[int, str, Floats, str]]:
        """Each node also takes its first pose as its own."""
        turns = np.roll(multiply(TO_Y_UP, things.turn, inverse(TO_Y_UP)), -1, axis=-1)
        places_m, tracks = rotate(TO_Y_UP, things.head_m), []
        for node, thing in self.things.items():
            for path, values, kind in (
                ("translation", places_m, "VEC3"),
                ("rotation", turns, "VEC4"),
            ):
                self.document["nodes"][node][path] = values[0, thing].tolist()
                tracks.append((node, path, values[:, thing], kind))
        return tracks

    def _times(self, times_s: Floats) -> int:
        index = append_floats(self.document, self.binary, times_s, "SCALAR")
        self.document["accessors"][index].update(min=[0.0], max=[float(np.float32(times_s[-1]))])
        return index
