"""A shot as it has been read and checked, and the files that come of it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

STILLS, MOVIE = (".png", ".exr"), ".mp4"
_NUMBER = re.compile(r"#+(?=[^#]*$)")


@dataclass(frozen=True)
class Character:
    label: str  # for messages, as "character 2"
    source: Mapping[str, Any]  # who it is, and where it stands
    rig: Mapping[str, Any]  # for `api.set_rig_map`
    motion: Mapping[str, Any]  # for `api.generate_gait`, with objects still as names
    herd: Mapping[str, Any]  # for `api.generate_herd`
    after: Mapping[str, Any]  # `generate`, `dynamic_walk`, `climb`, `fix_foot_sliding` and `clean`
    tasks: Mapping[str, Any]  # `tasks`, which is the script, `tasks_file` and `first_frame`

    @property
    def climbs(self) -> bool:
        return self.after.get("climb", False) is not False

    @property
    def gets_a_wall(self) -> bool:
        return self.climbs and not isinstance(self.after["climb"], str)

    @property
    def is_timed(self) -> bool:
        """Whether its motion takes as long as it takes, whatever the shot's frames."""
        return bool(self.tasks) or self.climbs


@dataclass(frozen=True)
class Outputs:
    baked: Path
    stills: Path  # with #### for the frame's number
    movie: Path | None

    @classmethod
    def of(cls, shot_file: Path, output: Path) -> Outputs:
        baked, suffix = output.with_name(f"{shot_file.stem}_baked.blend"), output.suffix.lower()
        stem = output.stem
        if suffix == MOVIE:
            stills = output.with_name(f"{stem}_frames") / f"{stem}_####.png"
            return cls(baked, stills, output.with_suffix(suffix))
        return cls(baked, output.with_name(stem + "_####" * ("#" not in stem) + suffix), None)

    def still(self, frame: int) -> Path:
        """Numbered as Blender does, in the last run of hashes."""
        name = _NUMBER.sub(lambda hashes: str(frame).zfill(len(hashes[0])), self.stills.name)
        return self.stills.with_name(name)


@dataclass(frozen=True)
class Shot:
    file: Path
    fps: float | None
    frames: tuple[int, int] | None
    scene: Path | None
    characters: tuple[Character, ...]
    render: Mapping[str, Any]
    outputs: Outputs
    sources: tuple[Path, ...]  # the files that it names
    recipe: str  # a digest of what it says, however that was typed and wherever it lies
    props: tuple[Mapping[str, Any], ...]
