"""Frame ranges as the public functions take them."""

from __future__ import annotations

from typing import Any

from ..errors import FootfallError
from ..motion.controls import require_whole

MAX_FRAMES = 100_000
MAX_KEYS_PER_FRAME = 8
LAST_FRAME = 1_048_574  # Blender's own limit, either side of zero


def require_first_frame(given: Any, default: int) -> int:
    return require_whole(
        "first_frame", default if given is None else given, -LAST_FRAME, LAST_FRAME
    )


def require_range(frames: Any, name: str = "frames") -> tuple[int, int]:
    try:
        first, last = frames
    except (TypeError, ValueError):
        raise FootfallError(f"{name} must be (first, last), not {frames!r}.") from None
    first = require_whole("The first frame", first, -LAST_FRAME, LAST_FRAME)
    if isinstance(last, int | float) and last - first >= MAX_FRAMES:
        raise FootfallError(
            f"Frames {first} to {last} are over the limit of {MAX_FRAMES:,} frames. "
            "Use a shorter range, or a loop."
        )
    last = require_whole("The last frame", last, -LAST_FRAME, first + MAX_FRAMES - 1)
    if last < first:
        raise FootfallError(
            f"The frame range {first} to {last} is reversed. Give the earlier frame first."
        )
    return first, require_whole("The last frame", last, -LAST_FRAME, LAST_FRAME)
