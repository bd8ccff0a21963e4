"""Footfall's public functions. They work without `register()` and never read panel settings."""

from ..errors import FootfallError
from .characters import add_character
from .check import check_motion
from .clean import clean_curves
from .gait import generate_gait
from .rig import map_rig
from .tcb import set_tcb

__all__ = [
    "FootfallError",
    "add_character",
    "check_motion",
    "clean_curves",
    "generate_gait",
    "map_rig",
    "set_tcb",
]
