import math
from dataclasses import replace

import pytest

from elevator_engine import (
    DestinationDispatch,
    DispatchStrategy,
    ElevatorAssigned,
    EtdDispatch,
    InvalidConfig,
    InvalidState,
    LookDispatch,
    NotAStop,
    RepositionStrategy,
    RsrDispatch,
    ScanDispatch,
    SpreadEvenly,
    WrongIdType,
)
from tests.sites import Nearest, bank, crowd, of_type, outcome, sky_lobby


def ranking(function):
    return type("Ranking", (DispatchStrategy,), {"rank": staticmethod(function)})()


def assigning(function, **settings):
    return type("Assigning", (DispatchStrategy,), {"assign": staticmethod(function), **settings})()


@pytest.mark.parametrize("control", ["free", "collective"])
def test_a_bare_rank_function_serves_everyone(control):
    sim = crowd(sky_lobby(Nearest(), control=control))
    sim.run(9000)
    assert sim.is_quiet
    assert sim.metrics.total_delivered + sim.metrics.total_abandoned == 150


def test_rank_is_told_the_pair_and_the_demand():
    seen = []

    def rank(ctx):
        waiting, load = ctx.manifest.waiting_count_at(ctx.stop), ctx.world.elevator(ctx.car)
        seen.append((ctx.group, ctx.car_position, ctx.stop_position, waiting, load.current_load))
        return -ctx.car_position

    sim = bank(ranking(rank), starts=(0, 5))
    sim.schedule_riders([0, 0], 1, 2)
    sim.step()
    assert seen == [(0, 0.0, 4.0, 2, 0.0), (0, 20.0, 4.0, 2, 0.0)]
    sent = of_type(sim.drain_events(), ElevatorAssigned)
    assert sent == [ElevatorAssigned(0, sim.elevators[1], sim.stops[1])]


@pytest.mark.parametrize("control", ["free", "collective"])
@pytest.mark.parametrize("method", ["rank", "assign"])
@pytest.mark.parametrize(
    "base", [ScanDispatch, LookDispatch, EtdDispatch, RsrDispatch, DestinationDispatch]
)
def test_a_subclass_that_defers_to_a_built_in_runs_like_it(base, method, control):
    class Child(base):
        calls = 0

    def defer(self, ctx):
        Child.calls += 1
        return getattr(super(Child, self), method)(ctx)

    setattr(Child, method, defer)
    ours, theirs = (crowd(sky_lobby(kind(), control=control), 40) for kind in (Child, base))
    assert outcome(ours) == outcome(theirs)
    assert Child.calls and ours.strategy_id(10) == "Child"


def test_assign_can_park_a_car_and_a_forbidden_stop_counts_as_none():
    def to_the_top(ctx):
        return dict.fromkeys(ctx.cars, ctx.manifest.stops[-1])

    free, barred = (bank(assigning(to_the_top), restricted_stops=stops) for stops in ([], [5]))
    for sim, end in ((free, 20.0), (barred, 0.0)):
        sim.run(200)
        assert sim.world.elevators[0].position == end


def test_a_polled_strategy_is_asked_on_the_clock():
    ticks = []
    sim = crowd(bank(assigning(lambda ctx: ticks.append(ctx.world.tick) or {}, poll_seconds=2.5)))
    sim.run(100)
    assert ticks == [0, 25, 50, 75]


def test_a_strategy_brings_its_rules_and_a_conflict_raises():
    strict = assigning(lambda ctx: {}, control="collective")
    assert bank(strict).control(0) == "collective"
    with pytest.raises(InvalidConfig, match="needs collective rules"):
        bank(strict, control="free")


@pytest.mark.parametrize(
    ("strategy", "error", "message"),
    [
        (ranking(lambda ctx: math.nan), InvalidConfig, "returned nan"),
        (ranking(lambda ctx: -math.inf), InvalidConfig, "returned -inf"),
        (ranking(lambda ctx: "3"), InvalidConfig, "returned '3'"),
        (ranking(lambda ctx: 1 / 0), ZeroDivisionError, "zero"),
        (ranking(lambda ctx: ctx.world.sim.spawn_rider_by_stop_id(1, 2)), InvalidState, "change"),
        (DispatchStrategy(), NotImplementedError, "override"),
        (assigning(lambda ctx: None), InvalidConfig, "assignments"),
        (assigning(lambda ctx: {ctx.cars[0]: 2}), WrongIdType, "entity id"),
        (assigning(lambda ctx: {ctx.cars[0]: ctx.cars[0]}), NotAStop, "stop"),
        (
            assigning(lambda ctx: {ctx.world.sim.elevators[3]: None}),
            InvalidState,
            "not in group 10",
        ),
    ],
)
def test_a_faulty_strategy_raises_and_can_be_replaced(strategy, error, message):
    sim = sky_lobby(strategy)
    sim.spawn_rider_by_stop_id(2, 3)
    with pytest.raises(error, match=message):
        sim.step()
    sim.dispatchers[10] = sim.dispatchers[20] = "etd"
    sim.run(500)
    assert sim.is_quiet


@pytest.mark.parametrize("cost", [1e308, -1e308, 5e-324, 10**300])
def test_extreme_costs_are_still_matched(cost):
    sim = bank(ranking(lambda ctx: cost if ctx.car_position else -cost), starts=(0, 5))
    sim.schedule_riders([0, 0], [2, 3], 0)
    sim.step()
    assert len(of_type(sim.drain_events(), ElevatorAssigned)) == 2


def test_a_compiled_strategy_is_retuned_by_replacing_it():
    sim, tuned = crowd(sky_lobby("etd")), crowd(sky_lobby(EtdDispatch(age_weight=2.0)))
    with pytest.raises(InvalidState, match="set_dispatch"):
        sim.dispatchers[10].age_weight = 2.0
    for group, strategy in sim.dispatchers.items():
        sim.dispatchers[group] = replace(strategy, age_weight=2.0)
    assert outcome(sim) == outcome(tuned) != outcome(crowd(sky_lobby("etd")))


def test_a_python_reposition_strategy_parks_idle_cars():
    class Third(RepositionStrategy):
        def reposition(self, ctx):
            return dict.fromkeys(ctx.cars, ctx.stops[3])

    sim = bank(reposition=Third(), starts=(0, 5))
    sim.run(200)
    assert [car.position for car in sim.world.elevators] == [12.0, 12.0]
    assert (sim.reposition_id(0), sim.metrics.reposition_distance) == ("Third", pytest.approx(20))
    sim.remove_reposition(0)
    sim.spawn_rider_by_stop_id(3, 0)
    sim.run(500)
    assert sorted(car.position for car in sim.world.elevators) == [0.0, 12.0]


def test_a_reposition_subclass_that_defers_runs_like_the_built_in():
    class Child(SpreadEvenly):
        def reposition(self, ctx):
            return super().reposition(ctx)

    ours, theirs = (crowd(sky_lobby(reposition=kind()), 20) for kind in (Child, SpreadEvenly))
    assert outcome(ours) == outcome(theirs)
