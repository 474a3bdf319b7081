"""What the end of a rollout leaves to be done."""

from elevator_engine.compiler import Entry
from elevator_engine.kernels.basics import cars_of, stops_of
from elevator_engine.kernels.strategies.allocation import allocate_calls, price
from elevator_engine.kernels.strategies.routes import LEFT_BEHIND_SECONDS, callers, forecast
from elevator_engine.state.codes import Dispatcher
from elevator_engine.state.memory import State


@Entry
def appraise(state: State, slot: int) -> float:
    """Lookahead.

    The seconds that riders have spent so far and that the group's routes will take them, with
    long waits charged as `route_etd` charges them.
    """
    group, tally, dt = state.groups[slot], state.tally, state.clock.dt
    cost = (tally.travelling_ticks + group.tuning.urgency * tally.age_ticks * dt) * dt
    allocate_calls(state, group, Dispatcher.ROUTE_ETD)
    for car in cars_of(state, group):
        cost += price(state, group, forecast(state, car))
    for stop in stops_of(state, group):
        for hall in state.halls[slot][stop]:
            cost += 2.0 * LEFT_BEHIND_SECONDS * (callers(group, hall) - hall.allocated)
    return cost
