"""`conventional` and `route_etd`, and the route forecast that they share."""

import math

import numpy as np
import pytest

from elevator_engine import (
    ConventionalDispatch,
    ElevatorConfig,
    InvalidConfig,
    LineConfig,
    RiderBoarded,
    RouteEtdDispatch,
    SimConfig,
    Simulation,
    StopConfig,
)
from elevator_engine.kernels.strategies.routes import forecast, forecast_with
from elevator_engine.state.codes import DOWN, UP
from tests.recorded import WORKLOADS, load, workload

both = pytest.mark.parametrize("name", ["conventional", "route_etd"])


def car(**changes):
    doors = {"door_open_ticks": 30, "door_transition_ticks": 20}
    motion = {"max_speed": 2.0, "acceleration": 1.0, "deceleration": 1.0}
    return ElevatorConfig(**doors | motion | changes)


def building(stops, cars=(), lines=()):
    floors = [StopConfig(n, str(n), 4.0 * n) for n in range(stops)]
    return SimConfig(stops=floors, elevators=cars, lines=lines, ticks_per_second=10)


def busy(strategy, seed=0):
    rng = np.random.default_rng(seed)
    sim = Simulation(building(10, [car(), car(), car()]), strategy)
    origins = rng.integers(10, size=100)
    destinations = (origins + rng.integers(1, 10, 100)) % 10
    sim.schedule_riders(np.sort(rng.integers(4000, size=100)), origins, destinations, 75.0)
    return sim


def boardings(sim):
    return [event for event in sim.drain_events() if isinstance(event, RiderBoarded)]


def test_forecast_adds_up_flights_and_doors():
    sim = Simulation(building(10, [car()]), "route_etd")
    sim.state.groups[0].tuning.urgency = 0.0
    sim.spawn_rider_by_stop_id(5, 1, 75.0)
    route = forecast_with(sim.state, sim.state.cars[0], 5, DOWN, 1)
    # 20 m take 12 s and 16 m take 10 s. Doors take 2 s to open or close, and hold for 3 s.
    assert (route.first_stop, route.boarded) == (5, 1)
    assert route.arrival == pytest.approx(12 + 2)
    assert route.cost == pytest.approx(12 + 7 + 10 + 2)
    assert route.seconds == pytest.approx(12 + 7 + 10 + 7)


@pytest.mark.parametrize("delay", [1, 25, 60, 100, 150, 230])
def test_forecast_matches_what_then_happens(delay):
    sim = Simulation(building(10, [car(starting_stop=4, transfer_ticks=10)]), "route_etd")
    sim.state.groups[0].tuning.urgency = 0.0
    for origin, destination in (4, 9), (4, 7), (6, 9), (8, 0), (3, 0), (1, 5):
        sim.spawn_rider_by_stop_id(origin, destination, 75.0)
    sim.run(delay)
    route, before = forecast(sim.state, sim.state.cars[0]), sim.state.tally.travelling_ticks
    sim.run(3000)
    assert route.cost == pytest.approx((sim.state.tally.travelling_ticks - before) / 10, rel=0.03)


def test_forecast_counts_only_those_who_fit():
    sim = Simulation(building(5, [car(weight_capacity=300)]), "route_etd")
    for _ in range(6):
        sim.spawn_rider_by_stop_id(1, 4, 75.0)
    assert forecast_with(sim.state, sim.state.cars[0], 1, UP, 6).boarded == 4


@both
def test_a_car_collects_calls_in_its_direction_first(name):
    sim = Simulation(building(10, [car()]), name)
    riders = [sim.spawn_rider_by_stop_id(0, 9, 75.0)]
    sim.run(30)
    down, high, low = (sim.spawn_rider_by_stop_id(*trip, 75.0) for trip in [(4, 0), (6, 8), (3, 5)])
    sim.run(2000)
    assert [event.rider for event in boardings(sim)] == [*riders, low, high, down]


def test_conventional_cannot_tell_what_is_behind_a_button():
    def positions_until_boarding(riders):
        sim = Simulation(building(12, [car(), car(), car(starting_stop=2)]), "conventional")
        sim.schedule_riders(*zip(*riders, strict=True))
        trace = []
        while sim.metrics.total_boarded == 0:
            trace.append([(row.position, row.target) for row in sim.state.cars])
            sim.step()
        return trace

    few = [(0, 8, 0, 75.0), (5, 10, 11, 75.0), (9, 7, 6, 75.0)]
    many = [(0, 8, 7, 50.0), (5, 10, 11, 120.0), (9, 7, 0, 90.0)]
    many += [(10 + n, 8, n % 8, 100.0) for n in range(40)]
    trace = positions_until_boarding(few)
    assert len(trace) > 100
    assert trace == positions_until_boarding(many)


