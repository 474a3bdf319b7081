"""Disabling, service modes and restricted stops."""

import pytest

from elevator_engine import (
    DoorClosed,
    DoorOpened,
    ElevatorArrived,
    ElevatorConfig,
    ElevatorDisabled,
    ElevatorPhase,
    EntityDisabled,
    EntityEnabled,
    EntityNotFound,
    GroupConfig,
    LineConfig,
    RejectionReason,
    RiderAbandoned,
    RiderBoarded,
    RiderEjected,
    RiderExited,
    RiderRejected,
    RiderRerouted,
    RouteInvalidated,
    RouteInvalidReason,
    ServiceMode,
    ServiceModeChanged,
    SimConfig,
    Simulation,
)
from tests.engine.controllers import both_rules, every_controller, finish
from tests.engine.invariants import check_all, step_watching
from tests.sites import bank, floors, of_type, step_until

STRANDED_TICKS = 3000
OTHER_MODES = [mode for mode in ServiceMode if mode != ServiceMode.NORMAL]


def express_and_local():
    lines = [LineConfig(0, [0, 4], [ElevatorConfig()]), LineConfig(1, range(5), [ElevatorConfig()])]
    groups = [GroupConfig(0, [0]), GroupConfig(1, [1])]
    return Simulation(SimConfig(stops=floors(5), lines=lines, groups=groups, ticks_per_second=10))


def test_a_disabled_car_stops_dead_and_is_not_counted():
    sim = bank()
    (car,) = sim.world.elevators
    sim.push_destination(car.id, sim.stops[5])
    sim.run(30)
    sim.drain_events()
    sim.disable(car.id)
    height = car.position
    assert sim.drain_events()[0] == EntityDisabled(30, car.id)
    assert (car.phase, car.velocity, sim.is_disabled(car.id)) == (ElevatorPhase.IDLE, 0.0, True)
    assert sim.idle_elevator_count() == 0
    with pytest.raises(ElevatorDisabled):
        sim.push_destination(car.id, sim.stops[0])
    sim.enable(car.id)
    assert sim.drain_events() == [EntityEnabled(30, car.id)]
    sim.run(100)
    assert (car.position, sim.idle_elevator_count()) == (height, 1)


def test_only_living_entities_can_be_disabled_or_changed():
    sim = bank()
    (car,) = sim.elevators
    sim.remove_elevator(car)
    for call in (
        sim.disable,
        sim.enable,
        lambda car: sim.set_service_mode(car, "inspection"),
        lambda car: sim.set_elevator_restricted_stops(car, set()),
    ):
        with pytest.raises(EntityNotFound):
            call(car)
    assert (sim.is_disabled(car), sim.service_mode(car)) == (False, ServiceMode.NORMAL)


@every_controller
def test_an_ejected_rider_goes_on_from_the_nearest_stop(dispatch, control):
    sim = bank(dispatch, starts=(0, 5), control=control)
    (first, second), rider = sim.elevators, sim.spawn_rider_by_stop_id(0, 5)
    step_until(sim, lambda: sim.world.elevator(first).position > 7.0)
    sim.drain_events()
    sim.disable(first)
    events = finish(sim)
    assert [(e.rider, e.stop) for e in of_type(events, RiderEjected)] == [(rider, sim.stops[2])]
    assert [(e.elevator, e.stop) for e in of_type(events, RiderExited)] == [(second, sim.stops[5])]


def test_a_rider_ejected_at_their_destination_has_arrived():
    sim = bank()
    sim.spawn_rider_by_stop_id(0, 2)
    step_until(sim, lambda: sim.world.elevators[0].position > 7.0)
    sim.disable(sim.elevators[0])
    sim.step()
    assert (sim.is_quiet, sim.metrics.total_delivered) == (True, 1)


@both_rules
def test_a_car_disabled_with_open_doors_comes_back_clean(control):
    sim = bank(control=control, door_open_ticks=50)
    (car,) = sim.elevators
    rider = sim.spawn_rider_by_stop_id(0, 4)
    step_until(sim, lambda: sim.occupancy(car))
    sim.push_destination(car, sim.stops[2])
    sim.disable(car)
    sim.despawn_rider(rider)
    sim.enable(car)
    assert len(of_type(sim.drain_events(), DoorClosed)) == 1
    assert (sim.destination_queue(car), sim.manifest().car_calls) == ([], [])
    assert (sim.elevator_going_up(car), sim.elevator_going_down(car)) == (True, True)
    sim.run(200)
    assert sim.drain_events() == []


@every_controller
@pytest.mark.parametrize("outage", ["disable", "remove_elevator", "mode"])
def test_a_call_passes_to_another_car_when_its_own_drops_out(dispatch, control, outage):
    sim = bank(dispatch, stops=9, starts=(1, 8), control=control)
    near, far = sim.elevators
    sim.spawn_rider_by_stop_id(3, 4)
    sim.run(5)
    if outage == "mode":
        sim.set_service_mode(near, "out_of_service")
    else:
        getattr(sim, outage)(near)
    assert [e.elevator for e in of_type(finish(sim), RiderBoarded)] == [far]


@every_controller
def test_a_disabled_destination_gives_way_to_its_neighbour(dispatch, control):
    sim = bank(dispatch, control=control)
    aboard = sim.spawn_rider_by_stop_id(0, 5)
    step_until(sim, lambda: sim.world.elevators[0].position > 1.0)
    waiting = sim.spawn_rider_by_stop_id(1, 5)
    sim.schedule_riders([200], 2, 5)
    sim.disable(sim.stops[5])
    events = finish(sim)
    told = of_type(events, RouteInvalidated)
    assert [e.rider for e in told][:2] == [aboard, waiting]
    assert [e.reason for e in told] == [RouteInvalidReason.STOP_DISABLED] * 3
    assert [e.stop for e in of_type(events, RiderExited)] == [sim.stops[4]] * 3
    assert sim.stops[5] not in [e.at_stop for e in of_type(events, ElevatorArrived)]


