"""Where idle cars wait."""

import pytest

from elevator_engine import (
    DoorOpened,
    ElevatorPhase,
    ElevatorRepositioned,
    ElevatorRepositioning,
    GroupNotFound,
    PassingFloor,
    RepositionStrategy,
    ReturnToLobby,
    RiderBoarded,
)
from tests.engine.controllers import every_controller, finish
from tests.sites import bank, of_type, sky_lobby


class Top(RepositionStrategy):
    def reposition(self, ctx):
        return dict.fromkeys(ctx.cars, ctx.stops[-1])


def resting_places(sim, ticks=600):
    assert sim.run_until_quiet()
    sim.run(ticks)
    assert sim.idle_elevator_count() == len(sim.elevators)
    return sorted(car.current_stop.number for car in sim.world.elevators)


def test_a_repositioning_car_goes_idle_without_a_door_cycle():
    sim = bank(starts=(4,))
    (car,), lobby = sim.elevators, sim.stops[0]
    sim.set_reposition(0, "return_to_lobby")
    sim.step()
    assert list(sim.iter_repositioning_elevators()) == [car]
    assert sim.elevators_in_phase(ElevatorPhase.REPOSITIONING) == 1
    assert resting_places(sim) == [0]
    events = sim.drain_events()
    assert of_type(events, ElevatorRepositioning) == [ElevatorRepositioning(0, car, lobby)]
    assert [e.at_stop for e in of_type(events, ElevatorRepositioned)] == [lobby]
    assert not of_type(events, DoorOpened)
    assert sim.metrics.reposition_distance == pytest.approx(16.0)


def test_a_strategy_can_be_set_named_and_removed():
    sim = bank(starts=(4,))
    assert sim.reposition_id(0) is None
    sim.set_reposition(0, Top(), "penthouse")
    assert (sim.reposition_id(0), resting_places(sim)) == ("penthouse", [5])
    sim.remove_reposition(0)
    sim.spawn_rider_by_stop_id(5, 2)
    assert (sim.reposition_id(0), resting_places(sim)) == (None, [2])
    with pytest.raises(GroupNotFound):
        sim.set_reposition(1, "adaptive")


@pytest.mark.parametrize(
    ("strategy", "places"),
    [
        ("nearest_idle", [3, 4, 4]),
        ("return_to_lobby", [0, 0, 0]),
        (ReturnToLobby(6), [6, 6, 6]),
        ("spread_evenly", [0, 4, 8]),
        ("predictive", [3, 4, 4]),
        ("adaptive", [3, 4, 4]),
    ],
)
def test_where_cars_wait_before_any_traffic(strategy, places):
    assert resting_places(bank(stops=9, starts=(3, 4, 4), reposition=strategy)) == places


def test_a_bank_above_the_lobby_returns_to_its_own_lowest_stop():
    sim = sky_lobby(reposition="return_to_lobby")
    sim.schedule_riders([0], 0, 8)
    assert resting_places(sim, 1000) == [0, 0, 4, 4]


@pytest.mark.parametrize(("strategy", "place"), [("demand_weighted", 4), ("predictive", 2)])
def test_demand_weighting_remembers_what_prediction_forgets(strategy, place):
    sim = bank(reposition=strategy)
    sim.schedule_riders([0, 0, 0, 4000], [4, 4, 4, 2], 0)
    assert resting_places(sim) == [place]


@pytest.mark.parametrize(
    ("origins", "places"), [([0] * 8 + [3] * 2, [0, 0]), ([1] * 5 + [3] * 5, [1, 3])]
)
def test_adaptive_parking_follows_the_traffic_pattern(origins, places):
    sim = bank("nearest_car", starts=(0, 0), reposition="adaptive")
    sim.schedule_riders(range(0, 200, 20), origins, 5)
    assert resting_places(sim) == places


def test_cars_out_of_service_and_restricted_stops_are_left_alone():
    sim = bank(starts=(2, 3, 4), reposition="return_to_lobby")
    sim.set_service_mode(sim.elevators[0], "independent")
    sim.set_elevator_restricted_stops(sim.elevators[1], {sim.stops[0]})
    assert resting_places(sim) == [0, 2, 3]


@every_controller
def test_a_repositioning_car_answers_a_call_before_it_has_parked(dispatch, control):
    sim = bank(dispatch, stops=12, starts=(11,), control=control, reposition="return_to_lobby")
    sim.run(20)
    sim.spawn_rider_by_stop_id(7, 2)
    events = finish(sim)
    assert of_type(events, RiderBoarded)[0].tick < 110
    assert not of_type(events, ElevatorRepositioned)


@every_controller
def test_a_repositioning_car_turns_back_for_a_call_behind_it(dispatch, control):
    sim = bank(dispatch, stops=12, control=control, reposition=ReturnToLobby(11))
    sim.run(50)
    sim.spawn_rider_by_stop_id(1, 0)
    passed = [e.stop.number for e in of_type(finish(sim), PassingFloor)]
    assert max(passed) == 10 if dispatch == "scan" else max(passed) <= 3
