"""Footfall's public functions. They work without `register()` and never read panel settings."""

from ..errors import FootfallError
from .characters import add_character
from .check import check_motion
from .clean import clean_curves
from .climb import climb
from .dynamic import dynamic_walk
from .export import export_clip
from .fingers import finger_walk
from .gait import generate_gait
from .gait_set import export_gait_set
from .herd import generate_herd, reseed_animal
from .ik_controls import add_ik_controls
from .planting import fix_foot_sliding
from .rig import map_rig, set_rig_map
from .tasks import run_tasks
from .tcb import set_tcb
from .tuning import tune_dynamic_walk
from .wall import add_wall

__all__ = [
    "FootfallError",
    "add_character",
    "add_ik_controls",
    "add_wall",
    "check_motion",
    "clean_curves",
    "climb",
    "dynamic_walk",
    "export_clip",
    "export_gait_set",
    "finger_walk",
    "fix_foot_sliding",
    "generate_gait",
    "generate_herd",
    "map_rig",
    "reseed_animal",
    "run_tasks",
    "set_rig_map",
    "set_tcb",
    "tune_dynamic_walk",
]