@every_controller
@pytest.mark.parametrize("reopens", [False, True])
def test_no_car_collects_at_a_disabled_stop(dispatch, control, reopens):
    sim = bank(dispatch, control=control)
    rider, stop = sim.spawn_rider_by_stop_id(3, 1), sim.stops[3]
    sim.run(10)
    sim.disable(stop)
    sim.run(1000)
    events = sim.drain_events()
    assert {e.affected_stop for e in of_type(events, RouteInvalidated)} == {stop}
    assert not of_type(events, DoorOpened)
    if reopens:
        sim.enable(stop)
        assert [e.stop for e in of_type(finish(sim), RiderExited)] == [sim.stops[1]]
    else:
        gave_up = RiderAbandoned(10 + STRANDED_TICKS, rider, stop)
        assert of_type(finish(sim), RiderAbandoned) == [gave_up]


def test_a_disabled_line_ejects_brakes_and_leaves_its_riders_to_another():
    sim = express_and_local()
    sim.spawn_rider_in_group_by_stop_id(0, 4, 75.0, 0)
    step_until(sim, lambda: sim.world.elevators[0].position > 3.0)
    sim.disable(sim.all_lines()[0])
    step_watching(sim, 50)
    events = finish(sim)
    assert [e.stop for e in of_type(events, RiderEjected)] == [sim.stops[0]]
    assert [e.elevator for e in of_type(events, RiderExited)] == [sim.elevators[1]]
    assert sim.shortest_route(sim.stops[0], sim.stops[4]).legs[0].group == 1


@pytest.mark.parametrize("scheduled", [False, True])
def test_riders_of_a_group_with_no_car_in_service_take_another(scheduled):
    sim = express_and_local()
    if scheduled:
        sim.schedule_riders([5], 4, 0)
    else:
        sim.spawn_rider_in_group_by_stop_id(4, 0, 75.0, 0)
    sim.set_service_mode(sim.elevators[0], "out_of_service")
    events = finish(sim)
    assert len(of_type(events, RiderRerouted)) == 1
    assert [e.elevator for e in of_type(events, RiderBoarded)] == [sim.elevators[1]]


@pytest.mark.parametrize("back_at", [STRANDED_TICKS - 10, STRANDED_TICKS + 10])
def test_a_stranded_rider_is_told_and_waits_a_while_for_service(back_at):
    sim = bank(service_mode="out_of_service")
    sim.schedule_service_mode(back_at, sim.elevators[0], "normal")
    sim.spawn_rider_by_stop_id(5, 0)
    (told,) = of_type(sim.drain_events(), RouteInvalidated)
    assert told.reason == RouteInvalidReason.NO_ALTERNATIVE
    gave_up = [e.tick for e in of_type(finish(sim), RiderAbandoned)]
    assert gave_up == ([STRANDED_TICKS] if back_at > STRANDED_TICKS else [])


def test_a_mode_change_is_announced_only_if_it_is_one():
    sim = bank()
    (car,) = sim.elevators
    for mode in ("normal", "Independent", ServiceMode.INDEPENDENT):
        sim.set_service_mode(car, mode)
    change = ServiceModeChanged(0, car, ServiceMode.NORMAL, ServiceMode.INDEPENDENT)
    assert (sim.drain_events(), sim.service_mode(car)) == ([change], ServiceMode.INDEPENDENT)


@both_rules
@pytest.mark.parametrize("mode", OTHER_MODES)
def test_a_car_in_any_mode_delivers_those_aboard_and_takes_nobody_new(control, mode):
    sim = bank(control=control)
    (car,) = sim.elevators
    riders = [sim.spawn_rider_by_stop_id(0, stop) for stop in (2, 4)]
    step_until(sim, lambda: sim.world.elevator(car).position > 5.0)
    late = sim.spawn_rider_by_stop_id(2, 3)
    sim.set_service_mode(car, mode)
    step_watching(sim, 600)
    assert [e.rider for e in of_type(sim.drain_events(), RiderExited)] == riders
    assert sim.waiting_at(sim.stops[2]) == [late]
    check_all(sim)


def test_an_inspected_car_creeps_and_stays_open_until_it_is_normal_again():
    sim = bank(service_mode="inspection")
    (car,) = sim.world.elevators
    sim.push_destination(car.id, sim.stops[2])
    sim.run(50)
    assert car.velocity == 2.0 * 0.25
    sim.run(1000)
    assert (car.position, car.phase) == (8.0, ElevatorPhase.LOADING)
    sim.set_service_mode(car.id, "normal")
    sim.run(10)
    assert car.phase == ElevatorPhase.IDLE


def test_a_restricted_destination_is_denied_at_once():
    sim = bank()
    sim.spawn_rider_by_stop_id(0, 3)
    sim.set_elevator_restricted_stops(sim.elevators[0], {sim.stops[3]})
    (rejection,) = of_type(sim.drain_events(), RiderRejected)
    assert rejection.reason == RejectionReason.ACCESS_DENIED
    assert not of_type(finish(sim), DoorOpened)


@every_controller
def test_a_rider_aboard_still_gets_out_at_a_newly_restricted_stop(dispatch, control):
    sim = bank(dispatch, control=control)
    sim.spawn_rider_by_stop_id(0, 5)
    step_until(sim, lambda: sim.occupancy(sim.elevators[0]))
    sim.set_elevator_restricted_stops(sim.elevators[0], {sim.stops[5]})
    assert [e.stop for e in of_type(finish(sim), RiderExited)] == [sim.stops[5]]
