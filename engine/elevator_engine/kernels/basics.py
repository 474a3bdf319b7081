"""Small pieces that every phase uses: events, chains and lookups."""

from collections.abc import Iterator

from elevator_engine.compiler import inline, kernel, sliced
from elevator_engine.state.codes import DOWN, UP, ElevatorPhase, ServiceMode
from elevator_engine.state.memory import State, members
from elevator_engine.state.records import Car, Chain, Group, Hall, Rider


@kernel
def emit_measured(
    state: State, kind: int, a: int, b: int, c: int, x: float, y: float, z: float
) -> None:
    counts = state.counts
    if state.clock.logs_events:
        event = state.events[counts.events]
        counts.events += 1
        event.kind, event.tick = kind, state.clock.tick
        event.a, event.b, event.c = a, b, c
        event.x, event.y, event.z = x, y, z


@kernel
def emit(state: State, kind: int, a: int, b: int, c: int) -> None:
    """Log an event. Its fields come in its class's order, padded with zeros."""
    emit_measured(state, kind, a, b, c, 0.0, 0.0, 0.0)


@kernel
def append(state: State, chain: Chain, rider: Rider) -> None:
    if chain.count:
        state.riders[chain.last].next = rider.slot
        rider.previous = chain.last
    else:
        chain.first = rider.slot
    chain.last = rider.slot
    chain.count += 1


@kernel
def unlink(state: State, chain: Chain, rider: Rider) -> None:
    if chain.first == rider.slot:
        chain.first = rider.next
    elif chain.last == rider.slot:
        chain.last = rider.previous
    else:
        state.riders[rider.previous].next = rider.next
        state.riders[rider.next].previous = rider.previous
    chain.count -= 1


@inline
def cars_of(state: State, group: Group) -> Iterator[Car]:
    return members(state.cars, group.fleet)


@inline
def riders_in(state: State, chain: Chain) -> Iterator[Rider]:
    return members(state.riders, chain)


@sliced
def stops_of(state: State, group: Group) -> list[int]:
    """The slots of the group's stops, from the bottom up."""
    return state.floors[group.slot][: group.stops]


@inline
def hall_at(state: State, group: int, stop: int, direction: int) -> Hall:
    return state.halls[group][stop][direction]


@kernel
def direction_of(sign: float) -> int:
    return UP if sign > 0 else DOWN


@kernel
def ticks_in(state: State, seconds: float) -> int:
    return max(1, int(seconds * state.clock.ticks_per_second + 0.5))


@kernel
def note_change(group: Group) -> None:
    """Demand or the cars available have changed, so the group's cars are asked again."""
    group.changed = True
    group.ask_at = 0


@inline
def in_service(car: Car) -> bool:
    return car.mode == ServiceMode.NORMAL and not car.disabled


@inline
def is_standing(car: Car) -> bool:
    """At rest with its doors shut."""
    return car.phase <= ElevatorPhase.STOPPED


@inline
def is_moving(car: Car) -> bool:
    return ElevatorPhase.REPOSITIONING <= car.phase <= ElevatorPhase.MOVING_TO_STOP


@inline
def is_open(car: Car) -> bool:
    """Its doors are opening or open."""
    return ElevatorPhase.DOOR_OPENING <= car.phase <= ElevatorPhase.LOADING


@inline
def lamp(car: Car, direction: int) -> bool:
    return car.going_up if direction == UP else car.going_down
