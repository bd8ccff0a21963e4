"""Receipts, which say that Footfall wrote a file and from what.

Each is JSON in a `.footfall` folder beside its file. It is written before the file takes its
place, and also describes the file that is replaced, so it is true wherever a run is killed.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
import shutil
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ...errors import FootfallError

VERSION, FOLDER = 1, ".footfall"
# A larger input whose size and time are unchanged is not read again.
ALWAYS_READ_BYTES = 16_000_000
_PARTIAL = re.compile(r"\.(.+)\.[0-9a-f]{12}\.partial(\.\w+)?@?")  # Blender adds the @ as it saves
_PNG_START, _PNG_END = b"\x89PNG\r\n\x1a\n", b"IEND\xaeB`\x82"

Stamp = dict[str, Any] | None  # of a file's content; None where there is no file
Receipt = dict[str, Any]


def digest_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def stamp(path: Path) -> Stamp:
    try:
        with path.open("rb") as file:
            status = os.fstat(file.fileno())
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None
    return {"bytes": status.st_size, "time_ns": status.st_mtime_ns, "sha256": digest}


def _matches(path: Path, known: Stamp, *, trust_time: bool) -> bool:
    try:
        status = path.stat()
    except OSError:
        return known is None
    if known is None or status.st_size != known["bytes"]:
        return False
    if trust_time and status.st_mtime_ns == known["time_ns"]:
        return True
    return (stamp(path) or {}).get("sha256") == known["sha256"]


def are_unchanged(sources: Mapping[str, Stamp]) -> bool:
    return all(
        _matches(Path(name), known, trust_time=bool(known and known["bytes"] > ALWAYS_READ_BYTES))
        for name, known in sources.items()
    )


def _receipts(output: Path) -> list[Receipt]:
    """None from a newer Footfall, whose files are therefore left alone."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        stored = json.loads((output.parent / FOLDER / f"{output.name}.json").read_bytes())
        if stored["version"] == VERSION:
            return list(stored["written"])
    return []


def receipt_of(output: Path) -> Receipt | None:
    """For the file as it is now, if Footfall left it so."""
    return next(
        (r for r in _receipts(output) if _matches(output, r["file"], trust_time=True)), None
    )


def is_current(output: Path, inputs: str) -> bool:
    receipt = receipt_of(output)
    return receipt is not None and receipt["inputs"] == inputs


def require_ours(outputs: Iterable[Path], force: bool) -> None:
    """Refuse to replace what somebody else wrote or has changed."""
    present = [path for path in outputs if os.path.lexists(path)]
    if folder := next((path for path in present if path.is_dir()), None):
        raise FootfallError(f"'{folder}' is a folder. Name a file to write.")
    foreign = [] if force else [p for p in present if not (receipt_of(p) or _is_cut_short(p))]
    if foreign:
        others = f", nor {len(foreign) - 1:,} more beside it" * (len(foreign) > 1)
        raise FootfallError(
            f"Footfall did not write '{foreign[0]}' as it is now{others}. "
            "Name another output, or add --force to replace it."
        )


def _is_cut_short(output: Path) -> bool:
    """A file of ours that a full disk or a broken copy has left useless."""
    if not (_receipts(output) and output.is_file()):
        return False
    with output.open("rb") as file:
        start = file.read(len(_PNG_START))
        file.seek(max(file.seek(0, os.SEEK_END) - len(_PNG_END), 0))
        return not start or (start == _PNG_START and file.read() != _PNG_END)


@contextmanager
def partial_of(output: Path, *, keep_suffix: bool = False) -> Iterator[Path]:
    """A hidden name in the same folder, unlike any other machine's, which is gone afterwards."""
    suffix = output.suffix.lower() * keep_suffix  # for writers that choose a format by it
    partial = output.with_name(f".{output.name}.{uuid.uuid4().hex[:12]}.partial{suffix}")
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        partial.touch()
        partial.unlink()
    except OSError as error:
        raise FootfallError(f"Cannot write '{output}': {error.strerror}.") from None
    try:
        yield partial
    finally:
        partial.unlink(missing_ok=True)


def publish(partial: Path, output: Path, inputs: str, force: bool, **facts: Any) -> None:
    require_ours([output], force)
    _to_disk(partial)
    written = [{"inputs": inputs, "file": stamp(partial), **facts}, receipt_of(output)]
    text = json.dumps({"version": VERSION, "written": list(filter(None, written))})
    with partial_of(receipt := output.parent / FOLDER / f"{output.name}.json") as draft:
        draft.write_text(text, encoding="utf-8")
        _to_disk(draft)
        draft.replace(receipt)
    partial.replace(output)


def publish_copy(source: Path, output: Path, inputs: str, force: bool, **facts: Any) -> None:
    with partial_of(output) as partial:
        shutil.copyfile(source, partial)
        publish(partial, output, inputs, force, **facts)


def sweep(outputs: Iterable[Path]) -> None:
    """Remove the partial files that a killed run left for these outputs."""
    names: dict[Path, set[str]] = {}
    for output in outputs:
        names.setdefault(output.parent, set()).add(output.name)
        names.setdefault(output.parent / FOLDER, set()).add(f"{output.name}.json")
    for folder, ours in names.items():
        for path in folder.glob(".*.partial*"):
            if (found := _PARTIAL.fullmatch(path.name)) and found[1] in ours:
                path.unlink(missing_ok=True)


def _to_disk(path: Path) -> None:
    """Without this, a power cut can leave the new name on an empty file."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())
