"""Free and collective rules."""

import random

import numpy as np
import pytest

from elevator_engine import (
    DispatchStrategy,
    DoorOpened,
    ElevatorArrived,
    ElevatorPhase,
    ElevatorRepositioned,
    PassingFloor,
    RiderBoarded,
    RiderExited,
    RiderSpawned,
)
from tests.engine.controllers import both_rules, every_collective_strategy, finish
from tests.engine.invariants import step_watching
from tests.sites import bank, crowd, of_type, step_until


class Recording(DispatchStrategy):
    """Notes when it is asked, and what is legal; answers with `stop` once there is one."""

    def __init__(self):
        self.ticks, self.legal, self.stop = [], [], None

    def assign(self, ctx):
        self.ticks.append(ctx.sim.current_tick)
        self.legal = [stop.number for stop in ctx.legal_stops(ctx.cars[0])]
        return dict.fromkeys(ctx.cars, self.stop)


class Wilful(DispatchStrategy):
    def assign(self, ctx):
        rng = random.Random(ctx.sim.current_tick)
        return {car: rng.choice(ctx.sim.stops) for car in ctx.cars}


@pytest.mark.parametrize(("control", "aboard"), [("free", 3), ("collective", 2)])
def test_the_first_to_board_fixes_the_direction_only_under_collective_rules(control, aboard):
    sim = bank("nearest_car", starts=(2,), control=control)
    riders = [sim.spawn_rider_by_stop_id(2, stop) for stop in (0, 5, 1)]
    step_until(sim, lambda: sim.world.elevators[0].phase == ElevatorPhase.DOOR_CLOSING)
    assert sim.riders_on(sim.elevators[0]) == (riders if aboard == 3 else riders[::2])


def check_collective(sim, ticks):
    """Follow the events: no loaded car passes a rider's stop, or takes anyone the wrong way."""
    step_watching(sim, ticks)
    goals, aboard = {}, {car: {} for car in sim.elevators}
    for event in sim.drain_events():
        match event:
            case RiderSpawned(rider=rider, origin=origin, destination=destination):
                goals[rider] = destination.number, destination.number > origin.number
            case RiderBoarded(rider=rider, elevator=car):
                aboard[car][rider] = goals[rider]
                assert len({up for _, up in aboard[car].values()}) == 1
            case RiderExited(rider=rider, elevator=car):
                del aboard[car][rider]
            case PassingFloor(elevator=car, stop=stop, moving_up=moving_up):
                for goal, up in aboard[car].values():
                    assert (goal != stop.number, up) == (True, moving_up)
            case ElevatorArrived(elevator=car, at_stop=stop):
                for goal, up in aboard[car].values():
                    assert stop.number <= goal if up else stop.number >= goal
    assert sim.metrics.total_delivered > 20


@every_collective_strategy
def test_a_loaded_car_never_reverses_or_passes_a_riders_stop(dispatch):
    sim = bank(dispatch, stops=10, starts=(0, 4, 9), control="collective", weight_capacity=400.0)
    check_collective(crowd(sim), 3000)


def test_no_strategy_can_break_the_collective_rules():
    sim = bank(Wilful(), stops=10, starts=(0, 4, 9), control="collective", transfer_ticks=4)
    check_collective(crowd(sim, riders=300, ticks=4000), 5000)


@every_collective_strategy
@pytest.mark.parametrize(("height", "stops"), [(2.0, [0, 2, 4, 5]), (7.5, [0, 5, 2, 4])])
def test_a_moving_car_stops_for_a_call_that_it_can_brake_for(dispatch, height, stops):
    sim = bank(dispatch, control="collective")
    sim.spawn_rider_by_stop_id(0, 5)
    step_until(sim, lambda: sim.world.elevators[0].position > height)
    sim.spawn_rider_by_stop_id(2, 4)
    assert [e.at_stop.number for e in of_type(finish(sim), ElevatorArrived)] == stops


def test_under_free_rules_a_car_makes_no_stop_on_its_way():
    sim = bank("nearest_car")
    sim.spawn_rider_by_stop_id(0, 5)
    step_until(sim, lambda: sim.world.elevators[0].position > 2.0)
    sim.spawn_rider_by_stop_id(2, 4)
    assert [e.at_stop.number for e in of_type(finish(sim), ElevatorArrived)] == [0, 5, 2, 4]


def test_a_moving_empty_car_may_be_given_only_stops_beyond_its_braking_distance():
    strategy = Recording()
    sim = bank(strategy, control="collective", deceleration=0.5)
    strategy.stop = sim.stops[5]
    step_until(sim, lambda: sim.world.elevators[0].position > 5.0)
    sim.spawn_rider_by_stop_id(0, 1)
    sim.step()
    assert strategy.legal == [3, 4, 5]


@pytest.mark.parametrize(("control", "gap"), [("free", 1), ("collective", 50)])
def test_a_car_that_leaves_demand_unanswered_is_asked_again(control, gap):
    strategy = Recording()
    sim = bank(strategy, control=control)
    sim.run(100)
    assert strategy.ticks == [0]
    sim.spawn_rider_by_stop_id(3, 4)
    sim.run(200)
    assert strategy.ticks[1] == 100
    assert set(np.diff(strategy.ticks[1:])) == {gap}


@both_rules
def test_an_empty_car_sent_where_nobody_waits_parks_with_its_doors_shut(control):
    strategy = Recording()
    sim = bank(strategy, control=control)
    strategy.stop = sim.stops[3]
    sim.run(300)
    events = sim.drain_events()
    assert [e.at_stop for e in of_type(events, ElevatorRepositioned)] == [sim.stops[3]]
    assert not of_type(events, DoorOpened)


@both_rules
def test_a_car_finishes_its_trip_and_opens_though_the_caller_has_gone(control):
    sim = bank("nearest_car", control=control)
    sim.build_rider_by_stop_id(5, 0).patience(20).spawn()
    sim.run(300)
    assert len(of_type(sim.drain_events(), DoorOpened)) == 1
    assert sim.world.elevators[0].position == 20.0
