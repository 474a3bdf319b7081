"""Taking cars in and out of service."""

from elevator_engine.catalog import ServiceChange
from elevator_engine.config import Tick, validated
from elevator_engine.errors import InvalidConfig
from elevator_engine.ids import EntityId, Kind
from elevator_engine.kernels.basics import emit
from elevator_engine.simulation.rerouting import Rerouting
from elevator_engine.state.codes import NEVER, NONE, EventKind, ServiceMode


class Service(Rerouting):
    def set_service_mode(self, elevator: EntityId, mode: ServiceMode | str) -> None:
        slot, mode = self.car_slot(elevator), ServiceMode(mode)
        self.begin_edit()
        car = self.state.cars[slot]
        if car.mode != mode:
            emit(self.state, EventKind.SERVICE_MODE_CHANGED, car.id, car.mode, mode)
            car.mode = mode
            self.reindex()

    def schedule_service_mode(self, tick: int, elevator: EntityId, mode: ServiceMode | str) -> None:
        """Change the car's mode as `tick` begins. No strategy can see it coming."""
        self.car_slot(elevator)
        if validated(Tick, tick, "tick") < self.state.clock.tick:
            raise InvalidConfig("tick", f"tick {tick} has passed")
        changes = [*self.catalog.service_changes, ServiceChange(tick, elevator, ServiceMode(mode))]
        self._plan_service_changes(sorted(changes, key=lambda change: change.tick))

    def _plan_service_changes(self, changes: list[ServiceChange]) -> None:
        self.catalog.service_changes = tuple(changes)
        self.state.clock.next_service_change = changes[0].tick if changes else NEVER

    def _make_service_changes(self) -> None:
        while self.state.clock.next_service_change <= self.state.clock.tick:
            change, *later = self.catalog.service_changes
            self._plan_service_changes(later)
            if self.find(change.elevator, Kind.ELEVATOR) != NONE:
                self.set_service_mode(change.elevator, change.mode)
