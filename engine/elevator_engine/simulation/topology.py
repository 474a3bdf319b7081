"""Adding, removing and reassigning stops, cars, lines and groups while the simulation runs."""

from collections.abc import Collection

from elevator_engine import building
from elevator_engine.config import (
    Control,
    ElevatorConfig,
    ElevatorParams,
    Finite,
    Id,
    LineParams,
    Ticks,
    require_apart,
    require_size,
    validated,
)
from elevator_engine.errors import InvalidState
from elevator_engine.ids import SLOT_MASK, EntityId, Kind
from elevator_engine.kernels.basics import emit, stops_of, unlink
from elevator_engine.planner import Hop
from elevator_engine.simulation.control import Controllers
from elevator_engine.simulation.network import Network
from elevator_engine.simulation.rerouting import ABOARD, IN_TRANSIT
from elevator_engine.simulation.service import Service
from elevator_engine.simulation.traffic import Traffic
from elevator_engine.state.codes import NONE, EventKind, RiderPhase, RouteInvalidReason
from elevator_engine.state.memory import members
from elevator_engine.strategies.builtin import dispatch_strategy
from elevator_engine.strategies.dispatch import DispatchStrategy


class Topology(Controllers, Service, Traffic, Network):
    def add_stop(self, name: str, position: float, line: EntityId) -> EntityId:
        """The new stop has no config id."""
        name, position = validated(str, name, "name"), validated(Finite, position, "position")
        group = self._group_of(line)
        self._require_gap(line, position)
        self._require_size("stops", self.state.counts.stops + 1)
        self._require_fit(group, stops=[NONE])
        self.begin_edit()
        slot = building.free_slot(self.state, "stops")
        stop = building.add_stop(self.state, self.catalog, slot, name, position)
        self.catalog.serves[line] += (stop,)
        emit(self.state, EventKind.STOP_ADDED, stop, line, self.state.groups[group].id)
        self._repair()
        return stop

    def add_stop_to_line(self, stop: EntityId, line: EntityId) -> None:
        slot, group = self.stop_slot(stop), self._group_of(line)
        if stop not in self.catalog.serves[line]:
            self._require_gap(line, self.state.stops[slot].position)
            self._require_fit(group, stops=[slot])
            self.begin_edit()
            self.catalog.serves[line] += (stop,)
            self._repair()

    def remove_stop_from_line(self, stop: EntityId, line: EntityId) -> None:
        """Does nothing if the line does not serve it."""
        self._group_of(line)
        if self.is_stop(stop) and stop in self.catalog.serves[line]:
            self.begin_edit()
            self.catalog.serves[line] = tuple(s for s in self.catalog.serves[line] if s != stop)
            self._repair()

    def remove_stop(self, stop: EntityId) -> None:
        """Those bound for it go to its nearest neighbour, and those waiting at it give up.

        Riders who have ended their journeys there are left with no stop. Scheduled riders use
        the nearest stop instead.
        """
        slot = self.stop_slot(stop)
        self.begin_edit()
        state = self.state
        if not state.stops[slot].disabled:
            state.stops[slot].disabled = True
            emit(state, EventKind.ENTITY_DISABLED, stop, 0, 0)
        self._divert(slot, RouteInvalidReason.STOP_REMOVED)
        self._repair()
        for rider in members(state.riders, state.counts.in_transit):
            # Left are those who have just been delivered there, or are walking away from it.
            if rider.leg_to == slot:
                unlink(state, state.counts.in_transit, rider)
                rider.phase, rider.car = RiderPhase.ARRIVED, NONE
            elif rider.stop == slot:
                rider.stop = rider.leg_to
        position = state.stops[slot].position
        building.remove_stop(state, self.catalog, stop)
        self.reindex()
        self._reschedule_without(slot, position)
        self._announce_removal(EventKind.STOP_REMOVED, stop, 0, 0)

    def add_elevator(
        self, params: ElevatorParams, line: EntityId, starting_position: float
    ) -> EntityId:
        """An `ElevatorConfig` also brings its `restricted_stops`."""
        kind = ElevatorConfig if isinstance(params, ElevatorConfig) else ElevatorParams
        params = validated(kind, params, "params")
        position = validated(Finite, starting_position, "starting_position")
        restricted = map(self._configured_stop, getattr(params, "restricted_stops", ()))
        stops, group = self._stop_slots(restricted, "restricted_stops"), self._group_of(line)
        self._require_size("cars", sum(car.id != 0 for car in self.state.cars) + 1)
        self._require_fit(group, cars=1)
        self.begin_edit()
        state, slot = self.state, building.free_slot(self.state, "cars")
        elevator = building.add_car(state, self.catalog, slot, params, line & SLOT_MASK)
        state.cars[slot].position = state.cars[slot].goal = position
        state.array("links")["restricted"][slot, stops] = True
        emit(state, EventKind.ELEVATOR_ADDED, elevator, line, state.groups[group].id)
        self._repair()
        self._level(state.cars[slot])
        return elevator

    def remove_elevator(self, elevator: EntityId) -> None:
        """Its riders are ejected at the nearest stop."""
        self.car_slot(elevator)
        self._take_off_line(elevator)
        building.remove_car(self.state, self.catalog, elevator)
        changes = self.catalog.service_changes
        self._plan_service_changes([change for change in changes if change.elevator != elevator])
        self._forget(elevator)
        self.count_edit()
        self.reindex()

    def _take_off_line(self, elevator: EntityId) -> None:
        if line := self.line_for_elevator(elevator):
            if not self.is_disabled(elevator):
                self.disable(elevator)
            self.begin_edit()
            state, car = self.state, self.state.cars[elevator & SLOT_MASK]
            emit(state, EventKind.ELEVATOR_REMOVED, elevator, line, state.groups[car.group].id)
            car.line = NONE
            self.reindex()

    def reassign_elevator_to_line(self, elevator: EntityId, new_line: EntityId) -> None:
        """Move a car to a line of any group. Those aboard get out at a stop of the new line."""
        slot, group = self.car_slot(elevator), self._group_of(new_line)
        old_line = self.line_for_elevator(elevator)
        if old_line == new_line:
            return
        self._require_fit(group, cars=self.state.cars[slot].group != group)
        self.begin_edit()
        state, car = self.state, self.state.cars[slot]
        car.line, car.asked, car.choice = new_line & SLOT_MASK, False, NONE
        if old_line is None:
            emit(state, EventKind.ELEVATOR_ADDED, elevator, new_line, state.groups[group].id)
        else:
            emit(state, EventKind.ELEVATOR_REASSIGNED, elevator, old_line, new_line)
        self._repair()

    def add_line(self, params: LineParams) -> EntityId:
        """The new line has no stops and no cars."""
        params = validated(LineParams, params, "params")
        group = self.group_slot(params.group)
        self._require_size("lines", self.line_count() + 1)
        self.begin_edit()
        slot = building.free_slot(self.state, "lines")
        line = building.add_line(self.state, self.catalog, slot, params.name, group)
        emit(self.state, EventKind.LINE_ADDED, line, params.group, 0)
        self.reindex()
        return line

    def remove_line(self, line: EntityId) -> None:
        """Its cars eject their riders, and remain, disabled, until they are given another line."""
        group, slot = self._group_of(line), line & SLOT_MASK
        self.begin_edit()
        state = self.state
        # With all its cars out at once, no rider is sent from one of them to the next.
        for elevator in self.elevators_on_line(line):
            if not self.is_disabled(elevator):
                self._switch_off(elevator)
        self._repair()
        for elevator in self.elevators_on_line(line):
            self._take_off_line(elevator)
        for rider in self._riders_in(RiderPhase.WAITING, *ABOARD, *IN_TRANSIT):
            later = self._path_from(state.riders[rider].next_leg)
            if any(hop.line == slot for hop in later):
                freed = [Hop(hop.to, group) if hop.line == slot else hop for hop in later]
                self._follow(rider, (self._path_of(state.riders[rider])[0], *freed))
        building.remove_line(state, self.catalog, line)
        self._announce_removal(EventKind.LINE_REMOVED, line, state.groups[group].id, 0)
        self._repair()

    def assign_line_to_group(self, line: EntityId, new_group: int) -> int:
        """Move a line and its cars to another group. Returns the group that it has left."""
        old, new = self._group_of(line), self.group_slot(new_group)
        state, old_group = self.state, self.state.groups[old].id
        if old != new:
            cars = [car & SLOT_MASK for car in self.elevators_on_line(line)]
            self._require_fit(new, [s & SLOT_MASK for s in self.catalog.serves[line]], len(cars))
            self.begin_edit()
            state.lines[line & SLOT_MASK].group = new
            for car in cars:
                state.cars[car].asked, state.cars[car].choice = False, NONE
            emit(state, EventKind.LINE_REASSIGNED, line, old_group, new_group)
            self._repair()
        return old_group

    def add_group(
        self,
        name: str,
        dispatch: str | DispatchStrategy = "scan",
        *,
        control: Control | None = None,
        ack_latency_ticks: int = 0,
    ) -> int:
        """Returns the id of a new group with no lines."""
        name, control = validated(str, name, "name"), validated(Control | None, control, "control")
        latency = validated(Ticks, ack_latency_ticks, "ack_latency_ticks")
        strategy, slot = dispatch_strategy(dispatch), len(self.state.groups)
        group = validated(Id, max(self.catalog.group_slots) + 1, "group")
        self._check_fit(strategy, control)
        self._require_size("groups", slot + 1)
        self.state.resize(groups=slot + 1)
        building.add_group(self.state, self.catalog, slot, group, name)
        self.state.groups[slot].ack_latency_ticks = latency
        self.reindex()
        if control:
            self.catalog.controls[group] = control
        self.set_dispatch(group, strategy)
        return group

    def _group_of(self, line: EntityId) -> int:
        return self.state.lines[self.slot(line, Kind.LINE)].group

    def _announce_removal(self, kind: EventKind, entity: EntityId, b: int, c: int) -> None:
        self._forget(entity)
        self.make_room()
        emit(self.state, kind, entity, b, c)

    def _require_gap(self, line: EntityId, position: float) -> None:
        others = self.state.array("stops")["position"][
            [stop & SLOT_MASK for stop in self.catalog.serves[line]]
        ]
        require_apart("position", [*others.tolist(), position])

    def _require_size(self, table: str, rows: int) -> None:
        sizes = self.state.sizes | {table: max(rows, self.state.sizes[table])}
        require_size(sizes["stops"], sizes["cars"], sizes["lines"], sizes["groups"])

    def _require_fit(self, group: int, stops: Collection[int] = (), cars: int = 0) -> None:
        """Raise if these stops and this many more cars would take the group past `limits`."""
        row, limits = self.state.groups[group], self.limits
        if limits is None or limits.group != row.id:
            return
        if len({*stops_of(self.state, row), *stops}) > limits.stops:
            raise InvalidState(f"group {row.id} has room for only {limits.stops} stops")
        if row.fleet.count + cars > limits.cars:
            raise InvalidState(f"group {row.id} has room for only {limits.cars} elevators")
