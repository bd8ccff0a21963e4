"""Print the gait table of docs/benchmarks.md: Check Motion on four seconds of each at 60 fps."""

from __future__ import annotations

import bpy

from footfall import api

ROWS = {
    "horse": {"walk": 1.5, "trot": 3.5, "pace": 4, "canter": 5.5, "gallop": 11},
    "lion": {"walk": 1.2, "trot": 3, "gallop": 9},
    "human": {"walk": 1.3, "run": 3.5},
}
FPS = 60


def main() -> None:
    print("| Gait | m/s | Stride, s | Duty | Phases | Slide, mm | Sink, mm |\n" + "|---" * 7 + "|")
    for species, gaits in ROWS.items():
        bpy.ops.wm.read_factory_settings(use_empty=True)
        bpy.context.scene.render.fps = FPS
        armature = api.add_character(species)
        for gait, speed in gaits.items():
            api.generate_gait(armature, gait, speed=speed, frames=(0, 4 * FPS))
            found = api.check_motion(armature)
            legs = [leg for leg in ("LF", "RH", "RF", "R") if leg in found.phase]
            phases = ", ".join(f"{leg} {round(found.phase[leg], 2) % 1:.2f}" for leg in legs)
            duty = sum(found.duty.values()) / len(found.duty)
            print(
                f"| {species.title()} {gait} | {speed:g} | {found.stride_s:.2f} | {duty:.2f} "
                f"| {phases} | {1000 * found.slide_m:.1f} | {1000 * found.sink_m:.1f} |"
            )


if __name__ == "__main__":
    main()
