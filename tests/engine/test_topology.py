"""Lines and groups: questions about them, and edits while the simulation runs."""

import math

import pytest

from elevator_engine import (
    DoorOpened,
    ElevatorAdded,
    ElevatorConfig,
    ElevatorParams,
    ElevatorPhase,
    ElevatorReassigned,
    ElevatorRemoved,
    EntityNotFound,
    GroupConfig,
    GroupNotFound,
    InvalidConfig,
    InvalidState,
    LineAdded,
    LineConfig,
    LineNotFound,
    LineParams,
    LineReassigned,
    LineRemoved,
    ReturnToLobby,
    RiderAbandoned,
    RiderBoarded,
    RiderEjected,
    RiderExited,
    RiderPhase,
    RiderRerouted,
    RiderSpawned,
    Route,
    RouteInvalidated,
    RouteInvalidReason,
    RouteLeg,
    SimConfig,
    Simulation,
    StopAdded,
    StopRemoved,
    config,
)
from elevator_engine.simulation.core import Limits
from tests.engine.controllers import every_controller, finish
from tests.engine.invariants import check_all, everything, step_watching
from tests.sites import bank, floors, of_type, sky_lobby, step_until


def network(*serves):
    """A group with one line and one car for each list of floors."""
    lines = [LineConfig(n, stops, [ElevatorConfig()]) for n, stops in enumerate(serves)]
    groups = [GroupConfig(n, [n]) for n in range(len(serves))]
    stops = floors(max(map(max, serves)) + 1)
    return Simulation(SimConfig(stops=stops, lines=lines, groups=groups, ticks_per_second=10))


def under_way(sim, origin, destination, height):
    """Spawn a rider, and run until the first car has taken them above `height`."""
    rider = sim.build_rider_by_stop_id(origin, destination).spawn()
    step_until(sim, lambda: sim.world.elevators[0].position > height)
    sim.drain_events()
    return rider


def test_questions_about_lines_and_groups():
    sim = sky_lobby()
    (low, high), stops, cars = sim.all_lines(), sim.stops, sim.elevators
    assert (sim.line_count(), sim.lines_in_group(20), sim.lines_in_group(7)) == (2, [high], [])
    assert (sim.elevators_on_line(high), sim.line_for_elevator(cars[1])) == (cars[2:], low)
    assert sim.stops_served_by_line(high) == stops[4:]
    assert sim.lines_serving_stop(stops[4]) == [low, high]
    assert [sim.groups_serving_stop(stops[n]) for n in (0, 4, 8)] == [[10], [10, 20], [20]]
    assert sim.transfer_points() == [stops[4]]
    assert sim.reachable_stops_from(stops[0]) == stops[1:]
    assert sim.shortest_route(stops[1], stops[7]) == Route(
        [RouteLeg(stops[1], stops[4], 10), RouteLeg(stops[4], stops[7], 20)]
    )
    assert sim.elevators_on_line(cars[0]) == sim.stops_served_by_line(cars[0]) == []
    assert sim.line_for_elevator(low) is sim.shortest_route(low, stops[0]) is None


def test_the_shortest_route_has_fewest_rides_then_least_distance_then_fewest_stops():
    def groups(sim, origin, destination):
        route = sim.shortest_route(sim.stops[origin], sim.stops[destination])
        return route and [leg.group for leg in route.legs]

    assert groups(network([0, 1], [1, 2], [2, 3], [0, 5], [3, 5]), 0, 3) == [3, 4]
    assert groups(network([0, 5], [5, 3], [0, 2], [2, 3]), 0, 3) == [2, 3]
    assert groups(network(range(5), [0, 4]), 0, 4) == [1]
    assert groups(network([0, 1], [2, 3]), 0, 3) is None


def test_a_new_bank_carries_riders():
    sim = bank()
    group = sim.add_group("Tower", "etd", control="collective")
    line = sim.add_line(LineParams("Shuttle", group))
    sim.add_stop_to_line(sim.stops[5], line)
    roof = sim.add_stop("Roof", 60.0, line)
    car = sim.add_elevator(ElevatorParams(max_speed=5.0), line, 33.0)
    assert sim.drain_events() == [
        LineAdded(0, line, 1),
        StopAdded(0, roof, line, 1),
        ElevatorAdded(0, car, line, 1),
    ]
    assert (sim.strategy_id(group), sim.control(group)) == ("etd", "collective")
    assert roof not in dict(sim.stop_lookup_iter()).values()
    sim.build_rider(sim.stops[0], roof).spawn()
    last = of_type(finish(sim), RiderExited)[-1]
    assert (last.elevator, last.stop) == (car, roof)


