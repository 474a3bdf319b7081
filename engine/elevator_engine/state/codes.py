"""The constants and enumerations that the state stores. Snapshots hold their values."""

from enum import IntEnum
from typing import Self

NONE = -1
"""An empty reference to a table slot."""
NEVER = 1 << 62
"""A tick that does not come."""
AT_STOP = 1e-6
"""A car within this many metres of a stop is at it."""

UP = 0
DOWN = 1
"""The two hall calls of a landing."""


class Named(IntEnum):
    """An enumeration that accepts its members' names, as `OutOfService` or `out_of_service`."""

    @classmethod
    def _missing_(cls, value: object) -> Self:
        wanted = str(value).replace("_", "").replace("-", "").upper()
        for member in cls:
            if member.name.replace("_", "") == wanted:
                return member
        choices = ", ".join(member.name.lower() for member in cls)
        raise ValueError(f"{value!r} is not one of {choices}")

    def __str__(self) -> str:
        return self.name.lower()


class Phase(Named):
    """The eight phases of a tick, in order."""

    ADVANCE_TRANSIENT = 0
    DISPATCH = 1
    REPOSITION = 2
    ADVANCE_QUEUE = 3
    MOVEMENT = 4
    DOORS = 5
    LOADING = 6
    METRICS = 7


class ElevatorPhase(Named):
    IDLE = 0
    STOPPED = 1
    REPOSITIONING = 2
    MOVING_TO_STOP = 3
    DOOR_OPENING = 4
    LOADING = 5
    DOOR_CLOSING = 6


class RiderPhase(Named):
    WAITING = 0
    BOARDING = 1
    RIDING = 2
    EXITING = 3
    WALKING = 4
    ARRIVED = 5
    ABANDONED = 6
    RESIDENT = 7


class ServiceMode(Named):
    """Only a Normal car is dispatched or boarded. Every car delivers those already aboard."""

    NORMAL = 0
    INDEPENDENT = 1
    INSPECTION = 2
    OUT_OF_SERVICE = 3


class Direction(Named):
    UP = UP
    DOWN = DOWN
    EITHER = 2


class RejectionReason(Named):
    """Why a rider did not board. A car reports the highest that applies."""

    PREFERENCE_BASED = 1
    OVER_CAPACITY = 2
    ACCESS_DENIED = 3


class RouteInvalidReason(Named):
    STOP_DISABLED = 0
    STOP_REMOVED = 1
    NO_ALTERNATIVE = 2
    NOT_SERVED = 3


class Dispatcher(Named):
    """Who chooses a group's assignments."""

    CALLER = 0
    """Whoever called `advance`, at every question."""
    RANKING_CALLER = 1
    """The same, but only when there is a pair to rank."""
    SCAN = 2
    LOOK = 3
    NEAREST_CAR = 4
    ETD = 5
    RSR = 6
    DESTINATION = 7
    CONVENTIONAL = 8
    ROUTE_ETD = 9


class Parking(Named):
    """Who chooses where a group's idle cars wait."""

    NOBODY = 0
    CALLER = 1
    SPREAD_EVENLY = 2
    RETURN_TO_LOBBY = 3
    DEMAND_WEIGHTED = 4
    NEAREST_IDLE = 5
    PREDICTIVE = 6
    ADAPTIVE = 7


class Pause(IntEnum):
    """Why `advance` returned."""

    DONE = 0
    DISPATCH = 1
    """Group `clock.asking` needs its assignments."""
    REPOSITION = 2
    """Group `clock.asking` needs places for its idle cars."""
    HOOK = 3
    """The tick has reached `clock.hook`."""
    UPKEEP = 4
    """A table is nearly full, a rider needs a new route, or a service change is due."""


class EventKind(IntEnum):
    """Each has the class of the same name in `elevator_engine.events`."""

    ELEVATOR_DEPARTED = 0
    ELEVATOR_ARRIVED = 1
    ELEVATOR_REPOSITIONED = 2
    ELEVATOR_IDLE = 3
    ELEVATOR_ASSIGNED = 4
    DESTINATION_QUEUED = 5
    ELEVATOR_REPOSITIONING = 6
    PASSING_FLOOR = 7
    MOVEMENT_ABORTED = 8
    DOOR_OPENED = 9
    DOOR_CLOSED = 10
    DIRECTION_INDICATOR_CHANGED = 11
    CAPACITY_CHANGED = 12
    SERVICE_MODE_CHANGED = 13
    ENERGY_CONSUMED = 14
    RIDER_SPAWNED = 15
    RIDER_BOARDED = 16
    RIDER_EXITED = 17
    RIDER_EJECTED = 18
    RIDER_REJECTED = 19
    RIDER_SKIPPED = 20
    RIDER_ABANDONED = 21
    RIDER_SETTLED = 22
    RIDER_REROUTED = 23
    RIDER_DESPAWNED = 24
    ROUTE_INVALIDATED = 25
    HALL_BUTTON_PRESSED = 26
    HALL_CALL_ACKNOWLEDGED = 27
    HALL_CALL_CLEARED = 28
    CAR_BUTTON_PRESSED = 29
    STOP_ADDED = 30
    STOP_REMOVED = 31
    ELEVATOR_ADDED = 32
    ELEVATOR_REMOVED = 33
    LINE_ADDED = 34
    LINE_REMOVED = 35
    LINE_REASSIGNED = 36
    ELEVATOR_REASSIGNED = 37
    ENTITY_DISABLED = 38
    ENTITY_ENABLED = 39


class TrafficMode(Named):
    """What a group's recent arrivals look like."""

    IDLE = 0
    UP_PEAK = 1
    DOWN_PEAK = 2
    INTERFLOOR = 3
