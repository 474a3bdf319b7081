import json

import gymnasium as gym
import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from elevator_agents import PolicyDispatch, train
from elevator_agents.cli import main
from elevator_agents.policy import Policy, PolicyError
from elevator_agents.seeds import evaluation_seeds, training_seed, validation_seeds
from elevator_agents.training import network, resume, run
from elevator_agents.training.buffer import PackedBuffer
from elevator_agents.training.checkpoint import Checkpoint
from elevator_agents.training.validation import validate
from elevator_engine import InvalidConfig
from elevator_env import load_scenario, load_scenarios
from tests.policies import make_policy

TINY = {
    "envs": 8,
    "epochs": 2,
    "rollout_steps": 16,
    "batch_size": 64,
    "validations": 2,
    "validation_episodes": 1,
}


def tiny(out, scenario="small-lunch", **settings):
    return train(scenario, out, progress=False, **TINY | {"steps": 512} | settings)


def weights(folder):
    return (folder / "policy.safetensors").read_bytes()


def test_it_learns_to_wait_at_the_lobby_in_an_up_peak(tmp_path):
    source = load_scenarios("small-up-peak")
    folder = train(source, tmp_path, steps=200_000, envs=64, advice=False, progress=False)
    untrained = validate(make_policy(noise=0.0), source, 12)
    assert validate(Policy.load(folder), source, 12) < 0.95 * untrained


def test_a_seed_reproduces_a_run(tmp_path):
    first, again, other = (tiny(tmp_path / str(n), seed=seed) for n, seed in enumerate([1, 1, 2]))
    assert weights(first) == weights(again) != weights(other)


def test_a_run_on_the_per_tick_view_records_what_it_needs(tmp_path):
    folder = tiny(tmp_path, ["small-lunch", "office-lunch"], view="dispatch", observe="buttons")
    strategy = PolicyDispatch.load(folder)
    assert (strategy.poll_seconds, strategy.observe, strategy.control) == (
        1,
        "buttons",
        "collective",
    )
    logged = EventAccumulator(str(folder / "logs")).Reload()
    assert len(logged.Scalars("validation/journey_time")) == 2
    assert logged.Scalars("train/value_loss")


def test_the_best_policy_is_kept_not_the_last(tmp_path, monkeypatch):
    scores = iter([0.0, 40.0, 30.0, 35.0, 50.0])
    monkeypatch.setattr(run, "validate", lambda *_: next(scores))
    record = Policy.load(tiny(tmp_path, validations=4)).description.training
    assert (record["steps"], record["validation_journey_time"]) == (256, 30.0)


def test_a_run_never_overwrites_another(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, second = tiny(None), tiny(None)
    assert (first.name, second.name) == ("small-lunch", "small-lunch-2")
    before = weights(first)
    with pytest.raises(InvalidConfig, match="not empty"):
        tiny(first, seed=9)
    assert weights(first) == before


def test_an_interrupted_run_goes_on_from_its_checkpoint(tmp_path, monkeypatch):
    def interrupt(self, *_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(run, "CHECKPOINT_SECONDS", 0.0)
        patch.setattr(run.Run, "_validate", interrupt)
        with pytest.raises(KeyboardInterrupt):
            tiny(tmp_path)
    assert Checkpoint.load(tmp_path)[0].steps == 256
    assert main(["train", "--resume", str(tmp_path)]) == 0
    finished, tensors = Checkpoint.load(tmp_path)
    assert (finished.steps, finished.stage) == (512, 1)
    # Two epochs of two batches for each 128 steps, before and after the interruption.
    assert tensors["optimizer.scorer.linear.step"] == 16


def test_a_damaged_checkpoint_or_another_scenario_is_refused(tmp_path):
    folder = tiny(tmp_path, load_scenario("small-lunch"))
    with pytest.raises(InvalidConfig, match="pass them again"):
        resume(folder)
    with pytest.raises(InvalidConfig, match="trained on small-lunch"):
        resume(folder, "office-lunch")
    file = folder / "checkpoint.safetensors"
    file.write_bytes(file.read_bytes()[:-4] + b"oops")
    with pytest.raises(PolicyError, match="checksum"):
        resume(folder, "small-lunch")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"steps": 0}, "steps"),
        ({"minutes": float("nan")}, "minutes"),
        ({"device": "abacus"}, "device"),
        ({"ticks_per_step": 5}, "per-tick"),
        ({"speed": 11}, "speed"),
        ({"method": "rollouts", "control": "free"}, "collective"),
    ],
)
def test_bad_settings_leave_no_folder(tmp_path, settings, cause):
    with pytest.raises(InvalidConfig, match=cause):
        tiny(tmp_path / "run", **settings)
    assert not (tmp_path / "run").exists()


