"""Observations and masks, against the simulation's public queries."""

import copy

import numpy as np
import pytest

from elevator_engine import Direction, DispatchContext
from elevator_env.watcher import watch
from tests.env.playing import VIEWS, at_random, make, midway, short, steps

each_view = pytest.mark.parametrize("view", VIEWS)
each_control = pytest.mark.parametrize("control", ["collective", "free"])


@each_view
@pytest.mark.parametrize("name", ["office-outage", "sky-lobby"])
def test_the_observation_is_the_manifest_and_the_cars(view, name):
    env = make(view, short(name, 100).scaled(2), max_stops=20, max_cars=5)
    env.reset(seed=0)
    sim, busiest = env.sim, 0
    group = sim.groups[0]
    for step, (observation, *_) in enumerate(steps(env, at_random(env), 1200)):
        if step % (40 if view == "dispatch" else 5):
            continue
        seen, manifest = env.layout.split(observation), sim.manifest(group.id)
        stops, minutes = manifest.stops, sim.dt / 60
        expected = {
            "present": lambda stop: 1,
            "position": lambda stop: sim.world.stop(stop).position / 100,
            "waiting_up": lambda stop, m=manifest: m.waiting_count_at(stop, Direction.UP) / 10,
            "waiting_down": lambda stop, m=manifest: m.waiting_count_at(stop, Direction.DOWN) / 10,
            "waiting_weight": lambda stop, m=manifest: m.total_weight_at(stop) / 1000,
            "longest_wait": lambda stop, m=manifest, k=minutes: m.longest_wait_at(stop) * k,
            "summed_wait": lambda stop, m=manifest, k=minutes: m.total_wait_at(stop) * k / 10,
            "recent_arrivals": lambda stop, m=manifest: m.arrivals_at(stop) / 5 / 10,
        }
        padding = [0] * (20 - len(stops))
        for field, value in expected.items():
            assert seen.stops[field] == pytest.approx([*map(value, stops), *padding]), field
        bound = [manifest.riding_count_to(stop) / 10 for stop in stops]
        assert seen.bound.sum(axis=0) == pytest.approx(bound + padding)
        for row, car in zip(seen.cars, map(sim.world.elevator, sim.elevators[:4]), strict=False):
            assert (row["position"] * 100, row["velocity"] * 5, row["phase"] * 6) == pytest.approx(
                (car.position, car.velocity, car.phase.value)
            )
            assert row["load"] == pytest.approx(sim.elevator_load(car.id) / car.weight_capacity)
            assert row["going_up"] == sim.elevator_going_up(car.id)
            assert row["going_down"] == sim.elevator_going_down(car.id)
        assert not any(seen.cars[4].tolist())
        busiest = max(busiest, min(seen.stops["waiting_up"].sum(), seen.bound.sum()))
    assert busiest >= 0.3


@each_control
@pytest.mark.parametrize("observe", ["full", "buttons"])
@pytest.mark.parametrize(
    ("name", "ticks"), [("office-outage", 1), ("sky-lobby", 1), ("crites-barto-up4", 7)]
)
def test_what_is_kept_between_ticks_is_never_out_of_date(name, ticks, observe, control):
    scenario = short(name, 320, control=control, overtime_seconds=10).scaled(1.5)
    env = make("dispatch", scenario, observe=observe, ticks_per_step=ticks)
    env.reset(seed=0)
    rng, sim, legal = np.random.default_rng(0), env.sim, at_random(env)
    env.action_space.seed(0)
    stops, cars = sim.manifest(0).stops, sim.elevators[:4]
    edits = [
        lambda car, stop: sim.press_hall_button(stops[3], Direction.UP),
        sim.press_car_button,
        sim.push_destination,
        lambda car, stop: sim.set_elevator_restricted_stops(car, [stop]),
        lambda car, stop: sim.abort_movement(car),
    ]

    def choose():
        if rng.random() < 0.005:
            edits[rng.integers(5)](cars[rng.integers(4)], stops[rng.integers(len(stops))])
        return legal() if sim.current_tick % 400 < 100 else env.action_space.sample()

    for observation, *_, info in steps(env, choose):
        afresh, mask, _ = watch(sim, 0, env.layout)
        assert np.array_equal(observation, afresh)
        assert np.array_equal(info["action_mask"], mask)