def test_bad_edits_raise_and_change_nothing():
    sim = sky_lobby()
    line, stop, car, before = sim.all_lines()[0], sim.stops[0], sim.elevators[0], everything(sim)
    for error, method, *arguments in [
        (LineNotFound, sim.add_stop, "A", 1.0, stop),
        (InvalidConfig, sim.add_stop, "A", math.nan, line),
        (InvalidConfig, sim.add_stop, "A", 4.0, line),
        (LineNotFound, sim.add_elevator, ElevatorParams(), car, 0.0),
        (InvalidConfig, sim.add_elevator, ElevatorParams(), line, math.inf),
        (InvalidConfig, sim.add_elevator, ElevatorParams(max_speed=math.nan), line, 0.0),
        (InvalidConfig, sim.add_elevator, ElevatorParams(door_open_ticks=0), line, 0.0),
        (GroupNotFound, sim.add_line, LineParams("A", 3)),
        (InvalidConfig, sim.add_group, "A", "quickest"),
        (LineNotFound, sim.remove_line, car),
        (EntityNotFound, sim.remove_elevator, line),
        (EntityNotFound, sim.remove_stop, line),
        (LineNotFound, sim.assign_line_to_group, car, 20),
        (GroupNotFound, sim.assign_line_to_group, line, 3),
        (EntityNotFound, sim.reassign_elevator_to_line, stop, line),
        (LineNotFound, sim.reassign_elevator_to_line, car, stop),
        (EntityNotFound, sim.add_stop_to_line, car, line),
        (LineNotFound, sim.add_stop_to_line, stop, car),
        (LineNotFound, sim.remove_stop_from_line, stop, car),
    ]:
        with pytest.raises(error):
            method(*arguments)
        assert everything(sim) == before


@pytest.mark.parametrize("rate", [math.nan, math.inf, 0.0, -1.0])
def test_a_bad_tick_rate_is_refused(rate):
    with pytest.raises(InvalidConfig, match="ticks_per_second"):
        Simulation(SimConfig(stops=floors(2), elevators=[ElevatorConfig()], ticks_per_second=rate))


def test_limits_hold_for_every_way_into_a_group():
    sim = sky_lobby()
    sim.limits = Limits(group=10, stops=5, cars=2)
    (low, high), before = sim.all_lines(), everything(sim)
    for method, *arguments in [
        (sim.add_stop, "A", 1.0, low),
        (sim.add_stop_to_line, sim.stops[8], low),
        (sim.add_elevator, ElevatorParams(), low, 0.0),
        (sim.reassign_elevator_to_line, sim.elevators[2], low),
        (sim.assign_line_to_group, high, 10),
    ]:
        with pytest.raises(InvalidState, match="room for only"):
            method(*arguments)
        assert everything(sim) == before
    sim.add_stop("B", 1.0, high)
    sim.remove_elevator(sim.elevators[0])
    sim.add_elevator(ElevatorParams(), low, 0.0)


def test_size_limits_hold_in_configs_and_at_runtime(monkeypatch):
    with pytest.raises(InvalidConfig, match="elevators × stops"):
        Simulation(SimConfig(stops=floors(2501), elevators=[ElevatorConfig()] * 2000))
    sim = bank()
    (line,) = sim.all_lines()
    monkeypatch.setattr(config, "MAX_CARS_TIMES_STOPS", 6)
    monkeypatch.setattr(config, "MAX_LINES", 1)
    monkeypatch.setattr(config, "MAX_GROUPS", 1)
    for method, *arguments in [
        (sim.add_stop, "A", 1.0, line),
        (sim.add_elevator, ElevatorParams(), line, 0.0),
        (sim.add_line, LineParams("A", 0)),
        (sim.add_group, "A"),
    ]:
        with pytest.raises(InvalidConfig, match="at most"):
            method(*arguments)


