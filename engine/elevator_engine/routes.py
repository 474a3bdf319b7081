"""Routes as users give and receive them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from elevator_engine.ids import EntityId


@dataclass(frozen=True)
class RouteLeg:
    """A ride in any car of `group`, a ride on one `line`, or with neither, a walk."""

    origin: EntityId
    destination: EntityId
    group: int | None = None
    line: EntityId | None = None

    @classmethod
    def walk(cls, origin: EntityId, destination: EntityId) -> Self:
        return cls(origin, destination)

    @property
    def is_walk(self) -> bool:
        return self.group is None and self.line is None


@dataclass(frozen=True)
class Route:
    legs: Sequence[RouteLeg]

    def __post_init__(self) -> None:
        object.__setattr__(self, "legs", tuple(self.legs))

    @classmethod
    def direct(cls, origin: EntityId, destination: EntityId, group: int) -> Self:
        return cls([RouteLeg(origin, destination, group)])

    @property
    def destination(self) -> EntityId:
        return self.legs[-1].destination
