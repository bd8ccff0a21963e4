"""See one shot through: bake it, render what is missing, and join the movie."""

from __future__ import annotations

import time
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...errors import FootfallError
from ..jobs import ledger
from ..jobs.pools import Job, Pool
from ..jobs.report import Report
from ..jobs.task import Outcome, Task
from .shot import Shot


@dataclass
class ShotReport(Report):
    baked: Path | None = None
    frames: list[int] | None = None
    rendered: int = 0
    kept: int = 0  # frames that an earlier run had finished
    frame_s: float | None = None
    expected_s: float | None = None


class Production:
    def __init__(self, shot: Shot, report: ShotReport, *, force: bool, check: bool) -> None:
        self.shot, self.report, self._force, self._check = shot, report, force, check
        self.planned = 0  # frames that this run is to render
        self._picture = ""
        self._queues: list[list[int]] = []  # each task's frames to come, the next one last

    def job(self, pool: Pool) -> Job:
        outputs, report, started = self.shot.outputs, self.report, time.monotonic()
        report.output = outputs.movie or outputs.stills
        with report.noting_failure():
            facts = yield from self._baked()
            self._picture = facts["picture"]
            report.baked, report.frames = outputs.baked, facts["frames"]
            report.warnings, report.problems = facts["warnings"], facts["problems"]
            frames = range(facts["frames"][0], facts["frames"][1] + 1)
            movie = outputs.movie
            is_joined = movie is not None and ledger.is_current(movie, self._picture)
            missing = [] if is_joined else [frame for frame in frames if not self._has(frame)]
            report.kept = len(frames) - len(missing)
            to_write = [*map(outputs.still, missing), *filter(None, [movie])]
            ledger.require_ours(to_write, self._force)
            ledger.sweep(to_write)
            if self._check:
                yield from self._try(missing or frames, len(missing))
            elif missing or (movie and not is_joined):
                yield from self._render(missing, pool)
                if movie:
                    yield from self._run("rendering", "join_movie", [(outputs, facts)])
                report.status = "done"
            else:
                report.status = "current"
        self.count_frames()
        report.seconds = round(time.monotonic() - started, 2)

    def count_frames(self) -> int:
        """How many this run has rendered so far, by the receipts, wherever it runs."""
        for queue in self._queues:
            while queue and self._has(queue[-1]):
                queue.pop()
                self.report.rendered += 1
        return self.report.rendered

    def _has(self, frame: int) -> bool:
        return ledger.is_current(self.shot.outputs.still(frame), self._picture)

    def _run(
        self, module: str, function: str, each: Sequence[tuple[Any, ...]]
    ) -> Generator[Sequence[Task], Sequence[Outcome], list[Any]]:
        name, prepares = f"shots.{module}", function == "bake"
        outcomes = yield [Task(name, function, (*one, self._force), prepares) for one in each]
        return self.report.results_of(outcomes)

    def _baked(self) -> Generator[Sequence[Task], Sequence[Outcome], ledger.Receipt]:
        shot, outputs = self.shot, self.shot.outputs
        # The baked file holds paths, so a project that has moved is baked again.
        inputs = ledger.digest_of([shot.recipe, *map(str, (*shot.sources, outputs.stills))])
        receipt = ledger.receipt_of(outputs.baked)
        if receipt and receipt["inputs"] == inputs and ledger.are_unchanged(receipt["sources"]):
            yield []  # so that other shots' mistakes still come to light before any rendering
            return receipt
        ledger.require_ours([outputs.baked], self._force)
        ledger.sweep([outputs.baked])
        return (yield from self._run("baking", "bake", [(shot, inputs)]))[0]

    def _render(self, frames: Sequence[int], pool: Pool) -> Job:
        count = pool.shares(len(frames)) if frames else 0
        shares = [
            frames[len(frames) * i // count : len(frames) * (i + 1) // count] for i in range(count)
        ]
        self.planned, self._queues = len(frames), [list(reversed(share)) for share in shares]
        each = [(self.shot.outputs, self._picture, share) for share in shares]
        for warnings in (yield from self._run("rendering", "render_frames", each)):
            self.report.add_warnings("render", warnings)
        ledger.sweep(map(self.shot.outputs.still, frames))  # of workers that died on the way
        if self.count_frames() < len(frames):
            lost = self.shot.outputs.still(min(queue[-1] for queue in self._queues if queue))
            raise RuntimeError(f"'{lost}' was rendered, but is not here. Is its folder shared?")

    def _try(self, frames: Sequence[int], missing: int) -> Job:
        frame, report = frames[len(frames) // 2], self.report
        self.planned, self._queues = bool(missing), [[frame]] * bool(missing)
        each = [(self.shot.outputs, self._picture, frame)]
        ((seconds, warnings),) = yield from self._run("rendering", "try_frame", each)
        report.add_warnings("render", warnings)
        report.frame_s = round(seconds, 3)
        report.expected_s = round(seconds * max(missing - 1, 0), 1)
        report.status = "checked"


def require_own_outputs(shot: Shot, claimed: dict[Path, Path]) -> None:
    """`claimed` has the shot file that each output so far belongs to."""
    outputs = shot.outputs
    paths = (outputs.baked, outputs.still(1_000_000), outputs.movie or outputs.still(1))
    for path in paths:
        if path in claimed:
            raise FootfallError(
                f"render: output: '{claimed[path]}' writes to the same files in '{path.parent}'. "
                "Give each shot an output of its own."
            )
    claimed.update(dict.fromkeys(paths, shot.file))
