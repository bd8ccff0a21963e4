"""The takes of one run of Perform: the one under way, and those that wait to be keyed."""

from __future__ import annotations

from collections import deque
from typing import Any

from ..errors import FootfallError, brief
from ..motion.controls import require_whole
from .calibration import calibrate
from .recording import (
    FEET,
    MOST_TOUCHES,
    Calibration,
    Touch,
    parse_json,
    read_calibration,
    read_choice,
    read_touch,
    require_keys,
)
from .take import IGNORED, Take

MESSAGE_KEYS = ("take", "from", "touches", "first", "calibration", "send", "redone", "calibrate")
LONGEST_NAME, REMEMBERED = 64, 256


class TakeOver(FootfallError):
    """The take has been closed, and can have no more touches."""


class Studio:
    def __init__(self) -> None:
        self.take: Take | None = None
        self.name = ""  # of the take, chosen by whoever performs it
        self.finished: deque[Take] = deque()
        self.news = ""  # of the last take that was keyed, for the page to show
        self.trouble = ""  # with the last touch or message
        self._heard = 0  # touches, refused ones too
        self._closed: deque[str] = deque(maxlen=REMEMBERED)

    def begin(self, name: str, first: str, calibration: Calibration) -> Take:
        """An unsent take is kept, as when the page has been loaded again."""
        self.finish()
        self.take, self.name, self._heard, self.news = Take(first, calibration), name, 0, ""
        return self.take

    def finish(self) -> None:
        if self.take and len(self.take.steps) > 1:
            self.finished.append(self.take)
        self.discard()

    def discard(self) -> None:
        if self.name:
            self._closed.append(self.name)
        self.take, self.name, self.trouble = None, "", ""

    def add(self, take: Take, touch: Touch) -> None:
        fault = take.add(touch)
        self.trouble = f"Ignored a touch {IGNORED[fault]}." if fault else ""

    def hear(self, body: bytes) -> dict[str, Any]:
        """A message of the page's. Each says where in the take its touches begin, so one that is
        sent twice, or lost, does no harm."""
        message = parse_json(body)
        require_keys("The message", message, MESSAGE_KEYS)
        if "calibrate" in message:
            calibration, notes = calibrate(message["calibrate"])
            return {"calibration": calibration._asdict(), "note": " ".join(notes)}
        name, touches = message.get("take"), message.get("touches", [])
        if not isinstance(name, str) or not 0 < len(name) <= LONGEST_NAME:
            raise FootfallError(f'"take" must be a short name, not {brief(name)}.')
        if not isinstance(touches, list):
            raise FootfallError(f'"touches" must be a list, not {brief(touches)}.')
        start = require_whole("from", message.get("from", 0), 0, 2 * MOST_TOUCHES)
        if self.name and message.get("redone") == self.name:
            self.discard()
        if name in self._closed:
            if touches and not message.get("send"):
                raise TakeOver("Blender has closed this take, and kept its steps.")
            return {"sent": True, "news": self.news}
        if name != self.name and touches and not start:
            first = read_choice("first", message.get("first", FEET[0]), FEET)
            self.begin(name, first, read_calibration(message.get("calibration", {})))
        take = self.take if name == self.name else None
        if take and start <= self._heard:
            self._take_in(take, touches[self._heard - start :])
        heard = self._heard if take else 0
        if message.get("send") and heard >= start + len(touches):
            (take or Take(FEET[0], Calibration())).require_steps()
            self.finish()
            return {"sent": True, "news": ""}
        steps = len(take.steps) if take else 0
        return {
            "have": heard,
            "steps": steps,
            "gait": take.gait(steps - 1) if take and steps > 1 else None,
            "leg": take.steps[-1].leg if take and steps else None,
            "note": self.trouble if take else "",
            "news": self.news,
        }

    def _take_in(self, take: Take, entries: list[Any]) -> None:
        """A bad touch is passed over, so that those after it still count."""
        refused = ""
        for entry in entries:
            self._heard += 1
            before = take.touches[-1] if take.touches else None
            try:
                self.add(take, read_touch(entry, self._heard, before))
            except FootfallError as error:
                refused = str(error)
        self.trouble = refused or self.trouble
