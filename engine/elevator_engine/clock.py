"""Ticks and seconds."""

from datetime import timedelta
from typing import NamedTuple

from elevator_engine.config import NonNegative, validated


class TimeAdapter(NamedTuple):
    ticks_per_second: float

    def ticks_to_seconds(self, ticks: float) -> float:
        return ticks / self.ticks_per_second

    def seconds_to_ticks(self, seconds: float) -> int:
        """Rounded to the nearest tick."""
        return round(validated(NonNegative, seconds, "seconds") * self.ticks_per_second)

    def ticks_to_duration(self, ticks: float) -> timedelta:
        return timedelta(seconds=self.ticks_to_seconds(ticks))

    def duration_to_ticks(self, duration: timedelta) -> int:
        return self.seconds_to_ticks(duration.total_seconds())


class PhaseContext(NamedTuple):
    tick: int
    dt: float
