"""From ranked pairs to one choice for each car."""

import math

from elevator_engine.compiler import kernel
from elevator_engine.state.codes import NONE
from elevator_engine.state.memory import State
from elevator_engine.state.records import Node, Pair


@kernel
def end_of_car(state: State, first: int) -> int:
    """Where the pairs end that belong to the same car as pair `first`."""
    end = first
    while end < state.counts.pairs and state.pairs[end].car == state.pairs[first].car:
        end += 1
    return end


@kernel
def match(state: State) -> None:
    """Answer as many open calls as possible, one car each, at the least total cost.

    A car bids only for calls that it ranks no worse than its duties. One that wins none takes
    its best duty, or opens where it stands.
    """
    bidders, first = 0, 0
    cheapest, dearest = math.inf, -math.inf
    while first < state.counts.pairs:
        end = end_of_car(state, first)
        low, high = _place_bids(state, state.pairs[first:end])
        if low <= high:
            state.bidders[bidders] = state.pairs[first].car
            bidders += 1
            cheapest, dearest = min(cheapest, low), max(dearest, high)
        first = end
    if bidders:
        _award_calls(state, bidders, cheapest, dearest)


@kernel
def _place_bids(state: State, pairs: list[Pair]) -> tuple[float, float]:
    """Give one car its fallback, rule out the calls it will not bid for, and span its bids."""
    car = state.cars[pairs[0].car]
    fallback = limit = math.inf
    for pair in pairs:
        if (pair.duty or pair.here) and pair.cost < fallback:
            fallback, car.choice = pair.cost, pair.stop
        if pair.duty:
            limit = min(limit, pair.cost)
    low, high = math.inf, -math.inf
    for pair in pairs:
        if pair.cost > limit or pair.cost == math.inf:
            pair.call = NONE
        if pair.call != NONE:
            low, high = min(low, pair.cost), max(high, pair.cost)
    return low, high


@kernel
def _award_calls(state: State, bidders: int, cheapest: float, dearest: float) -> None:
    calls = state.counts.open_calls
    by_car = bidders <= calls
    rows, columns = min(bidders, calls), max(bidders, calls)
    # Bids are scaled to at most 1, so one more match outweighs any saving in cost.
    no_bid = rows + 1.0
    scale = 0.5 * dearest - 0.5 * cheapest
    for index in range(rows * columns):
        state.costs[index] = no_bid
    bidder = 0
    for pair in state.pairs[: state.counts.pairs]:
        if pair.call != NONE:
            bidder += pair.car != state.bidders[bidder]
            index = bidder * columns + pair.call if by_car else pair.call * columns + bidder
            state.costs[index] = (0.5 * pair.cost - 0.5 * cheapest) / scale if scale else 0.0
    solve(state.costs, rows, columns, state.nodes)
    for row in range(rows):
        column = state.nodes[row].column
        if state.costs[row * columns + column] < no_bid:
            car = state.cars[state.bidders[row if by_car else column]]
            car.choice = state.open_calls[column if by_car else row]


@kernel
def solve(costs: list[float], rows: int, columns: int, nodes: list[Node]) -> None:
    """Give every row its own column at the least total cost, by shortest augmenting paths.

    `costs` is row-major, with no more rows than columns. The result is `nodes[row].column`.
    """
    for node in nodes[:columns]:
        node.row_price = node.column_price = 0.0
        node.row = node.column = NONE
    for start in range(rows):
        column = _find_path(costs, columns, nodes, start)
        length = nodes[column].distance
        nodes[start].row_price += length
        for node in nodes[:columns]:
            if node.settled and node.row != NONE:
                nodes[node.row].row_price += length - node.distance
                node.column_price -= length - node.distance
        while column != NONE:
            row = nodes[column].reached_from
            nodes[column].row = row
            nodes[row].column, column = column, nodes[row].column


@kernel
def _find_path(costs: list[float], columns: int, nodes: list[Node], row: int) -> int:
    """Dijkstra's search from a free row; returns the nearest free column."""
    for node in nodes[:columns]:
        node.distance, node.settled = math.inf, False
    length = 0.0
    while True:
        nearest, shortest = NONE, math.inf
        for column in range(columns):
            node = nodes[column]
            if node.settled:
                continue
            step = costs[row * columns + column] - nodes[row].row_price - node.column_price
            if length + step < node.distance:
                node.distance, node.reached_from = length + step, row
            # Among equals a free column ends the search at once.
            freer = node.distance == shortest and node.row == NONE and nodes[nearest].row != NONE
            if node.distance < shortest or freer:
                nearest, shortest = column, node.distance
        nodes[nearest].settled = True
        if nodes[nearest].row == NONE:
            return nearest
        row, length = nodes[nearest].row, shortest
