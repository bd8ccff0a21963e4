"""Time `footfall render` against Blender's own render of the baked file, plus generation.

Each is a process of its own, and the best of three. Exits 1 if the ratio misses its limit.
"""

from __future__ import annotations

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np
from direct_gait import seconds
from limits import Row, exit_status

from footfall import api

FRAMES, REPEATS, MOST = 100, 3, 1.1
PATH = [[0, 0], [0, -8], [4, -14]]
SHOT = f"""version = 1
frames = [1, {FRAMES}]
character = [{{ species = "lion", gait = "trot", speed = 3.0, path = {PATH} }}]
render.size = [640, 360]
"""
OWN_RENDER = """import sys, bpy
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
bpy.ops.render.render(animation=True)
"""


def python(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


def generate() -> None:
    api.generate_gait(api.add_character("lion"), "trot", speed=3, path=PATH, frames=(1, FRAMES))


def one_round(folder: Path) -> tuple[float, float, float, float]:
    shutil.rmtree(folder / "out", ignore_errors=True)
    ours_s = seconds(python, "-m", "footfall", "render", folder / "shot.toml")
    again_s = seconds(python, "-m", "footfall", "render", folder / "shot.toml")
    own_s = seconds(python, "-c", OWN_RENDER, folder / "out" / "shot_baked.blend")
    bpy.ops.wm.read_factory_settings(use_empty=True)
    return ours_s, again_s, own_s, seconds(generate)


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "shot.toml").write_text(SHOT, "utf-8")
        rounds = [one_round(Path(folder)) for _ in range(REPEATS)]
    ours_s, again_s, own_s, generate_s = np.min(rounds, axis=0)
    print(f"\nBlender {bpy.app.version_string}, {FRAMES} frames of a lion in Workbench")
    print(
        f"footfall render {ours_s:.1f} s, Blender's own {own_s:.1f} s, generation {generate_s:.2f} s"
    )
    return exit_status(
        (
            Row("footfall render / (own render + generation)", ours_s / (own_s + generate_s), MOST),
            Row("A second run, with nothing to do / the first", again_s / ours_s),
        )
    )


if __name__ == "__main__":
    sys.exit(main())
