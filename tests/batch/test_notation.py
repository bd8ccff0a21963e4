"""Points, keys and jumps as people type them."""

import pytest

from footfall.batch import notation
from footfall.errors import FootfallError


def speeds(text):
    return notation.keyed(text, notation.number, "1=0,24=2")


@pytest.mark.parametrize(
    "text",
    ["0,0 -2,8.5", " 0, 0   -2, 8.5\n", "0,0;-2,8.5;", "[(0, 0), (-2, 8.5)]", "[[0,0],[-2,8.5]]"],
)
def test_points(text):
    assert notation.is_points(text)
    assert notation.points(text) == [(0, 0), (-2, 8.5)]


def test_keys_and_jumps():
    assert speeds("1.5") == 1.5
    assert speeds("-5=0, 24 = -1.5,") == {-5: 0, 24: -1.5}
    assert notation.jumps("60 -1,-12") == [60, (-1, -12)]


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (speeds, "1,5", "like 1.5"),
        (speeds, "1=1,5", "'5' in"),
        (speeds, "1=0,1=2", "two keys on frame 1"),
        (speeds, "1.5=2", "FRAME=VALUE"),
        (notation.points, "0,0,0,-8", "spaces between"),
        (notation.points, "0,nan", "not a point"),
        (notation.point, "1,2", "one point"),
        (notation.jumps, "6.5", "neither"),
    ],
)
def test_what_is_ambiguous_is_refused(read, text, cause):
    with pytest.raises(FootfallError, match=cause):
        read(text)