@every_controller
def test_riders_aboard_get_out_next_to_a_removed_destination(dispatch, control):
    sim = bank(dispatch, control=control)
    rider, gone = under_way(sim, 0, 5, 6.0), sim.stops[5]
    sim.remove_stop(gone)
    check_all(sim)
    events = finish(sim)
    assert [(e.affected_stop, e.reason) for e in of_type(events, RouteInvalidated)] == [
        (gone, RouteInvalidReason.STOP_REMOVED)
    ]
    assert [(e.rider, e.stop) for e in of_type(events, RiderExited)] == [(rider, sim.stops[4])]
    assert [e.stop for e in of_type(events, StopRemoved)] == [gone]
    assert (sim.is_stop(gone), sim.stop_entity(5)) == (False, None)


def test_a_rider_aboard_with_nowhere_to_go_is_ejected_and_gives_up():
    sim = bank(stops=2)
    rider = under_way(sim, 0, 1, 1.0)
    sim.disable(sim.stops[0])
    sim.remove_stop(sim.stops[1])
    events = finish(sim)
    assert [type(e) for e in events if getattr(e, "rider", None) == rider] == [
        RouteInvalidated,
        RiderEjected,
        RiderAbandoned,
    ]


@pytest.mark.parametrize("height", [6.0, 19.5])
def test_a_car_whose_target_is_removed_brakes_to_rest(height):
    sim = bank()
    (car,) = sim.world.elevators
    sim.push_destination(car.id, sim.stops[5])
    step_until(sim, lambda: car.position > height)
    rest = sim.future_stop_position(car.id)
    sim.remove_stop(sim.stops[5])
    step_watching(sim, 200)
    assert (car.phase, car.velocity) == (ElevatorPhase.IDLE, 0.0)
    assert car.position == (8.0 if height == 6.0 else rest)
    assert sim.metrics.total_distance == pytest.approx(car.position)
    assert not of_type(sim.drain_events(), DoorOpened)


def test_those_waiting_at_a_removed_stop_give_up_and_residents_lose_it():
    sim = bank()
    stop, resident = sim.stops[3], sim.spawn_rider_by_stop_id(0, 3)
    finish(sim)
    sim.settle_rider(resident)
    waiter = sim.spawn_rider_by_stop_id(3, 0)
    sim.remove_stop(stop)
    assert [(e.rider, e.stop) for e in of_type(finish(sim), RiderAbandoned)] == [(waiter, stop)]
    assert sim.world.rider(resident).current_stop is None
    with pytest.raises(InvalidState):
        sim.settle_rider(waiter)
    sim.despawn_rider(resident)
    check_all(sim)


@pytest.mark.parametrize(("removed", "end"), [(0, 3), (1, 3), (3, 2)])
def test_a_walk_survives_the_removal_of_any_stop_on_its_route(removed, end):
    sim = bank()
    stops = sim.stops
    route = Route([walk(sim, 0, 1), RouteLeg(stops[1], stops[3], 0)])
    rider = sim.spawn_rider_with_route(stops[0], stops[3], 75.0, route)
    sim.remove_stop(stops[removed])
    check_all(sim)
    finish(sim)
    assert (sim.world.rider(rider).current_stop, sim.metrics.total_delivered) == (stops[end], 1)


def test_a_stop_in_a_reused_slot_inherits_nothing():
    sim = bank(starts=(0, 0), reposition=ReturnToLobby(3))
    old, (first, second) = sim.stops[3], sim.elevators
    sim.spawn_rider(old, sim.stops[0])
    sim.press_hall_button(old, "up")
    sim.press_car_button(first, old)
    sim.push_destination(first, old)
    sim.set_elevator_restricted_stops(second, {old})
    sim.remove_stop(old)
    new = sim.add_stop("Roof", 40.0, sim.all_lines()[0])
    check_all(sim)
    manifest = sim.manifest()
    assert (manifest.arrivals_at(new), manifest.hall_calls, manifest.car_calls) == (0, [], [])
    assert (sim.abandoned_at(new), sim.world.elevator(second).restricted_stops) == ([], set())
    sim.run(4000)
    assert sim.metrics.total_distance == 0.0
    with pytest.raises(EntityNotFound):
        sim.spawn_rider(old, sim.stops[0])


def test_scheduled_riders_use_the_stop_nearest_to_a_removed_one():
    sim = bank()
    sim.schedule_riders([10, 20, 30, 40], [5, 0, 4, 1], [0, 5, 5, 2])
    sim.remove_stop(sim.stops[5])
    sim.add_stop("Basement", -4.0, sim.all_lines()[0])
    spawned = of_type(finish(sim), RiderSpawned)
    trips = [(e.tick, e.origin.number, e.destination.number) for e in spawned]
    assert trips == [(10, 4, 0), (20, 0, 4), (30, 4, 3), (40, 1, 2)]
    assert sim.metrics.total_delivered == 4


