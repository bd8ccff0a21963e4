"""Time `footfall render` against Blender's own render of the baked file, plus generation.

Each of the three is a process of its own, run in turn. Exits 1 if the ratio misses its limit.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np
from direct_gait import seconds
from limits import Row, exit_status

FRAMES, REPEATS, MOST = 100, 5, 1.1
PATH = [[0, 0], [0, -8], [4, -14]]
SHOT = f"""version = 1
frames = [1, {FRAMES}]
character = [{{ species = "lion", gait = "trot", speed = 3.0, path = {PATH} }}]
render.size = [640, 360]
"""
GENERATION = f"""import bpy
from footfall import api
api.generate_gait(api.add_character("lion"), "trot", speed=3, path={PATH}, frames=(1, {FRAMES}))
bpy.ops.wm.save_as_mainfile(filepath="generated.blend")
"""
OWN_RENDER = """import bpy
bpy.ops.wm.open_mainfile(filepath="out/shot_baked.blend")
bpy.ops.render.render(animation=True)
"""


def one_round(folder: Path) -> list[float]:
    # With compiled bytecode, as an installed package has.
    variables = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder)}
    variables["PWD"] = str(folder)  # which Blender 4.5 trusts over the real working folder
    options = {"cwd": folder, "env": variables, "check": True, "capture_output": True}
    ours = ("-m", "footfall", "render", "shot.toml")
    shutil.rmtree(folder / "out", ignore_errors=True)
    commands = (ours, ours, ("-c", OWN_RENDER), ("-c", GENERATION))
    return [seconds(subprocess.run, [sys.executable, *words], **options) for words in commands]


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "shot.toml").write_text(SHOT, "utf-8")
        _warm_up, *rounds = (one_round(Path(folder)) for _ in range(REPEATS + 1))
    ours_s, again_s, own_s, generation_s = np.transpose(rounds)
    ratios = ours_s / (own_s + generation_s)
    print(f"\nBlender {bpy.app.version_string}, {FRAMES} frames of a lion in Workbench")
    for name, times_s in (
        ("footfall render", ours_s),
        ("own", own_s),
        ("generation", generation_s),
    ):
        print(f"{name}: {times_s.round(1)} s")
    return exit_status(
        (
            Row("footfall render / (own render + generation), median", np.median(ratios), MOST),
            Row("A second run, with nothing to do / the first", np.median(again_s / ours_s)),
        )
    )


if __name__ == "__main__":
    sys.exit(main())
