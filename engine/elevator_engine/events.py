"""What happened, as classes that work in `match`.

Snapshots and kernels rely on the order of each class's fields.
"""

from dataclasses import dataclass
from typing import NamedTuple, TypeVar, dataclass_transform

from elevator_engine.ids import EntityId
from elevator_engine.state.codes import Direction, RejectionReason, RouteInvalidReason, ServiceMode

T = TypeVar("T")


@dataclass_transform()
def _event(cls: type[T]) -> type[T]:
    # Frozen dataclasses take three times as long to build.
    return dataclass(slots=True, unsafe_hash=True)(cls)


@_event
class Event:
    tick: int


class RejectionContext(NamedTuple):
    attempted_weight: float
    current_load: float
    capacity: float


@_event
class ElevatorDeparted(Event):
    elevator: EntityId
    from_stop: EntityId


@_event
class ElevatorArrived(Event):
    elevator: EntityId
    at_stop: EntityId


@_event
class ElevatorRepositioned(Event):
    elevator: EntityId
    at_stop: EntityId | None


@_event
class ElevatorIdle(Event):
    elevator: EntityId
    at_stop: EntityId | None


@_event
class ElevatorAssigned(Event):
    elevator: EntityId
    stop: EntityId


@_event
class DestinationQueued(Event):
    elevator: EntityId
    stop: EntityId


@_event
class ElevatorRepositioning(Event):
    elevator: EntityId
    to_stop: EntityId


@_event
class PassingFloor(Event):
    elevator: EntityId
    stop: EntityId
    moving_up: bool


@_event
class MovementAborted(Event):
    elevator: EntityId
    brake_target: EntityId | None


@_event
class DoorOpened(Event):
    elevator: EntityId


@_event
class DoorClosed(Event):
    elevator: EntityId


@_event
class DirectionIndicatorChanged(Event):
    elevator: EntityId
    going_up: bool
    going_down: bool


@_event
class CapacityChanged(Event):
    elevator: EntityId
    current_load: float
    capacity: float


@_event
class ServiceModeChanged(Event):
    elevator: EntityId
    old: ServiceMode
    new: ServiceMode


@_event
class EnergyConsumed(Event):
    elevator: EntityId
    consumed: float
    regenerated: float


@_event
class RiderSpawned(Event):
    rider: EntityId
    origin: EntityId
    destination: EntityId


@_event
class RiderBoarded(Event):
    rider: EntityId
    elevator: EntityId


@_event
class RiderExited(Event):
    rider: EntityId
    elevator: EntityId
    stop: EntityId


@_event
class RiderEjected(Event):
    rider: EntityId
    elevator: EntityId
    stop: EntityId


@_event
class RiderRejected(Event):
    rider: EntityId
    elevator: EntityId
    reason: RejectionReason
    attempted_weight: float
    current_load: float
    capacity: float

    @property
    def context(self) -> RejectionContext:
        return RejectionContext(self.attempted_weight, self.current_load, self.capacity)


@_event
class RiderSkipped(Event):
    rider: EntityId
    elevator: EntityId
    at_stop: EntityId


@_event
class RiderAbandoned(Event):
    rider: EntityId
    stop: EntityId


@_event
class RiderSettled(Event):
    rider: EntityId
    stop: EntityId


@_event
class RiderRerouted(Event):
    rider: EntityId
    new_destination: EntityId


@_event
class RiderDespawned(Event):
    rider: EntityId


@_event
class RouteInvalidated(Event):
    rider: EntityId
    affected_stop: EntityId
    reason: RouteInvalidReason


@_event
class HallButtonPressed(Event):
    stop: EntityId
    direction: Direction


@_event
class HallCallAcknowledged(Event):
    stop: EntityId
    direction: Direction


@_event
class HallCallCleared(Event):
    stop: EntityId
    direction: Direction
    car: EntityId | None


@_event
class CarButtonPressed(Event):
    car: EntityId
    floor: EntityId
    rider: EntityId | None


@_event
class StopAdded(Event):
    stop: EntityId
    line: EntityId
    group: int


@_event
class StopRemoved(Event):
    stop: EntityId


@_event
class ElevatorAdded(Event):
    elevator: EntityId
    line: EntityId
    group: int


@_event
class ElevatorRemoved(Event):
    elevator: EntityId
    line: EntityId
    group: int


@_event
class LineAdded(Event):
    line: EntityId
    group: int


@_event
class LineRemoved(Event):
    line: EntityId
    group: int


@_event
class LineReassigned(Event):
    line: EntityId
    old_group: int
    new_group: int


@_event
class ElevatorReassigned(Event):
    elevator: EntityId
    old_line: EntityId
    new_line: EntityId


@_event
class EntityDisabled(Event):
    entity: EntityId


@_event
class EntityEnabled(Event):
    entity: EntityId
