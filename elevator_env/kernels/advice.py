"""The features that show route_etd's plan: where it would send the car, and by what margin."""

from elevator_engine.compiler import kernel
from elevator_engine.kernels.basics import cars_of, hall_at, in_service, stops_of
from elevator_engine.kernels.boarding import can_answer
from elevator_engine.kernels.rules import is_assignable
from elevator_engine.kernels.strategies.allocation import price
from elevator_engine.kernels.strategies.collective import next_stop
from elevator_engine.kernels.strategies.routes import (
    callers,
    fetching,
    forecast,
    forecast_with,
    set_fetching,
)
from elevator_engine.state.codes import DOWN, NONE, UP
from elevator_engine.state.memory import State
from elevator_engine.state.records import Car, Group
from elevator_env.kernels.outlook import oldest_call
from elevator_env.kernels.rows import ContextRow, FeatureRow
from elevator_env.kernels.scales import soft, squashed, timed


@kernel
def describe_advice(
    state: State, group: Group, car: Car, rows: list[FeatureRow], context: ContextRow
) -> None:
    cost = seconds = own = 0.0
    for other in cars_of(state, group):
        if other.buttons or other.calls:
            route = forecast(state, other)
            cost += route.cost
            seconds += route.seconds
            if other.slot == car.slot:
                own, context.own_route = price(state, group, route), timed(route.seconds)
    context.own_calls = soft(car.calls * 0.5)
    context.routes_cost = timed(cost * context.fleet * 0.1)
    context.routes_length = timed(seconds * context.fleet)
    if not is_assignable(state, car):
        return
    advised = next_stop(state, group, car)
    for index, stop in enumerate(stops_of(state, group)):
        row = rows[index]
        row.advised = stop == advised
        if row.legal and row.pickup:
            _describe_bid(state, group, car, stop, own, row)


@kernel
def _describe_bid(
    state: State, group: Group, car: Car, stop: int, own: float, row: FeatureRow
) -> None:
    """What the stop's call adds to the car's route, which costs `own`, against another car's."""
    link = state.links[car.slot][stop]
    up, down = can_answer(state, car, stop, UP, NONE), can_answer(state, car, stop, DOWN, NONE)
    if (up and fetching(link, UP)) or (down and fetching(link, DOWN)):
        row.allocated = 1.0
        return
    direction = oldest_call(state, group, stop, up, down)
    party = callers(group, hall_at(state, group.slot, stop, direction))
    added = price(state, group, forecast_with(state, car, stop, direction, party)) - own
    saved = 0.0
    for other in cars_of(state, group):
        if in_service(other) and fetching(state.links[other.slot][stop], direction):
            saved += _share(state, group, other, stop, direction)
    row.added_cost = timed(max(added, 0.0) * 0.5 / party)
    row.cost_margin = 2.0 * squashed((added - saved) * 0.1)


@kernel
def _share(state: State, group: Group, car: Car, stop: int, direction: int) -> float:
    """What a car's route would save without one of its calls."""
    riders = fetching(state.links[car.slot][stop], direction)
    whole = price(state, group, forecast(state, car))
    set_fetching(state, car, stop, direction, 0)
    rest = price(state, group, forecast(state, car))
    set_fetching(state, car, stop, direction, riders)
    return whole - rest
