"""Spawning riders, their routes, patience, preferences and access, and their lives afterwards."""

import math

import pytest

from elevator_engine import (
    AmbiguousRoute,
    ElevatorConfig,
    EmptyRoute,
    EntityNotFound,
    GroupConfig,
    GroupNotFound,
    HallButtonPressed,
    InvalidConfig,
    InvalidState,
    LineConfig,
    LineDoesNotServeStop,
    NoRoute,
    Preferences,
    RejectionReason,
    RiderAbandoned,
    RiderBoarded,
    RiderDespawned,
    RiderExited,
    RiderPhase,
    RiderRejected,
    RiderRerouted,
    RiderSettled,
    RiderSkipped,
    RiderSpawned,
    Route,
    RouteLeg,
    RouteOriginMismatch,
    SimConfig,
    Simulation,
    StopNotFound,
    WrongIdType,
    WrongRiderPhase,
)
from elevator_engine.simulation import core
from elevator_engine.state.codes import NEVER
from elevator_engine.state.records import Rider
from tests.engine.controllers import every_controller, finish
from tests.engine.invariants import check_all, everything
from tests.sites import bank, floors, of_type, sky_lobby, step_until


def two_banks():
    """Groups 0 and 1 both serve all four floors."""
    lines = [LineConfig(n, range(4), [ElevatorConfig()]) for n in range(2)]
    groups = [GroupConfig(n, [n]) for n in range(2)]
    return Simulation(SimConfig(stops=floors(4), lines=lines, groups=groups, ticks_per_second=10))


def phase_of(sim, rider):
    return sim.world.rider(rider).phase


def exits(events):
    return [event.stop.number for event in of_type(events, RiderExited)]


def test_a_spawned_rider_waits_and_is_counted_on_the_next_tick():
    sim = bank()
    rider = sim.spawn_rider_by_stop_id(2, 4, 80.0)
    assert of_type(sim.drain_events(), RiderSpawned) == [
        RiderSpawned(0, rider, sim.stops[2], sim.stops[4])
    ]
    assert (sim.waiting_at(sim.stops[2]), sim.waiting_count_at(sim.stops[2])) == ([rider], 1)
    assert (sim.is_rider(rider), sim.is_stop(rider), sim.is_elevator(rider)) == (True, False, False)
    assert sim.metrics.total_spawned == 0
    sim.step()
    assert sim.metrics.total_spawned == 1


@pytest.mark.parametrize("weight", [math.nan, math.inf, 0.0, -70.0, "70", None, True])
def test_a_bad_weight_is_refused_everywhere(weight):
    sim = bank()
    before, (low, high) = everything(sim), sim.stops[:2]
    for spawn in (
        lambda: sim.spawn_rider(low, high, weight),
        lambda: sim.spawn_rider_in_group(low, high, weight, 0),
        lambda: sim.build_rider(low, high).weight(weight),
        lambda: sim.schedule_riders([0], 0, 1, weight),
    ):
        with pytest.raises(InvalidConfig, match="weight"):
            spawn()
    assert everything(sim) == before


def test_a_trip_to_the_same_stop_is_refused():
    sim = bank()
    for spawn in (
        lambda: sim.spawn_rider_by_stop_id(1, 1),
        lambda: sim.build_rider_by_stop_id(1, 1).spawn(),
        lambda: sim.schedule_riders([0], 1, 1),
    ):
        with pytest.raises(InvalidConfig, match="same as the origin"):
            spawn()


def test_config_ids_and_entity_ids_cannot_be_mixed_up():
    sim = bank()
    with pytest.raises(WrongIdType):
        sim.spawn_rider(0, 1)
    with pytest.raises(WrongIdType):
        sim.spawn_rider_by_stop_id(*sim.stops[:2])
    with pytest.raises(EntityNotFound):
        sim.spawn_rider(sim.elevators[0], sim.stops[1])
    for spawn in (sim.spawn_rider_by_stop_id, sim.build_rider_by_stop_id):
        with pytest.raises(StopNotFound):
            spawn(0, 99)


