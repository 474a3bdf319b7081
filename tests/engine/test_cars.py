"""One car: its queue, its motion, its doors, and questions about it."""

import math

import pytest

from elevator_engine import (
    DestinationQueued,
    Direction,
    DoorClosed,
    DoorOpened,
    ElevatorArrived,
    ElevatorAssigned,
    ElevatorConfig,
    ElevatorDeparted,
    ElevatorIdle,
    ElevatorPhase,
    InvalidState,
    LineDoesNotServeStop,
    MovementAborted,
    PassingFloor,
    RiderBoarded,
    RiderExited,
    SimConfig,
    Simulation,
    StopNotQueued,
    WrongServiceMode,
)
from tests.engine.controllers import both_rules, every_controller, finish
from tests.engine.invariants import step_watching
from tests.sites import bank, floors, of_type, sky_lobby, step_until


def sent_to(*stops, sim=None):
    sim = sim or bank()
    for stop in stops:
        sim.push_destination(sim.elevators[0], sim.stops[stop])
    return sim, sim.world.elevators[0]


def at_rate(rate, stops=8, **car):
    cars = [ElevatorConfig(**car)]
    return Simulation(SimConfig(stops=floors(stops), elevators=cars, ticks_per_second=rate))


def arrivals(sim, ticks=1000):
    sim.run(ticks)
    return [e.at_stop.number for e in of_type(sim.drain_events(), ElevatorArrived)]


def test_only_adjacent_duplicates_are_dropped_from_a_queue():
    sim, car = sent_to(3, 3, 1, 3)
    sim.push_destination_front(car.id, sim.stops[3])
    sim.push_destination_front(car.id, sim.stops[5])
    assert [stop.number for stop in sim.destination_queue(car.id)] == [5, 3, 1, 3]
    assert [e.stop.number for e in of_type(sim.drain_events(), DestinationQueued)] == [3, 1, 3, 5]
    assert arrivals(sim) == [5, 3, 1, 3]
    assert (sim.destination_queue(car.id), sim.destination_queue(sim.stops[0])) == ([], None)


def test_a_queue_takes_only_a_car_and_a_stop_on_its_line():
    sim = sky_lobby()
    car, stop = sim.elevators[0], sim.stops[0]
    for push in (sim.push_destination, sim.push_destination_front):
        for arguments in ((stop, stop), (car, car)):
            with pytest.raises(InvalidState):
                push(*arguments)
        with pytest.raises(LineDoesNotServeStop):
            push(car, sim.stops[8])
    with pytest.raises(InvalidState):
        sim.clear_destinations(stop)


def test_a_queue_entry_lasts_until_loading_ends():
    sim, car = sent_to(1)
    step_until(sim, lambda: car.phase == ElevatorPhase.LOADING)
    assert sim.destination_queue(car.id) == [sim.stops[1]]
    step_until(sim, lambda: car.phase == ElevatorPhase.DOOR_CLOSING)
    assert sim.destination_queue(car.id) == []


@every_controller
def test_a_queued_trip_is_announced_once(dispatch, control):
    sim, _ = sent_to(5, sim=bank(dispatch, control=control))
    sim.run(100)
    events = sim.drain_events()
    kinds = (ElevatorAssigned, ElevatorDeparted, ElevatorIdle)
    assert [len(of_type(events, kind)) for kind in kinds] == [1, 1, 0]


@both_rules
def test_a_car_finishes_its_trip_when_its_queue_is_cleared(control):
    sim, car = sent_to(4, 1, sim=bank(control=control))
    sim.run(30)
    sim.clear_destinations(car.id)
    assert arrivals(sim) == [4]
    assert sim.metrics.total_distance == pytest.approx(16.0)


def test_a_stop_too_close_to_brake_for_is_overshot():
    sim, car = sent_to(5, sim=bank(max_speed=2.4, deceleration=1.0))
    step_until(sim, lambda: car.position > 7.5)
    sim.push_destination_front(car.id, sim.stops[2])
    highest = sim.future_stop_position(car.id)
    step_watching(sim, 24)
    assert (car.position, car.velocity) == pytest.approx((highest, 0.0), abs=0.15)
    assert arrivals(sim) == [2, 5]


def test_a_car_sent_back_slows_at_its_deceleration():
    sim, car = sent_to(5, sim=bank(acceleration=0.5, deceleration=2.5))
    step_until(sim, lambda: car.velocity == 2.0)
    sim.push_destination_front(car.id, sim.stops[0])
    speeds = [(sim.step(), car.velocity)[1] for _ in range(10)]
    assert speeds == pytest.approx([1.75, 1.5, 1.25, 1.0, 0.75, 0.5, 0.25, 0.0, -0.05, -0.1])


@pytest.mark.parametrize("rate", [1, 2, 10, 60])
def test_every_floor_passed_and_every_metre_is_counted(rate):
    sim, car = sent_to(7, 0, sim=at_rate(rate, max_speed=2.0, acceleration=2.0))
    sim.run(100 * rate)
    passed = [(e.stop.number, e.moving_up) for e in of_type(sim.drain_events(), PassingFloor)]
    assert passed == [(n, True) for n in range(1, 7)] + [(n, False) for n in range(6, 0, -1)]
    assert sim.elevator_move_count(car.id) == sim.metrics.total_moves == 14
    assert sim.metrics.total_distance == pytest.approx(56.0)


