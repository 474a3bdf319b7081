"""Hall calls and car calls."""

import pytest

from elevator_engine import (
    CarButtonPressed,
    Direction,
    DoorOpened,
    ElevatorArrived,
    ElevatorDeparted,
    HallButtonPressed,
    HallCallAcknowledged,
    HallCallCleared,
    InvalidConfig,
    LineDoesNotServeStop,
    RiderBoarded,
)
from tests.engine.controllers import both_rules, every_controller, finish
from tests.sites import bank, of_type, sky_lobby, step_until


@both_rules
def test_riders_share_one_hall_call_and_one_car_call(control):
    sim = bank(control=control)
    (car,), stop = sim.elevators, sim.stops[2]
    first, _ = (sim.spawn_rider_by_stop_id(2, 4) for _ in range(2))
    events = finish(sim)
    opened = of_type(events, DoorOpened)[0].tick
    assert of_type(events, HallButtonPressed | HallCallAcknowledged | HallCallCleared) == [
        HallButtonPressed(0, stop, Direction.UP),
        HallCallAcknowledged(0, stop, Direction.UP),
        HallCallCleared(opened, stop, Direction.UP, car),
    ]
    pressed = CarButtonPressed(opened, car, sim.stops[4], first)
    assert (of_type(events, CarButtonPressed), sim.manifest().car_calls) == ([pressed], [])


@every_controller
@pytest.mark.parametrize("direction", ["up", "down"])
def test_a_bare_hall_button_brings_a_car_once(dispatch, control, direction):
    sim = bank(dispatch, starts=(0, 0), control=control)
    sim.press_hall_button(sim.stops[3], direction)
    sim.press_hall_button(sim.stops[3], direction)
    sim.run(2000)
    events = sim.drain_events()
    assert [e.at_stop for e in of_type(events, ElevatorArrived)] == [sim.stops[3]]
    assert len(of_type(events, HallButtonPressed)) == len(of_type(events, HallCallCleared)) == 1


@every_controller
@pytest.mark.parametrize("stop", [0, 3])
def test_a_bare_car_button_takes_the_car_there(dispatch, control, stop):
    sim = bank(dispatch, control=control)
    sim.press_car_button(sim.elevators[0], sim.stops[stop])
    sim.run(2000)
    events = sim.drain_events()
    assert [e.rider for e in of_type(events, CarButtonPressed)] == [None]
    assert [e.at_stop for e in of_type(events, ElevatorArrived)] == [sim.stops[stop]]


def test_a_bare_call_waits_for_its_acknowledgement_in_the_group_that_goes_that_way():
    sim = sky_lobby()
    sim.press_hall_button(sim.stops[4], Direction.UP)
    sim.run(20)
    events = sim.drain_events()
    assert [e.tick for e in of_type(events, HallCallAcknowledged)] == [4]
    (arrival,) = of_type(events, ElevatorArrived)
    assert (arrival.tick, sim.world.elevator(arrival.elevator).group) == (4, 20)


def test_buttons_that_do_not_exist_are_refused():
    sim = sky_lobby()
    with pytest.raises(InvalidConfig):
        sim.press_hall_button(sim.stops[0], "either")
    with pytest.raises(LineDoesNotServeStop):
        sim.press_hall_button(sim.stops[0], "up", group=20)
    with pytest.raises(LineDoesNotServeStop):
        sim.press_car_button(sim.elevators[0], sim.stops[8])


@every_controller
def test_the_call_of_a_rider_who_gave_up_brings_no_car(dispatch, control):
    sim = bank(dispatch, control=control, reposition="nearest_idle", door_open_ticks=100)
    (car,) = sim.elevators
    sim.push_destination(car, sim.stops[0])
    sim.build_rider_by_stop_id(4, 1).patience(20).spawn()
    sim.run(1000)
    events = sim.drain_events()
    assert [(e.tick, e.car) for e in of_type(events, HallCallCleared)] == [(20, None)]
    assert not of_type(events, ElevatorDeparted)


@every_controller
def test_those_left_behind_press_again(dispatch, control):
    sim = bank(dispatch, control=control, weight_capacity=100.0)
    for _ in range(2):
        sim.spawn_rider_by_stop_id(0, 3)
    step_until(sim, lambda: sim.world.elevators[0].position > 0.0)
    assert [call.stop for call in sim.manifest().hall_calls] == [sim.stops[0]]
    assert len(of_type(finish(sim), RiderBoarded)) == 2


def test_a_bare_call_goes_out_even_if_the_rider_beside_it_cannot_board():
    sim = bank(control="collective")
    sim.build_rider_by_stop_id(0, 3).access_control({sim.stops[1]}).spawn()
    sim.press_hall_button(sim.stops[0], "up")
    sim.run(1000)
    assert len(of_type(sim.drain_events(), DoorOpened)) == 1
