"""Stops, lines and groups, as hooks and strategies see them."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from elevator_engine.config import Control
from elevator_engine.ids import EntityId, Kind
from elevator_engine.kernels.basics import cars_of, stops_of
from elevator_engine.state import records
from elevator_engine.views.base import NamedView, Reading

if TYPE_CHECKING:
    from elevator_engine.simulation import Simulation


class Stop(NamedView[records.Stop]):
    __slots__ = ()
    kind = Kind.STOP

    position = Reading(float)
    waiting_count = Reading(int, "waiting")
    """In all groups."""


class Line(NamedView[records.Line]):
    __slots__ = ()
    kind = Kind.LINE

    @property
    def group(self) -> int:
        return self._sim.state.groups[self._row.group].id

    @property
    def stops(self) -> list[EntityId]:
        """From the bottom up."""
        return self._sim.stops_served_by_line(EntityId(self._row.id))

    @property
    def elevators(self) -> list[EntityId]:
        return self._sim.elevators_on_line(EntityId(self._row.id))


@dataclass(frozen=True)
class ElevatorGroup:
    """The lines under one controller."""

    _sim: "Simulation" = field(repr=False)
    id: int

    @property
    def _row(self) -> records.Group:
        return self._sim.state.groups[self._sim.group_slot(self.id)]

    @property
    def name(self) -> str:
        return self._sim.catalog.group_names[self.id]

    @property
    def control(self) -> Control:
        return self._sim.control(self.id)

    @property
    def lines(self) -> list[EntityId]:
        return self._sim.lines_in_group(self.id)

    @property
    def elevators(self) -> list[EntityId]:
        return [EntityId(car.id) for car in cars_of(self._sim.state, self._row)]

    @property
    def stops(self) -> list[EntityId]:
        """From the bottom up."""
        return [self._sim.stop_id(stop) for stop in stops_of(self._sim.state, self._row)]
