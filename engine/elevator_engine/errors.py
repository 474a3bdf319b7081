"""Everything the engine raises. A call that raises has changed nothing."""


class SimError(Exception):
    """Base class of the engine's errors."""


class InvalidConfig(SimError, ValueError):
    """A setting or an argument is out of range, malformed or at odds with another."""

    def __init__(self, field: str, reason: str) -> None:
        super().__init__(field, reason)
        self.field = field
        self.reason = reason

    def __str__(self) -> str:
        return f"{self.field}: {self.reason}"


class WrongIdType(SimError, TypeError):
    """A config id was passed for an entity id, or the other way round."""


class EntityNotFound(SimError, LookupError):
    """The id names no living entity of the kind that the call needs."""


class StopNotFound(SimError, LookupError):
    """No stop has this config id."""


class GroupNotFound(SimError, LookupError):
    """No group has this id."""


class LineNotFound(EntityNotFound):
    """The id names no living line."""


class NoRoute(SimError):
    """Nothing connects the two stops."""


class AmbiguousRoute(SimError):
    """Several groups serve both stops, so the caller must name one."""


class InvalidState(SimError):
    """The call makes no sense for the entity, or the simulation, as it is now."""


class NotAnElevator(InvalidState, EntityNotFound):
    """The id names no living elevator."""


class NotAStop(InvalidState, EntityNotFound):
    """The id names no living stop."""


class WrongRiderPhase(InvalidState):
    """The rider is not in the phase that the call needs."""


class EmptyRoute(InvalidState):
    """The route has no legs."""


class RouteOriginMismatch(InvalidState):
    """A leg starts somewhere other than where the rider will be."""


class LineDoesNotServeStop(InvalidState):
    """The car or line cannot call at the stop."""


class ElevatorDisabled(InvalidState):
    """The car is disabled."""


class WrongServiceMode(InvalidState):
    """The car's service mode rules the call out."""


class StopNotQueued(InvalidState):
    """The car is not on its way to the stop."""


class MidTickSnapshot(InvalidState):
    """A snapshot was asked for between two phases of a tick."""


class SnapshotFormat(SimError):
    """A snapshot is damaged or inconsistent."""


class SnapshotVersion(SnapshotFormat):
    """A snapshot comes from a newer release."""


class UnresolvedCustomStrategy(SimError):
    """A snapshot names a strategy that is not registered."""
