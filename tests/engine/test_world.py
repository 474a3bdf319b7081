import math
from itertools import pairwise

import pytest

from elevator_engine import (
    CapacityChanged,
    ElevatorPhase,
    EnergyProfile,
    EntityId,
    EntityNotFound,
    InvalidConfig,
    InvalidState,
    RiderAbandoned,
    RiderPhase,
    RiderRejected,
    RouteLeg,
    WrongIdType,
)
from elevator_engine.consistency import check
from tests.sites import bank, crowd, of_type, sky_lobby, step_until


def test_views_follow_a_journey():
    sim = bank()
    rider = sim.world.rider(sim.spawn_rider_by_stop_id(2, 5, 80.0))
    car, stops = sim.world.elevator(sim.elevators[0]), sim.stops
    assert (rider.phase, rider.current_stop, rider.elevator) == (RiderPhase.WAITING, stops[2], None)
    assert sim.world.stop(stops[2]).waiting_count == 1
    sim.run(5)
    assert (car.phase, car.target_stop) == (ElevatorPhase.MOVING_TO_STOP, stops[2])
    assert car.velocity == pytest.approx(5 * 0.1 * 1.5)
    assert rider.wait_ticks == 5
    step_until(sim, lambda: rider.phase == RiderPhase.RIDING)
    assert (car.riders, car.current_load, rider.elevator) == ([rider.id], 80.0, car.id)
    step_until(sim, lambda: rider.phase == RiderPhase.ARRIVED)
    assert (car.position, car.current_stop, rider.current_stop) == (20.0, stops[5], stops[5])
    assert rider.finish_tick - rider.spawn_tick == sim.metrics.avg_journey_time
    assert rider.route is None


def test_a_view_outlives_the_growth_of_the_state():
    sim = bank()
    first = sim.world.rider(sim.spawn_rider_by_stop_id(1, 2, 61.0))
    others = [sim.spawn_rider_by_stop_id(3, 4) for _ in range(500)]
    first.weight = 62.0
    assert [rider.id for rider in sim.world.riders] == [first.id, *others]
    assert sim.world.riders[0].weight == 62.0


def test_groups_lines_and_routes():
    sim = sky_lobby(control="collective")
    (low, high), lines, stops = sim.groups, sim.world.lines, sim.stops
    assert (low.id, low.name, high.name, high.control) == (10, "Low rise", "Group 20", "collective")
    assert (high.lines, high.elevators, high.stops) == ([lines[1].id], sim.elevators[2:], stops[4:])
    assert (lines[0].name, lines[0].group, lines[0].stops) == ("Low", 10, stops[:5])
    assert lines[0].elevators == sim.elevators[:2]
    sim.schedule_riders([0], 1, 7)
    sim.step()
    legs = RouteLeg(stops[1], stops[4], 10), RouteLeg(stops[4], stops[7], 20)
    assert sim.world.riders[0].route.legs == legs


def test_a_view_needs_a_living_entity_of_its_kind():
    sim = bank()
    for view in (sim.world.elevator, sim.world.rider, sim.world.line):
        for entity in (sim.stops[0], EntityId(0), EntityId(-1), EntityId(2**70)):
            with pytest.raises(EntityNotFound):
                view(entity)
        with pytest.raises(WrongIdType):
            view(0)


def test_measurements_cannot_be_written():
    car = bank().world.elevators[0]
    for name in ("position", "velocity", "current_load", "top_speed"):
        with pytest.raises(AttributeError):
            setattr(car, name, 1.0)


@pytest.mark.parametrize("value", [math.nan, math.inf, -1, "3", True])
def test_a_bad_value_changes_nothing(value):
    sim = bank()
    rider, car = sim.world.rider(sim.spawn_rider_by_stop_id(1, 2)), sim.world.elevators[0]
    before = sim.snapshot()
    for view, names in (
        (rider, "weight patience abandon_after_ticks max_crowding transfer_ticks"),
        (car, "max_speed acceleration deceleration weight_capacity door_open_ticks turn_ticks"),
    ):
        for name in names.split():
            with pytest.raises(InvalidConfig, match=name):
                setattr(view, name, value)
    assert sim.snapshot() == before


@pytest.mark.parametrize("dispatch", ["etd", "destination"])
def test_reweighing_keeps_the_sums(dispatch):
    sim = crowd(sky_lobby(dispatch))
    for turn in range(60):
        sim.run(31)
        for rider in sim.world.riders:
            rider.weight *= 1.02 if rider.elevator is None and turn % 2 else 0.98
        check(sim.state, sim.catalog)
    manifest, riders = sim.manifest(10), sim.world.riders
    for stop in sim.stops[:4]:
        here = [r for r in riders if r.phase == RiderPhase.WAITING and r.current_stop == stop]
        assert manifest.total_weight_at(stop) == pytest.approx(sum(r.weight for r in here))


