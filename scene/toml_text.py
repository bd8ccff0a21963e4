"""The TOML files that people write: their text, their version, and values to write back."""

from __future__ import annotations

import codecs
import json
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..errors import FootfallError


def read_text(path: Path, most_bytes: int, too_large: str) -> str:
    try:
        with path.open("rb") as file:
            raw = file.read(most_bytes + 1)
        if len(raw) > most_bytes:
            raise FootfallError(too_large)
        wide = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = raw.decode("utf-16" if wide else "utf-8-sig")
    except OSError as error:
        raise FootfallError(f"{error.strerror}.") from None
    except UnicodeError:
        raise FootfallError("It is not UTF-8 text. Save it as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, OverflowError, RecursionError) as error:
        at = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(at[1]) - 1].strip() if at else ""
        shown = f" The line is: {line[:80]}" if line else ""
        raise FootfallError(f"It is not valid TOML: {error}.{shown}") from None


def require_version(version: object, known: int) -> None:
    if type(version) is not int or version < 1:
        raise FootfallError(f"It needs exactly this line: version = {known}")
    if version > known:
        raise FootfallError(
            f"It has format version {version}, and this Footfall reads up to {known}. "
            "Update Footfall."
        )


def lines(table: Mapping[str, Any]) -> str:
    return "".join(f"{key} = {_value(value)}\n" for key, value in table.items())


def _value(value: Any) -> str:
    if isinstance(value, Mapping):
        keys = (key if str(key).isalnum() else json.dumps(str(key)) for key in value)
        pairs = (f"{k} = {_value(v)}" for k, v in zip(keys, value.values(), strict=True))
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_value, value))}]"
    # JSON's strings and finite numbers are valid TOML, but for the one control that it lets by.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
