"""Finding a stop by the label or number that a person would write."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from elevator_engine.config import StopConfig
from elevator_env.scenarios.errors import ScenarioError, unknown

_WHOLE_NUMBER = re.compile(r"([+-]?\d{1,9})(?:[.,]0{1,2})?")


def floor_number(text: str) -> int | None:
    """The whole number in "3", "03", "3.0" or "−3"."""
    match = _WHOLE_NUMBER.fullmatch(text.strip().replace("−", "-"))
    return int(match[1]) if match else None


def _key(name: str) -> str | int:
    name = unicodedata.normalize("NFKC", name)
    number = floor_number(name)
    return " ".join(name.casefold().split()) if number is None else number


class Floors:
    """The stops of a building, from the lowest up."""

    def __init__(self, stops: Sequence[StopConfig]) -> None:
        self.stops = sorted(stops, key=lambda stop: stop.position)
        self.ids = [stop.id for stop in self.stops]
        keys = [_key(stop.name) for stop in self.stops]
        self._shared = {key for key, count in Counter(keys).items() if count > 1}
        self._levels = {key: level for level, key in enumerate(keys)}
        # Where the label "14" is on stop 13, a number could mean either, so only labels count.
        if all(isinstance(key, str) or key == id for key, id in zip(keys, self.ids, strict=True)):
            self._levels |= {id: level for level, id in enumerate(self.ids)}

    def __len__(self) -> int:
        return len(self.stops)

    def level(self, name: str) -> int:
        """How many floors lie below this one."""
        key = _key(name)
        if key in self._shared:
            raise ScenarioError(f"several floors are called {name!r}")
        if key in self._levels:
            return self._levels[key]
        if isinstance(key, int):
            ends = f"{self.stops[0].name!r} to {self.stops[-1].name!r}"
            raise ScenarioError(f"unknown floor {key}; the floors run from {ends}")
        raise unknown("floor", name, (stop.name for stop in self.stops))

    def id(self, name: str) -> int:
        return self.ids[self.level(name)]

    def levels(self, names: Iterable[str]) -> list[int]:
        """The floors that some labels, numbers and ranges such as "2..15" name, lowest first."""
        found: set[int] = set()
        for name in names:
            ends = [name] if _key(name) in self._levels else name.split("..", 1)
            levels = [self.level(end) for end in ends]
            found.update(range(min(levels), max(levels) + 1))
        return sorted(found)