def test_the_command_takes_a_budget_in_minutes(tmp_path, capsys):
    settings = [f"--set={name}={value}" for name, value in TINY.items()]
    arguments = ["train", "small", "--minutes", "0.01", "--out", str(tmp_path), "--json"]
    assert main(arguments + settings) == 0
    assert json.loads(capsys.readouterr().out)["steps"] >= 128


def test_the_seed_streams_never_meet():
    most_worlds = 2**20
    assert max(training_seed(seed) for seed in range(99)) + most_worlds < validation_seeds(1)[0]
    assert validation_seeds(2**31)[-1] < evaluation_seeds(1)[0]


@pytest.mark.parametrize("name", ["ElevatorDecision-v0", "ElevatorDispatch-v0"])
def test_the_torch_scorer_and_the_compiled_one_choose_alike(name):
    envs = gym.make_vec(name, 64, scenario=["small", "office"], features=True)
    layout, rng = envs.layout, np.random.default_rng(0)
    policy = make_policy(
        noise=0.5, view=layout.view, step_seconds=(layout.view == "dispatch" and 1.0) or None
    )
    scorer = network.Scorer((16, 8), {})
    for tensor, values in zip(scorer.tensors(), policy.weights, strict=True):
        tensor.detach().copy_(torch.from_numpy(values))
    observations, info = envs.reset(seed=0)
    for _ in range(300):
        observations, *_, info = envs.step(layout.sample(info["action_mask"], rng))
    packed = network.Packed.of(torch.from_numpy(observations), layout)
    scores = scorer(packed, layout.max_stops, layout.view == "dispatch")
    assert np.array_equal(scores.argmax(dim=1), policy.act(observations, layout).ravel())
    assert np.array_equal((scores > -9e3).reshape(64, -1), info["action_mask"])


def test_returns_are_discounted_by_time():
    box, choice = gym.spaces.Box(0, 1), gym.spaces.Discrete(2)
    buffer = PackedBuffer(3, box, choice, "cpu", latest=None, horizon=10.0, trace=np.inf)
    buffer.seconds[:, 0], buffer.rewards[:, 0] = [0.0, 10.0, 20.0], [1.0, 2.0, 3.0]
    buffer.compute_returns_and_advantage(torch.tensor([5.0]), np.array([False]))
    # Each reward is discounted to the middle of its step.
    expected = 1.0 + 2.0 * np.exp(-0.5) + 3.0 * np.exp(-2.0) + 5.0 * np.exp(-3.0)
    assert buffer.returns[0, 0] == pytest.approx(expected)


def test_rollouts_reproduce_resume_and_learn_that_detours_cost(tmp_path):
    scenario = load_scenario("small-lunch")
    settings = {"method": "rollouts", "steps": 30_000, "batch_size": 256}
    first, again = (tiny(tmp_path / str(n), scenario, **settings) for n in range(2))
    assert weights(first) == weights(again)
    assert resume(first, scenario, progress=False) == first
    source = load_scenarios(scenario)
    advice = validate(make_policy({"advised": 9.0}, 0.0, advice=True), source, 20)
    assert validate(Policy.load(first), source, 20) < 1.02 * advice
    frozen = tiny(tmp_path / "frozen", scenario, learning_rate=1e-6, **settings)
    assert last_loss(first) < 0.9 * last_loss(frozen)


def last_loss(folder):
    return EventAccumulator(str(folder / "logs")).Reload().Scalars("train/loss")[-1].value
