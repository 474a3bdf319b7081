"""Where everything lies in an observation."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from elevator_engine.config import Settings
from elevator_env.kernels.memo import memo_bytes
from elevator_env.kernels.rows import CAR_ROW, CONTEXT_ROW, FEATURE_ROW, STOP_ROW

View = Literal["dispatch", "decision"]

FEATURE_NAMES = FEATURE_ROW.names or ()
CONTEXT_NAMES = CONTEXT_ROW.names or ()
_LARGEST = float(np.finfo(np.float32).max)


class Observation(NamedTuple):
    """Named views of one observation or a batch. Fields read as `stops["waiting_up"]`."""

    stops: NDArray[Any]
    """By stop."""
    bound: NDArray[np.float32]
    """By car and stop."""
    cars: NDArray[Any]
    """By car."""
    context: NDArray[Any]
    """By described car: the deciding one, or all of them in the per-tick view."""
    features: NDArray[Any]
    """By described car and stop."""


@dataclass(frozen=True)
class Layout(Settings):
    """The spaces of one view, for buildings up to a size. Stops count from the bottom up."""

    view: View
    max_stops: int
    max_cars: int
    features: bool

    @property
    def described_cars(self) -> int:
        """How many cars have feature rows."""
        return 0 if not self.features else 1 if self.view == "decision" else self.max_cars

    @cached_property
    def _rows(self) -> dict[str, tuple[tuple[int, ...], np.dtype[Any]]]:
        return {
            "stops": ((self.max_stops,), STOP_ROW),
            "bound": ((self.max_cars, self.max_stops), np.dtype(np.float32)),
            "cars": ((self.max_cars,), CAR_ROW),
            "context": ((self.described_cars,), CONTEXT_ROW),
            "features": ((self.described_cars, self.max_stops), FEATURE_ROW),
        }

    @cached_property
    def blocks(self) -> dict[str, slice]:
        """The part of the flat observation that each field of `Observation` takes."""
        blocks, start = {}, 0
        for name, (shape, row) in self._rows.items():
            blocks[name] = slice(start, start := start + math.prod(shape) * row.itemsize // 4)
        return blocks

    @property
    def size(self) -> int:
        return self.blocks["features"].stop  # type: ignore[no-any-return]

    @property
    def no_assignment(self) -> int:
        """The per-tick view's action for a car that gets no new stop."""
        return self.max_stops

    @property
    def action_width(self) -> int:
        return 1 if self.view == "decision" else self.max_cars

    @property
    def choices(self) -> int:
        """How many values each part of an action has."""
        return self.max_stops + (self.view == "dispatch")

    def observation_space(self) -> spaces.Space[Any]:
        """Queues and waits have no natural bound."""
        return spaces.Box(-_LARGEST, _LARGEST, (self.size,), np.float32)

    def action_space(self) -> spaces.Space[Any]:
        if self.view == "decision":
            return spaces.Discrete(self.choices)
        return spaces.MultiDiscrete([self.choices] * self.max_cars)

    def split(self, observation: NDArray[np.float32]) -> Observation:
        values = np.ascontiguousarray(observation, np.float32)
        if values.shape[-1:] != (self.size,):
            raise ValueError(f"expected {self.size} values per observation, not {values.shape}")
        batch = values.shape[:-1]
        return Observation(
            *(
                values[..., self.blocks[name]].view(row).reshape(*batch, *shape)
                if math.prod(shape)
                else np.zeros((*batch, *shape), row)
                for name, (shape, row) in self._rows.items()
            )
        )

    def sample(self, mask: NDArray[np.bool_], rng: np.random.Generator) -> Any:
        """A random legal action for one mask or a batch."""
        by_car = mask.reshape(*mask.shape[:-1], self.action_width, self.choices)
        action = ((rng.random(by_car.shape, np.float32) + 1.0) * by_car).argmax(axis=-1)
        return action[..., 0][()] if self.view == "decision" else action

    def memos(self, count: int) -> NDArray[np.uint8]:
        """Room for what the per-tick view keeps of each world's last observation."""
        size = memo_bytes(self.max_stops, self.max_cars, self.blocks["cars"].start)
        return np.zeros((count, size if self.view == "dispatch" else 0), np.uint8)

    def as_shape(self) -> tuple[int, ...]:
        """The fields of the kernels' `Shape`."""
        starts = (self.blocks[name].start for name in ("bound", "cars", "context", "features"))
        return self.max_stops, self.max_cars, *starts, self.view == "decision", self.features
