"""From the traffic table of a scenario file to random traffic."""

import numpy as np

from elevator_env.scenarios import schema
from elevator_env.scenarios.building import Plan
from elevator_env.scenarios.errors import ScenarioError, located
from elevator_env.scenarios.traffic import (
    PATTERNS,
    Floats,
    Mix,
    Period,
    PoissonTraffic,
    TruncatedErlang,
)

MAX_CELLS = 20_000_000
"""The most entries in all the origin–destination matrices of a schedule."""

_ALTERNATIVES = (
    ("pattern", "mix", "matrix"),
    ("per_hour", "percent"),
    ("entrances",),
    ("group_size",),
)


def poisson_traffic(table: schema.Traffic, plan: Plan, seconds: float) -> PoissonTraffic:
    """`seconds` is the time over which a list of rates outside a schedule is spread."""
    if table.schedule is None:
        steady = len(table.per_hour or table.percent or []) <= 1
        periods = [_period(table, plan, 0.0, np.inf if steady else seconds)]
    else:
        if len(table.schedule) * len(plan.floors) ** 2 > MAX_CELLS:
            raise ScenarioError(f"schedule: entries × floors² may be at most {MAX_CELLS:,}")
        periods, end = [], 0.0
        for number, entry in enumerate(table.schedule):
            start = end if entry.start is None else entry.start
            end = start + entry.seconds
            with located(f"schedule[{number}]"):
                periods.append(_period(_completed(entry, table), plan, start, entry.seconds))
    weight, patience, transfer = table.weight or [50.0, 100.0], table.patience, table.transfer_times
    return PoissonTraffic(
        np.array(plan.floors.ids),
        tuple(periods),
        weight=(weight[0], weight[-1]),
        patience=(patience[0], patience[-1]) if patience else None,
        transfer=TruncatedErlang(**dict(transfer)) if transfer else None,
    )


def _completed(entry: schema.Flow, table: schema.Flow) -> schema.Flow:
    """The entry of a schedule, with what it leaves out taken from the traffic table."""
    left_out = [key for keys in _ALTERNATIVES if not entry.given(*keys) for key in keys]
    return entry.model_copy(update={key: getattr(table, key) for key in left_out})


def _period(flow: schema.Flow, plan: Plan, start: float, seconds: float) -> Period:
    matrix = _matrix(flow, plan)
    if flow.per_hour:
        rates = flow.per_hour
    elif flow.percent:
        if plan.population is None:
            raise ScenarioError("percent needs the floors' populations")
        rates = [percent / 100 * float(plan.population.sum()) * 12 for percent in flow.percent]
    elif flow.matrix:
        rates = [float(matrix.sum())]
    else:
        raise ScenarioError("give per_hour or percent")
    return Period(matrix, tuple(rates), start, seconds, flow.group_size or 1.0)


def _matrix(flow: schema.Flow, plan: Plan) -> Floats:
    size = len(plan.floors)
    if flow.matrix is not None:
        if len(flow.matrix) != size or any(len(row) != size for row in flow.matrix):
            raise ScenarioError(f"matrix: expected {size} rows of {size}, from the lowest floor up")
        matrix = np.array(flow.matrix)
        for level in np.flatnonzero(matrix.diagonal()):
            name = plan.floors.stops[level].name
            raise ScenarioError(f"matrix: has trips from floor {name} to itself")
        if not matrix.any():
            raise ScenarioError("matrix: has no trips")
        return matrix
    if flow.pattern:
        mix = PATTERNS[flow.pattern]
    elif flow.mix is None:
        raise ScenarioError("give a pattern, mix, matrix, schedule or passengers")
    elif not any(mix := Mix(**dict(flow.mix))):
        raise ScenarioError("mix: has no share above zero")
    population = np.ones(size) if plan.population is None else plan.population
    return mix.matrix(population, _entrances(flow, plan))


def _entrances(flow: schema.Flow, plan: Plan) -> Floats:
    shares = np.zeros(len(plan.floors))
    if flow.entrances is None:
        shares[plan.lobby] = 1.0
        return shares
    with located("entrances"):
        for name, share in flow.entrances.items():
            shares[plan.floors.level(name)] = share
        if not shares.any():
            raise ScenarioError("has no share above zero")
    return shares
