"""The per-stop scorer: one small network, applied to each stop's feature row in turn."""

import math
from typing import Annotated, NamedTuple

from numba import types

from elevator_engine.compiler import Entry, Longs, Singles, Singles2D, inline, kernel
from elevator_env.kernels.rows import CONTEXT, FEATURES

OVERDUE_WEIGHT = 4.0
"""The score of the last feature, `overdue`. It is never learned, and it grows faster than any
other, so an empty car takes every call in the end."""


class Weights(NamedTuple):
    """Each matrix has a row per input."""

    row: Singles2D
    context: Singles2D
    bias: Singles
    hidden: Singles2D
    hidden_bias: Singles
    output: Singles
    linear: Singles
    idle: Singles
    """Scores "no new assignment" from the context; the last entry is its bias."""


_MATRIX, _VECTOR = types.float32[:, ::1], types.float32[::1]
Network = Annotated[
    Weights,
    types.NamedTuple([_MATRIX, _MATRIX, _VECTOR, _MATRIX, *[_VECTOR] * 4], Weights),
]


def scratch_size(weights: Weights) -> int:
    return 2 * len(weights.bias) + len(weights.hidden_bias)


@inline
def _layer(inputs: Singles, floor: float, matrix: Singles2D, bias: Singles, out: Singles) -> None:
    """`out = bias + inputs @ matrix`, with inputs at or below `floor` taken as 0.

    Each output is summed in input order, so every processor gives the same result.
    """
    for unit in range(len(out)):
        out[unit] = bias[unit]
    for index in range(len(matrix)):
        value, weights = inputs[index], matrix[index]
        if value > floor and value != 0.0:
            for unit in range(len(out)):
                out[unit] += value * weights[unit]


@kernel
def best_stop(
    net: Weights, context: Singles, rows: Singles, stops: int, may_pass: bool, scratch: Singles
) -> int:
    """The index of the legal row with the highest score, or `stops` for no new assignment."""
    width = len(net.bias)
    shared, first, second = scratch[:width], scratch[width : 2 * width], scratch[2 * width :]
    _layer(context, -math.inf, net.context, net.bias, shared)
    best, highest = stops, -math.inf
    if may_pass:
        highest = float(net.idle[CONTEXT])
        for index in range(CONTEXT):
            highest += context[index] * net.idle[index]
    for stop in range(stops):
        row = rows[stop * FEATURES : (stop + 1) * FEATURES]
        if row[0] == 0.0:  # not legal
            continue
        _layer(row, -math.inf, net.row, shared, first)
        _layer(first, 0.0, net.hidden, net.hidden_bias, second)
        score = OVERDUE_WEIGHT * row[FEATURES - 1]
        for unit in range(len(second)):
            score += max(float(second[unit]), 0.0) * net.output[unit]
        for index in range(FEATURES - 1):
            score += row[index] * net.linear[index]
        if score > highest:
            best, highest = stop, score
    return best


@Entry
def best_stops(
    net: Network,
    contexts: Singles2D,
    rows: Singles2D,
    may_pass: bool,
    scratch: Singles,
    choices: Longs,
) -> None:
    """The policy's network."""
    stops = rows.shape[1] // FEATURES
    for car in range(len(choices)):
        choices[car] = best_stop(net, contexts[car], rows[car], stops, may_pass, scratch)
