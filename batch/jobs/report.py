"""What became of one job, and the exit status of a run of them."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from ...errors import FootfallError, Notice
from ..terminal import complain, say, shown, warn
from .task import Outcome

SUMMARY_VERSION = 1
Told = TypeVar("Told", bound="Report")


@dataclass
class Report:
    file: Path
    status: str = "unfinished"  # or done, current, checked, failed, refused
    error: str | None = None
    output: Path | None = None
    summary: str | None = None
    seconds: float = 0.0
    retries: list[str] = field(default_factory=list)
    warnings: list[dict[str, Any]] = field(default_factory=list)
    problems: list[dict[str, Any]] = field(default_factory=list)

    @contextmanager
    def noting_failure(self) -> Iterator[None]:
        """One job's trouble stops no other."""
        try:
            yield
        except FootfallError as error:
            self.status, self.error = "refused", str(error)
        except (OSError, RuntimeError) as error:
            self.status, self.error = "failed", str(error)

    def results_of(self, outcomes: Sequence[Outcome]) -> list[Any]:
        self.retries += [setback for outcome in outcomes for setback in outcome.setbacks]
        for outcome in outcomes:
            if outcome.error:
                raise (FootfallError if outcome.is_bad_input else RuntimeError)(outcome.error)
        return [outcome.result for outcome in outcomes]

    def add_warnings(self, code: str, messages: Iterable[str]) -> None:
        notices = [asdict(Notice(code, None, message)) for message in messages]
        self.warnings += [notice for notice in notices if notice not in self.warnings]


def tell(report: Told, outcome: Callable[[Told], str] | None) -> None:
    """Without `outcome`, standard output is left to the JSON."""
    for setback in report.retries:
        warn(f"{report.file}: {setback} It was started again.")
    for notice in (*report.warnings, *report.problems):
        warn(f"{report.file}: {notice['message']}")
    if report.error:
        complain(f"{report.file}: {report.error}")
    elif outcome and report.output and report.status == "current":
        say(f"{report.file}: {shown(report.output)} is up to date")
    elif outcome:
        say(f"{report.file}: {outcome(report)}")


def as_json(key: str, reports: Sequence[Report]) -> str:
    summary = {"version": SUMMARY_VERSION, key: list(map(asdict, reports))}
    return json.dumps(summary, indent=2, default=str)


def all_went_well(reports: Sequence[Report], noun: str) -> bool:
    """Bad input, which has the higher exit status, is raised."""
    if refused := sum(report.status == "refused" for report in reports):
        raise FootfallError(f"{refused} of {len(reports)} {noun} refused.")
    return not any(report.error for report in reports)
