import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from elevator_engine import DispatchStrategy, ElevatorAssigned
from elevator_engine.kernels.assignment import solve
from elevator_engine.state.records import Node
from tests.sites import bank, of_type


def random_costs(rng, shape):
    """Whole numbers make ties, which are what trip a solver up."""
    if rng.random() < 0.5:
        return rng.integers(-2, 3, shape).astype(float)
    return rng.normal(size=shape) * 10.0 ** rng.integers(-3, 7)


def test_the_solver_agrees_with_scipy():
    rng = np.random.default_rng(0)
    for _ in range(300):
        rows, columns = sorted(rng.integers(1, 10, 2).tolist())
        costs, nodes = random_costs(rng, (rows, columns)), (Node * columns)()
        solve(costs.ravel().tolist(), rows, columns, nodes)
        chosen = [node.column for node in nodes[:rows]]
        assert len(set(chosen)) == rows
        best = costs[linear_sum_assignment(costs)].sum()
        assert costs[range(rows), chosen].sum() == pytest.approx(best)


class Table(DispatchStrategy):
    def __init__(self, costs):
        self.costs = costs

    def rank(self, ctx):
        cost = self.costs[ctx.car.number, ctx.stop.number - 1]
        return None if cost == np.inf else cost


@pytest.mark.parametrize("forbidden", [0.0, 0.3, 0.8])
def test_dispatch_answers_the_most_calls_at_the_least_cost(forbidden):
    rng = np.random.default_rng(1)
    for _ in range(80):
        cars, calls = rng.integers(1, 9, 2).tolist()
        costs = random_costs(rng, (cars, calls))
        penalty = 100 * (abs(costs).max() + 1)
        costs[rng.random(costs.shape) < forbidden] = np.inf
        sim = bank(Table(costs), stops=calls + 1, starts=[0] * cars)
        sim.schedule_riders([0] * calls, range(1, calls + 1), 0)
        sim.step()
        sent = of_type(sim.drain_events(), ElevatorAssigned)
        ours = [costs[e.elevator.number, e.stop.number - 1] for e in sent]
        best = costs[linear_sum_assignment(np.minimum(costs, penalty))]
        best = best[best < np.inf]
        assert len({e.stop for e in sent}) == len(ours) == len(best)
        assert sum(ours) == pytest.approx(best.sum())
