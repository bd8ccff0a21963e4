"""Print a benchmark's figures beside their limits."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple


class Row(NamedTuple):
    label: str
    figure: float
    limit: float = math.inf


def exit_status(rows: Iterable[tuple[str, float, float]]) -> int:
    """Print each row as it comes. 1 if any figure misses its limit."""
    missed = False
    for label, figure, limit in rows:
        verdict = f"limit {limit:<5g}{'' if figure <= limit else 'MISSED'}"
        print(f"{label:<62}{figure:8.3f}  {verdict if limit < math.inf else ''}", flush=True)
        missed |= not figure <= limit
    return int(missed)
