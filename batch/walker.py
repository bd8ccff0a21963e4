"""`footfall walker`: the dynamic walker's pictures, and its paper's experiments."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import replace

from ..physics.basin import basin
from ..physics.choices import system_of
from ..physics.coupling import State, System
from ..physics.experiments import findings
from ..physics.settling import find_start
from ..physics.trace import Trace
from ..physics.walking import Push, Step, walk, walked
from ..scene.walker_plot import plot_walker
from ..scene.whole_file import whole_file
from .terminal import blender_silenced, with_progress

STEPS = 24
SHOVES_M_S = (0.16, 0.08, 0.04, 0.02, 0.01)


def run(arguments: Namespace) -> bool:
    if arguments.job == "plot":
        _plot(arguments)
        return True
    print("| Experiment | The paper says | Found | Reproduced |\n|---|---|---|---|")
    for name, claim, found, agrees in findings():
        print(f"| {name} | {claim} | {found} | {'Yes' if agrees else '**No**'} |", flush=True)
    return True


def _plot(arguments: Namespace) -> None:
    system = system_of(
        downhill_deg=arguments.downhill,
        entrained=not arguments.passive,
        leg_mass_scale=arguments.leg_mass,
        leg_length_scale=arguments.leg_length,
        oscillator=arguments.oscillator,
    )
    with whole_file(arguments.output) as partial:
        state = find_start(system).state
        steps, fate = _shoved(system, state)
        systems = {"Entrained": system} if system.oscillator else {}
        systems["Passive"] = replace(system, oscillator=None)
        # Both get the same starts.
        basins = {name: with_progress(name, basin(one, state)) for name, one in systems.items()}
        name = "Passive" if arguments.passive else f"Entrained ({arguments.oscillator})"
        legs = {"masses": arguments.leg_mass, "lengths": arguments.leg_length}
        odd = [f"leg {what} {a:g} and {b:g}" for what, (a, b) in legs.items() if (a, b) != (1, 1)]
        slope = f"{abs(arguments.downhill):g}° {'uphill' if arguments.downhill < 0 else 'downhill'}"
        title = ", ".join([f"{name} walker", slope if arguments.downhill else "level", *odd])
        title += f": {fate}"
        with blender_silenced():
            plot_walker(partial, title, Trace.of(system.walker, steps), basins)
    print(f"{title}.\nWrote {arguments.output}")


def _shoved(system: System, state: State) -> tuple[list[Step], str]:
    """A steady gait would draw one line, so it is given the hardest shove that it can catch."""
    unshoved = walk(system, state, STEPS)
    if not walked(unshoved):
        return unshoved, f"it falls in step {len(unshoved)}"
    for speed_m_s in SHOVES_M_S:
        if walked(steps := walk(system, state, STEPS, [Push(0.0, speed_m_s)])):
            return steps, f"{STEPS} steps after a shove of {speed_m_s:g} m/s"
    return unshoved, f"{STEPS} steps"
