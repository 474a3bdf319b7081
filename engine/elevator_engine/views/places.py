"""Stops, lines and groups, as hooks and strategies see them."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from elevator_engine.config import Control
from elevator_engine.ids import SLOT_MASK, EntityId, Kind
from elevator_engine.kernels.basics import cars_of, stops_of
from elevator_engine.state import records
from elevator_engine.views.base import NamedView, Reading

if TYPE_CHECKING:
    from elevator_engine.simulation.core import Core


class Stop(NamedView[records.Stop]):
    __slots__ = ()
    kind = Kind.STOP

    position = Reading(float)
    waiting_count = Reading(int, "waiting")
    """In all groups."""
    is_disabled = Reading(bool, "disabled")


class Line(NamedView[records.Line]):
    __slots__ = ()
    kind = Kind.LINE

    is_disabled = Reading(bool, "disabled")

    @property
    def group(self) -> int:
        return self._sim.state.groups[self._row.group].id

    @property
    def stops(self) -> list[EntityId]:
        return list(self._sim.catalog.serves[EntityId(self._row.id)])

    @property
    def elevators(self) -> list[EntityId]:
        state = self._sim.state
        fleet = cars_of(state, state.groups[self._row.group])
        return [EntityId(car.id) for car in fleet if car.line == self.id & SLOT_MASK]


@dataclass(frozen=True)
class ElevatorGroup:
    """The lines under one controller."""

    _sim: "Core" = field(repr=False)
    id: int

    @property
    def _row(self) -> records.Group:
        return self._sim.state.groups[self._sim.group_slot(self.id)]

    @property
    def name(self) -> str:
        return self._sim.catalog.group_names[self.id]

    @property
    def control(self) -> Control:
        return "collective" if self._row.collective else "free"

    @property
    def lines(self) -> list[EntityId]:
        slot, lines = self._row.slot, self._sim.state.lines
        return sorted(EntityId(line.id) for line in lines if line.id and line.group == slot)

    @property
    def elevators(self) -> list[EntityId]:
        return [EntityId(car.id) for car in cars_of(self._sim.state, self._row)]

    @property
    def stops(self) -> list[EntityId]:
        """From the bottom up."""
        return [self._sim.stop_id(stop) for stop in stops_of(self._sim.state, self._row)]
