import csv
import threading
from typing import ClassVar

import gymnasium as gym
import numpy as np
import pytest
from scipy import stats

from elevator_agents import EnvAgent, PolicyDispatch, evaluate, run_episode
from elevator_agents.controllers import SLOW, StrategyController
from elevator_agents.seeds import evaluation_seeds
from elevator_engine import DispatchStrategy, InvalidConfig, SimError
from elevator_engine.strategies.builtin import DISPATCH_STRATEGIES
from elevator_env import episode_metrics, load_scenario, load_scenarios
from elevator_env.scenarios import RandomBuildings

SHORT = load_scenario("small-lunch").replace(seconds=400)
TWO_BANKS = """
[building]
floors = 7
[[banks]]
name = "low"
serves = ["0..3"]
cars = { count = 2 }
[[banks]]
name = "high"
serves = [0, "4..6"]
cars = { count = 2 }
[traffic]
pattern = "lunch"
per_hour = 500
[episode]
seconds = 300
"""


class Nearest(DispatchStrategy):
    def rank(self, ctx):
        return abs(ctx.car_position - ctx.stop_position)


def lowest_legal(observation, mask):
    return int(np.argmax(mask))


def play_in_env(scenario, seed, act):
    env = gym.make("ElevatorDecision-v0", scenario=scenario).unwrapped
    observation, info = env.reset(seed=seed)
    while "metrics" not in info:
        observation, _, _, _, info = env.step(act(env, observation))
    return info["metrics"]


@pytest.fixture
def two_banks(tmp_path):
    (tmp_path / "banks.toml").write_text(TWO_BANKS)
    return load_scenario(tmp_path / "banks.toml")


@pytest.mark.parametrize("scenario", [SHORT, SHORT.scaled(20).replace(overtime_seconds=60)])
@pytest.mark.parametrize("strategy", ["nearest_car", Nearest()])
def test_a_row_is_the_environments_episode_to_the_tick(scenario, strategy):
    for row in evaluate(scenario, [strategy], 2):
        expected = play_in_env(scenario, row["seed"], lambda env, _: env.action_of(strategy))
        assert expected.items() <= row.items()


@pytest.mark.parametrize("name", sorted(DISPATCH_STRATEGIES.keys() - SLOW))
def test_a_row_is_the_scenarios_own_simulation(name):
    [row] = evaluate(SHORT, [name], 1)
    sim = run_episode(SHORT.simulation(name, seed=row["seed"]), SHORT)
    assert episode_metrics(sim, SHORT.cap_ticks).items() <= row.items()


def test_a_sampler_draws_as_the_environment_does():
    class Two(RandomBuildings):
        def draw(self, rng):
            return SHORT.scaled(rng.uniform(0.5, 1.5))

    result = evaluate(Two(), ["nearest_car", lowest_legal], 2)
    for seed, ruled, agent in zip(evaluation_seeds(2), result[:2], result[2:], strict=True):
        expected = play_in_env(Two(), seed, lambda env, _: env.action_of("nearest_car"))
        assert expected.items() <= ruled.items()
        assert agent["riders"] == ruled["riders"]


def test_rows_do_not_depend_on_threads_and_replay_exactly():
    one, three = (evaluate("small", ["etd", "look"], 3, threads=n) for n in (1, 3))
    assert one.rows == three.rows
    assert len(one) == 2 * 4 * 3
    row = one[-2]
    _, sim = one.replay(row["controller"], row["scenario"], row["seed"])
    assert sim.current_tick * sim.dt == row["seconds"]
    assert sim.metrics.total_delivered == row["delivered"]


def test_intervals_are_paired_and_scenarios_that_share_a_seed_count_once():
    result = evaluate("small", ["scan", "etd"], 5)
    scan, etd = np.reshape([row["journey_time"] for row in result], (2, 4, 5))
    assert result.baseline == "etd"
    for scenario, ours, theirs in [
        ("small-lunch", scan[2], etd[2]),
        (None, scan.mean(0), etd.mean(0)),
    ]:
        mean, margin = result.difference("scan", scenario=scenario)
        expected = stats.ttest_rel(ours, theirs).confidence_interval()
        assert (mean - margin, mean + margin) == pytest.approx(expected)