def test_no_write_overloads_a_car():
    sim = bank(weight_capacity=100.0)
    rider, car = sim.world.rider(sim.spawn_rider_by_stop_id(0, 5, 80.0)), sim.world.elevators[0]
    step_until(sim, lambda: car.riders)
    with pytest.raises(InvalidState, match="overload"):
        rider.weight = 100.5
    with pytest.raises(InvalidState, match="holds 80 kg"):
        car.weight_capacity = 79.0
    sim.drain_events()
    rider.weight = 100.0
    car.weight_capacity = 150.0
    changes = [(e.current_load, e.capacity) for e in of_type(sim.drain_events(), CapacityChanged)]
    assert changes == [(100.0, 100.0), (100.0, 150.0)]


def test_weights_and_capacities_decide_who_can_be_served():
    sim = bank(starts=(0, 0), weight_capacity=100.0)
    small, large = sim.world.elevators
    large.weight_capacity = 200.0
    sim.set_service_mode(large.id, "out_of_service")
    rider = sim.world.rider(sim.spawn_rider_by_stop_id(2, 0, 80.0))
    rider.weight = 150.0
    rider.patience = 10**6
    assert len(of_type(sim.drain_events(), RiderRejected)) == 1
    twin = sim.clone()
    small.weight_capacity = 150.0
    assert sim.run_until_quiet(4000) and twin.run_until_quiet(4000)
    assert (sim.metrics.total_delivered, twin.metrics.total_abandoned) == (1, 1)


def test_a_view_of_a_removed_entity_raises_even_if_its_row_is_reused():
    sim = bank()
    rider = sim.world.rider(sim.spawn_rider_by_stop_id(1, 2))
    sim.despawn_rider(rider.id)
    sim.spawn_rider_by_stop_id(1, 2)
    assert not sim.world.is_alive(rider.id)
    with pytest.raises(EntityNotFound):
        rider.weight = 60.0


def test_a_travellers_route_can_be_given_back_unchanged():
    sim = crowd(sky_lobby())
    sim.run(600)
    for rider in sim.world.riders:
        if route := rider.route:
            sim.set_rider_route(rider.id, route)
            assert rider.route == route


def test_patience_counts_from_the_start_of_the_wait():
    sim = bank(stops=30)
    hasty, calm = (sim.world.rider(sim.spawn_rider_by_stop_id(29, 0)) for _ in range(2))
    sim.run(10)
    hasty.patience = calm.patience = 25
    calm.patience = None
    sim.run(100)
    assert of_type(sim.drain_events(), RiderAbandoned) == [
        RiderAbandoned(25, hasty.id, sim.stops[29])
    ]


def test_a_lower_top_speed_is_reached_by_braking():
    sim = bank(stops=30, max_speed=4.0)
    car = sim.world.elevators[0]
    sim.spawn_rider_by_stop_id(29, 0)
    step_until(sim, lambda: car.velocity == 4.0)
    car.max_speed = 1.0
    speeds = [car.velocity]
    for _ in range(20):
        sim.step()
        speeds.append(car.velocity)
    assert max(a - b for a, b in pairwise(speeds)) == pytest.approx(car.deceleration * sim.dt)
    assert speeds[-1] == 1.0


def test_brakes_cannot_be_weakened_too_late():
    sim = bank()
    car = sim.world.elevators[0]
    sim.spawn_rider_by_stop_id(2, 0)
    step_until(sim, lambda: car.position > 5.0)
    with pytest.raises(InvalidState, match="could not brake"):
        car.deceleration = 0.5
    car.deceleration = 1.0
    assert car.deceleration == 1.0


def test_door_times_and_energy_can_be_changed():
    sim = bank()
    car = sim.world.elevators[0]
    car.door_open_ticks, car.door_transition_ticks = 7, 3
    car.energy_profile = EnergyProfile(2.0, 0.0, 0.0, 0.0)
    sim.spawn_rider_by_stop_id(0, 1)
    sim.step()
    step_until(sim, lambda: car.phase == ElevatorPhase.STOPPED)
    assert sim.current_tick == 3 + 7 + 3
    assert sim.metrics.total_energy_consumed == 2.0 * 13
    car.energy_profile = None
    sim.run(10)
    assert (car.energy_profile, sim.metrics.total_energy_consumed) == (None, 26.0)
