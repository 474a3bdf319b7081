"""One training run: its budget, its validations, its checkpoints and its logs."""

from __future__ import annotations

import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch
from stable_baselines3.common.logger import configure

from elevator_agents.policy import Policy
from elevator_agents.seeds import training_seed
from elevator_agents.terminal import progress_bar
from elevator_agents.training.checkpoint import Checkpoint, claim_folder, log_folder, restore
from elevator_agents.training.learner import describe, require_device
from elevator_agents.training.ppo import PpoLearner
from elevator_agents.training.settings import DEFAULT_STEPS, TrainSettings
from elevator_agents.training.trials import TrialLearner
from elevator_agents.training.validation import validate
from elevator_engine import InvalidConfig
from elevator_engine.config import validated
from elevator_env.scenarios import ScenarioLike, ScenarioSource, load_scenarios

CHECKPOINT_SECONDS = 10.0


def train(
    scenario: ScenarioLike,
    out: str | os.PathLike[str] | None = None,
    *,
    progress: bool = True,
    reading: dict[str, Any] | None = None,
    **settings: Any,
) -> Path:
    """Train on one or more scenarios, and return the folder that holds the best policy found.

    The keyword arguments are the fields of `TrainSettings`; `reading` holds those of
    `load_scenarios`. Without `out`, the folder is a new one under `runs/`.
    """
    for name in settings.keys() - {field.name for field in fields(TrainSettings)}:
        raise InvalidConfig(name, "is not a training setting")
    chosen = validated(TrainSettings, TrainSettings(**settings))
    if chosen.steps is None and chosen.minutes is None:
        chosen = replace(chosen, steps=DEFAULT_STEPS[chosen.method])
    source = load_scenarios(scenario, **reading or {})
    recipe = _recipe(scenario, reading or {})
    run = Run(source, Checkpoint(settings=chosen, scenario=recipe, scenario_names=_names(source)))
    return run.learn(claim_folder(out, _folder_name(recipe, source)), progress)


def resume(
    folder: str | os.PathLike[str], scenario: ScenarioLike | None = None, *, progress: bool = True
) -> Path:
    """Spend the rest of a run's budget. Scenarios that were given as objects are needed again."""
    checkpoint, tensors = Checkpoint.load(Path(folder))
    if scenario is not None:
        source = load_scenarios(scenario)
    elif checkpoint.scenario is not None:
        source = load_scenarios(**checkpoint.scenario)
    else:
        raise InvalidConfig("scenario", "this run was given scenario objects; pass them again")
    if _names(source) != checkpoint.scenario_names:
        trained_on = ", ".join(checkpoint.scenario_names)
        raise InvalidConfig("scenario", f"this run was trained on {trained_on}")
    checkpoint.stage += 1
    run = Run(source, checkpoint)
    restore(run.learner, tensors)
    return run.learn(Path(folder), progress)


class Run:
    def __init__(self, source: ScenarioSource, checkpoint: Checkpoint) -> None:
        self.source, self.checkpoint, self.settings = source, checkpoint, checkpoint.settings
        self._reserve = 0.0
        """Seconds to leave for one more update and the last validation."""
        self.description = describe(source, self.settings)
        require_device(self.settings.device)
        method = PpoLearner if self.settings.method == "ppo" else TrialLearner
        seed = training_seed(self.settings.seed, checkpoint.stage)
        self.learner = method(source, self.settings, self.description, seed)

    @property
    def spent(self) -> float:
        """The share of the budget."""
        steps, minutes, done = self.settings.steps, self.settings.minutes, self.checkpoint
        by_time = (done.seconds + self._reserve) / (60.0 * minutes) if minutes else 0.0
        return min(max(done.steps / steps if steps else 0.0, by_time), 1.0)

    def learn(self, folder: Path, progress: bool) -> Path:
        done, learner = self.checkpoint, self.learner
        self.logger = configure(str(log_folder(folder)), ["tensorboard"])
        if progress:
            print(f"Training into {folder}", file=sys.stderr)
        try:
            with _torch_threads(self.settings.threads):
                done.save(folder, learner)
                self._warm_up(folder)
                with progress_bar("Training", 100, progress) as advance:
                    self._spend_budget(folder, advance, progress)
        finally:
            self.logger.close()
        return folder

    def _warm_up(self, folder: Path) -> None:
        """Compile everything before the clock starts. The folder then always holds a policy."""
        policy = self._policy()
        validate(policy, self.source, 1)
        if self.checkpoint.best_journey_time is None:
            policy.save(folder)

    def _spend_budget(self, folder: Path, advance: Callable[[int], None], talk: bool) -> None:
        done, learner, settings = self.checkpoint, self.learner, self.settings
        saved_at, validating, shown = done.seconds, 0.0, 0
        while self.spent < 1.0 or done.validations < settings.validations:
            began = time.monotonic()
            if self.spent * settings.validations >= done.validations + 1:
                self._validate(folder, talk)
                validating = time.monotonic() - began
            else:
                done.steps += learner.improve(self.spent, self.logger)
                self.logger.dump(done.steps)
                self._reserve = 1.5 * (time.monotonic() - began + validating)
            done.seconds += time.monotonic() - began
            if done.seconds - saved_at >= CHECKPOINT_SECONDS:
                done.save(folder, learner)
                saved_at = done.seconds
            advance(int(100 * self.spent) - shown)
            shown = int(100 * self.spent)
        done.save(folder, learner)

    def _policy(self, **record: Any) -> Policy:
        training: dict[str, Any] = {
            "version": version("elevator-env"),
            "scenarios": list(self.checkpoint.scenario_names),
            "settings": asdict(self.settings) | {"hidden": list(self.settings.hidden)},
        }
        return Policy(replace(self.description, training=training | record), self.learner.weights())

    def _validate(self, folder: Path, talk: bool) -> None:
        done, settings = self.checkpoint, self.settings
        journey_time = validate(self._policy(), self.source, settings.validation_episodes)
        done.validations = int(self.spent * settings.validations)
        self.logger.record("validation/journey_time", journey_time)
        self.logger.dump(done.steps)
        if talk:
            place = f"{done.steps:>12,} steps {done.seconds:6.0f} s"
            print(f"{place}   validation journey time {journey_time:.2f} s", file=sys.stderr)
        if done.best_journey_time is None or journey_time < done.best_journey_time:
            done.best_journey_time = journey_time
            self._policy(steps=done.steps, validation_journey_time=journey_time).save(folder)
            done.save(folder, self.learner)


@contextmanager
def _torch_threads(threads: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _names(source: ScenarioSource) -> tuple[str, ...]:
    return tuple(scenario.name for scenario in source.scenarios) or (type(source).__name__,)


def _recipe(scenario: ScenarioLike, reading: dict[str, Any]) -> dict[str, Any] | None:
    """The arguments that load the same scenarios from any working directory, if there are any."""
    items = scenario if isinstance(scenario, list | tuple) else [scenario]
    if not all(isinstance(item, str | os.PathLike) for item in items):
        return None

    def located(value: Any) -> Any:
        is_file = isinstance(value, str | os.PathLike) and Path(value).is_file()
        return str(Path(value).resolve()) if is_file else value

    return {"source": list(map(located, items))} | {k: located(v) for k, v in reading.items()}


def _folder_name(recipe: dict[str, Any] | None, source: ScenarioSource) -> str:
    name = Path(recipe["source"][0]).stem if recipe else _names(source)[0]
    return re.sub(r"[^\w-]+", "-", name)[:60]
