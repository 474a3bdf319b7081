"""Keeps riders on routes that exist, or tells them that there is none."""

from collections.abc import Iterable
from functools import cached_property
from operator import attrgetter

import numpy as np

from elevator_engine.ids import SLOT_MASK, EntityId
from elevator_engine.kernels.basics import (
    append,
    emit,
    hall_at,
    in_service,
    note_change,
    riders_in,
)
from elevator_engine.kernels.boarding import could_carry, refusal
from elevator_engine.kernels.calls import set_deadline
from elevator_engine.kernels.phases.loading import reject
from elevator_engine.kernels.riders import (
    abandon,
    bind,
    count_bound,
    leave_queue,
    patience_deadline,
    start_leg,
    take_leg,
)
from elevator_engine.planner import Hop, Path, Planner
from elevator_engine.simulation.core import Core
from elevator_engine.state.codes import NEVER, NONE, EventKind, RiderPhase, RouteInvalidReason
from elevator_engine.state.records import Car, Leg, Rider

ABOARD = (RiderPhase.BOARDING, RiderPhase.RIDING)
IN_TRANSIT = (RiderPhase.EXITING, RiderPhase.WALKING)


class Rerouting(Core):
    """Methods that take a rider's slot may move the state; those that take the row do not."""

    @cached_property
    def _leg_slots(self) -> dict[tuple[int, ...], int]:
        rows = self.state.array("legs")[: self.state.counts.legs].tolist()
        return {row: slot for slot, row in enumerate(rows)}

    def _first_leg(self, path: Path) -> Leg:
        """The path's first leg, linked to the rest in the table of legs. May move the state."""
        rest = NONE
        for hop in reversed(path[1:]):
            row = (*hop, rest)
            if row not in self._leg_slots:
                slot = self._leg_slots[row] = self.state.counts.legs
                self.state.reserve(legs=max(slot + 1, 64))
                self.state.array("legs")[slot] = row
                self.state.counts.legs += 1
            rest = self._leg_slots[row]
        return Leg(*path[0], rest)  # type: ignore[call-arg]

    def _path_from(self, leg: int) -> Path:
        hops = []
        while leg != NONE:
            row = self.state.legs[leg]
            hops.append(Hop(row.to, row.group, row.line))
            leg = row.next
        return tuple(hops)

    def _path_of(self, rider: Rider) -> Path:
        """The leg that the rider is on, and those to come."""
        return (Hop(rider.leg_to, rider.group, rider.line), *self._path_from(rider.next_leg))

    def _rider(self, slot: int) -> Rider:
        """The row, with room for whatever happens to the rider next."""
        self.make_room()
        return self.state.riders[slot]

    def _riders_in(self, *phases: RiderPhase) -> list[int]:
        """The slots of riders who are in these phases and on a journey, oldest first."""
        rows = self.state.array("riders")[: self.state.counts.riders]
        found = (rows["id"] != 0) & (rows["finished"] == NEVER) & np.isin(rows["phase"], phases)
        slots: list[int] = (np.sort(rows["id"][found]) & SLOT_MASK).tolist()
        return slots

    def _follow(self, slot: int, path: Path) -> None:
        """Put `path` in place of the rider's present leg and the rest. Their wait goes on.

        Call `_restore_order` afterwards, unless the wait began on this tick.
        """
        leg, state = self._first_leg(path), self.state
        rider = self._rider(slot)
        rider.destination, rider.next_leg = path[-1].to, leg.next
        if rider.phase in ABOARD and leg.to != rider.leg_to:
            car = state.cars[rider.car]
            count_bound(state, car, rider, -1)
            rider.leg_to = leg.to
            count_bound(state, car, rider, 1)
            note_change(state.groups[car.group])
        elif rider.phase != RiderPhase.WAITING:
            rider.leg_to = leg.to
        elif path[0] != (rider.leg_to, rider.group, rider.line):
            waited = rider.waited
            leave_queue(state, rider, 0)
            if leg.group == NONE:
                start_leg(state, rider, leg)
            else:
                rider.waited = waited
                take_leg(state, rider, leg)
            self._resolve_doubt()

    def _reroute(self, slot: int, path: Path) -> None:
        state, rider = self.state, self._rider(slot)
        state.tally.rerouted += 1
        emit(state, EventKind.RIDER_REROUTED, rider.id, state.stops[path[-1].to].id, 0)
        self._follow(slot, path)

    def _restore_order(self, slots: Iterable[int]) -> None:
        """Give riders who have changed halls the places that their waits have earned."""
        state = self.state
        riders = (state.riders[slot] for slot in slots)
        waiting = (rider for rider in riders if rider.phase == RiderPhase.WAITING)
        for place in {(rider.group, rider.stop, rider.direction) for rider in waiting}:
            chain = hall_at(state, *place).riders
            queue = sorted(riders_in(state, chain), key=attrgetter("since"))
            chain.count = 0
            for rider in queue:
                append(state, chain, rider)

    def _resolve_doubt(self) -> None:
        """Look at the rider, if any, who has just begun a leg that may be impossible."""
        clock = self.state.clock
        slot, clock.in_doubt = clock.in_doubt, NONE
        if slot != NONE:
            self._review(slot)

    def _review(self, slot: int) -> None:
        """Have a waiting rider wait on, take another route, or be told that there is none."""
        state, rider = self.state, self._rider(slot)
        if not rider.id or rider.phase != RiderPhase.WAITING:
            return
        rider.barred = not self._admits(rider, rider.leg_to)
        if rider.assigned_car != NONE:
            car = state.cars[rider.assigned_car]
            available = in_service(car) and car.group == rider.group
            if not (available and could_carry(state, car, rider)):
                bind(state, rider, NONE)
                note_change(state.groups[rider.group])
        if rider.line != NONE and (group := state.lines[rider.line].group) != rider.group:
            rest = self._path_from(rider.next_leg)
            self._follow(slot, (Hop(rider.leg_to, group, rider.line), *rest))
        elif rider.disabled:
            rider.stranded, rider.deadline = True, NEVER
        elif any(could_carry(state, car, rider) for car in self._fleet_for(rider)):
            if rider.stranded:
                self._set_stranded(rider, False)
        elif path := self._detour(rider, rider.stop):
            if path[-1].to != rider.destination:
                self._invalidate(rider, rider.destination, RouteInvalidReason.STOP_DISABLED)
            self._reroute(slot, path)
        elif not rider.stranded:
            self._strand(rider)

    def _fleet_for(self, rider: Rider) -> list[Car]:
        cars = self.state.cars
        return [car for slot in self._sample_cars if (car := cars[slot]).group == rider.group]

    def _strand(self, rider: Rider) -> None:
        state, fleet = self.state, self._fleet_for(rider)
        reasons = [refusal(state, car, rider, 0.0) for car in fleet]
        if max(reasons, default=0) > 0:
            reject(state, fleet[reasons.index(max(reasons))], rider, max(reasons))
        else:
            affected = rider.stop if state.stops[rider.stop].disabled else rider.leg_to
            self._invalidate(rider, affected, RouteInvalidReason.NO_ALTERNATIVE)
        if rider.weight > self._largest_capacity:
            leave_queue(state, rider, 0)
            abandon(state, rider)
        else:
            self._set_stranded(rider, True)

    def _set_stranded(self, rider: Rider, stranded: bool) -> None:
        state = self.state
        limit = state.clock.tick + self.catalog.stranded_ticks if stranded else NEVER
        rider.stranded, rider.deadline = stranded, min(patience_deadline(rider), limit)
        hall = hall_at(state, rider.group, rider.stop, rider.direction)
        set_deadline(state, hall, rider.deadline)
        if not stranded:
            note_change(state.groups[rider.group])

    def _invalidate(self, rider: Rider, stop: int, reason: RouteInvalidReason) -> None:
        emit(self.state, EventKind.ROUTE_INVALIDATED, rider.id, self.state.stops[stop].id, reason)

    def _admits(self, rider: Rider, stop: int) -> bool:
        """Whether the rider's access list lets them ride to the stop."""
        if not rider.has_access_list:
            return True
        return self.state.stops[stop].id in self.catalog.access[EntityId(rider.id)]

    def _detour(self, rider: Rider, start: int) -> Path:
        """The best way on from `start` in cars that are in service and admit the rider, if any.

        A destination that is disabled gives way to the nearest stop that can be reached.
        """
        stops, path = self.state.stops, self._path_of(rider)
        planner = self._planner_for(rider, start)
        # No search finds a walk, so a route keeps everything from its first one on.
        walk = next((n for n, hop in enumerate(path) if hop.group == NONE), 0)
        keeps_walk = walk and not any(stops[hop.to].disabled for hop in path[walk:])
        if keeps_walk and (rides := planner.paths(start, path[walk - 1].to)):
            return rides[0] + path[walk:]
        goal = rider.destination
        if stops[goal].disabled:
            goal = self._nearest(stops[goal].position, planner.reachable(start))
        ties = planner.paths(start, goal)
        return ties[EntityId(rider.id).number % len(ties)] if ties else ()

    def _planner_for(self, rider: Rider, start: int) -> Planner:
        state = self.state
        cars = tuple(n for n in self._sample_cars if state.cars[n].weight_capacity >= rider.weight)
        if cars not in self._service_planners:
            served = state.array("links")["served"]
            self._service_planners[cars] = self._plan(
                (state.cars[car].group, np.flatnonzero(served[car]).tolist()) for car in cars
            )
        planner = self._service_planners[cars]
        if not rider.has_access_list:
            return planner
        allowed = self.catalog.access[EntityId(rider.id)]
        living = {stop & SLOT_MASK for stop in allowed if stop in self.catalog.names}
        return planner.within(living | {start})

    def _nearest(self, position: float, stops: Iterable[int]) -> int:
        """Of two stops equally near, the lower. NONE if there are none."""
        slots = np.fromiter(stops, np.int64)
        heights = self.state.array("stops")["position"][slots]
        order = np.lexsort((slots, heights, abs(heights - position)))
        return int(slots[order[0]]) if len(slots) else NONE
