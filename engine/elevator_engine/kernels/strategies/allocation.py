"""Group control: every hall call is allocated to a car, and reallocated as things change.

`conventional` and `route_etd` differ in what they see, and in how they price a car for a call.
"""

import math

from elevator_engine.compiler import inline, kernel
from elevator_engine.kernels.basics import (
    cars_of,
    hall_at,
    in_service,
    is_open,
    lamp,
    riders_in,
    stops_of,
)
from elevator_engine.kernels.boarding import NOMINAL_WEIGHT, could_carry
from elevator_engine.kernels.calls import RECENT_SECONDS, has_call
from elevator_engine.kernels.riders import is_servable
from elevator_engine.kernels.strategies.routes import (
    Route,
    callers,
    fetching,
    forecast,
    forecast_with,
    set_fetching,
)
from elevator_engine.state.codes import DOWN, NONE, UP, Dispatcher
from elevator_engine.state.memory import State
from elevator_engine.state.records import Car, Group

UNKNOWN = -1.0
FULL_SECONDS = 100.0
"""Conventional control's penalty for a car that would be full."""


@kernel
def allocate_calls(state: State, group: Group, dispatcher: int) -> None:
    """Allocate the calls that are new or have changed, then review the others."""
    calls = _take_stock(state, group)
    if calls == 0:
        return
    review_ticks = calls * group.tuning.review * state.clock.ticks_per_second
    for reviewing in range(2):
        for stop in stops_of(state, group):
            for direction in range(2):
                hall = hall_at(state, group.slot, stop, direction)
                if not has_call(group, hall):
                    continue
                stale = state.clock.tick - hall.allocated_at > review_ticks
                if stale if reviewing else hall.allocated != callers(group, hall):
                    _allocate(state, group, stop, direction, dispatcher)


@inline
def _is_available(car: Car) -> bool:
    """In service, and with no stops that a user has queued."""
    return in_service(car) and car.queued <= (car.dispatched or car.serving_queue)


@kernel
def _take_stock(state: State, group: Group) -> int:
    """Drop the allocations that no longer hold, and count the rest; returns the number of calls."""
    calls = 0
    for car in cars_of(state, group):
        car.calls, car.route_cost = 0, UNKNOWN
    for stop in stops_of(state, group):
        up, down = hall_at(state, group.slot, stop, UP), hall_at(state, group.slot, stop, DOWN)
        called_up, called_down = has_call(group, up), has_call(group, down)
        up.allocated = down.allocated = 0
        calls += called_up + called_down
        for car in cars_of(state, group):
            link = state.links[car.slot][stop]
            if link.fetch_up or link.fetch_down:
                able = link.served and _is_available(car)
                link.fetch_up *= able and called_up
                link.fetch_down *= able and called_down
                up.allocated += link.fetch_up
                down.allocated += link.fetch_down
                car.calls += (link.fetch_up > 0) + (link.fetch_down > 0)
    return calls


@kernel
def _allocate(state: State, group: Group, stop: int, direction: int, dispatcher: int) -> None:
    """Give the call to the best car, those whom it cannot take to the next best, and so on."""
    hall, holder = hall_at(state, group.slot, stop, direction), NONE
    for car in cars_of(state, group):
        if fetching(state.links[car.slot][stop], direction):
            set_fetching(state, car, stop, direction, 0)
            holder, car.route_cost = car.slot, UNKNOWN
    hall.allocated, hall.allocated_at = 0, state.clock.tick
    if hall.riders.count == 0:
        _send_car(state, group, stop, direction, NONE, holder, dispatcher)
    state.clock.survey += 1
    for rider in riders_in(state, hall.riders):
        if rider.claim == state.clock.survey or not is_servable(state, rider):
            continue
        if not _send_car(state, group, stop, direction, rider.slot, holder, dispatcher):
            return


@kernel
def _send_car(
    state: State, group: Group, stop: int, direction: int, first: int, holder: int, dispatcher: int
) -> bool:
    """Allocate one more car, which could carry the rider `first`; returns whether to go on."""
    hall = hall_at(state, group.slot, stop, direction)
    party = callers(group, hall) - hall.allocated
    best, least, seats = NONE, math.inf, 0
    for car in cars_of(state, group):
        link = state.links[car.slot][stop]
        if not link.served or fetching(link, direction) or not _is_available(car):
            continue
        loading = car.stop == stop and is_open(car) and lamp(car, direction)
        bias = 0.0 if car.slot == holder else group.tuning.reassignment
        if stop == car.favoured and state.clock.tick < car.favour_until:
            bias -= car.favour
        soonest = abs(state.stops[stop].position - car.position) / car.max_speed
        if soonest + bias >= least and not loading:
            continue
        if first != NONE and not could_carry(state, car, state.riders[first]):
            continue
        route = forecast_with(state, car, stop, direction, party)
        if loading and route.boarded:
            # They will get in, whatever the controller would prefer.
            cost = -math.inf
        elif dispatcher == Dispatcher.CONVENTIONAL:
            cost = bias + _response_time(state, group, car, stop, route)
        else:
            cost = bias + _added_cost(state, group, car, route)
        if cost < least:
            best, least, seats = car.slot, cost, route.boarded
    if best == NONE:
        return False
    car, share = state.cars[best], seats if seats else party
    set_fetching(state, car, stop, direction, share)
    car.route_cost = UNKNOWN
    hall.allocated += share
    if share == party:
        return False
    for rider in riders_in(state, hall.riders):
        if rider.claim != state.clock.survey and could_carry(state, car, rider):
            rider.claim, seats = state.clock.survey, seats - 1
            if seats == 0:
                break
    return True


@kernel
def _response_time(state: State, group: Group, car: Car, stop: int, route: Route) -> float:
    """Seconds until the car answers, with penalties for a stop that holds others up."""
    tuning = group.tuning
    cost = route.arrival + tuning.calls * car.calls + (0.0 if route.boarded else FULL_SECONDS)
    if not state.links[car.slot][stop].pressed:
        cost += tuning.car_call + tuning.delay * car.load / NOMINAL_WEIGHT
    return cost


@kernel
def _added_cost(state: State, group: Group, car: Car, route: Route) -> float:
    """The newcomers' time to destination, plus the delay to everyone else whom the car serves."""
    if car.route_cost < 0.0:
        car.route_cost = price(state, group, forecast(state, car))
    return price(state, group, route) - car.route_cost


@kernel
def price(state: State, group: Group, route: Route) -> float:
    """Its cost to those on it, and to those still to come, whom a long route delays."""
    per_minute = group.recent * 60.0 / (RECENT_SECONDS * group.fleet.count)
    return route.cost + group.tuning.busy * per_minute * route.seconds
