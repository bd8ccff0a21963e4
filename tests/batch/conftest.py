from __future__ import annotations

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
