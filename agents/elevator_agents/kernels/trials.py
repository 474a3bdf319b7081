"""Tries other stops than the advised one, each on a copy of the world, and measures the gain.

Both copies meet the same riders, so their difference is the effect of the choice and little else.
"""

import math

from elevator_agents.kernels.driving import choose_stop
from elevator_agents.kernels.scorer import Network
from elevator_engine.compiler import Entry, Floats, Singles, Singles2D, kernel
from elevator_engine.kernels.entries import ADVANCE, Job, engine
from elevator_engine.kernels.strategies.appraisal import appraise
from elevator_engine.state.codes import NONE, Dispatcher, Pause
from elevator_engine.state.memory import State, copy_state, rows_in
from elevator_engine.state.records import Car, Group
from elevator_env.kernels.rows import CONTEXT, FEATURE_ROW, FEATURES, FeatureRow
from elevator_env.kernels.turns import give, is_asking, next_asked

TRIAL = CONTEXT + 2 * FEATURES + 1
"""A trial's numbers: the context, the advised stop's row, the other stop's row and the gain."""
ALTERNATIVES = 3
DRAWS = 1 + ALTERNATIVES
"""The random numbers that a decision uses."""
URGENCY = 0.012
"""How much dearer a second of waiting grows with each second already waited."""
_CHOOSE = Job.CHOOSE.value
_ROUTE_ETD = Dispatcher.ROUTE_ETD.value


@Entry
def try_alternatives(
    state: State,
    copy: State,
    slot: int,
    until: int,
    horizon: int,
    share: float,
    net: Network,
    values: Singles,
    scratch: Singles,
    draws: Floats,
    trials: Singles2D,
) -> int:
    """Trials by rollout.

    Plays on as `drive` does, and runs trials on `share` of the decisions. Returns how many it has
    written, once the tick needs Python or `trials` or `draws` runs out.
    """
    group, count, drawn = state.groups[slot], 0, 0
    while is_asking(state, group):
        if count + ALTERNATIVES > len(trials) or drawn + DRAWS > len(draws):
            break
        asked = next_asked(state, group)
        if asked == NONE:
            state.clock.answered = True
            engine(state, ADVANCE, until, 0)
            continue
        car = state.cars[asked]
        chosen = choose_stop(state, group, car, net, values, scratch)
        if draws[drawn] < share:
            luck = draws[drawn + 1 : drawn + DRAWS]
            count += _run_trials(
                state, copy, group, car, horizon, chosen, values, luck, trials[count:]
            )
        drawn += DRAWS
        give(state, group, car, chosen)
    return count


@kernel
def _run_trials(
    state: State,
    copy: State,
    group: Group,
    car: Car,
    horizon: int,
    chosen: int,
    values: Singles,
    luck: Floats,
    trials: Singles2D,
) -> int:
    """Try the policy's own choice, and others at random. A row's `legal` is cleared once tried."""
    rows, advised = rows_in(values, CONTEXT, FEATURE_ROW)[: group.stops], NONE
    for index, row in enumerate(rows):
        if row.advised and row.legal:
            advised = index
    if advised == NONE:
        return 0
    base, count = _cost_of(state, copy, group, car, advised, horizon), 0
    for draw in luck:
        other = chosen if chosen != advised and rows[chosen].legal else _pick(rows, draw)
        if other == NONE:
            break
        gain = base - _cost_of(state, copy, group, car, other, horizon)
        _write(trials[count], values, advised, other, gain)
        rows[other].legal = 0.0
        count += 1
    return count


@kernel
def _interest(row: FeatureRow) -> float:
    """Most legal stops are only places to park, and few of those are any good."""
    if row.advised or not row.legal:
        return 0.0
    return 1.0 if row.pickup or row.default or row.drop_off or row.lobby else 0.1


@kernel
def _pick(rows: list[FeatureRow], draw: float) -> int:
    total = 0.0
    for row in rows:
        total += _interest(row)
    left = draw * max(total, 1.0)
    for index, row in enumerate(rows):
        left -= _interest(row)
        if left < 0.0:
            return index
    return NONE


@kernel
def _cost_of(state: State, copy: State, group: Group, car: Car, index: int, horizon: int) -> float:
    """Riders' seconds if the car goes there and route_etd does the rest; NaN after a pause."""
    copy_state(state, copy)
    twin = copy.groups[group.slot]
    give(copy, twin, copy.cars[car.slot], index)
    twin.advised, twin.dispatcher, copy.clock.answered = False, _ROUTE_ETD, True
    engine(copy, _CHOOSE, group.slot, _ROUTE_ETD)
    if engine(copy, ADVANCE, state.clock.tick + horizon, 0) != Pause.DONE:
        return math.nan
    twin.buttons_only, twin.tuning.urgency = False, URGENCY
    return appraise(copy, group.slot)


@kernel
def _write(trial: Singles, values: Singles, advised: int, other: int, gain: float) -> None:
    for index in range(CONTEXT):
        trial[index] = values[index]
    for index in range(FEATURES):
        trial[CONTEXT + index] = values[CONTEXT + advised * FEATURES + index]
        trial[CONTEXT + FEATURES + index] = values[CONTEXT + other * FEATURES + index]
    trial[TRIAL - 1] = gain