def test_a_trip_that_two_groups_serve_needs_one_named():
    sim = two_banks()
    with pytest.raises(AmbiguousRoute):
        sim.spawn_rider_by_stop_id(0, 3)
    with pytest.raises(GroupNotFound):
        sim.spawn_rider_in_group_by_stop_id(0, 3, 75.0, 2)
    sim.spawn_rider_in_group_by_stop_id(0, 3, 75.0, 1)
    sim.build_rider_by_stop_id(0, 2).group(1).spawn()
    assert {e.elevator for e in of_type(finish(sim), RiderBoarded)} == {sim.elevators[1]}


def test_scheduled_riders_take_turns_between_equal_banks():
    sim = two_banks()
    sim.schedule_riders([0] * 6, 0, 3)
    cars = [e.elevator for e in of_type(finish(sim), RiderBoarded)]
    assert [cars.count(car) for car in sim.elevators] == [3, 3]


def test_only_the_builder_finds_a_transfer():
    sim = sky_lobby()
    with pytest.raises(NoRoute):
        sim.spawn_rider_by_stop_id(1, 7)
    with pytest.raises(NoRoute):
        sim.spawn_rider_in_group_by_stop_id(1, 7, 75.0, 10)
    sim.build_rider_by_stop_id(1, 7).spawn()
    assert exits(finish(sim)) == [4, 7]


def test_a_transfer_presses_a_button_and_counts_one_delivery_with_two_waits():
    sim = sky_lobby()
    sim.build_rider_by_stop_id(1, 7).spawn()
    events = finish(sim)
    first, second = of_type(events, RiderBoarded)
    changed = of_type(events, RiderExited)[0].tick + 1
    presses = [(e.tick, e.stop.number) for e in of_type(events, HallButtonPressed)]
    assert presses == [(0, 1), (changed, 4)]
    assert sim.metrics.total_delivered == 1
    assert sim.metrics.avg_wait_time == (first.tick + second.tick - changed) / 2


def test_a_walk_takes_no_car_and_ends_on_the_next_tick():
    sim = bank()
    a, b, c, d = sim.stops[:4]
    route = Route([RouteLeg.walk(a, b), RouteLeg(b, c, group=0), RouteLeg.walk(c, d)])
    rider = sim.spawn_rider_with_route(a, d, 75.0, route)
    sim.step()
    assert sim.waiting_at(b) == [rider]
    assert exits(finish(sim)) == [2]
    assert (sim.world.rider(rider).current_stop, sim.metrics.total_delivered) == (d, 1)


def test_a_leg_on_one_line_boards_no_other():
    lines = [LineConfig(n, range(4), [ElevatorConfig(starting_stop=3 * n)]) for n in range(2)]
    sim = Simulation(SimConfig(stops=floors(4), lines=lines, ticks_per_second=10), "nearest_car")
    leg = RouteLeg(*sim.stops[:2], line=sim.all_lines()[1])
    sim.spawn_rider_with_route(*sim.stops[:2], 75.0, Route([leg]))
    assert [e.elevator for e in of_type(finish(sim), RiderBoarded)] == [sim.elevators[1]]


def test_unsound_routes_are_refused():
    sim = sky_lobby()
    s, before = sim.stops, everything(sim)
    for error, legs in [
        (EmptyRoute, []),
        (RouteOriginMismatch, [RouteLeg(s[1], s[3], 10)]),
        (RouteOriginMismatch, [RouteLeg(s[0], s[1], 10), RouteLeg(s[2], s[3], 10)]),
        (InvalidConfig, [RouteLeg(s[0], s[2], 10)]),
        (InvalidConfig, [RouteLeg(s[0], s[0], 10), RouteLeg(s[0], s[3], 10)]),
        (InvalidConfig, [(s[0], s[3])]),
        (NoRoute, [RouteLeg(s[0], s[3], 20)]),
        (LineDoesNotServeStop, [RouteLeg(s[0], s[3], line=sim.all_lines()[1])]),
    ]:
        with pytest.raises(error):
            sim.spawn_rider_with_route(s[0], s[3], 75.0, Route(legs))
    assert everything(sim) == before


def test_patience_lasts_its_full_ticks():
    sim = bank()
    sim.run(7)
    rider = sim.build_rider_by_stop_id(5, 0).patience(20).spawn()
    hasty = Preferences(abandon_after_ticks=12)
    other = sim.build_rider_by_stop_id(5, 0).patience(20).preferences(hasty).spawn()
    top = sim.stops[5]
    assert of_type(finish(sim), RiderAbandoned) == [
        RiderAbandoned(19, other, top),
        RiderAbandoned(27, rider, top),
    ]
    assert (sim.abandoned_at(top), sim.abandoned_count_at(top)) == ([other, rider], 2)
    assert sim.waiting_count_at(top) == 0


