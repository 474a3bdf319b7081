"""Who may get into which car. Loading and dispatch both ask here, so they cannot disagree."""

from elevator_engine.compiler import inline, kernel
from elevator_engine.kernels.basics import cars_of, hall_at, in_service, is_open, lamp, riders_in
from elevator_engine.kernels.calls import has_call
from elevator_engine.state.codes import AT_STOP, DOWN, NONE, UP, RejectionReason
from elevator_engine.state.memory import State
from elevator_engine.state.records import Car, Hall, Rider

NOMINAL_WEIGHT = 75.0
ADMITTED = 0
NOT_THEIR_CAR = -1


@kernel
def goes_their_way(state: State, car: Car, rider: Rider) -> bool:
    """Whether the car's line runs the rider's leg, access aside."""
    links = state.links[car.slot]
    right_line = rider.line == NONE or rider.line == car.line
    return right_line and links[rider.stop].on_line and links[rider.leg_to].on_line


@kernel
def refusal(state: State, car: Car, rider: Rider, load: float) -> int:
    """ADMITTED, NOT_THEIR_CAR, or why the car turns a waiting rider away while it holds `load`."""
    if rider.disabled or not goes_their_way(state, car, rider):
        return NOT_THEIR_CAR
    links = state.links[car.slot]
    if rider.barred or links[rider.stop].restricted or links[rider.leg_to].restricted:
        return RejectionReason.ACCESS_DENIED.value
    if load + rider.weight > car.weight_capacity:
        return RejectionReason.OVER_CAPACITY.value
    if load > rider.max_crowding * car.weight_capacity:
        return RejectionReason.PREFERENCE_BASED.value
    return ADMITTED


@kernel
def could_carry(state: State, car: Car, rider: Rider) -> bool:
    """Whether the rider could board the car if it were empty."""
    return refusal(state, car, rider, 0.0) == ADMITTED


@inline
def waits_for(rider: Rider, car: Car) -> bool:
    return rider.assigned_car == NONE or rider.assigned_car == car.slot


@kernel
def expects_to_board(state: State, car: Car, rider: Rider, load: float) -> bool:
    """Whether the controller expects the rider to get in. Seeing only buttons, it cannot weigh."""
    if not waits_for(rider, car):
        return False
    if state.groups[car.group].buttons_only:
        content = load <= rider.max_crowding * car.weight_capacity
        return content and could_carry(state, car, rider)
    return refusal(state, car, rider, load) == ADMITTED


@kernel
def has_room(state: State, car: Car, hall: Hall, load: float) -> bool:
    if load == 0.0:
        return True
    if state.groups[car.group].buttons_only or hall.riders.count == 0:
        return not car.refused and load + NOMINAL_WEIGHT <= car.weight_capacity
    return load + hall.lightest <= car.weight_capacity


@kernel
def load_at(state: State, car: Car, stop: int) -> float:
    """The load that the car is sure not to exceed once its riders for `stop` are out."""
    return 0.0 if car.buttons == 1 and state.links[car.slot][stop].pressed else car.load


@kernel
def lamps_at(state: State, car: Car, stop: int) -> tuple[bool, bool]:
    """The up and down lamps that the car's buttons would light on arrival at `stop`."""
    position = state.stops[stop].position
    above = car.highest_button > position + AT_STOP
    below = car.lowest_button < position - AT_STOP
    if above and below and state.groups[car.group].collective:
        return car.heading >= 0, car.heading < 0
    return above or not below, below or not above


@kernel
def can_answer(state: State, car: Car, stop: int, direction: int, survey: int) -> bool:
    """Whether the car would take someone from this hall whom no car claimed in `survey`.

    With NONE for the survey, claims do not count.
    """
    group = state.groups[car.group]
    hall = hall_at(state, group.slot, stop, direction)
    if not has_call(group, hall) or not lamps_at(state, car, stop)[direction]:
        return False
    load = load_at(state, car, stop)
    if not has_room(state, car, hall, load):
        return False
    if hall.claim != survey and hall.summoned and hall.acknowledged:
        return True
    if hall.claim == survey and group.buttons_only:
        return False
    for rider in riders_in(state, hall.riders):
        if rider.claim != survey and expects_to_board(state, car, rider, load):
            return True
    return False


@kernel
def can_pick_up(state: State, car: Car, stop: int, survey: int) -> bool:
    return can_answer(state, car, stop, UP, survey) or can_answer(state, car, stop, DOWN, survey)


@kernel
def would_open(state: State, car: Car) -> bool:
    """Whether a standing car has reason to open where it is.

    It has none for riders whom the cars already open there will take.
    """
    if state.links[car.slot][car.stop].pressed:
        return True
    for direction in range(2):
        wanted = can_answer(state, car, car.stop, direction, NONE)
        if wanted and not _being_served(state, car, direction):
            return True
    return False


@kernel
def _being_served(state: State, car: Car, direction: int) -> bool:
    group = state.groups[car.group]
    hall = hall_at(state, group.slot, car.stop, direction)
    room = 0.0
    for other in cars_of(state, group):
        if other.stop == car.stop and is_open(other) and in_service(other):
            load = load_at(state, other, other.stop)
            ready = lamp(other, direction) and has_room(state, other, hall, load)
            if ready and _takes_the_same(state, other, car, hall):
                room += other.weight_capacity - load
    return room > 0.0 and (group.buttons_only or room >= hall.weight)


@kernel
def _takes_the_same(state: State, other: Car, car: Car, hall: Hall) -> bool:
    """Whether `other` would also take the first rider whom `car` would."""
    for rider in riders_in(state, hall.riders):
        if expects_to_board(state, car, rider, car.load):
            return expects_to_board(state, other, rider, load_at(state, other, other.stop))
    return True
