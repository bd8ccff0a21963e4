"""The real Blender program with the zip installed, where there is one to be had."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

PROGRAM = os.environ.get("FOOTFALL_BLENDER") or shutil.which("blender")
BUILD = Path(__file__).parents[2] / "scripts" / "build_zip.py"


@pytest.mark.skipif(not PROGRAM, reason="needs `blender` on the path, or in FOOTFALL_BLENDER")
def test_the_program_renders_a_shot_as_the_pip_command_does(shot, render, pixels, tmp_path):
    def blender(*arguments):
        variables = os.environ | {"BLENDER_USER_RESOURCES": str(tmp_path / "profile")}
        command = [PROGRAM, "--background", "--command", *arguments]
        return subprocess.run(command, env=variables, capture_output=True, text=True, timeout=600)

    (tmp_path / "profile").mkdir()
    archive = subprocess.check_output([sys.executable, BUILD, tmp_path], text=True).strip()
    assert not blender("extension", "install-file", "-r", "user_default", "-e", archive).returncode

    cast = (
        'species = "lion"\ngait = "trot"\npath = [[0, 0], [0, -1], [4, -8]]\nclean_error_m = 0.002'
    )
    pip, program = (
        shot(f"{name}/shot", "frames = [1, 12]", cast, "size = [320, 180]") for name in "ab"
    )
    assert render(pip)[0] == 0
    done = blender("footfall", "render", program, "--jobs", "2")
    assert done.returncode == 0 and "12 frames rendered" in done.stdout, done.stderr
    for still in sorted(tmp_path.glob("a/out/*.png")):
        # The program may have another build of the graphics driver, which rounds edges otherwise.
        differences = np.abs(pixels(still) - pixels(tmp_path / "b/out" / still.name))
        assert differences.mean() < 0.5 / 255 and (differences > 0.1).mean() < 0.001

    refused = blender("footfall", "render", program, "--scheduler", "tcp://127.0.0.1:1")
    assert refused.returncode == 2 and '"farm" extra' in refused.stderr