def test_questions_about_a_car():
    sim = bank(starts=(5, 0), deceleration=0.8)
    (car, _), stop = sim.elevators, sim.stops[0]
    assert (sim.braking_distance(car), sim.elevator_direction(car)) == (0.0, Direction.EITHER)
    riders = [sim.spawn_rider_by_stop_id(5, 0, weight) for weight in (60.0, 90.0)]
    step_until(sim, lambda: sim.world.elevator(car).velocity == -2.0)
    assert (sim.riders_on(car), sim.occupancy(car), sim.elevator_load(car)) == (riders, 2, 150.0)
    assert (sim.elevator_going_up(car), sim.elevator_going_down(car)) == (False, True)
    assert sim.elevator_direction(car) == Direction.DOWN
    assert sim.braking_distance(car) == 2.5
    assert sim.future_stop_position(car) == sim.world.elevator(car).position - 2.5
    assert (sim.elevators_in_phase("moving_to_stop"), sim.idle_elevator_count()) == (1, 1)
    assert (sim.riders_on(stop), sim.occupancy(stop)) == ([], 0)
    for question in (
        sim.elevator_load,
        sim.elevator_going_up,
        sim.elevator_going_down,
        sim.elevator_direction,
        sim.elevator_move_count,
        sim.braking_distance,
        sim.future_stop_position,
    ):
        assert question(stop) is None


@pytest.mark.parametrize(("height", "stop"), [(5.0, 2), (7.5, 3), (19.7, 5)])
def test_an_aborted_trip_ends_at_the_first_stop_within_reach(height, stop):
    sim, car = sent_to(5, 0)
    step_until(sim, lambda: car.position > height)
    sim.abort_movement(car.id)
    step_watching(sim, 200)
    events = sim.drain_events()
    assert [e.brake_target for e in of_type(events, MovementAborted)] == [sim.stops[stop]]
    assert (car.current_stop, car.phase) == (sim.stops[stop], ElevatorPhase.IDLE)
    assert not of_type(events, DoorOpened)
    sim.abort_movement(car.id)
    assert sim.drain_events() == []


@every_controller
def test_riders_are_still_delivered_after_an_abort(dispatch, control):
    sim = bank(dispatch, control=control)
    sim.spawn_rider_by_stop_id(0, 5)
    sim.run(50)
    sim.abort_movement(sim.elevators[0])
    assert [e.stop for e in of_type(finish(sim), RiderExited)] == [sim.stops[5]]


@pytest.mark.parametrize("rate", [10, 60])
def test_eta_is_the_trapezoid_in_seconds(rate):
    sim, car = sent_to(5, sim=at_rate(rate, max_speed=2.0, acceleration=1.0, deceleration=2.0))
    assert sim.eta(car.id, sim.stops[5]) == pytest.approx(20 / 2 + 2 / (2 * 1) + 2 / (2 * 2))
    sim, car = sent_to(1, sim=at_rate(rate, max_speed=9.0, acceleration=1.0, deceleration=1.0))
    assert sim.eta(car.id, sim.stops[1]) == pytest.approx(2 * math.sqrt(4.0))


def test_eta_foretells_the_arrival_all_the_way():
    sim = at_rate(100, door_open_ticks=200, door_transition_ticks=100, turn_ticks=150)
    sim, car = sent_to(0, 6, 2, 3, sim=sim)
    forecasts = []
    while car.current_stop != sim.stops[3]:
        forecasts.append(sim.current_tick * sim.dt + sim.eta(car.id, sim.stops[3]))
        sim.step()
    assert forecasts == pytest.approx([sim.current_tick * sim.dt] * len(forecasts), abs=0.5)


def test_eta_needs_a_queued_stop_and_a_normal_car():
    sim, car = sent_to(5)
    with pytest.raises(StopNotQueued):
        sim.eta(car.id, sim.stops[2])
    sim.set_service_mode(car.id, "independent")
    with pytest.raises(WrongServiceMode):
        sim.eta(car.id, sim.stops[5])
    assert sim.best_eta(sim.stops[5]) is None


def test_best_eta_is_the_soonest_car_with_that_lamp_lit():
    sim = bank(starts=(0, 4))
    (rising, falling), stop = sim.elevators, sim.stops[3]
    for car in sim.elevators:
        sim.push_destination(car, stop)
    sim.step()
    assert sim.best_eta(stop) == sim.best_eta(stop, "down") == (falling, sim.eta(falling, stop))
    assert sim.best_eta(stop, Direction.UP) == (rising, sim.eta(rising, stop))


def test_the_doors_wait_for_slow_transfers():
    sim = bank(transfer_ticks=10, door_open_ticks=15)
    for _ in range(3):
        sim.spawn_rider_by_stop_id(0, 1)
    sim.build_rider_by_stop_id(0, 1).transfer_ticks(25).spawn()
    events = finish(sim)
    opened, reopened = (e.tick for e in of_type(events, DoorOpened))
    assert [e.tick - opened for e in of_type(events, RiderBoarded)] == [0, 10, 20, 30]
    assert [e.tick - reopened for e in of_type(events, RiderExited)] == [0, 10, 20, 30]
    assert of_type(events, DoorClosed)[0].tick - opened - 5 in (55, 56)


def test_one_tick_transfers_never_hold_the_doors():
    sim = bank(door_open_ticks=3)
    for _ in range(5):
        sim.spawn_rider_by_stop_id(0, 1)
    step_until(sim, lambda: sim.world.elevators[0].phase == ElevatorPhase.STOPPED)
    assert sim.occupancy(sim.elevators[0]) == 3


def test_turn_time_delays_only_a_change_of_direction():
    def ticks(turn_ticks):
        sim, _ = sent_to(2, 4, 1, 0, 3, sim=bank(turn_ticks=turn_ticks))
        sim.run(1000)
        return [e.tick for e in of_type(sim.drain_events(), ElevatorArrived)]

    delays = [slow - quick for slow, quick in zip(ticks(7), ticks(0), strict=True)]
    assert delays == [0, 0, 7, 7, 14]
