"""The list of commands as a script, in which a row's number is its line's."""

from __future__ import annotations

from typing import Any

from ...errors import FootfallError
from ...tasks.commands import Arrival, Command, Relation
from ...tasks.language.verbs import OVERLAPPING, VERBS
from ...tasks.language.wording import worded
from ..cast import is_deleted
from ..properties import as_typed
from .rows import RELATION_SLOTS

WITH_TARGET = ("go", "turn", "look", "pick", "put", "place", "sit")


def takes(row: Any, clause: str) -> bool:
    return clause in VERBS[row.verb].clauses and not (clause == "source" and _overlaps(row))


def _overlaps(row: Any) -> bool:
    return row.overlaps and row.verb in OVERLAPPING


def relations_of(row: Any) -> list[Any]:
    return [getattr(row, slot) for slot in RELATION_SLOTS[: row.relation_count]]


def is_timed_otherwise(row: Any) -> bool:
    """Whether a cue file or an arrival leaves no use for a duration."""
    if row.verb == "say":
        return bool(row.cues.strip())
    return row.verb in ("wait", "look") and bool(row.until_who)


def panel_script(settings: Any) -> str:
    if settings.task_source == "LIST":
        return list_script(settings)
    if settings.task_text is None:
        raise FootfallError("Choose a text block with one command a line, or use the list.")
    return str(settings.task_text.as_string())


def list_script(settings: Any) -> str:
    if not settings.task_rows:
        raise FootfallError("The list of tasks is empty. Click + to add a command.")
    lines = []
    for number, row in enumerate(settings.task_rows, 1):
        try:
            lines.append(f"{row_text(row)}\n")
        except FootfallError as error:
            raise FootfallError(f"Line {number}: {error}") from None
    return "".join(lines)


def row_text(row: Any) -> str:
    """What its verb has no use for is left out, though the row keeps it."""
    verb, fields = row.verb, dict[str, Any]()
    if verb in WITH_TARGET:
        fields["target"] = _name(row, "target", is_needed=verb != "sit")
    if verb == "go":
        fields["gait"] = row.gait or "walk"
    elif verb == "pick":
        fields["part"] = row.part.strip() or None
    elif verb == "put":
        fields["onto"] = "" if row.on_floor else _name(row, "onto", is_needed=False)
    elif verb == "place":
        fields["relations"] = tuple(
            Relation(one.kind, one.part, _name(one, "other"), one.other_part)
            for one in relations_of(row)
        )
    elif verb == "say":
        fields |= {"text": row.text, "cues": row.cues.strip().removeprefix("//") or None}

    if takes(row, "source"):
        fields["source"] = _name(row, "source", is_needed=False)
    if (row.use_seconds or verb == "wait") and not is_timed_otherwise(row):
        fields["seconds"] = as_typed(row.seconds)
    if row.use_at_frame:
        fields["at_frame"] = row.at_frame
    for word in ("when", "until") if takes(row, "until") else ("when",):
        if getattr(row, f"{word}_who"):
            fields[word] = Arrival(_name(row, f"{word}_who"), _name(row, f"{word}_where"))
    return worded(Command(0, verb, overlaps=_overlaps(row), **fields))


def _name(holder: Any, field: str, *, is_needed: bool = True) -> Any:
    obj = getattr(holder, field)
    if is_deleted(obj):
        raise FootfallError(f"'{obj.name}' has been deleted. Choose another object.")
    if obj is None and is_needed:
        raise FootfallError(f"'{holder.bl_rna.properties[field].name}' is empty. Choose an object.")
    return obj and (obj.find_armature() or obj).name
