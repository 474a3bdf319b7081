"""Traps that any dispatcher can fall into, and the binding of riders to cars."""

from dataclasses import dataclass

import pytest

from elevator_engine import (
    DispatchStrategy,
    DoorOpened,
    ElevatorArrived,
    ElevatorAssigned,
    ElevatorConfig,
    ElevatorDeparted,
    InvalidConfig,
    LineConfig,
    RiderBoarded,
    RiderExited,
    SimConfig,
    Simulation,
)
from tests.engine.controllers import both_rules, every_controller, finish
from tests.recorded import workload
from tests.sites import bank, floors, of_type, step_until


@dataclass
class NearestButton(DispatchStrategy):
    observe = "buttons"

    def rank(self, ctx):
        return abs(ctx.car_position - ctx.stop_position)


def calls_at(events):
    return [e.at_stop.number for e in of_type(events, ElevatorArrived)]


@every_controller
def test_a_full_car_leaves_those_who_do_not_fit(dispatch, control):
    sim = bank(dispatch, control=control, weight_capacity=160.0)
    for _ in range(3):
        sim.spawn_rider_by_stop_id(0, 4)
    assert calls_at(finish(sim)) == [0, 4, 0, 4]


@both_rules
def test_a_controller_that_cannot_weigh_learns_from_a_refusal(control):
    sim = bank(NearestButton(), control=control, weight_capacity=300.0)
    sim.build_rider_by_stop_id(0, 4).access_control({sim.stops[1]}).spawn()
    for _ in range(2):
        sim.spawn_rider_by_stop_id(0, 4, 200.0)
    sim.run(600)
    assert calls_at(sim.drain_events()) == [0, 4, 0, 4]


@every_controller
def test_a_waiter_going_the_other_way_does_not_hold_a_loaded_car(dispatch, control):
    sim = bank(dispatch, starts=(5,), control=control)
    for stop in (3, 0):
        sim.spawn_rider_by_stop_id(5, stop)
    sim.run(30)
    sim.spawn_rider_by_stop_id(3, 4)
    assert calls_at(finish(sim)) == [5, 3, 0, 3, 4]


@every_controller
def test_a_car_stays_shut_for_the_riders_of_another(dispatch, control):
    sim = bank(dispatch, starts=(0, 5), control=control, reposition="nearest_idle")
    sim.spawn_rider_by_stop_id(0, 5)
    assert {e.elevator for e in of_type(finish(sim), DoorOpened)} == {sim.elevators[0]}


@every_controller
def test_an_empty_car_takes_riders_against_the_way_it_came(dispatch, control):
    sim = bank(dispatch, control=control)
    sim.spawn_rider_by_stop_id(3, 1)
    assert calls_at(finish(sim)) == [3, 1]


@every_controller
def test_a_car_that_turns_at_the_top_takes_those_waiting_there(dispatch, control):
    sim = bank(dispatch, starts=(3,), control=control)
    (car,) = sim.elevators
    sim.spawn_rider_by_stop_id(3, 0)
    step_until(sim, lambda: sim.occupancy(car))
    sim.push_destination(car, sim.stops[5])
    sim.spawn_rider_by_stop_id(5, 0)
    assert calls_at(finish(sim)) == [3, 5, 0]


@every_controller
def test_a_stream_of_short_trips_does_not_starve_a_long_one(dispatch, control):
    sim = bank(dispatch, stops=12, control=control)
    rider = sim.spawn_rider_by_stop_id(0, 11)
    sim.schedule_riders(range(30, 3000, 30), [0, 1, 2] * 33, [1, 2, 0] * 33)
    sim.run(600)
    assert rider in [e.rider for e in of_type(sim.drain_events(), RiderExited)]


@every_controller
def test_a_car_between_two_pickups_does_not_shuttle(dispatch, control):
    sim = bank(dispatch, stops=9, starts=(4,), control=control)
    for origin, destination in [(4, 8), (6, 0), (2, 7)]:
        sim.spawn_rider_by_stop_id(origin, destination)
    assert len(calls_at(finish(sim))) == 6


@every_controller
def test_every_loaded_car_delivers_its_own_riders(dispatch, control):
    sim = bank(dispatch, starts=(0, 1, 2), control=control, weight_capacity=80.0)
    for stop in range(3):
        sim.spawn_rider_by_stop_id(stop, 5)
    events = finish(sim, 400)
    assert {e.elevator for e in of_type(events, RiderExited)} == set(sim.elevators)


