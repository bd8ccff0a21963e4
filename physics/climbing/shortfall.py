"""Why a climb stopped below the top, in words that name the holds."""

from __future__ import annotations

from collections import Counter

import numpy as np

from .control.purchase import FEET, HANDS
from .planning.route import SPAN_M, Route
from .planning.search import Search, Step

RECENT = 12  # troubles


def shortfall(search: Search, last: Step, scale: float) -> str | None:
    """None if it did not."""
    route, stance = search.route, last.moment.supports
    if search.has_arrived(last.moment):
        return None if route.has_top else _gap(route, scale)
    held = [site for hand in HANDS if hand in stance and (site := stance[hand].site)]
    highest = max(held, key=lambda site: site.lip_m[2], default=None)
    place = f"at '{highest.hold.name}'" if highest else "on the floor"
    if search.has_diverged:
        return (
            f"The simulation diverged {place}. Look for a hold that is inside the character or "
            "very thin, and for bones of no length."
        )
    if not route.has_top:
        return f"It stopped {place}. {_gap(route, scale)}"
    if highest is None:
        first = route.sites[int(route.firsts[0])].hold.name
        return (
            f"No hand could take '{first}', or any other, from the floor. The holds may be the "
            "wrong size for its fingers, or its head or belly may keep it from the wall."
        )
    lower_m = min(stance[foot].place_m[2] for foot in FEET)
    heights_m = route.places_m[:, 2]
    if not np.any(
        (heights_m > lower_m + 0.05) & (heights_m < min(lower_m + 1.1, highest.lip_m[2] - 0.7))
    ):
        return f"There is no foothold to step up to, below '{highest.hold.name}'. Add some."
    names = Counter(site.hold.name for _, site in search.troubles[-RECENT:] if site)
    slipping = f", and it keeps coming off '{names.most_common(1)[0][0]}'" if names else ""
    return (
        f"No move from '{highest.hold.name}' holds{slipping}. "
        "Add holds near there, deepen them, or try another seed."
    )


def _gap(route: Route, scale: float) -> str:
    below = np.flatnonzero(np.isfinite(route.costs))
    spans_m = route.spans_m[np.ix_(below, route.beyond)]
    near, far = np.unravel_index(spans_m.argmin(), spans_m.shape)
    names = (route.sites[site].hold.name for site in (below[near], route.beyond[far]))
    return (
        f"The gap from '{next(names)}' to '{next(names)}' is {spans_m.min() / scale:.2f} m, "
        f"and a hand spans {SPAN_M / scale:.2f} m at most. Add a hold between them."
    )
