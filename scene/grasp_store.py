"""Grasps that were learned on the user's own holds, kept beside their presets."""

from __future__ import annotations

from pathlib import Path

from ..errors import FootfallError, Notice
from ..physics.climbing.grasps.database import Entry, NewerDatabaseError, dumps, loads
from .presets import user_root
from .toml_text import read_text
from .whole_file import whole_file

MOST_BYTES = 1_000_000


class GraspStore:
    """One file for each shape and hand, so that renders side by side cannot undo each other."""

    def __init__(self) -> None:
        self.folder, self.newer = user_root() / "grasps", set[str]()
        self.warnings: tuple[Notice, ...] = ()

    def recall(self, key: str) -> Entry | None:
        """A damaged file is as good as none, since all that it held can be learned again."""
        try:
            entries = loads(read_text(self._path(key), MOST_BYTES, "It is too large."))
        except NewerDatabaseError:
            self.newer.add(key)
            return None
        except FootfallError:
            return None
        return entries[0] if entries else None

    def remember(self, key: str, entry: Entry) -> None:
        if key in self.newer:
            return
        try:
            with whole_file(self._path(key)) as partial:
                partial.write_text(dumps([entry]), "utf-8")
        except (FootfallError, OSError) as error:
            message = f"Learned grasps could not be kept, so they will be learned again. {error}"
            self.warnings = (Notice("grasps_not_kept", None, message),)

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.json"
