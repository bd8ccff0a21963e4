"""Imports point down the layers, and the core knows nothing of Blender or of any species."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
BLENDER_LAYERS = ["panels", "operators", "batch", "api", "scene"]
CORE_LAYERS = ["tasks", "touch", "physics", "motion", "ga", "cpg", "curves", "rigs"]
LAYERS = [*BLENDER_LAYERS, *CORE_LAYERS, "errors"]


def imports(layer):
    """(file, top-level name, whether it is Footfall's own) for each import in the layer."""
    files = sorted((ROOT / layer).rglob("*.py"))
    assert files
    for file in files:
        package = file.relative_to(ROOT).parts[:-1]
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((file, alias.name.split(".")[0], False) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                base = package[: len(package) - node.level + 1] if node.level else ()
                for alias in node.names:
                    path = (*base, *filter(None, (node.module or "").split(".")), alias.name)
                    yield file, path[0], node.level > 0


@pytest.mark.parametrize("layer", [*BLENDER_LAYERS, *CORE_LAYERS])
def test_imports_are_relative_and_point_down(layer):
    for file, name, own in imports(layer):
        assert name != "footfall", f"{file} imports the package by name"
        if own and name in LAYERS:
            assert LAYERS.index(name) >= LAYERS.index(layer), f"{file} imports {name}"


@pytest.mark.parametrize("layer", CORE_LAYERS)
def test_the_core_does_not_import_blender(layer):
    assert not [file for file, name, _ in imports(layer) if name in ("bpy", "mathutils", "bmesh")]


@pytest.mark.parametrize("layer", [*BLENDER_LAYERS, *CORE_LAYERS])
def test_only_climbing_imports_mujoco(layer):
    users = [file for file, name, _ in imports(layer) if name == "mujoco"]
    assert not [file for file in users if not file.is_relative_to(ROOT / "physics" / "climbing")]


def test_registering_and_walking_do_not_load_mujoco():
    code = """
import sys, bpy, footfall
from footfall import api
from footfall.physics.climbing.engine import missing_engine

footfall.register()
try:
    api.generate_gait(api.add_character("human"), "walk", frames=(1, 10))
    missing_engine()
finally:
    footfall.unregister()
assert "mujoco" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True, timeout=300)


def test_a_shot_is_read_without_blender():
    code = "import sys, footfall.batch.shots.reading; sys.exit('bpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_solver_names_no_species():
    for file in (ROOT / "motion").rglob("*.py"):
        assert not re.search(r"\b(lion|horse|human)\b", file.read_text("utf-8"), re.I), file
