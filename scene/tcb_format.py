"""How a key carries its tension, continuity and bias.

Keys take no custom properties, but their settings for the Back and Elastic easings mean nothing to
a Bezier key, and go wherever it goes. `back` holds T and `period` holds B. `amplitude` holds C in
its mantissa; its exponent, far below anything that an animator would set, marks the key as TCB and
gives the format's version, the convention, and whether the handles are custom.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..rigs.arrays import Bools, Floats
from .key_table import KeyTable

FIELDS = ("back", "amplitude", "period")
BLENDERS_DEFAULTS = (1.70158, 0.8, 4.1)
VERSION = 1
# The exponent is this, less 1 for FBX, 2 for custom, and 4 for each version after the first.
_TOP_EXPONENT, _CODES = -100, 4
_MANTISSA_MIDDLE, _CONTINUITY_SPAN = 0.75, 64


class Marks(NamedTuple):
    marked: Bools  # (keys,)
    tcb: Floats  # (3, keys); zeros where not marked
    fbx: Bools
    custom: Bools  # the handles are the animator's, and the values only come near them
    newer: Bools  # marked by a later version, and so not in `marked`


def any_marked(table: KeyTable) -> bool:
    amplitude = table["amplitude"]
    return bool(((amplitude > 0) & (amplitude < 2.0**_TOP_EXPONENT)).any())


def read_marks(table: KeyTable) -> Marks:
    mantissa, exponent = np.frexp(table["amplitude"])
    code = _TOP_EXPONENT - exponent
    marked, newer = (code >= 0) & (code < _CODES * VERSION), code >= _CODES * VERSION
    continuity = (mantissa - _MANTISSA_MIDDLE) * _CONTINUITY_SPAN
    tcb = np.array([table["back"], continuity, table["period"]], float)
    marked &= np.isfinite(tcb).all(axis=0)
    return Marks(
        marked, np.where(marked, tcb, 0), marked & (code % 2 == 1), marked & (code >= 2), newer
    )


def storable(tcb: Floats) -> Floats:
    """The values (3, keys) as they will read back."""
    offset = np.array([[0], [_MANTISSA_MIDDLE * _CONTINUITY_SPAN], [0]])
    return (tcb + offset).astype(np.float32) - offset


def write_marks(table: KeyTable, marks: Marks) -> None:
    """Keys that are no longer marked get Blender's own settings back."""
    unmark(table, ~marks.marked)
    tension, continuity, bias = marks.tcb
    exponent = _TOP_EXPONENT - marks.fbx - 2 * marks.custom
    amplitude = np.ldexp(
        _MANTISSA_MIDDLE + continuity / _CONTINUITY_SPAN, exponent.astype(np.int32)
    )
    for field, values in zip(FIELDS, (tension, amplitude, bias), strict=True):
        np.copyto(table[field], values, where=marks.marked)


def unmark(table: KeyTable, keys: Bools | bool = True) -> None:
    """Make keys ordinary, so that their handles no longer follow their neighbours."""
    if np.any(keys) and any_marked(table):
        keys = keys & read_marks(table).marked
        for field, default in zip(FIELDS, BLENDERS_DEFAULTS, strict=True):
            table[field][keys] = default
