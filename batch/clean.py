"""`footfall clean`: clean a file's animations, then save or export them and plot the change."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from ..api.clean import clean_curves_steps, summary
from ..errors import FootfallError
from ..progress import Work, stage
from ..scene import exporters, files, importers
from ..scene.assets import companions
from ..scene.plot import Pair, plot_curves
from ..scene.takes import Part, Rest, Take, playing, read_rest, swap_action
from ..scene.whole_file import whole_file
from .arguments import CLEANING
from .jobs import ledger
from .jobs.child import pulsed
from .report import table
from .selection import choose, one_skeleton, whole_take
from .source import protect_input
from .terminal import blender_silenced, warn, with_progress

Warn = Callable[[str], None]


class Cleaned(NamedTuple):
    part: Part
    original: Part
    take: str
    rows: list[tuple[str, str]]
    keys: tuple[int, int]  # before and after


def run(arguments: Namespace) -> bool:
    output, plot = arguments.output, _plot_path(arguments)
    print(_report(_clean_file(arguments, plot, whole_file, warn), output, plot))
    return True


def clean_as_task(arguments: Namespace, inputs: str) -> tuple[str, list[str]]:
    """In a batch's child process. Returns the totals and the warnings."""
    sources = {str(path): ledger.stamp(path) for path in companions(arguments.files[0])}

    @contextmanager
    def with_receipt(output: Path) -> Iterator[Path]:
        with ledger.partial_of(output, keep_suffix=True) as partial:
            yield partial
            ledger.publish(partial, output, inputs, arguments.force, sources=sources)

    warnings: list[str] = []
    return _totals(_clean_file(arguments, arguments.plot, with_receipt, warnings.append)), warnings


def _clean_file(
    arguments: Namespace,
    plot: Path | None,
    writing: Callable[[Path], AbstractContextManager[Path]],
    warn: Warn,
) -> list[Cleaned]:
    source, output = arguments.files[0], arguments.output
    if arguments.scale and source.suffix.lower() != ".bvh":
        raise FootfallError(f"--scale is for a .bvh. '{source}' knows its own unit.")
    if output:
        protect_input(source, output, arguments.force)
    options = {key: value for key, value in vars(arguments).items() if key in CLEANING}
    options["frames"] = arguments.frames and tuple(arguments.frames)

    with ExitStack() as stack:
        partial = output and stack.enter_context(writing(output))
        partial_plot = plot and stack.enter_context(writing(plot))
        stack.enter_context(blender_silenced())
        takes, warnings = importers.load(source, arguments.scale)
        chosen = choose(source, takes, arguments.object, arguments.action)
        skeleton = one_skeleton(source, chosen) if partial and partial.suffix == ".bvh" else None
        for warning in warnings:
            warn(warning.message)
        rest, samples = read_rest(takes), exporters.samples_a_frame(takes)
        if source.suffix.lower() != ".blend":
            _show(whole_take(chosen[0], takes))

        done = with_progress("Cleaning", pulsed(_clean(takes, chosen, rest, options, warn)))
        if partial_plot:
            _plot(partial_plot, source, done, options["frames"])
        if skeleton:
            take, unit_m = whole_take(skeleton[1], takes), arguments.scale or 1.0
            exporters.export_skeleton(partial, skeleton[0], take, rest, samples, unit_m)
        elif partial and partial.suffix == ".blend":
            bpy.context.scene.frame_set(bpy.context.scene.frame_current)
            files.save_blend(partial)
        elif partial:
            for owner in (owner for owner in rest if owner.id_type not in ("OBJECT", "KEY")):
                warn(f"'{owner.name}' is not an object or shape keys: export may drop its keys.")
            exporters.export_scene(partial, _exported(takes, chosen, warn), rest, samples)
    return done


def _plot_path(arguments: Namespace) -> Path | None:
    if arguments.output is None and not isinstance(arguments.plot, Path):
        raise FootfallError("Name a file to write with -o FILE, or a picture with --plot FILE.")
    return arguments.output.with_suffix(".png") if arguments.plot is True else arguments.plot


def _show(take: Take) -> None:
    for part in take.parts:
        part.assign(part.owner.animation_data)
    files.set_range(bpy.context.scene, *take.frames())


