"""Questions about cars. One about an id that names no living car gets the empty answer."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from elevator_engine.config import member
from elevator_engine.errors import ElevatorDisabled, StopNotQueued, WrongServiceMode
from elevator_engine.ids import EntityId, Kind
from elevator_engine.kernels import physics
from elevator_engine.kernels.basics import in_service, is_moving, lamp, riders_in
from elevator_engine.simulation.core import Core
from elevator_engine.state.codes import NONE, Direction, ElevatorPhase, ServiceMode
from elevator_engine.state.records import Car

T = TypeVar("T")


class Cars(Core):
    def _ask(self, elevator: EntityId, question: Callable[[Car], T]) -> T | None:
        slot = self.find(elevator, Kind.ELEVATOR)
        return None if slot == NONE else question(self.state.cars[slot])

    def _cars(self) -> list[Car]:
        return sorted((car for car in self.state.cars if car.id), key=lambda car: car.id)

    def is_elevator(self, entity: EntityId) -> bool:
        return self.find(entity, Kind.ELEVATOR) != NONE

    def riders_on(self, elevator: EntityId) -> list[EntityId]:
        """In the order that they boarded."""
        riders = self._ask(elevator, lambda car: riders_in(self.state, car.riders))
        return [EntityId(rider.id) for rider in riders or ()]

    def occupancy(self, elevator: EntityId) -> int:
        return self._ask(elevator, lambda car: car.riders.count) or 0

    def elevator_load(self, elevator: EntityId) -> float | None:
        return self._ask(elevator, lambda car: car.load)

    def elevator_going_up(self, elevator: EntityId) -> bool | None:
        return self._ask(elevator, lambda car: car.going_up)

    def elevator_going_down(self, elevator: EntityId) -> bool | None:
        return self._ask(elevator, lambda car: car.going_down)

    def elevator_direction(self, elevator: EntityId) -> Direction | None:
        """What its lamps show."""
        return self._ask(elevator, _direction)

    def elevator_move_count(self, elevator: EntityId) -> int | None:
        """Stops passed or reached."""
        return self._ask(elevator, lambda car: car.moves)

    def braking_distance(self, elevator: EntityId) -> float | None:
        return self._ask(elevator, physics.braking_distance)

    def future_stop_position(self, elevator: EntityId) -> float | None:
        """Where the car would come to rest if it braked now."""
        return self._ask(elevator, physics.rest_position)

    def elevators_in_phase(self, phase: ElevatorPhase | str) -> int:
        """Disabled cars do not count."""
        phase = member(ElevatorPhase, phase, "phase")
        return sum(car.phase == phase and not car.disabled for car in self.state.cars)

    def idle_elevator_count(self) -> int:
        return self.elevators_in_phase(ElevatorPhase.IDLE)

    def iter_repositioning_elevators(self) -> Iterator[EntityId]:
        moving = (car for car in self._cars() if car.phase == ElevatorPhase.REPOSITIONING)
        return iter([EntityId(car.id) for car in moving])

    def eta(self, elevator: EntityId, stop: EntityId) -> float:
        """Seconds until the car reaches a stop that it has queued or is making for.

        It counts a plain door cycle at each stop before, and none that dispatch may add.
        """
        car, slot = self.state.cars[self.car_slot(elevator)], self.stop_slot(stop)
        if car.disabled:
            raise ElevatorDisabled(f"{elevator!r} is disabled")
        if car.mode != ServiceMode.NORMAL:
            raise WrongServiceMode(f"{elevator!r} is in {ServiceMode(car.mode)} mode")
        seconds = self._seconds_to(car, slot)
        if seconds is None:
            raise StopNotQueued(f"{elevator!r} is not on its way to {stop!r}")
        return seconds

    def best_eta(
        self, stop: EntityId, direction: Direction | str = Direction.EITHER
    ) -> tuple[EntityId, float] | None:
        """The car due soonest at a stop, and its `eta`, among those with that lamp lit."""
        slot, side = self.stop_slot(stop), member(Direction, direction, "direction")
        due = [
            (EntityId(car.id), seconds)
            for car in self._cars()
            if in_service(car) and (side is Direction.EITHER or lamp(car, side))
            if (seconds := self._seconds_to(car, slot)) is not None
        ]
        return min(due, key=lambda entry: entry[1], default=None)

    def _seconds_to(self, car: Car, goal: int) -> float | None:
        state, dt = self.state, self.state.clock.dt
        stops = state.queues[car.slot][: car.queued] or [car.target]
        if car.serving_queue and car.stop in stops:
            if goal == car.stop:
                return 0.0
            stops.remove(car.stop)
        if goal not in stops:
            return None
        seconds = (_door_ticks_left(car) + car.turn_timer) * dt
        position, heading = car.position, car.heading
        for number, stop in enumerate(stops[: stops.index(goal) + 1]):
            offset = state.stops[stop].position - position
            position = state.stops[stop].position
            if number or not is_moving(car):
                seconds += car.turn_ticks * dt if offset * heading < 0.0 else 0.0
                seconds += physics.trip_seconds(car, abs(offset), 0.0)
            else:
                seconds += physics.flight_seconds(car, position)
            seconds += physics.door_cycle_seconds(state, car) if stop != goal else 0.0
            heading = (offset > 0.0) - (offset < 0.0) or heading
        return seconds


def _direction(car: Car) -> Direction:
    if car.going_up == car.going_down:
        return Direction.EITHER
    return Direction.UP if car.going_up else Direction.DOWN


def _door_ticks_left(car: Car) -> int:
    match car.phase:
        case ElevatorPhase.DOOR_OPENING:
            return car.door_timer + car.door_open_ticks + car.door_transition_ticks
        case ElevatorPhase.LOADING:
            return car.door_timer + car.door_transition_ticks
    return car.door_timer
