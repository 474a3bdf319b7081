"""Riders after they have appeared: new routes, settling, despawning, and who is where."""

from collections.abc import Collection, Iterable

from elevator_engine.errors import (
    InvalidConfig,
    InvalidState,
    LineDoesNotServeStop,
    NoRoute,
    WrongRiderPhase,
)
from elevator_engine.ids import EntityId, Kind
from elevator_engine.kernels.basics import append, emit, note_change, riders_in, unlink
from elevator_engine.kernels.riders import leave_car, leave_queue, start_journey, start_leg
from elevator_engine.planner import Hop, Path
from elevator_engine.routes import Route
from elevator_engine.simulation.network import Network
from elevator_engine.simulation.rerouting import ABOARD, IN_TRANSIT, Rerouting
from elevator_engine.state.codes import NEVER, NONE, EventKind, RiderPhase
from elevator_engine.state.records import Chain, Rider, Stop

_NOWHERE = Stop()
"""Answers for an id that names no living stop."""


class Riders(Rerouting, Network):
    def is_rider(self, entity: EntityId) -> bool:
        return self.find(entity, Kind.RIDER) != NONE

    def reroute(self, rider: EntityId, new_destination: EntityId) -> None:
        """Send a waiting rider elsewhere: in the same group if it goes there, else the best way."""
        slot = self._standing_rider(rider, RiderPhase.WAITING)
        row, end = self.state.riders[slot], self.stop_slot(new_destination)
        if end == row.stop:
            raise InvalidConfig("new_destination", "is where the rider is waiting")
        paths = self.blueprint.paths(row.stop, end)
        if row.group in self.blueprint.direct_groups(row.stop, end):
            paths = [(Hop(end, row.group),)]
        if not paths:
            raise NoRoute(f"no route leads from {self.stop_id(row.stop)!r} to {new_destination!r}")
        self._give_route(slot, paths[0])

    def set_rider_route(self, rider: EntityId, route: Route) -> None:
        """Replace what is left of a traveller's route.

        It starts where they wait, or else where their present ride or walk ends. For a rider
        aboard, a first leg from anywhere else says where to get out of this car instead.
        """
        slot = self.slot(rider, Kind.RIDER)
        row = self.state.riders[slot]
        if row.finished != NEVER:
            raise WrongRiderPhase(f"{rider!r} has ended their journey; see reroute_rider()")
        if row.phase == RiderPhase.WAITING:
            path = self._checked_path(route, row.stop)
        else:
            path = self._checked_path(route, None if row.phase in ABOARD else row.leg_to)
            if route.legs[0].origin == self.stop_id(row.leg_to):
                path = (self._path_of(row)[0], *path)
            elif path[0].group == NONE or not self._may_get_out(row, path[0].to):
                end = route.legs[0].destination
                raise LineDoesNotServeStop(f"the car of {rider!r} cannot take them to {end!r}")
        self._give_route(slot, path)

    def _may_get_out(self, rider: Rider, stop: int) -> bool:
        served = self.state.links[rider.car][stop].served
        return stop == rider.leg_to or (served and self._admits(rider, stop))

    def _give_route(self, slot: int, path: Path) -> None:
        self.begin_edit()
        self._reroute(slot, path)
        self._review(slot)
        self._restore_order([slot])

    def settle_rider(self, rider: EntityId) -> None:
        """Make a rider who has arrived or given up a resident of the stop where they are."""
        slot = self._standing_rider(rider, RiderPhase.ARRIVED, RiderPhase.ABANDONED)
        self.begin_edit()
        state, row = self.state, self.state.riders[slot]
        self._take_out(row)
        row.phase = RiderPhase.RESIDENT
        append(state, state.stops[row.stop].residents, row)
        state.tally.settled += 1
        emit(state, EventKind.RIDER_SETTLED, rider, state.stops[row.stop].id, 0)

    def reroute_rider(self, rider: EntityId, route: Route) -> None:
        """Start a resident on a new journey."""
        slot = self._standing_rider(rider, RiderPhase.RESIDENT)
        path = self._checked_path(route, self.state.riders[slot].stop)
        leg = self._first_leg(path)
        self.begin_edit()
        state, row = self.state, self.state.riders[slot]
        self._keep_journey(row)
        self._take_out(row)
        start_journey(state, row, path[-1].to)
        state.tally.rerouted += 1
        emit(state, EventKind.RIDER_REROUTED, rider, route.destination, 0)
        start_leg(state, row, leg)
        self._resolve_doubt()

    def despawn_rider(self, rider: EntityId) -> None:
        """Remove a rider, wherever they are. Their id never names anything again."""
        slot = self.slot(rider, Kind.RIDER)
        self.begin_edit()
        state, row = self.state, self.state.riders[slot]
        self._take_out(row)
        if row.finished == NEVER:
            row.finished, row.gave_up = state.clock.tick, True
            state.counts.travelling -= 1
        self._keep_journey(row)
        emit(state, EventKind.RIDER_DESPAWNED, rider, 0, 0)
        self.catalog.access.pop(rider, None)
        self._forget(rider)
        row.id, row.next, state.counts.free_rider = 0, state.counts.free_rider, slot

    def set_rider_access(self, rider: EntityId, allowed_stops: Iterable[EntityId]) -> None:
        """From now on the rider boards only for these stops. None at all allows every stop."""
        slot = self.slot(rider, Kind.RIDER)
        allowed = [self.stop_id(stop) for stop in self._stop_slots(allowed_stops, "allowed_stops")]
        self.begin_edit()
        self._set_access(self.state.riders[slot], allowed)
        self._review(slot)
        self._restore_order([slot])

    def _set_access(self, rider: Rider, allowed: Collection[EntityId]) -> None:
        rider.has_access_list = bool(allowed)
        if allowed:
            self.catalog.access[EntityId(rider.id)] = frozenset(allowed)
        else:
            self.catalog.access.pop(EntityId(rider.id), None)

    def _standing_rider(self, rider: EntityId, *phases: RiderPhase) -> int:
        """The slot of a rider who is at a stop, in one of these phases."""
        slot = self.slot(rider, Kind.RIDER)
        row = self.state.riders[slot]
        if row.phase not in phases:
            wanted = " or ".join(map(str, phases))
            raise WrongRiderPhase(f"{rider!r} is {RiderPhase(row.phase)}, not {wanted}")
        if row.stop == NONE:
            raise InvalidState(f"the stop of {rider!r} has been removed")
        return slot

    def _take_out(self, rider: Rider) -> None:
        """Take the rider from whichever hall, car or crowd they are in."""
        state = self.state
        if rider.phase == RiderPhase.WAITING:
            leave_queue(state, rider, 0)
        elif rider.phase in ABOARD:
            leave_car(state, state.cars[rider.car], rider)
            note_change(state.groups[rider.group])
        elif rider.phase in IN_TRANSIT:
            unlink(state, state.counts.in_transit, rider)
        elif rider.phase != RiderPhase.ARRIVED and rider.stop != NONE:
            stop = state.stops[rider.stop]
            crowd = stop.residents if rider.phase == RiderPhase.RESIDENT else stop.abandoned
            unlink(state, crowd, rider)

    def _keep_journey(self, rider: Rider) -> None:
        if self.past_journeys is not None:
            self.past_journeys.append(bytes(rider))  # type: ignore[call-overload]

    def waiting_at(self, stop: EntityId) -> list[EntityId]:
        """In all groups, longest wait first."""
        state, slot = self.state, self.find(stop, Kind.STOP)
        halls = [] if slot == NONE else [hall for group in state.halls for hall in group[slot]]
        waiting = [(r.since, r.id) for hall in halls for r in riders_in(state, hall.riders)]
        return [EntityId(rider) for _, rider in sorted(waiting)]

    def waiting_count_at(self, stop: EntityId) -> int:
        return self._stop_row(stop).waiting

    def residents_at(self, stop: EntityId) -> list[EntityId]:
        return self._ids_in(self._stop_row(stop).residents)

    def resident_count_at(self, stop: EntityId) -> int:
        return self._stop_row(stop).residents.count

    def abandoned_at(self, stop: EntityId) -> list[EntityId]:
        return self._ids_in(self._stop_row(stop).abandoned)

    def abandoned_count_at(self, stop: EntityId) -> int:
        return self._stop_row(stop).abandoned.count

    def _stop_row(self, stop: EntityId) -> Stop:
        slot = self.find(stop, Kind.STOP)
        return _NOWHERE if slot == NONE else self.state.stops[slot]

    def _ids_in(self, chain: Chain) -> list[EntityId]:
        return [EntityId(rider.id) for rider in riders_in(self.state, chain)]
