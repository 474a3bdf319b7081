"""Puts MaskablePPO together with the scorer, its environments and its returns."""

from collections.abc import Callable

import numpy as np
import torch
from sb3_contrib import MaskablePPO

from elevator_agents.policy import Description
from elevator_agents.seeds import training_seed
from elevator_agents.training.network import ScorerPolicy
from elevator_agents.training.returns import TimedVecEnv
from elevator_agents.training.rollouts import Rollouts
from elevator_agents.training.settings import TrainSettings
from elevator_engine import InvalidConfig
from elevator_env.scenarios import ScenarioSource


def describe(source: ScenarioSource, settings: TrainSettings) -> Description:
    """What the policy will need of the groups that it is plugged into."""
    scenarios = source.scenarios or (source.draw(np.random.default_rng(0)),)
    controls = {settings.control or scenario.control for scenario in scenarios}
    if len(controls) > 1:
        raise InvalidConfig("control", "the scenarios have different rules; choose one for all")
    step_seconds = None
    if settings.view == "dispatch":
        if len({scenario.ticks_per_second for scenario in scenarios}) > 1:
            raise InvalidConfig("view", "the per-tick view needs scenarios of one tick rate")
        rate = scenarios[0].ticks_per_second
        step_seconds = (settings.ticks_per_step or max(round(rate), 1)) / rate
    elif settings.ticks_per_step:
        raise InvalidConfig("ticks_per_step", "applies only to the per-tick view")
    return Description(
        view=settings.view,
        control=controls.pop(),
        observe=settings.observe,
        advice=settings.advice,
        step_seconds=step_seconds,
    )


def make_learner(
    source: ScenarioSource, settings: TrainSettings, progress: Callable[[], float], stage: int = 0
) -> MaskablePPO:
    """`progress` gives the share of the budget that is spent."""
    needs = describe(source, settings)
    try:
        torch.zeros(1, device=settings.device)
    except (RuntimeError, AssertionError) as error:
        reason = str(error).partition("\n")[0]
        raise InvalidConfig("device", f"cannot use {settings.device!r}: {reason}") from None
    env = TimedVecEnv(
        settings.view,
        settings.envs,
        source,
        weights=settings.reward,
        control=needs.control,
        observe=needs.observe,
        advice=needs.advice,
        ticks_per_step=round(needs.step_seconds * source.ticks_per_second)
        if needs.step_seconds
        else 1,
        features=True,
    )
    learner: MaskablePPO = MaskablePPO(
        ScorerPolicy,
        env,
        learning_rate=lambda _: settings.learning_rate * max(1.0 - progress(), 0.0),
        n_steps=settings.rollout_steps,
        batch_size=settings.batch_size,
        n_epochs=settings.epochs,
        clip_range=settings.clip_range,
        ent_coef=settings.entropy,
        max_grad_norm=5.0,
        rollout_buffer_class=Rollouts,
        rollout_buffer_kwargs={
            "latest": lambda: (learner.policy.seen, env.seconds),
            "horizon": settings.horizon_seconds,
            "trace": settings.trace_seconds,
        },
        policy_kwargs={
            "layout": env.native.layout,
            "hidden": settings.hidden,
            "advice": needs.advice,
        },
        seed=training_seed(settings.seed, stage),
        device=settings.device,
    )
    return learner
