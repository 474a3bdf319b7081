"""After an edit to the topology or to what is in service, makes cars, calls and riders fit it."""

import numpy as np

from elevator_engine.ids import SLOT_MASK, EntityId
from elevator_engine.kernels.basics import (
    emit,
    in_service,
    is_open,
    note_change,
    unlink,
)
from elevator_engine.kernels.calls import (
    clear_car_button,
    clear_hall_call,
    press_hall_button,
    read_car_buttons,
)
from elevator_engine.kernels.cars import head_for, stop_id
from elevator_engine.kernels.physics import rest_position
from elevator_engine.kernels.riders import abandon, deliver, leave_car, leave_queue, start_leg
from elevator_engine.planner import Hop, Path
from elevator_engine.simulation.rerouting import ABOARD, IN_TRANSIT, Rerouting
from elevator_engine.state.codes import (
    NONE,
    ElevatorPhase,
    EventKind,
    RiderPhase,
    RouteInvalidReason,
)
from elevator_engine.state.records import Car, Rider


class Repair(Rerouting):
    def _repair(self) -> None:
        """Afterwards no car is bound for a stop off its line, and no rider waits in silence."""
        self.reindex()
        for slot in self._riders_in(*ABOARD):
            self._repair_ride(slot)
        self.make_room()
        for car in self.state.cars:
            if car.id:
                self._repair_car(car)
        waiting = self._riders_in(RiderPhase.WAITING)
        for slot in waiting:
            self._review(slot)
        self._restore_order(waiting)
        self._repair_halls()
        for group in self.state.groups:
            group.park_at = 0

    def _repair_ride(self, slot: int) -> None:
        state, rider = self.state, self._rider(slot)
        car = state.cars[rider.car]
        rider.group = car.group
        if rider.line != car.line:
            rider.line = NONE
        if car.disabled:
            self._eject(slot)
        elif not state.links[car.slot][rider.leg_to].on_line:
            self._invalidate(rider, rider.leg_to, RouteInvalidReason.NOT_SERVED)
            if path := self._ride_on(rider):
                self._reroute(slot, path)
            else:
                self._eject(slot)

    def _repair_car(self, car: Car) -> None:
        state = self.state
        links = state.array("links")[car.slot]
        usable = links["on_line"] & (not car.disabled)
        for stop in np.flatnonzero(links["pressed"] & ~usable).tolist():
            clear_car_button(state, car, stop)
        read_car_buttons(state, car)
        queue = state.queues[car.slot][: car.queued]
        if not usable[queue].all():
            self._set_queue(car.slot, [stop for stop in queue if usable[stop]])
        if car.choice != NONE and not usable[car.choice]:
            car.choice = NONE
        if car.target != NONE and not usable[car.target]:
            self._halt(car)
        if is_open(car) and not usable[car.stop]:
            car.phase, car.door_timer = ElevatorPhase.DOOR_CLOSING, car.door_transition_ticks
            car.serving_queue = car.transferring = False

    def _repair_halls(self) -> None:
        """Put out calls that no line answers, and light those of riders whom no car is loading."""
        self.make_room()
        state = self.state
        halls = state.array("halls")
        closed = (state.array("landings")["index"] == NONE) | state.array("stops")["disabled"]
        for group, stop, direction in np.argwhere(halls["summoned"] & closed[..., None]).tolist():
            clear_hall_call(state, state.groups[group], stop, direction, 0)
        loading = {(c.group, c.stop) for c in state.cars if is_open(c) and in_service(c)}
        unlit = (halls["riders"]["count"] > 0) & ~halls["lit"]
        for group, stop, direction in np.argwhere(unlit).tolist():
            if (group, stop) not in loading:
                self.make_room()
                press_hall_button(state, state.groups[group], stop, direction)

    def _set_queue(self, slot: int, stops: list[int]) -> None:
        """Moves the state only if the queue grows."""
        state = self.state
        state.reserve(queue=len(stops))
        car = state.cars[slot]
        state.queues[slot][: len(stops)] = stops
        car.queued, car.dispatched = len(stops), False
        state.clock.any_queued = True
        if car.group != NONE:
            note_change(state.groups[car.group])

    def _halt(self, car: Car) -> None:
        """Brake for the first stop that the car can make, or failing one, between stops."""
        state, rest = self.state, rest_position(car)
        links = state.array("links")[car.slot]
        ahead = (state.array("stops")["position"] - rest) * car.velocity >= 0.0
        stops = np.flatnonzero(links["served"] & ahead).tolist()
        # A car on its last approach is always a little inside its braking distance.
        on_course = not car.overshooting and (car.goal - car.position) * car.velocity > 0.0
        if on_course and car.target != NONE and links["on_line"][car.target]:
            stops.append(car.target)
        stop = self._nearest(car.position, stops)
        if stop == NONE:
            car.phase, car.target, car.goal = ElevatorPhase.REPOSITIONING, NONE, rest
            car.overshooting = False
        else:
            head_for(state, car, stop, ElevatorPhase.REPOSITIONING)
        car.aborting, car.dispatched, car.turn_timer = True, False, 0
        emit(state, EventKind.MOVEMENT_ABORTED, car.id, stop_id(state, stop), 0)

    def _ride_on(self, rider: Rider) -> Path:
        """For a rider aboard, where to get out and how to go on; nothing if the car cannot stop."""
        state, stops = self.state, self.state.stops
        links = state.array("links")[rider.car]
        served = np.flatnonzero(links["served"]).tolist()
        exits = {stop for stop in served if self._admits(rider, stop)} or set(served)
        if links["on_line"][rider.leg_to]:
            exits.add(rider.leg_to)
        if not exits:
            return ()
        goal, aim = rider.destination, stops[rider.leg_to].position
        if stops[goal].disabled:
            first = self._nearest(aim, exits)
            beyond = self._planner_for(rider, first).reachable(first)
            goal = self._nearest(stops[goal].position, exits | beyond)
        if goal in exits:
            return (Hop(goal, rider.group),)
        connected = self._planner_for(rider, goal).reachable(goal)
        out = self._nearest(aim, exits & connected or exits)
        # With no way on, the rider is stranded there when they get out.
        onward = self._detour(rider, out) or (Hop(goal, rider.group),)
        while onward and onward[0].to in exits and onward[0].group != NONE:
            out, onward = onward[0].to, onward[1:]
        return (Hop(out, rider.group), *onward)

    def _put_out(self, rider: Rider) -> None:
        """Take the rider from their car to the nearest stop, an open one of its line if any."""
        state = self.state
        car, living = state.cars[rider.car], state.array("shaft")[: state.counts.stops]
        line = np.array(self.catalog.serves[EntityId(state.lines[car.line].id)], int) & SLOT_MASK
        enabled = ~state.array("stops")["disabled"]
        choices = line[enabled[line]], living[enabled[living]], living
        rider.stop = self._nearest(car.position, next(stops for stops in choices if len(stops)))
        emit(state, EventKind.RIDER_EJECTED, rider.id, car.id, state.stops[rider.stop].id)
        leave_car(state, car, rider)

    def _eject(self, slot: int) -> None:
        """The rider goes on from the nearest stop, skipping any legs that end there."""
        state, rider = self.state, self._rider(slot)
        self._put_out(rider)
        path = self._path_of(rider)
        done = max((n + 1 for n, hop in enumerate(path) if hop.to == rider.stop), default=0)
        if path[done:]:
            leg = self._first_leg(path[done:])
            start_leg(state, state.riders[slot], leg)
            self._resolve_doubt()
        else:
            state.tally.ride += state.clock.tick - rider.since
            deliver(state, rider)
            rider.phase, rider.car, rider.next_leg = RiderPhase.ARRIVED, NONE, NONE
            rider.leg_to = rider.stop

    def _divert(self, stop: int, reason: RouteInvalidReason) -> None:
        """Find new routes for those who need a stop that has just been disabled.

        If it is about to be removed, a rider for whom there is none gives up.
        """
        self.reindex()
        travellers = self._riders_in(RiderPhase.WAITING, *ABOARD, *IN_TRANSIT)
        affected = [slot for slot in travellers if self._needs(self.state.riders[slot], stop)]
        for slot in affected:
            rider = self._rider(slot)
            self._invalidate(rider, stop, reason)
            if path := self._way_round(rider):
                self._reroute(slot, path)
            elif reason == RouteInvalidReason.STOP_REMOVED:
                self._give_up(rider)
        self._restore_order(affected)

    def _needs(self, rider: Rider, stop: int) -> bool:
        waits_there = rider.phase == RiderPhase.WAITING and rider.stop == stop
        return waits_there or any(hop.to == stop for hop in self._path_of(rider))

    def _way_round(self, rider: Rider) -> Path:
        if rider.phase == RiderPhase.WAITING:
            return self._detour(rider, rider.stop)
        if rider.phase in ABOARD:
            return self._ride_on(rider)
        stops = self.state.stops
        start = rider.stop if stops[rider.leg_to].disabled else rider.leg_to
        if start == rider.destination and not stops[start].disabled:
            return (Hop(start),)
        onward = self._detour(rider, start)
        return onward and (Hop(start), *onward)

    def _give_up(self, rider: Rider) -> None:
        state = self.state
        if rider.phase == RiderPhase.WAITING:
            leave_queue(state, rider, 0)
        elif rider.phase in ABOARD:
            self._put_out(rider)
        else:
            unlink(state, state.counts.in_transit, rider)
        abandon(state, rider)
