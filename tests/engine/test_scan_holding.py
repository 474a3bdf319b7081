"""The compiled SCAN skips questions, and still does what asking on every tick would."""

import numpy as np
import pytest

from elevator_engine import ElevatorConfig, ScanDispatch, SimConfig, Simulation, StopConfig


class AskedEveryTick(ScanDispatch):
    def assign(self, ctx):
        return super().assign(ctx)


@pytest.mark.parametrize("seed", range(12))
def test_events_are_those_of_asking_on_every_tick(seed):
    rng = np.random.default_rng(seed)
    stops = int(rng.integers(4, 16))
    cars = [
        ElevatorConfig(
            max_speed=rng.uniform(1, 4),
            weight_capacity=rng.uniform(200, 900),
            door_open_ticks=int(rng.integers(2, 30)),
            door_transition_ticks=int(rng.integers(1, 20)),
            transfer_ticks=int(rng.choice([1, 10])),
            restricted_stops=[2] if car == 2 else [],
        )
        for car in range(rng.integers(1, 6))
    ]
    floors = [StopConfig(n, str(n), 4.0 * n) for n in range(stops)]
    config = SimConfig(stops=floors, elevators=cars, ticks_per_second=10)
    count = len(cars) * int(rng.integers(5, 40))
    origins = rng.integers(stops, size=count) * (rng.random(count) < 0.6)
    destinations = (origins + rng.integers(1, stops, count)) % stops
    riders = (
        np.sort(rng.integers(4000, size=count)),
        origins,
        destinations,
        50 + 50 * rng.random(count),
    )
    events = []
    for strategy in ScanDispatch(), AskedEveryTick():
        sim = Simulation(config, strategy)
        sim.schedule_riders(*riders)
        sim.run(5000)
        assert sim.metrics.total_delivered > 0
        events.append(sim.drain_events())
    assert events[0] == events[1]