@pytest.mark.parametrize("gives_up", [False, True])
def test_a_rider_lets_a_crowded_car_go(gives_up):
    sim = bank(weight_capacity=400.0)
    sim.spawn_rider_by_stop_id(0, 3, 300.0)
    likes = Preferences(skip_full_elevator=True, max_crowding_factor=0.5, abandon_on_full=gives_up)
    fussy = sim.build_rider_by_stop_id(0, 3).preferences(likes).spawn()
    events = finish(sim)
    rejection = of_type(events, RiderRejected)[0]
    assert (rejection.reason, rejection.context) == (
        RejectionReason.PREFERENCE_BASED,
        (75.0, 300.0, 400.0),
    )
    assert of_type(events, RiderSkipped)[0].rider == fussy
    assert phase_of(sim, fussy) == (RiderPhase.ABANDONED if gives_up else RiderPhase.ARRIVED)


def test_a_barred_rider_is_told_at_once_and_rides_when_allowed():
    sim = bank()
    rider = sim.build_rider_by_stop_id(0, 3).access_control({sim.stops[1]}).spawn()
    (rejection,) = of_type(sim.drain_events(), RiderRejected)
    assert (rejection.rider, rejection.reason) == (rider, RejectionReason.ACCESS_DENIED)
    sim.run(500)
    assert phase_of(sim, rider) == RiderPhase.WAITING
    sim.set_rider_access(rider, set())
    assert exits(finish(sim)) == [3]


@every_controller
def test_a_rider_too_heavy_for_every_car_is_rejected_and_leaves(dispatch, control):
    sim = bank(dispatch, starts=(0, 5), control=control)
    rider = sim.spawn_rider_by_stop_id(2, 3, 800.5)
    events = sim.drain_events()
    assert [e.reason for e in of_type(events, RiderRejected)] == [RejectionReason.OVER_CAPACITY]
    assert of_type(events, RiderAbandoned) == [RiderAbandoned(0, rider, sim.stops[2])]
    assert sim.is_quiet


def test_reroute_changes_the_destination_but_not_the_wait():
    sim = bank(starts=(5,))
    first = sim.spawn_rider_by_stop_id(2, 4)
    sim.run(10)
    second = sim.spawn_rider_by_stop_id(2, 1)
    sim.reroute(first, sim.stops[0])
    check_all(sim)
    events = finish(sim)
    assert of_type(events, RiderRerouted) == [RiderRerouted(10, first, sim.stops[0])]
    boardings = of_type(events, RiderBoarded)
    assert [e.rider for e in boardings] == [first, second]
    assert sim.metrics.max_wait_time == boardings[0].tick
    assert (exits(events), sim.metrics.total_rerouted) == ([1, 0], 1)


def test_only_a_waiting_rider_can_be_rerouted():
    sim = bank()
    rider = sim.spawn_rider_by_stop_id(0, 4)
    step_until(sim, lambda: phase_of(sim, rider) == RiderPhase.RIDING)
    with pytest.raises(InvalidState):
        sim.reroute(rider, sim.stops[2])
    with pytest.raises(EntityNotFound):
        sim.reroute(sim.stops[0], sim.stops[2])


@pytest.mark.parametrize(("start", "expected"), [(0, [2]), (4, [4, 2])])
def test_a_new_route_for_a_rider_aboard_replaces_or_follows_their_ride(start, expected):
    sim = bank()
    rider = sim.spawn_rider_by_stop_id(0, 4)
    step_until(sim, lambda: phase_of(sim, rider) == RiderPhase.RIDING)
    sim.set_rider_route(rider, Route.direct(sim.stops[start], sim.stops[2], 0))
    assert exits(finish(sim)) == expected