def test_route_etd_sends_as_many_cars_as_a_crowd_needs():
    sim = Simulation(building(10, [car(weight_capacity=300)] * 4), "route_etd")
    for _ in range(10):
        sim.spawn_rider_by_stop_id(9, 0, 75.0)
    sim.run(300)
    boarded = boardings(sim)
    assert len(boarded) == 10
    assert len({event.elevator for event in boarded}) == 3


def test_route_etd_spares_a_full_load_the_stop():
    sim = Simulation(building(12, [car(weight_capacity=1500), car(starting_stop=11)]), "route_etd")
    sim.set_reposition(0, "nearest_idle")
    for _ in range(12):
        sim.spawn_rider_by_stop_id(0, 11, 75.0)
    sim.run(80)
    sim.spawn_rider_by_stop_id(4, 6, 75.0)
    sim.run(600)
    assert boardings(sim)[-1].elevator == sim.elevators[1]


@both
def test_a_call_passes_to_another_car_when_its_own_leaves_service(name):
    sim = Simulation(building(12, [car(starting_stop=8), car()]), name)
    sim.spawn_rider_by_stop_id(11, 0, 75.0)
    sim.run(10)
    sim.set_service_mode(sim.elevators[0], "out_of_service")
    sim.run(400)
    assert [event.elevator for event in boardings(sim)] == [sim.elevators[1]]


@both
def test_idle_cars_wait_where_riders_have_been_arriving(name):
    sim = Simulation(building(10, [car(starting_stop=5), car(starting_stop=7)]), name)
    sim.schedule_riders(np.arange(8) * 200, 0, 9, 75.0)
    sim.run(2800)
    assert [row.position for row in sim.state.cars] == [0.0, 0.0]
    sim.schedule_riders(6000 + np.arange(12) * 300, 8, 0, 75.0)
    sim.run(7600)
    assert 32.0 in [row.position for row in sim.state.cars]


@both
@pytest.mark.parametrize("seed", range(10))
def test_nobody_is_stranded_by_lines_restrictions_or_outages(name, seed):
    rng = np.random.default_rng(seed)

    def odd_car(**changes):
        capacity, speed = rng.uniform(150, 900), rng.uniform(1, 5)
        transfer, turn = int(rng.choice([1, 10])), int(rng.choice([0, 10]))
        extras = {"transfer_ticks": transfer, "turn_ticks": turn, **changes}
        return car(weight_capacity=capacity, max_speed=speed, **extras)

    low, high = list(range(7)), [0, *range(6, 12)]
    lines = [
        LineConfig(0, low, [odd_car(restricted_stops=[3]), odd_car(), odd_car()]),
        LineConfig(1, high, [odd_car(), odd_car(restricted_stops=[9, 11])]),
    ]
    sim = Simulation(building(12, lines=lines), name)
    count = int(rng.integers(20, 300))
    trips = np.array([rng.choice((low, high)[n % 2], 2, replace=False) for n in range(count)])
    sim.schedule_riders(
        np.sort(rng.integers(6000, size=count)), *trips.T, rng.uniform(50, 120, count)
    )
    sim.schedule_service_mode(int(rng.integers(3000)), sim.elevators[2], "out_of_service")
    sim.run(60_000)
    assert sim.metrics.total_delivered == count


@pytest.mark.parametrize("kind", [ConventionalDispatch, RouteEtdDispatch])
def test_assign_and_clones_give_the_compiled_result(kind):
    class Replayed(kind):
        def assign(self, ctx):
            choices = super().assign(ctx)
            assert all(choices[car] in ctx.legal_stops(car) for car in ctx.cars)
            assert set(choices) == set(ctx.cars)
            return choices

    compiled, replayed = busy(kind(reassignment_penalty=7)), busy(Replayed(reassignment_penalty=7))
    compiled.run(2000)
    twin = compiled.clone()
    compiled.run(4000)
    twin.run(4000)
    replayed.run(6000)
    assert compiled.metrics.total_delivered == 100
    assert compiled.drain_events() == replayed.drain_events() == twin.drain_events()


@both
def test_free_rules_are_refused(name):
    with pytest.raises(InvalidConfig, match="needs collective rules"):
        Simulation(building(3, [car()]), name, control="free")


def test_route_etd_beats_the_best_recorded_strategies():
    logs = []
    for name in WORKLOADS:
        sim = workload(name, "route_etd", log_events=False)
        sim.run(54_000)
        assert sim.is_quiet
        best = min(result["mean_journey_s"] for result in load("traffic", name)["results"].values())
        logs.append(math.log(sim.metrics.avg_journey_time * sim.dt / best))
    assert math.exp(np.mean(logs)) <= 0.94
