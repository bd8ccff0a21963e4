"""Finding MuJoCo, and saying why not, with stand-ins for what may be installed."""

import sys

import pytest

from footfall.errors import FootfallError
from footfall.physics.climbing import engine


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Put a `mujoco` folder with these modules on an otherwise empty path, on 64-bit Linux."""
    loaded = sys.modules.pop("mujoco", None)

    def write(**modules):
        (tmp_path / "mujoco").mkdir()
        for name, text in modules.items():
            (tmp_path / "mujoco" / f"{name}.py").write_text(text)
        monkeypatch.setattr(sys, "path", [str(tmp_path)])

    monkeypatch.setattr("platform.system", lambda: "Linux")
    monkeypatch.setattr("platform.machine", lambda: "x86_64")
    yield write
    sys.modules.pop("mujoco", None)
    if loaded:
        sys.modules["mujoco"] = loaded


def release(version):
    return f"__version__ = '{version}'"


def test_the_real_engine_is_accepted():
    pytest.importorskip("mujoco")
    assert engine.missing_engine() is None
    engine.require_engine()


def test_a_folder_left_behind_is_no_engine(install):
    install()
    assert engine.missing_engine().endswith(f"Run: pip install mujoco-core=={engine.VERSION}")
    with pytest.raises(FootfallError, match="pip install"):
        engine.require_engine()


def test_a_python_that_the_zips_leave_out_is_named(install, monkeypatch):
    install()
    monkeypatch.setattr(engine, "_IS_EXTENSION", True)
    monkeypatch.setattr(engine, "BUNDLED_PYTHONS", ())
    assert f"for Python 3.{sys.version_info.minor}." in engine.missing_engine()


@pytest.mark.parametrize("modules", [{}, {"_version": release(f"{engine.VERSION}1")}])
def test_another_release_is_refused_unloaded(install, modules):
    install(__init__="", **modules)
    assert "another version" in engine.missing_engine() and "mujoco" not in sys.modules


def test_another_release_loaded_over_ours_is_refused(install):
    install(__init__=release("3.3.0"), _version=release(engine.VERSION))
    with pytest.raises(FootfallError, match="another version"):
        engine.require_engine()


@pytest.mark.parametrize("error", ["ImportError", "OSError", "RuntimeError"])
def test_a_failure_to_load_gives_its_cause(install, error):
    install(__init__=f"raise {error}('no libmujoco')", _version=release(engine.VERSION))
    assert engine.missing_engine() is None
    with pytest.raises(FootfallError, match="failed to load: no libmujoco"):
        engine.require_engine()
