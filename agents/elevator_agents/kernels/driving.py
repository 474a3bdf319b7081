"""Runs a simulation with a scorer answering one group's questions."""

from elevator_agents.kernels.scorer import Network, Weights, best_stop
from elevator_engine.compiler import Entry, Singles, kernel
from elevator_engine.kernels.basics import cars_of, hall_at, stops_of
from elevator_engine.kernels.calls import has_call, longest_wait
from elevator_engine.kernels.entries import ADVANCE, engine
from elevator_engine.kernels.rules import is_assignable
from elevator_engine.state.codes import NEVER, NONE, Pause
from elevator_engine.state.memory import State, rows_in
from elevator_engine.state.records import Car, Group
from elevator_env.kernels.features import describe
from elevator_env.kernels.rows import CONTEXT, CONTEXT_ROW, FEATURE_ROW
from elevator_env.kernels.turns import give, is_asking, next_asked


@Entry
def drive(
    state: State,
    slot: int,
    until: int,
    net: Network,
    patience: int,
    values: Singles,
    scratch: Singles,
) -> int:
    """The policy's driver.

    Advances to the next pause that the scorer cannot serve. That includes its own question, once
    a call has waited `patience` ticks. `values` has room for a context and the group's rows.
    """
    group, pause = state.groups[slot], Pause.DISPATCH.value
    while pause == Pause.DISPATCH and is_asking(state, group):
        if patience != NEVER and any_overdue(state, group, patience):
            break
        if group.poll_ticks:
            _answer_together(state, group, net, values, scratch)
        else:
            _answer_in_turn(state, group, net, values, scratch)
        state.clock.answered = True
        pause = engine(state, ADVANCE, until, 0)
    return pause


@kernel
def is_overdue(state: State, group: Group, stop: int, patience: int) -> bool:
    for direction in range(2):
        hall = hall_at(state, group.slot, stop, direction)
        if has_call(group, hall) and longest_wait(state, group, hall) >= patience:
            return True
    return False


@kernel
def any_overdue(state: State, group: Group, patience: int) -> bool:
    for stop in stops_of(state, group):  # noqa: SIM110
        if is_overdue(state, group, stop, patience):
            return True
    return False


@kernel
def choose_stop(
    state: State, group: Group, car: Car, net: Weights, values: Singles, scratch: Singles
) -> int:
    """Leaves the car's context and rows in `values`."""
    for index in range(len(values)):
        values[index] = 0.0
    rows, context = rows_in(values, CONTEXT, FEATURE_ROW), rows_in(values, 0, CONTEXT_ROW)[0]
    describe(state, group, car, rows, context)
    return best_stop(net, values, values[CONTEXT:], group.stops, group.poll_ticks > 0, scratch)


@kernel
def _answer_in_turn(
    state: State, group: Group, net: Weights, values: Singles, scratch: Singles
) -> None:
    slot = next_asked(state, group)
    while slot != NONE:
        car = state.cars[slot]
        give(state, group, car, choose_stop(state, group, car, net, values, scratch))
        slot = next_asked(state, group)


@kernel
def _answer_together(
    state: State, group: Group, net: Weights, values: Singles, scratch: Singles
) -> None:
    for car in cars_of(state, group):
        if is_assignable(state, car):
            index = choose_stop(state, group, car, net, values, scratch)
            car.choice = state.floors[group.slot][index] if index < group.stops else NONE