def test_a_passenger_list_runs_once_and_its_days_are_the_pairs(tmp_path):
    lines = [
        f"2024-03-0{day} 08:00:{n:02},{n % 4},{4 + day % 2}"
        for day in (4, 5, 6)
        for n in range(3 * day)
    ]
    (tmp_path / "list.csv").write_text("\n".join(["time,origin,destination", *lines]))
    days = load_scenarios("small-lunch", passengers=tmp_path / "list.csv")
    result = evaluate(days, ["etd", "scan"], 20)
    assert len(result) == 6
    assert len(result.values("scan")) == 3
    assert "All riders of 3 windows" in str(result)
    total = sum(row["journey_time"] * row["riders"] for row in result[:3])
    assert result.mean("etd").mean == pytest.approx(total / (12 + 15 + 18))
    alone = evaluate(days.scenarios[0], ["etd", "scan"], 20)
    assert alone.difference("scan").margin is None


def test_every_episode_gets_a_fresh_strategy_on_the_callers_thread():
    class Counting(Nearest):
        seen: ClassVar = []

        def __init__(self):
            self.ticks = []

        def assign(self, ctx):
            self.ticks.append(ctx.sim.current_tick)
            self.seen.append((self.ticks == sorted(self.ticks), threading.current_thread()))
            return super().assign(ctx)

    original = Counting()
    result = evaluate(SHORT, [original, Counting], 2)
    assert list(result.controllers) == ["Counting", "Counting (2)"]
    assert set(Counting.seen) == {(True, threading.main_thread())}
    assert original.ticks == []


def test_a_strategy_drives_every_bank_that_names_none(two_banks):
    def names(controller, scenario):
        sim = StrategyController(controller).simulation(scenario, 0)
        return [strategy.name for strategy in sim.dispatchers.values()]

    assert names("look", two_banks) == ["look", "look"]
    assert names({"high": "look"}, two_banks) == ["etd", "look"]
    assert names({"low": Nearest, 1: "scan"}, two_banks) == ["Nearest", "scan"]
    assert names("look", load_scenario("sky-lobby")) == ["look", "etd", "etd"]


def test_beside_an_agent_in_the_environment_strategies_drive_only_its_bank(two_banks):
    result = evaluate(two_banks, [lowest_legal, PolicyDispatch(lowest_legal)], 2)
    assert result.difference("lowest_legal", baseline="policy") == (0, 0)


def test_a_model_gets_masks_wrappers_options_and_a_reset():
    class Model:
        resets, starts = 0, 0

        def reset(self):
            self.resets += 1

        def predict(self, observation, state=None, episode_start=None, action_masks=None):
            assert observation.shape == (3,)
            assert (state is None) == bool(episode_start[0])
            assert action_masks.shape == (9,)
            return np.argmax(action_masks), "memory"

    def shorten(env):
        space = gym.spaces.Box(-np.inf, np.inf, (3,))
        return gym.wrappers.TransformObservation(env, lambda values: values[:3], space)

    model = Model()
    result = evaluate(SHORT, [EnvAgent(model, wrappers=[shorten], max_stops=9), lowest_legal], 2)
    assert model.resets == 2
    assert result.difference("Model", baseline="lowest_legal") == (0, 0)


def test_an_episode_that_a_wrapper_cuts_short_is_not_scored():
    agent = EnvAgent(lowest_legal, wrappers=[lambda env: gym.wrappers.TimeLimit(env, 5)])
    with pytest.raises(InvalidConfig, match="early"):
        evaluate(SHORT, [agent], 1)


def test_a_finished_episode_does_not_run_on():
    sim = run_episode(SHORT.simulation(seed=0), SHORT)
    tick = sim.current_tick
    assert run_episode(sim, SHORT).current_tick == tick


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"controllers": ["edt"]}, "did you mean 'etd'"),
        ({"controllers": []}, "none to evaluate"),
        ({"controllers": [3]}, "expected a strategy"),
        ({"controllers": [lambda: 3]}, "not a DispatchStrategy"),
        ({"controllers": [{"top": "etd"}]}, "unknown group 'top'"),
        ({"controllers": ["etd"], "episodes": 0}, "episodes"),
        ({"controllers": ["etd"], "seed": -1}, "seed"),
        ({"controllers": ["etd"], "baseline": "look"}, "unknown baseline"),
    ],
)
def test_bad_arguments_name_their_cause(arguments, message):
    with pytest.raises(SimError, match=message):
        evaluate(SHORT, **arguments)


def test_names_stay_text(tmp_path):
    result = evaluate(SHORT.replace(name="=1+1"), {"[bold]a\x1b[2J": "etd", "@b": "look"}, 2)
    assert "[bold]a" in str(result)
    assert "\x1b" not in str(result)
    result.write_csv(tmp_path / "rows.csv")
    with (tmp_path / "rows.csv").open(newline="") as file:
        last = list(csv.DictReader(file))[-1]
    assert (last["controller"], last["scenario"]) == ("'@b", "'=1+1")
    assert float(last["journey_time"]) == result[-1]["journey_time"]
