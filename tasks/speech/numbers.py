"""Numbers, prices and times of day, as they are read aloud in English."""

from __future__ import annotations

import re

_BELOW_TWENTY = """zero one two three four five six seven eight nine ten eleven twelve thirteen
    fourteen fifteen sixteen seventeen eighteen nineteen"""
_SMALL = _BELOW_TWENTY.split()
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_POWERS = {"trillion": 10**12, "billion": 10**9, "million": 10**6, "thousand": 1000, "hundred": 100}
_ORDINALS = {"one": "first", "two": "second", "three": "third", "five": "fifth"}
_ORDINALS |= {"eight": "eighth", "nine": "ninth", "twelve": "twelfth"}
_MONEY = {
    "$": ("dollar", "dollars", "cent", "cents"),
    "£": ("pound", "pounds", "penny", "pence"),
    "€": ("euro", "euros", "cent", "cents"),
    "¥": ("yen", "yen", "sen", "sen"),
}
MOST_DIGITS = 15  # a longer number is read digit by digit

_NUMBER = re.compile(
    r"""(?P<minus>(?<![\w.-])-)?(?:
        (?P<hour>\d\d?):(?P<minute>[0-5]\d)(?!\d)
      | (?P<before>[$£€¥]\ ?)?
        (?P<whole>\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?<![\w.])(?=\.\d))(?:\.(?P<part>\d+))?
        (?:(?P<ending>st|nd|rd|th|'?s)\b|\ (?P<power>thousand|[mb]illion|trillion)\b)?
        (?P<after>\ ?[$£€¥](?!\ ?\d))?
    )""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)


def spell_numbers(text: str) -> str:
    """The text, with words in the place of all its digits."""
    return _NUMBER.sub(lambda found: f" {'minus ' * bool(found['minus'])}{_read(found)} ", text)


def _read(found: re.Match[str]) -> str:
    if found["hour"]:
        return _in_pairs(int(found["hour"]), int(found["minute"]), "o'clock")
    whole, part, power = found["whole"].replace(",", ""), found["part"], found["power"] or ""
    ending = (found["ending"] or "").lower()
    amount = _whole(whole) + (f" point {_digits(part)}" if part else "")
    if sign := (found["before"] or found["after"] or "").strip():
        one, many, cent, cents = _MONEY[sign]
        if power or (part and len(part) != 2):
            return f"{amount} {power} {many}"
        large = f"{_whole(whole)} {one if whole == '1' else many}"
        if not part or part == "00":
            return large
        small = f"{_cardinal(int(part))} {cent if part == '01' else cents}"
        return f"{large} {small}" if whole.strip("0") else small
    if ending in ("st", "nd", "rd", "th"):
        rest, _, last = amount.rpartition(" ")
        return f"{rest} {_ORDINALS.get(last, re.sub('y$', 'ie', last) + 'th')}"
    if not (part or power) and re.fullmatch(r"1[1-9]\d\d|20[1-9]\d", found["whole"]):  # a year
        amount = _in_pairs(int(whole[:2]), int(whole[2:]), "hundred")
    return re.sub("y$", "ie", amount) + "s" if ending else f"{amount} {power}"


def _in_pairs(first: int, second: int, if_round: str) -> str:
    rest = f"{'oh ' * (second < 10)}{_cardinal(second)}" if second else if_round
    return f"{_cardinal(first)} {rest}"


def _whole(digits: str) -> str:
    is_amount = 0 < len(digits) <= MOST_DIGITS and digits[0] != "0"
    return _cardinal(int(digits)) if is_amount else _digits(digits)


def _digits(digits: str) -> str:
    return " ".join(_SMALL[int(digit)] for digit in digits)


def _cardinal(number: int) -> str:
    if number < len(_SMALL):
        return _SMALL[number]
    said, rest = _TENS[number // 10 % 10 - 2], number % 10
    for name, power in _POWERS.items():
        if number >= power:
            said, rest = f"{_cardinal(number // power)} {name}", number % power
            break
    return f"{said} {_cardinal(rest)}" if rest else said
