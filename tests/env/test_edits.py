"""`env.unwrapped.sim` is an ordinary simulation, also between steps."""

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

from elevator_engine import ElevatorConfig, SimError, WorldSnapshot
from tests.env.playing import VIEWS, at_random, make, midway, outcome, play, short

pytestmark = pytest.mark.parametrize("view", VIEWS)


def finish(env):
    *_, terminated, _, info = play(env, lambda: env.action_of("etd"))[-1]
    assert terminated
    return info["metrics"]


def only_line(sim):
    return sim.line_for_elevator(sim.elevators[0])


def test_hooks_survive_reset_and_change_nothing(view):
    env, plain, ticks = make(view, short(seconds=20)), make(view, short(seconds=20)), []
    sim = env.sim
    sim.add_after_hook("metrics", lambda world: ticks.append(sim.current_tick))
    for seed in (0, 1):
        ticks.clear()
        runs = [(e.reset(seed=seed), play(e, at_random(e), 300)) for e in (env, plain)]
        assert data_equivalence(*runs, exact=True)
        assert env.sim is sim
        assert ticks == list(range(sim.current_tick))


@pytest.mark.parametrize("phase", ["advance_transient", "dispatch", "loading"])
def test_the_step_after_a_hook_has_raised_finishes_the_interrupted_one(view, phase):
    env, plain = midway(view), midway(view)
    failures = [ZeroDivisionError()]

    def hook(world):
        if failures:
            raise failures.pop()

    env.sim.add_after_hook(phase, hook)
    choose = at_random(plain)
    while failures:
        expected = plain.step(action := choose())
        try:
            result = env.step(action)
        except ZeroDivisionError:
            result = env.step(env.action_space.sample())
        assert data_equivalence(result, expected, exact=True)
    assert finish(env) == finish(plain)


@pytest.mark.parametrize("edit", ["disable", "remove_elevator"])
def test_the_deciding_car_can_be_taken_away(view, edit):
    env = midway(view)
    choose = at_random(env)
    while not (asked := env.layout.split(env.step(choose())[0]).cars["asked"]).any():
        pass
    action = choose()
    getattr(env.sim, edit)(env.sim.elevators[asked.argmax()])
    assert env.layout.split(env.step(action)[0]).cars["in_service"].sum() == 3
    metrics = finish(env)
    assert metrics["delivered"] == metrics["riders"]


@pytest.mark.parametrize("what", ["elevators", "stops"])
def test_an_episode_ends_with_nothing_left_to_drive(view, what):
    env = midway(view, scenario=short(seconds=30, overtime_seconds=5).scaled(0), count=0)
    for entity in getattr(env.sim, what):
        (env.sim.remove_elevator if what == "elevators" else env.sim.disable)(entity)
    results = play(env, env.action_space.sample, 400)
    assert results[-1][2]
    assert all(result[0] in env.observation_space for result in results)


def test_a_stop_and_a_car_can_be_added_within_the_spaces(view):
    env = midway(view, max_stops=13, max_cars=5)
    sim = env.sim
    roof = sim.add_stop("Roof", 60.0, only_line(sim))
    sim.add_elevator(ElevatorConfig(), only_line(sim), 0.0)
    rider = sim.spawn_rider(roof, sim.stops[0], 75.0)
    seen = env.layout.split(env.step(env.action_of("etd"))[0])
    assert seen.stops[["position", "waiting_down"]][12].tolist() == pytest.approx((0.6, 0.1))
    assert seen.cars["in_service"].sum() == 5
    assert finish(env)["unserved"] == 0
    assert sim.world.rider(rider).phase.name in ("EXITING", "ARRIVED")
    assert env.layout.split(env.reset(seed=0)[0]).stops["present"].sum() == 12


@pytest.mark.parametrize(
    "edit",
    [
        lambda sim: sim.add_stop("Roof", 500.0, only_line(sim)),
        lambda sim: sim.add_elevator(ElevatorConfig(), only_line(sim), 0.0),
        lambda sim: sim.assign_line_to_group(sim.line_for_elevator(sim.elevators[-1]), 0),
        lambda sim: sim.reassign_elevator_to_line(sim.elevators[-1], only_line(sim)),
        lambda sim: sim.add_stop_to_line(sim.stops[-1], only_line(sim)),
    ],
)
def test_an_edit_beyond_the_spaces_raises_and_changes_nothing(view, edit):
    env, twin = (midway(view, scenario=short("sky-lobby")) for _ in range(2))
    with pytest.raises(SimError, match=r"max_stops|max_cars|room"):
        edit(env.sim)
    assert data_equivalence(*(play(e, at_random(e), 50) for e in (env, twin)), exact=True)


def test_the_state_may_outgrow_its_memory(view):
    env = midway(view, scenario=short(seconds=30))
    address = env.sim.state.address
    for _ in range(300):
        env.sim.spawn_rider_by_stop_id(0, 1, 20.0)
    assert env.sim.state.address != address
    assert finish(env)["delivered"] > 300


def test_logging_can_be_switched_on_at_a_question(view):
    logs = []
    for from_the_start in (True, False):
        env = make(view)
        env.sim.log_events = from_the_start
        env.reset(seed=0)
        env.sim.log_events = True
        env.step(np.full(env.action_space.shape, 5))
        play(env, at_random(env), 50)
        logs.append([e for e in env.sim.drain_events() if type(e).__name__ != "ElevatorIdle"])
    assert logs[0] == logs[1]
    assert "ElevatorDeparted" in {type(event).__name__ for event in logs[0] if event.tick == 0}


def test_ticks_run_by_hand_count_towards_the_next_step(view):
    env = midway(view)
    before = env.sim.current_tick
    env.sim.step()
    env.sim.run(24)
    info = env.step(at_random(env)())[4]
    assert info["elapsed_ticks"] == env.sim.current_tick - before >= 25
    assert finish(env)["unserved"] == 0


def test_after_ticks_run_by_hand_only_the_per_tick_view_applies_the_action(view):
    first, second = midway(view, count=0), midway(view, count=0)
    first.sim.run(5), second.sim.run(5)
    shape = first.action_space.shape
    results = first.step(np.full(shape, 3)), second.step(np.full(shape, 9))
    assert data_equivalence(*results, exact=True) == (view == "decision")


def test_running_by_hand_past_the_cap_ends_the_episode(view):
    env = midway(view, scenario=short(seconds=30, overtime_seconds=5), count=10)
    env.sim.run(1000)
    assert env.step(env.action_space.sample())[2:4] == (False, True)


def test_a_paused_simulation_can_be_saved_and_finished_by_a_strategy(view):
    env = midway(view)
    restored = WorldSnapshot.from_bytes(env.sim.snapshot().to_bytes()).restore()
    sims = [env.sim.clone(), restored]
    for sim in sims:
        sim.set_dispatch(0, "etd")
        sim.run(20_000)
        assert sim.is_quiet
    assert outcome(sims[0]) == outcome(sims[1])
    assert finish(env) == finish(midway(view))
