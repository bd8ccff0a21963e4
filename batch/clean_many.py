"""`footfall clean` as a batch: each file is a job for a child process, here or on a cluster."""

from __future__ import annotations

import time
from argparse import Namespace
from pathlib import Path

from ..errors import FootfallError
from ..progress import Work
from .arguments import CLEANING
from .jobs import ledger
from .jobs.pools import Job, open_pool, see_through
from .jobs.report import Report, all_went_well, as_json, tell
from .jobs.task import Task
from .terminal import shown, with_progress
from .typed import expanded


def run(arguments: Namespace) -> bool:
    reports = [Report(file) for file in expanded(arguments.files)]
    if bool(arguments.output) == bool(arguments.output_dir) or (arguments.output and reports[1:]):
        raise FootfallError("Give --output-dir FOLDER, or for one file either that or -o FILE.")
    if isinstance(arguments.plot, Path) and reports[1:]:
        raise FootfallError("Several files need a plot each. Give --plot with no name.")
    inputs, claimed = {report.file.resolve() for report in reports}, dict[Path, Path]()

    def job(report: Report) -> Job:
        started = time.monotonic()
        with report.noting_failure():
            one = _for_one(arguments, report.file)
            report.output = one.output
            if one.output in inputs and not (arguments.force and one.output == one.files[0]):
                raise FootfallError(f"'{one.output}' is an input. Name another output.")
            if claimed.setdefault(one.output, report.file) != report.file:
                raise FootfallError(f"'{claimed[one.output]}' has the same name. Rename one.")
            yield from _clean(one, report)
        report.seconds = round(time.monotonic() - started, 2)
        tell(report, None if arguments.json else _outcome)

    def work() -> Work[None]:
        with open_pool(arguments) as pool:
            for _ in see_through(pool, list(map(job, reports))):
                yield sum(report.status != "unfinished" for report in reports) / len(reports)

    try:
        with_progress("Cleaning", work())
    finally:
        if arguments.json:
            print(as_json("files", reports))
    return all_went_well(reports, "files")


def _for_one(arguments: Namespace, file: Path) -> Namespace:
    """With whole paths, since a worker has another working folder."""
    output = arguments.output or arguments.output_dir / f"{file.stem}.{arguments.format}"
    output, plot = output.resolve(), arguments.plot
    plot = output.with_suffix(".png") if plot is True else plot and plot.resolve()
    return Namespace(
        **vars(arguments) | {"files": [file.resolve()], "output": output, "plot": plot}
    )


def _clean(arguments: Namespace, report: Report) -> Job:
    source = ledger.stamp(arguments.files[0])
    if source is None:
        raise FootfallError("There is no such file, or it cannot be read.")
    typed = vars(arguments)
    options = [typed.get(key) for key in (*CLEANING, "frames", "scale", "object", "action")]
    inputs = ledger.digest_of([source["sha256"], options])
    outputs = list(filter(None, (arguments.output, arguments.plot)))
    receipts = list(map(ledger.receipt_of, outputs))
    if all(r and r["inputs"] == inputs and ledger.are_unchanged(r["sources"]) for r in receipts):
        report.status = "current"
        return
    ledger.require_ours(outputs, arguments.force)
    ledger.sweep(outputs)
    outcomes = yield [Task("clean", "clean_as_task", (arguments, inputs))]
    ((report.summary, warnings),) = report.results_of(outcomes)
    report.add_warnings("clean", warnings)
    report.status = "done"


def _outcome(report: Report) -> str:
    assert report.output
    return f"{shown(report.output)}: {report.summary}"