@pytest.mark.parametrize("ticks", [0, 2, 40])
def test_a_removed_transfer_gives_way_to_another(ticks):
    sim = network([0, 2, 5], [2, 3, 5])
    sim.schedule_riders([1], 0, 3)
    sim.run(ticks)
    sim.remove_stop(sim.stops[2])
    sim.add_stop("Elsewhere", 50.0, sim.all_lines()[0])
    assert [e.stop.number for e in of_type(finish(sim), RiderExited)] == [5, 3]


def test_a_stop_taken_off_a_line_is_reached_by_another():
    sim = network(range(6), [3, 5])
    under_way(sim, 0, 5, 2.0)
    sim.remove_stop_from_line(sim.stops[5], sim.all_lines()[0])
    assert [e.stop.number for e in of_type(finish(sim), RiderExited)] == [3, 5]


def test_a_removed_car_ejects_its_riders_and_is_gone():
    sim = bank("nearest_car", starts=(0, 5))
    car, line, rider = sim.elevators[0], sim.all_lines()[0], under_way(sim, 0, 4, 7.0)
    sim.schedule_service_mode(500, car, "inspection")
    sim.remove_elevator(car)
    events, now = sim.drain_events(), sim.current_tick
    assert of_type(events, RiderEjected) == [RiderEjected(now, rider, car, sim.stops[2])]
    assert events[-1] == ElevatorRemoved(now, car, line, 0)
    assert not sim.is_elevator(car)
    new = sim.add_elevator(ElevatorParams(), line, 0.0)
    sim.run(1000)
    assert (sim.metrics.total_delivered, str(sim.service_mode(new))) == (1, "normal")


def test_the_cars_of_a_removed_line_remain_disabled_until_given_another():
    sim = network(range(4), range(4))
    (gone, kept), car, (low, *_, high) = sim.all_lines(), sim.elevators[0], sim.stops
    legs = [RouteLeg(low, high, line=gone), RouteLeg(high, low, line=gone)]
    rider = sim.spawn_rider_with_route(low, sim.stops[1], 75.0, Route([*legs, walk(sim, 0, 1)]))
    step_until(sim, lambda: sim.world.elevator(car).position > 3.0)
    sim.remove_line(gone)
    check_all(sim)
    events = finish(sim)
    assert [e.line for e in of_type(events, LineRemoved)] == [gone]
    assert [e.stop for e in of_type(events, RiderEjected)] == [sim.stops[1]]
    assert sim.world.rider(rider).phase == RiderPhase.ARRIVED
    assert (sim.is_disabled(car), sim.line_for_elevator(car)) == (True, None)
    with pytest.raises(InvalidState):
        sim.enable(car)
    sim.reassign_elevator_to_line(car, kept)
    sim.enable(car)
    assert sim.groups[1].elevators == sim.elevators


def walk(sim, origin, destination):
    return RouteLeg.walk(sim.stops[origin], sim.stops[destination])


def test_a_line_takes_its_cars_and_riders_to_its_new_group():
    sim = network(range(4), [3, 5])
    line, aboard = sim.all_lines()[0], under_way(sim, 0, 3, 2.0)
    waiter = sim.spawn_rider_by_stop_id(2, 0)
    assert sim.assign_line_to_group(line, 1) == 0
    check_all(sim)
    events = finish(sim)
    assert [(e.old_group, e.new_group) for e in of_type(events, LineReassigned)] == [(0, 1)]
    assert [e.rider for e in of_type(events, RiderRerouted)] == [waiter]
    assert [e.rider for e in of_type(events, RiderExited)] == [aboard, waiter]


def test_a_swing_car_serves_its_new_line():
    sim = network(range(4), [3, 5])
    (old, new), (car, other) = sim.all_lines(), sim.elevators
    sim.disable(other)
    sim.spawn_rider_by_stop_id(5, 3)
    sim.reassign_elevator_to_line(car, new)
    events = finish(sim)
    assert of_type(events, ElevatorReassigned) == [ElevatorReassigned(0, car, old, new)]
    assert [e.elevator for e in of_type(events, RiderBoarded)] == [car]