def _clean(
    takes: Sequence[Take], chosen: Sequence[Take], rest: Rest, options: dict[str, Any], warn: Warn
) -> Work[list[Cleaned]]:
    """Clean each chosen part. One that cannot be is left as it is, unless none can be."""
    jobs = [(take, part) for take in chosen for part in take.parts]
    sizes = [sum(len(curve.keyframe_points) for curve in part.curves()) + 1 for _, part in jobs]
    marks = [total / sum(sizes) for total in accumulate(sizes, initial=0)]
    # The slots of an action are cleaned in turn, each in the last one's copy, so it stays one.
    latest: dict[bpy.types.Action, bpy.types.Action] = {}
    done: list[Cleaned] = []
    refusals: list[tuple[str, FootfallError]] = []
    finished: set[tuple[bpy.types.Action, str]] = set()
    for index, (take, part) in enumerate(jobs):
        original, previous = part.action, latest.get(part.action)
        if (original, part.slot) in finished:
            continue
        others = [] if take.layered else whole_take(take, takes).parts
        stand_in = Part(part.owner, previous or original, part.slot)
        try:
            if part.owner.library:
                raise FootfallError(f"'{part.label}' is linked. Clean it in its own file.")
            with playing([*others, stand_in], rest, alone=not take.layered):
                steps = clean_curves_steps(part.owner, **_suited(options, part.owner))
                result = yield from stage(steps, marks[index], marks[index + 1])
        except FootfallError as refusal:
            refusals.append((f"'{original.name}' on '{part.label}'", refusal))
            continue
        if result.action != result.original:
            latest[original] = result.action
            if previous:
                name = previous.name
                bpy.data.actions.remove(previous)
                result.action.name = name
        finished.add((original, part.slot))
        before, keys = (
            Part(part.owner, original, part.slot),
            (result.keys_before, result.keys_after),
        )
        name = take.title(original)
        done.append(Cleaned(part, before, name, summary(result), keys))
        for warning in result.warnings:
            warn(f"{part.label}, {name}: " * (len(jobs) > 1) + warning.message)
    if not done:
        raise refusals[0][1]
    for what, reason in refusals:
        warn(f"{what} is left as it was. {reason}")
    for _, part in jobs:
        if part.action in latest and part.owner.library is None:
            swap_action(part, latest[part.action])
            part.action.use_fake_user |= not part.action.users
    return done


def _suited(options: dict[str, Any], owner: bpy.types.ID) -> dict[str, Any]:
    """Shape keys and other data have no joints to bound, so their channels are bounded."""
    return options if owner.id_type == "OBJECT" else {**options, "max_world_error_m": None}


def _exported(takes: list[Take], chosen: Sequence[Take], warn: Warn) -> list[Take]:
    """A take mixed in the NLA is exported by playing the scene, which leaves room for no other."""
    if not takes[0].layered or len(takes) == 1:
        return takes
    kept = takes[:1] if whole_take(chosen[0], takes).layered else takes[1:]
    left_out = ", ".join(f"'{take.name}'" for take in takes if take not in kept)
    warn(f"A scene mixed in the NLA and stashed actions are exported apart. Left out: {left_out}.")
    return kept


def _plot(
    path: Path, source: Path, done: Sequence[Cleaned], frames: tuple[int, int] | None
) -> None:
    several_takes = len({each.take for each in done}) > 1
    several_owners = len({each.part.owner for each in done}) > 1
    pairs = []
    for each in done:
        cleaned = {(curve.data_path, curve.array_index): curve for curve in each.part.curves()}
        for curve in each.original.curves():
            named = several_owners or '["' not in curve.data_path
            owner = f"{each.take}: " * several_takes + each.part.label * named
            if curve.keyframe_points and (curve.data_path, curve.array_index) in cleaned:
                pairs.append(Pair(owner, curve, cleaned[curve.data_path, curve.array_index]))
    plot_curves(path, f"{source.name}: {_totals(done)}", pairs, frames)


def _totals(done: Sequence[Cleaned]) -> str:
    before, after = (sum(each.keys[side] for each in done) for side in (0, 1))
    return f"{before:,} keys cleaned to {after:,}"


def _report(done: Sequence[Cleaned], output: Path | None, plot: Path | None) -> str:
    lines = []
    for each in done:
        heading = ", ".join(dict.fromkeys((each.part.label, each.take)))
        lines += [heading, *table(each.rows), ""]
    if output and output.suffix.lower() == ".blend":
        lines.append(f"{output}: {_totals(done)}; the original actions are kept")
    elif output:
        lines.append(
            f"{output}: sampled on every frame, so it holds the cleaned motion "
            "but not the fewer keys; a .blend keeps those"
        )
    if plot:
        lines.append(f"{plot}: the curves before and after")
    return "\n".join(lines)
