"""Holds events as rows until someone asks for them."""

import struct
from collections.abc import Callable
from dataclasses import fields
from typing import Any

import numpy as np

from elevator_engine import events
from elevator_engine.errors import InvalidConfig, InvalidState
from elevator_engine.events import Event
from elevator_engine.ids import EntityId
from elevator_engine.state.codes import EventKind
from elevator_engine.state.memory import State

_ROW = struct.Struct("5q3d")
_FIRST_WHOLE, _FIRST_REAL = 2, 5
EVENT_CLASSES = {kind: getattr(events, kind.name.title().replace("_", "")) for kind in EventKind}
_KINDS = {cls: kind for kind, cls in EVENT_CLASSES.items()}


def _optional_id(value: int) -> EntityId | None:
    return EntityId(value) if value else None


def _decoder(kind: EventKind) -> Callable[[tuple[Any, ...]], Event]:
    """A function from a row to its event, unrolled because draining spends its time here."""
    cls = EVENT_CLASSES[kind]
    types: list[Any] = [field.type for field in fields(cls)[1:]]
    whole = [_optional_id if t == EntityId | None else t for t in types if t is not float]
    reals = slice(_FIRST_REAL, _FIRST_REAL + len(types) - len(whole))
    match whole, float in types:
        case [a], False:
            return lambda row: cls(row[1], a(row[2]))
        case [a, b], False:
            return lambda row: cls(row[1], a(row[2]), b(row[3]))
        case [a, b, c], False:
            return lambda row: cls(row[1], a(row[2]), b(row[3]), c(row[4]))
        case [a], True:
            return lambda row: cls(row[1], a(row[2]), *row[reals])
    return lambda row: cls(
        row[1],
        *(f(value) for f, value in zip(whole, row[_FIRST_WHOLE:], strict=False)),
        *row[reals],
    )


_DECODERS = [_decoder(kind) for kind in EventKind]


def _decode(rows: bytes) -> list[Event]:
    return [_DECODERS[row[0]](row) for row in _ROW.iter_unpack(rows)]


def _encode(event: Event) -> bytes:
    wholes: list[int] = []
    reals: list[float] = []
    for field in fields(event)[1:]:
        (reals if field.type is float else wholes).append(getattr(event, field.name) or 0)
    try:
        return _ROW.pack(
            _KINDS[type(event)], event.tick, *[*wholes, 0, 0][:3], *[*reals, 0, 0, 0][:3]
        )
    except (KeyError, struct.error):
        raise InvalidState(f"a snapshot cannot hold {event!r}; drain it first") from None


class EventBus:
    """The events of completed ticks and of calls made between ticks, oldest first."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._decoded: list[Event] = []
        self._spilled: list[bytes] = []

    def drain(self) -> list[Event]:
        if self._spilled or self._decoded:
            drained, self._decoded = self._decode_all(), []
            return drained
        return _decode(self._take_rows()) if self._state.counts.events else []

    def drain_where(self, predicate: Callable[[Event], bool]) -> list[Event]:
        """Take the events that match, and leave the others."""
        taken: list[Event] = []
        kept: list[Event] = []
        for event in self._decode_all():
            (taken if predicate(event) else kept).append(event)
        self._decoded = kept
        return taken

    def drain_only(self, *classes: type[Event]) -> list[Event]:
        """Take the events of these classes. The others are dropped without ever being built."""
        self.spill()
        rows = np.frombuffer(b"".join(self._spilled), np.int64).reshape(-1, _ROW.size // 8)
        wanted = np.array([issubclass(cls, classes) for cls in EVENT_CLASSES.values()])
        drained = [event for event in self._decoded if isinstance(event, classes)]
        self._decoded, self._spilled = [], []
        return drained + _decode(rows[wanted[rows[:, 0]]].tobytes())

    def peek(self) -> list[Event]:
        return list(self._decode_all())

    def emit(self, event: Event) -> None:
        """Add an event of your own. The metrics ignore it."""
        if not isinstance(event, Event):
            raise InvalidConfig("event", f"expected an Event (got {event!r})")
        self._decode_all().append(event)

    def spill(self) -> None:
        """Empty the state's event table, without yet paying for Python objects."""
        if rows := self._take_rows():
            self._spilled.append(rows)

    def spilled_rows(self) -> bytes:
        """The pending events that have left the state's table."""
        return b"".join([*map(_encode, self._decoded), *self._spilled])

    def copy(self, state: State) -> "EventBus":
        twin = EventBus(state)
        twin._decoded, twin._spilled = self._decoded.copy(), self._spilled.copy()
        return twin

    def _decode_all(self) -> list[Event]:
        self.spill()
        for rows in self._spilled:
            self._decoded += _decode(rows)
        self._spilled.clear()
        return self._decoded

    def _take_rows(self) -> bytes:
        state = self._state
        clock, counts = state.clock, state.counts
        count = counts.events
        ready = counts.events_ready if clock.todo or clock.substepped == clock.tick else count
        table = state.event_bytes
        rows = table[: ready * _ROW.size].tobytes()
        if ready < count:
            table[: (count - ready) * _ROW.size] = table[ready * _ROW.size : count * _ROW.size]
        counts.events, counts.events_ready = count - ready, 0
        return rows
