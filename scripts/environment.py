"""Run Python in an environment with Footfall and bpy, making the environment first if need be.

    python3 scripts/environment.py {auto,4.5,5.2} ARGUMENTS...

Each bpy is built for one Python, so this looks for that Python. It runs on any Python from 3.8.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from system_libraries import ensure_libraries

ROOT = Path(__file__).resolve().parents[1]
PYTHON_FOR_BLENDER = {"5.2": "3.13", "4.5": "3.11"}  # newest first


def output_of(*command: str | Path) -> str:
    """What a command prints, or nothing where it is missing or fails."""
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return ""


def candidates(version: str) -> Iterator[str]:
    name = f"python{version}"
    yield sys.executable
    for folder in os.get_exec_path():
        yield str(Path(folder, name))
    # A pyenv shim fails unless its version is the active one, so look behind the shims.
    pyenv = os.environ.get("PYENV_ROOT") or output_of("pyenv", "root") or Path.home() / ".pyenv"
    yield from map(str, sorted(Path(pyenv).glob(f"versions/{version}*/bin/{name}"), reverse=True))
    yield output_of("uv", "python", "find", "--system", version)
    yield str(ROOT / f".python-{version}" / "bin" / name)


def find_python(version: str) -> str | None:
    # Debian's Python cannot make an environment until python3-venv brings ensurepip.
    probe = "import ensurepip, sys; print('%d.%d' % sys.version_info[:2])"
    return next((p for p in candidates(version) if output_of(p, "-c", probe) == version), None)


def install_python(version: str) -> str | None:
    prefix = str(ROOT / f".python-{version}")
    for command in (
        ["uv", "python", "install", version],
        ["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", f"python={version}"],
    ):
        if shutil.which(command[0]):
            print(f"Installing Python {version} with {command[0]}", file=sys.stderr)
            subprocess.run(command, check=False)
            if python := find_python(version):
                return python
    return None


def environment(blender: str) -> Path:
    return ROOT / f".venv-{blender}"


def interpreter(blender: str) -> Path:
    return environment(blender) / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def create(choices: list[str]) -> str:
    """Make an empty environment for the first Blender version whose Python can be had."""
    for get_python in (find_python, install_python):
        for blender in choices:
            if python := get_python(PYTHON_FOR_BLENDER[blender]):
                subprocess.run([python, "-m", "venv", "--clear", environment(blender)], check=True)
                return blender
    needs = " or ".join(f"{PYTHON_FOR_BLENDER[b]} (for Blender {b})" for b in choices)
    sys.exit(
        f"Footfall needs Python {needs}, with its venv module. There is no bpy for Python 3.12.\n"
        "Install that Python, or install uv or micromamba and it will be fetched for you."
    )


def install(blender: str) -> None:
    """Install the checkout and its tools, unless they are there for this very pyproject.toml."""
    stamp = environment(blender) / "installed"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    if stamp.is_file() and stamp.read_text() == wanted:
        return
    print(f"Setting up {stamp.parent.name}; bpy is a 400 MB download at first", file=sys.stderr)
    pip = [str(interpreter(blender)), "-m", "pip", "install", "--quiet"]
    subprocess.run([*pip, f"bpy=={blender}.*", "--editable", f"{ROOT}[dev]"], check=True)
    stamp.write_text(wanted)


def main(blender: str = "", *arguments: str) -> None:
    if blender not in ("auto", *PYTHON_FOR_BLENDER):
        sys.exit(f"BLENDER must be one of: auto, {', '.join(PYTHON_FOR_BLENDER)}.")
    choices = [b for b in PYTHON_FOR_BLENDER if blender in ("auto", b)]
    ensure_libraries()
    try:
        blender = next((b for b in choices if interpreter(b).exists()), None) or create(choices)
        install(blender)
    except subprocess.CalledProcessError as error:
        sys.exit(f"Set-up stopped, because this failed: {' '.join(map(str, error.cmd))}")
    python = str(interpreter(blender))
    os.execv(python, [python, *arguments])


if __name__ == "__main__":
    main(*sys.argv[1:])