@every_controller
def test_one_call_draws_one_car(dispatch, control):
    sim = bank(dispatch, starts=(0, 0, 1), control=control, reposition="nearest_idle")
    sim.spawn_rider_by_stop_id(4, 5)
    events = finish(sim)
    assert len({e.elevator for e in of_type(events, ElevatorDeparted)}) == 1
    assert len(of_type(events, ElevatorAssigned)) == 2


@every_controller
@pytest.mark.parametrize("obstacle", ["line", "origin", "destination"])
def test_a_nearer_car_that_cannot_make_the_trip_is_passed_over(dispatch, control, obstacle):
    barred = {"line": [], "origin": [1], "destination": [2]}[obstacle]
    near = LineConfig(0, range(6) if barred else [0, 2], [ElevatorConfig(restricted_stops=barred)])
    far = LineConfig(1, range(6), [ElevatorConfig(starting_stop=5)])
    config = SimConfig(stops=floors(6), lines=[near, far], ticks_per_second=10)
    sim = Simulation(config, dispatch, control=control)
    sim.spawn_rider_by_stop_id(1, 2)
    assert {e.elevator for e in of_type(finish(sim), DoorOpened)} == {sim.elevators[1]}


@every_controller
def test_a_rider_at_the_cars_own_stop_is_taken_first(dispatch, control):
    sim = bank(dispatch, starts=(2,), control=control)
    sim.spawn_rider_by_stop_id(4, 5)
    sim.spawn_rider_by_stop_id(2, 3)
    assert calls_at(finish(sim)) == [2, 3, 4, 5]


@every_controller
def test_decisions_do_not_depend_on_the_tick_rate(dispatch, control):
    def boardings(rate):
        doors = {"door_open_ticks": 3 * rate, "door_transition_ticks": rate}
        cars = [ElevatorConfig(starting_stop=stop, **doors) for stop in (0, 7)]
        config = SimConfig(stops=floors(12), elevators=cars, ticks_per_second=rate)
        sim = Simulation(config, dispatch, control=control, reposition="nearest_idle")
        seconds, *trips = zip(*RIDERS, strict=True)
        sim.schedule_riders([second * rate for second in seconds], *trips)
        events = finish(sim, 1000 * rate)
        return sorted((e.rider, e.elevator) for e in of_type(events, RiderBoarded))

    assert boardings(20) == boardings(60) == boardings(240)


RIDERS = [(0, 2, 9), (1, 10, 3), (7, 5, 11), (12, 8, 0), (22, 1, 6), (31, 11, 4), (43, 3, 0)]


@both_rules
def test_a_bound_rider_boards_only_their_own_car(control):
    sim = bank("look", starts=(0, 2), control=control)
    sim.set_dispatch(0, "destination")
    rider = sim.world.rider(sim.spawn_rider_by_stop_id(3, 5))
    sim.step()
    other, own = sim.elevators
    assert rider.assigned_car == own
    sim.world.elevator(own).max_speed = 0.1
    sim.push_destination(other, sim.stops[3])
    events = finish(sim)
    assert of_type(events, DoorOpened)[0].elevator == other
    assert [e.elevator for e in of_type(events, RiderBoarded)] == [own]


def test_bindings_end_with_destination_dispatch():
    sim = bank("destination", starts=(0, 2))
    rider = sim.world.rider(sim.spawn_rider_by_stop_id(3, 5))
    sim.step()
    sim.set_dispatch(0, "look")
    assert (rider.assigned_car, sim.strategy_id(0)) == (None, "look")


@pytest.mark.parametrize("pattern", ["up_peak", "down_peak", "lunch", "interfloor"])
def test_destination_dispatch_keeps_nobody_waiting_long_in_the_tower(pattern):
    sim = workload(f"tower_{pattern}", "destination", log_events=False)
    assert sim.run_until_quiet()
    assert sim.time.ticks_to_seconds(sim.metrics.max_wait_time) < 10 * 60


def test_a_polling_period_too_long_to_count_is_refused():
    strategy = NearestButton()
    strategy.poll_seconds = 1e9
    with pytest.raises(InvalidConfig, match="poll_seconds"):
        bank(strategy)
