import pytest

from elevator_engine import (
    DISPATCH_STRATEGIES,
    GroupNotFound,
    InvalidConfig,
    InvalidState,
    Phase,
    RiderSpawned,
    SimulationBuilder,
)
from tests.sites import Nearest, bank, crowd, of_type, outcome, sky_lobby


def sub_step(sim):
    for phase in Phase:
        getattr(sim, f"run_{phase}")()
    sim.advance_tick()


@pytest.mark.parametrize("control", ["free", "collective"])
@pytest.mark.parametrize("dispatch", ["scan", "etd", "destination", Nearest()], ids=str)
def test_step_run_and_sub_stepping_agree(dispatch, control):
    ran = crowd(sky_lobby(dispatch, control=control, reposition="spread_evenly"), 80, 600)
    stepped, by_hand, events = ran.clone(), ran.clone(), []
    ran.run(1000)
    for _ in range(1000):
        stepped.step()
        events += stepped.drain_events()
        sub_step(by_hand)
    assert by_hand.snapshot() == ran.snapshot()
    assert events == ran.drain_events()
    assert stepped.snapshot() == ran.snapshot()


@pytest.mark.parametrize("dispatch", DISPATCH_STRATEGIES)
def test_logging_events_changes_nothing_else(dispatch):
    loud, silent = (crowd(sky_lobby(dispatch, log_events=on), 30, 400) for on in (True, False))
    assert outcome(silent, 600) == ([], *outcome(loud, 600)[1:])


def test_a_phase_can_be_skipped_or_repeated():
    once, twice = bank(), bank()
    for sim, moves in ((once, 1), (twice, 2)):
        sim.spawn_rider_by_stop_id(3, 0)
        sim.run_dispatch()
        for _ in range(moves):
            sim.run_movement()
        sim.advance_tick()
        assert sim.world.elevators[0].velocity == pytest.approx(moves * 0.15)
        assert (sim.current_tick, sim.metrics.total_spawned) == (1, 0)


def test_a_ticks_events_appear_when_it_ends():
    sim = bank()
    sim.spawn_rider_by_stop_id(3, 0)
    sim.run_dispatch()
    assert type(sim.drain_events()[0]) is RiderSpawned
    sim.run_movement()
    assert sim.drain_events() == []
    sim.advance_tick()
    assert "ElevatorAssigned" in [type(event).__name__ for event in sim.drain_events()]


@pytest.mark.parametrize("ticks", [-1, 1.5, float("nan"), "3", None, True])
def test_run_needs_a_count_of_ticks(ticks):
    with pytest.raises(InvalidConfig, match="ticks"):
        bank().run(ticks)


@pytest.mark.parametrize("advance", [lambda sim: sim.run(1), sub_step])
def test_hooks_run_around_each_phase_in_order(advance):
    sim, calls = sky_lobby(), []

    def note(*what):
        return lambda world: calls.append(what)

    for phase in reversed(Phase):
        for group in (20, 10):
            sim.add_before_group_hook(phase, group, note(phase, "before", group))
            sim.add_after_group_hook(phase, group, note(phase, "after", group))
        for name in "ab":
            sim.add_before_hook(phase, note(phase, "before", name))
            sim.add_after_hook(str(phase), note(phase, "after", name))
    advance(sim)
    around = [("before", n) for n in ("a", "b", 10, 20)] + [("after", n) for n in (10, 20, *"ab")]
    assert calls == [(phase, *rest) for phase in Phase for rest in around]


def test_hooks_see_what_their_phase_did():
    seen = []

    def look(world):
        seen.append((world.tick, world.elevators[0].position > 0))

    sim = SimulationBuilder.demo().before("movement", look).after("movement", look).build()
    sim.spawn_rider_by_stop_id(1, 0)
    sim.step()
    assert seen == [(0, False), (0, True)]


def test_a_hook_may_spawn_more_riders_than_there_is_room_for():
    def rush(world):
        for _ in range(400 if world.tick == 3 else 0):
            world.sim.spawn_rider_by_stop_id(1, 2)

    sim = bank()
    sim.add_before_hook("loading", rush)
    sim.run(5)
    assert len(of_type(sim.drain_events(), RiderSpawned)) == sim.metrics.total_spawned == 400


def test_after_a_hook_raises_the_tick_resumes_at_that_hook():
    calls = []

    def once(world):
        calls.append(world.tick)
        if calls == [100]:
            raise KeyError("mine")

    sim = crowd(bank())
    sim.run(100)
    untroubled = sim.clone()
    sim.add_after_hook("movement", lambda world: calls.append("earlier") if calls else None)
    sim.add_after_hook("movement", once)
    with pytest.raises(KeyError, match="mine"):
        sim.run(50)
    assert sim.current_tick == 100
    sim.step()
    assert calls == [100, "earlier", 100]
    untroubled.step()
    assert outcome(sim) == outcome(untroubled)


@pytest.mark.parametrize("method", ["step", "run", "run_doors", "advance_tick"])
@pytest.mark.parametrize("caller", ["hook", "rank"])
def test_a_simulation_cannot_be_run_from_inside_itself(method, caller):
    refusals = []

    def meddle(world):
        with pytest.raises(InvalidState, match="cannot run") as refusal:
            getattr(world.sim, method)(*[5] * (method == "run"))
        refusals.append(refusal)

    class Meddler(Nearest):
        def rank(self, ctx):
            if caller == "rank":
                meddle(ctx.world)
            return super().rank(ctx)

    sim, untroubled = crowd(bank(Meddler())), crowd(bank(Nearest()))
    if caller == "hook":
        sim.add_before_hook("doors", meddle)
    assert outcome(sim, 100) == outcome(untroubled, 100)
    assert refusals


def test_a_hook_added_during_a_tick_runs_when_its_place_next_comes():
    sim, calls = bank(), []

    def recruit(world):
        if world.tick == 0:
            sim.add_before_hook("dispatch", lambda w: calls.append(("dispatch", w.tick)))
            sim.add_before_hook("loading", lambda w: calls.append(("loading", w.tick)))

    sim.add_before_hook("movement", recruit)
    sim.run(2)
    assert calls == [("loading", 0), ("dispatch", 1), ("loading", 1)]


def test_a_clones_hooks_get_the_clones_world():
    sim, seen = bank(), []
    sim.add_after_hook("metrics", lambda world: seen.append(world.sim))
    sim.step()
    twin = sim.clone()
    twin.step()
    assert seen == [sim, twin]


def test_bad_hooks_are_refused():
    sim = bank()
    with pytest.raises(InvalidConfig, match="advance_transient"):
        sim.add_before_hook("lunch", print)
    with pytest.raises(InvalidConfig, match="hook"):
        sim.add_after_hook("doors", None)
    with pytest.raises(GroupNotFound):
        sim.add_after_group_hook("doors", 4, print)
