from __future__ import annotations

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from footfall.batch.cli import main


@pytest.fixture
def run(tmp_path: Path, monkeypatch: pytest.MonkeyPatch, capfd: pytest.CaptureFixture):
    """Run a command in a scratch folder: its status, standard output and standard error."""
    monkeypatch.chdir(tmp_path)

    def run(line: str, *more: object) -> tuple[int, str, str]:
        capfd.readouterr()
        return (main([*line.split(), *map(str, more)]), *capfd.readouterr())

    return run


@pytest.fixture
def shot(tmp_path: Path):
    """Write a small shot file. Each argument is the text of that part of it."""

    def write(name="shot", top="frames = [1, 3]", character='species = "human"', render=""):
        render += "\nsize = [64, 36]" * ("size" not in render)
        cast = f"[[character]]\n{character}" * bool(character)
        path = tmp_path / f"{name}.toml"
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"version = 1\n{top}\n{cast}\n[render]\n{render}\n", "utf-8")
        return path

    return write


@pytest.fixture
def render(run):
    """`footfall render --json`: its status, its shots' reports and standard error."""

    def render(*arguments):
        status, out, err = run("render --json", *arguments)
        return status, json.loads(out)["shots"], err

    return render


@pytest.fixture(scope="session")
def pixels():
    import bpy
    import numpy as np

    def read(path):
        image = bpy.data.images.load(str(path))
        found = np.array(image.pixels[:]).reshape(image.size[1], image.size[0], 4)
        bpy.data.images.remove(image)
        return found

    return read


@pytest.fixture(scope="session")
def until():
    """Wait for something that another process brings about, and return it."""

    def wait(condition):
        deadline = time.monotonic() + 180
        while not (found := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.005)
        return found

    return wait


@pytest.fixture
def start(tmp_path: Path):
    """Start a module of this Python in the scratch folder. What is left running is killed."""
    started = []

    def start(*arguments):
        with (tmp_path / f"log{len(started)}").open("wb") as log:
            command = [sys.executable, "-m", *map(str, arguments)]
            scratch = os.environ | {"TMPDIR": str(tmp_path)}
            started.append(
                subprocess.Popen(
                    command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=log, env=scratch
                )
            )
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()
