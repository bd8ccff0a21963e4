"""A touch recording on disk. This loads no bpy, so that a shot can be checked without it."""

from __future__ import annotations

from pathlib import Path

from ..errors import FootfallError
from ..touch.recording import MOST_BYTES, parse_json, read_recording
from ..touch.take import Take
from .toml_text import read_text

# The arguments of `generate_gait` that a take decides for itself, or has no use for.
PERFORMED = (
    *("gait", "speed", "lead", "limp", "duty", "phase_offsets", "freeze", "jumps"),
    *("frames", "only_frames", "loop", "arrive"),
)


def read_take(file: Path) -> Take:
    too_large = f"It is over the limit of {MOST_BYTES // 10**6} MB. Split it."
    try:
        text = read_text(file, MOST_BYTES, too_large)
        return Take.of(read_recording(parse_json(text))).require_steps()
    except FootfallError as error:
        raise FootfallError(f"Cannot use the recording '{file}'. {error}") from None
