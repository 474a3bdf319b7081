"""Small buildings, and helpers for watching them."""

from dataclasses import dataclass

import numpy as np

from elevator_engine import (
    DispatchStrategy,
    ElevatorConfig,
    EnergyProfile,
    GroupConfig,
    LineConfig,
    SimConfig,
    Simulation,
    StopConfig,
)


def floors(count):
    return [StopConfig(n, f"Floor {n}", 4.0 * n) for n in range(count)]


def bank(dispatch="look", stops=6, starts=(0,), control=None, reposition=None, **car):
    """Floors four metres apart, ten ticks a second, and a car at each of `starts`."""
    cars = [ElevatorConfig(starting_stop=start, **car) for start in starts]
    config = SimConfig(stops=floors(stops), elevators=cars, ticks_per_second=10)
    return Simulation(config, dispatch, control=control, reposition=reposition)


def sky_lobby(dispatch="etd", **options):
    """Group 10 serves floors 0 to 4, and group 20 floors 4 to 8."""
    cars = [
        ElevatorConfig(weight_capacity=300.0, transfer_ticks=3),
        ElevatorConfig(max_speed=1.0, energy_profile=EnergyProfile(0.1, 1.0, 0.01, 0.3)),
    ]
    config = SimConfig(
        stops=floors(9),
        lines=[LineConfig(0, range(5), cars, "Low"), LineConfig(1, range(4, 9), cars, "High")],
        groups=[GroupConfig(10, [0], "Low rise"), GroupConfig(20, [1], ack_latency_ticks=4)],
        ticks_per_second=10,
    )
    return Simulation(config, dispatch, **options)


def crowd(sim, riders=150, ticks=2000, seed=0):
    """Schedule random trips, a third of them by impatient riders."""
    rng, stops = np.random.default_rng(seed), len(sim.stops)
    origins = rng.integers(stops, size=riders)
    sim.schedule_riders(
        sim.current_tick + rng.integers(ticks, size=riders),
        origins,
        (origins + rng.integers(1, stops, size=riders)) % stops,
        rng.uniform(50, 100, riders),
        np.where(rng.random(riders) < 1 / 3, 150, -1),
    )
    return sim


def step_until(sim, condition, limit=5000):
    for _ in range(limit):
        if condition():
            return
        sim.step()
    raise AssertionError(f"still waiting after {limit} ticks")


def of_type(events, kind):
    return [event for event in events if isinstance(event, kind)]


def outcome(sim, ticks=3000):
    """All that can be seen of the next ticks."""
    sim.run(ticks)
    cars = [(car.position, car.velocity, car.phase) for car in sim.world.elevators]
    tags = {tag: sim.metrics_for_tag(tag) for tag in sim.all_tags()}
    return sim.drain_events(), sim.metrics.as_dict(), cars, tags


@dataclass
class Nearest(DispatchStrategy):
    def rank(self, ctx):
        return abs(ctx.car_position - ctx.stop_position)
