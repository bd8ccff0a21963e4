"""`footfall render`: bake shot files and render their frames. Only its children load bpy."""

from __future__ import annotations

import time
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from ..progress import Work
from .jobs.pools import Job, Pool, open_pool, see_through
from .jobs.report import all_went_well, as_json, tell
from .shots.production import Production, ShotReport, require_own_outputs
from .shots.reading import read_shot
from .terminal import duration, shown, with_progress
from .typed import expanded

COUNT_EVERY_S = 0.25


def run(arguments: Namespace) -> bool:
    reports = [ShotReport(file) for file in expanded(arguments.shots)]
    productions, claimed = [], dict[Path, Path]()
    for report in reports:
        with report.noting_failure():
            require_own_outputs(shot := read_shot(report.file), claimed)
            productions.append(
                Production(shot, report, force=arguments.force, check=arguments.check)
            )
        if report.error:
            tell(report, None)
    try:
        if productions:
            with open_pool(arguments) as pool:
                work = _produce(productions, pool, arguments.json)
                with_progress("Checking" if arguments.check else "Rendering", work)
    finally:
        if arguments.json:
            print(as_json("shots", reports))
    if arguments.check and len(productions) > 1 and not arguments.json:
        total_s = sum(report.expected_s or 0 for report in reports)
        print(f"In all, about {duration(total_s)} for one process.")
    is_sound = not (arguments.check and any(report.problems for report in reports))
    return all_went_well(reports, "shots") and is_sound


def _produce(productions: Sequence[Production], pool: Pool, as_data: bool) -> Work[None]:
    def job(production: Production) -> Job:
        yield from production.job(pool)
        tell(production.report, None if as_data else _outcome)

    counted_at = 0.0
    for _ in see_through(pool, list(map(job, productions))):
        if time.monotonic() - counted_at > COUNT_EVERY_S:
            counted_at = time.monotonic()
            done = sum(
                one.planned if one.report.error else one.count_frames() for one in productions
            )
            yield done / max(sum(one.planned for one in productions), 1)


def _outcome(report: ShotReport) -> str:
    assert report.output
    if report.status == "checked":
        count = len(report.problems)
        found = f"{count or 'no'} problem{'s' * (count != 1)}"
        left = duration(report.expected_s or 0)
        return f"{found}; {report.frame_s:.2f} s a frame, about {left} to go"
    kept = f", {report.kept:,} kept" * bool(report.kept)
    frames = f"{report.rendered:,} frame{'s' * (report.rendered != 1)}"
    return f"{shown(report.output)}: {frames} rendered{kept}, in {duration(report.seconds)}"
