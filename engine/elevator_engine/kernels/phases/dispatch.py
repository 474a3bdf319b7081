"""Phase 2: each group's cars are asked where to go, and go there.

A car is asked when it stops, when demand or the cars available change, and again while it leaves
demand unanswered, but only if it has a choice.
"""

from elevator_engine.compiler import inline, kernel
from elevator_engine.kernels.basics import cars_of, is_standing, ticks_in
from elevator_engine.kernels.cars import carry_on
from elevator_engine.kernels.rules import answer, has_choice, is_assignable
from elevator_engine.kernels.strategies.allocation import allocate_calls
from elevator_engine.kernels.strategies.builtin import choose
from elevator_engine.kernels.strategies.destination import bind_arrivals
from elevator_engine.kernels.strategies.holding import scan_holds_for
from elevator_engine.kernels.strategies.nudges import overrule
from elevator_engine.kernels.survey import leaves_demand, list_pairs, survey
from elevator_engine.state.codes import NEVER, NONE, Dispatcher
from elevator_engine.state.memory import State
from elevator_engine.state.records import Group

COLLECTIVE_AGAIN_SECONDS = 5.0


@inline
def dispatch(state: State) -> bool:
    """Returns False while it waits for the caller's answers for group `clock.asking`."""
    clock = state.clock
    while clock.cursor < len(state.groups):
        group = state.groups[clock.cursor]
        due = clock.asking != NONE or clock.tick >= min(group.ask_at, group.poll_at)
        if due and not _dispatch_group(state, group):
            return False
        clock.cursor += 1
    clock.cursor = 0
    return True


@kernel
def _dispatch_group(state: State, group: Group) -> bool:
    clock, hold = state.clock, 0
    if clock.asking == NONE:
        if clock.tick >= group.ask_at:
            ask_cars(state, group)
        if group.poll_ticks and clock.tick < group.poll_at:
            _carry_on_between_polls(state, group)
            return True
        if _needs_caller(state, group):
            clock.asking, clock.answered = group.slot, False
            if group.advised:
                allocate_calls(state, group, Dispatcher.ROUTE_ETD)
        elif group.questioned:
            choose(state, group, group.dispatcher)
            if group.dispatcher == Dispatcher.SCAN and state.counts.open_calls:
                hold = scan_holds_for(state, group)
    if clock.asking != NONE and not clock.answered:
        return False
    clock.asking = NONE
    _apply_answers(state, group)
    if hold:
        # The cars stay due, so whatever wakes the group sooner finds them as it would have.
        group.ask_at = max(group.ask_at, clock.tick + hold)
    return True


@kernel
def ask_cars(state: State, group: Group) -> None:
    tick = state.clock.tick
    if group.destination_calls and group.changed:
        bind_arrivals(state, group)
    group.ask_at = NEVER
    for car in cars_of(state, group):
        if group.changed or car.ask_at <= tick:
            car.ask_at = NEVER
            if has_choice(state, car):
                car.asked = group.questioned = True
            else:
                carry_on(state, car)
        group.ask_at = min(group.ask_at, car.ask_at)
    group.changed = False


@kernel
def _carry_on_between_polls(state: State, group: Group) -> None:
    """Under collective rules a loaded car need not wait: it can be redirected on its way."""
    for car in cars_of(state, group):
        if car.buttons and group.collective:
            carry_on(state, car)


@kernel
def _needs_caller(state: State, group: Group) -> bool:
    if group.questioned and group.dispatcher == Dispatcher.RANKING_CALLER:
        list_pairs(state, group)
        return state.counts.pairs > 0
    return group.poll_ticks > 0 or (group.questioned and group.dispatcher == Dispatcher.CALLER)


@kernel
def _apply_answers(state: State, group: Group) -> None:
    tick = state.clock.tick
    for car in cars_of(state, group):
        if group.advised and car.choice != NONE:
            overrule(state, group, car, car.choice)
        elif car.asked or car.choice != NONE:
            answer(state, car, car.choice)
    if group.poll_ticks:
        group.poll_at = tick + group.poll_ticks
    if group.questioned and group.calls:
        _plan_next_question(state, group)
    group.questioned = False


@kernel
def _plan_next_question(state: State, group: Group) -> None:
    tick = state.clock.tick
    again = ticks_in(state, COLLECTIVE_AGAIN_SECONDS) if group.collective else 1
    surveyed = False
    for car in cars_of(state, group):
        if car.ask_at == NEVER and is_assignable(state, car):
            if not surveyed:
                survey(state, group)
                surveyed = True
            if leaves_demand(state, car):
                # A call that another car has just dropped is news to a car that was not asked.
                news = is_standing(car) and car.answered_at < tick
                car.ask_at = tick + (1 if news else again)
                group.ask_at = min(group.ask_at, car.ask_at)
