"""The built-in strategies under each rule set that they accept."""

import pytest

from elevator_engine import DISPATCH_STRATEGIES

RULES = ("free", "collective")
CONTROLLERS = [
    (name, rules)
    for name, strategy in DISPATCH_STRATEGIES.items()
    for rules in RULES
    if strategy().control in (None, rules)
]
every_controller = pytest.mark.parametrize(("dispatch", "control"), CONTROLLERS)
every_collective_strategy = pytest.mark.parametrize("dispatch", DISPATCH_STRATEGIES)
both_rules = pytest.mark.parametrize("control", RULES)


def finish(sim, ticks=20_000):
    """Run until every journey has ended, and return the events."""
    assert sim.run_until_quiet(ticks)
    return sim.drain_events()
