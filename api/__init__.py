"""Footfall's public functions. They work without `register()` and never read panel settings."""

from ..errors import FootfallError
from .characters import add_character

__all__ = ["FootfallError", "add_character"]