@each_view
@each_control
def test_the_mask_holds_the_stops_that_the_rules_allow(view, control):
    env = midway(view, control=control, max_stops=14)
    stops, counts = env.sim.stops, set()
    for observation, *_, info in steps(env, at_random(env), 60):
        rules, cars = DispatchContext(env.sim, 0), env.sim.elevators
        if view == "decision":
            cars = [cars[env.layout.split(observation).cars["asked"].argmax()]]
        for car, mask in zip(cars, info["action_mask"].reshape(len(cars), -1), strict=True):
            assert [stops[n] for n in np.flatnonzero(mask[:14])] == rules.legal_stops(car)
            counts.add(int(mask.sum()))
    assert len(counts) > 1


@each_view
def test_exactly_the_masked_actions_are_counted_as_illegal(view):
    env = midway(view, max_stops=13)
    for step, (*_, info) in enumerate(steps(env, at_random(env), 6)):
        car = step % env.layout.action_width
        for choice, legal in enumerate(info["action_mask"].reshape(-1, env.layout.choices)[car]):
            action = np.full(env.layout.action_width, env.layout.no_assignment)
            action[car] = choice
            result = copy.deepcopy(env).step(action if view == "dispatch" else choice)
            assert result[4]["illegal_actions"] == (not legal)


def test_an_illegal_stop_is_the_same_as_no_assignment():
    env, twin = midway("dispatch"), midway("dispatch")
    env.action_space.seed(0)
    for _ in range(1500):
        action = env.action_space.sample()
        legal = env.action_masks().reshape(4, -1)[np.arange(4), action]
        ours, theirs = env.step(action), twin.step(np.where(legal, action, 12))
        assert np.array_equal(ours[0], theirs[0])
        assert (ours[4]["illegal_actions"], theirs[4]["illegal_actions"]) == ((~legal).sum(), 0)


def test_an_empty_car_sent_to_a_quiet_stop_parks_without_opening():
    env = make("dispatch", short().scaled(0))
    env.reset(seed=0)
    env.sim.log_events = True
    env.step(np.array([5, 12, 12, 12]))
    *_, (observation, *_) = steps(env, lambda: np.full(4, 12), 200)
    assert env.layout.split(observation).cars["position"] == pytest.approx([0.2, 0, 0, 0])
    assert "DoorOpened" not in {type(event).__name__ for event in env.sim.drain_events()}


def test_the_feature_rows_are_the_same_in_both_views():
    per_tick = midway("dispatch", features=True)
    decision = make("decision").layout
    compared = 0
    for observation, *_ in steps(per_tick, at_random(per_tick), 300):
        seen, _, car = watch(per_tick.sim.clone(), 0, decision)
        if car >= 0:
            rows = per_tick.layout.split(observation).features[car]
            assert np.array_equal(rows, decision.split(seen).features[0])
            compared += 1
    assert compared > 10


def before_anyone_boards(view, control, riders, seed, observe):
    """What the agent is shown, and when, until a car opens for `riders`."""
    env = make(view, short(control=control).scaled(0), observe=observe, features=True, advice=True)
    env.reset(seed=0)
    env.sim.schedule_riders(*zip(*riders, strict=True))
    shown = []
    for observation, *_, info in steps(env, at_random(env, seed)):
        if env.sim.metrics.total_boarded:
            break
        shown.append((env.sim.current_tick, observation.tobytes(), info["action_mask"].tobytes()))
    return shown


@each_view
@each_control
@pytest.mark.parametrize("seed", range(4))
def test_buttons_hide_queues_weights_and_destinations(view, control, seed):
    pressing = [(3, 9, 0, 70.0), (12, 7, 11, 70.0), (20, 7, 2, 70.0), (31, 11, 10, 70.0)]
    others = [(3, 9, 8, 140.0), (12, 7, 8, 40.0), (20, 7, 0, 99.0), (31, 11, 0, 55.0)]
    others += [(tick, 9, tick % 9, 90.0) for tick in range(4, 45)] + [(25, 7, 10, 80.0)]
    few, many = (
        before_anyone_boards(view, control, r, seed, "buttons") for r in (pressing, others)
    )
    assert few == many
    assert few[-1][0] > 12
    few, many = (before_anyone_boards(view, control, r, seed, "full") for r in (pressing, others))
    assert few != many


@each_view
def test_arrivals_still_to_come_cannot_be_seen(view):
    env, twin = midway(view, features=True), midway(view, features=True)
    later = env.sim.current_tick + 300
    twin.sim.schedule_riders([later] * 30, 5, 0)
    twin.sim.schedule_service_mode(later, twin.sim.elevators[0], "out_of_service")
    for ours, theirs in zip(*(steps(e, at_random(e)) for e in (env, twin)), strict=False):
        if twin.sim.current_tick >= later:
            break
        assert np.array_equal(ours[0], theirs[0])
    assert not np.array_equal(ours[0], theirs[0])
