"""Events as JSON Lines that need no simulation to be understood."""

import json
import re
from collections.abc import Iterable
from dataclasses import fields
from enum import Enum
from functools import cache
from typing import Any, TextIO

from elevator_agents.study.riders import entity_names
from elevator_engine import EntityId, Simulation
from elevator_engine.events import Event

_encode = json.JSONEncoder(allow_nan=False, default=str).encode


@cache
def _layout(kind: Any) -> tuple[str, list[str]]:
    name = re.sub(r"(?<=.)(?=[A-Z])", "_", kind.__name__).lower()
    return name, [field.name for field in fields(kind)]


class EventLines:
    """Writes one episode. Stops and cars go by their names, and riders by their numbers."""

    def __init__(self, file: TextIO, sim: Simulation, episode: int, clock_start: float) -> None:
        self._file, self._names, self._dt = file, entity_names(sim), sim.dt
        self._episode, self._clock_start = episode, clock_start

    def begin(self, **facts: object) -> None:
        self._file.write(_encode(self._head("episode_started", 0) | facts) + "\n")

    def write(self, events: Iterable[Event]) -> None:
        self._file.writelines(map(self._line, events))

    def _head(self, name: str, tick: int) -> dict[str, object]:
        time = round(self._clock_start + tick * self._dt, 6)
        return {"event": name, "episode": self._episode, "time": time}

    def _line(self, event: Event) -> str:
        name, field_names = _layout(type(event))  # type: ignore[arg-type]
        line = self._head(name, event.tick)
        for field in field_names:
            value = getattr(event, field)
            if type(value) is EntityId:
                value = self._names.get(value) or value.number
            elif isinstance(value, Enum):
                value = str(value)
            line[field] = value
        return _encode(line) + "\n"