def test_a_resident_is_left_alone_until_given_a_route():
    sim = bank()
    rider, home = sim.spawn_rider_by_stop_id(0, 2), sim.stops[2]
    with pytest.raises(WrongRiderPhase):
        sim.settle_rider(rider)
    finish(sim)
    onward = Route.direct(home, sim.stops[5], 0)
    with pytest.raises(WrongRiderPhase):
        sim.reroute_rider(rider, onward)
    sim.settle_rider(rider)
    assert sim.drain_events() == [RiderSettled(sim.current_tick, rider, home)]
    assert (sim.residents_at(home), sim.resident_count_at(home)) == ([rider], 1)
    sim.run(500)
    assert not of_type(sim.drain_events(), RiderBoarded)
    for route in (Route([]), Route.direct(sim.stops[1], sim.stops[5], 0)):
        with pytest.raises(InvalidState):
            sim.reroute_rider(rider, route)
    sim.reroute_rider(rider, onward)
    assert (sim.resident_count_at(home), sim.waiting_at(home)) == (0, [rider])
    assert exits(finish(sim)) == [5]
    assert (sim.metrics.total_settled, sim.metrics.total_delivered) == (1, 2)


def test_patience_starts_afresh_on_a_new_journey():
    sim = bank(max_speed=0.1)
    rider = sim.build_rider_by_stop_id(5, 0).patience(30).spawn()
    sim.run(100)
    sim.settle_rider(rider)
    assert sim.abandoned_count_at(sim.stops[5]) == 0
    sim.reroute_rider(rider, Route.direct(sim.stops[5], sim.stops[0], 0))
    assert [e.tick for e in of_type(finish(sim), RiderAbandoned)] == [30, 130]


@pytest.mark.parametrize("phase", ["waiting", "boarding", "riding", "exiting", "arrived"])
def test_a_despawned_rider_leaves_no_trace(phase):
    sim = bank()
    sim.past_journeys = []
    rider, (car,) = sim.spawn_rider_by_stop_id(1, 3), sim.elevators
    step_until(sim, lambda: phase_of(sim, rider) == RiderPhase(phase))
    sim.despawn_rider(rider)
    check_all(sim)
    assert sim.drain_events()[-1] == RiderDespawned(sim.current_tick, rider)
    assert (sim.is_quiet, sim.riders_on(car), sim.elevator_load(car)) == (True, [], 0.0)
    (journey,) = map(Rider.from_buffer_copy, sim.past_journeys)
    assert (journey.id, journey.finished < NEVER) == (rider, True)
    assert journey.gave_up == (phase not in ("exiting", "arrived"))
    assert sim.spawn_rider_by_stop_id(1, 3) != rider
    with pytest.raises(EntityNotFound):
        sim.despawn_rider(rider)


def test_a_new_journey_keeps_the_last_one():
    sim = bank()
    sim.past_journeys = []
    rider = sim.spawn_rider_by_stop_id(0, 2)
    arrived = of_type(finish(sim), RiderExited)[0].tick
    sim.settle_rider(rider)
    twin = sim.clone()
    sim.reroute_rider(rider, Route.direct(sim.stops[2], sim.stops[0], 0))
    assert [Rider.from_buffer_copy(row).finished for row in sim.past_journeys] == [arrived]
    assert twin.past_journeys == []


def test_a_disabled_rider_neither_boards_nor_gives_up():
    sim = bank()
    rider = sim.spawn_rider_by_stop_id(0, 2)
    sim.disable(rider)
    assert not sim.run_until_quiet(10_000)
    assert (sim.current_tick, phase_of(sim, rider)) == (10_000, RiderPhase.WAITING)
    sim.enable(rider)
    assert exits(finish(sim)) == [2]


def test_run_until_quiet_waits_for_scheduled_riders_and_no_longer():
    sim = bank()
    sim.schedule_riders([900], 0, 1)
    assert sim.run_until_quiet()
    assert sim.current_tick == of_type(sim.drain_events(), RiderExited)[0].tick + 2


def test_questions_about_other_entities_get_empty_answers():
    sim = bank()
    other = sim.elevators[0]
    assert sim.waiting_at(other) == sim.residents_at(other) == sim.abandoned_at(other) == []
    assert sim.waiting_count_at(other) == sim.resident_count_at(other) == 0


def test_the_number_of_riders_is_limited_until_some_are_despawned(monkeypatch):
    monkeypatch.setattr(core, "MAX_RIDERS", 4)
    sim = bank()
    riders = [sim.spawn_rider_by_stop_id(0, 1) for _ in range(4)]
    with pytest.raises(InvalidState, match="despawn"):
        sim.spawn_rider_by_stop_id(0, 1)
    sim.despawn_rider(riders[0])
    sim.spawn_rider_by_stop_id(0, 1)
