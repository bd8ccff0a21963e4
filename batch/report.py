"""A motion report as people read it: the same figures and diagram in the panel and the terminal."""

from __future__ import annotations

from ..motion.check import MotionReport

STRIDES_SHOWN = 2
TEXT_COLUMNS = 60
LABEL_COLUMNS = 14


def figures(report: MotionReport) -> list[tuple[str, str]]:
    """Label and value of each figure that the clip was long enough to give."""
    rows = [
        ("Slide", report.slide_m * 1000, "{:.1f} mm"),
        ("Sink", report.sink_m * 1000, "{:.1f} mm"),
        ("Speed", report.speed_m_s, "{:.2f} m/s"),
        ("Stride Length", report.stride_m, "{:.2f} m"),
        ("Stride Time", report.stride_s, "{:.2f} s"),
        ("Joint Pop", report.pop_deg, "{:.1f}°"),
        ("Loop Seam", report.loop_seam_deg, "{:.2f}°"),
    ]
    return [(label, form.format(value)) for label, value, form in rows if value is not None]


def diagram_frames(report: MotionReport) -> tuple[float, float]:
    """Two strides from a touchdown of the leg that phases count from, or all of a shorter clip."""
    first, last = report.frames
    contacts = report.contacts["LH" if "LH" in report.contacts else "L"]
    touchdowns = [down for down, _ in contacts if down > first]
    if len(touchdowns) > STRIDES_SHOWN:
        return touchdowns[0], touchdowns[STRIDES_SHOWN]
    return first, last


def stances(report: MotionReport, leg: str) -> list[tuple[float, float]]:
    """Where the leg's bars start and end, as fractions of the diagram's width."""
    start, end = diagram_frames(report)
    span = max(end - start, 1e-6)
    return [
        (max(down - start, 0) / span, (min(lift, end) - start) / span)
        for down, lift in report.contacts[leg]
        if lift > start and down < end
    ]


def share(fraction: float | None) -> str:
    return "-" if fraction is None else f"{fraction:.2f}"


def timing(report: MotionReport, leg: str) -> tuple[str, str]:
    """The leg's duty and phase. A phase just short of a whole stride reads as zero."""
    duty, phase = report.duty[leg], report.phase[leg]
    return share(duty), share(phase and round(phase, 2) % 1)


def table(rows: list[tuple[str, str]]) -> list[str]:
    """Labels and values in columns, with no symbols that a terminal may lack."""
    width = max([LABEL_COLUMNS, *(len(label) + 1 for label, _ in rows)])
    return [f"  {label:<{width}} {value.replace('°', ' deg')}" for label, value in rows]


def as_text(name: str, report: MotionReport) -> str:
    lines = ["{}, frames {:g} to {:g}".format(name, *report.frames), ""]
    lines += table(figures(report))
    title = "Footfalls, frames {:.0f} to {:.0f}".format(*diagram_frames(report))
    lines += ["", f"  {title:<{TEXT_COLUMNS + 5}}  Duty  Phase"]
    for leg in report.contacts:
        bars = stances(report, leg)
        cells = "".join(
            "#" if any(a <= (column + 0.5) / TEXT_COLUMNS < b for a, b in bars) else "."
            for column in range(TEXT_COLUMNS)
        )
        lines.append("  {:<2} |{}|  {:>4}  {:>5}".format(leg, cells, *timing(report, leg)))
    problems = [f"Problem: {problem.message}" for problem in report.problems]
    return "\n".join([*lines, "", *(problems or ["No problems."])])
