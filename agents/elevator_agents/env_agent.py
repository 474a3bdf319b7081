"""Users' own agents, evaluated where they were trained: in the environment."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import gymnasium as gym
import numpy as np

from elevator_agents.controllers import Controller, Prepare, Seed, accepts
from elevator_agents.episodes import episode_is_over
from elevator_engine import InvalidConfig, Simulation
from elevator_engine.config import validated
from elevator_env import ElevatorEnv, Scenario
from elevator_env.layout import View
from elevator_env.registration import env_id

Env = gym.Env[Any, Any]


class EnvAgent(Controller):
    """An agent that drives the agent's group through a Gymnasium environment.

    Args:
        agent: A function of the observation, or of the observation and the mask, or an object
            with Stable-Baselines3's `predict`. Its `reset()`, if any, is called before every
            episode.
        view: By default the one that suits the agent's `action_space`, or else "decision".
        wrappers: Each takes an environment and returns it wrapped, innermost first.
        options: The environment's, such as `ticks_per_step`, `observe` or `max_stops`.
    """

    def __init__(
        self,
        agent: Any,
        view: View | None = None,
        *,
        wrappers: Sequence[Callable[[Env], Env]] = (),
        name: str | None = None,
        **options: Any,
    ) -> None:
        if not callable(getattr(agent, "predict", agent)):
            raise InvalidConfig("agent", f"expected a function or a model (got {agent!r:.60})")
        for option in options.keys() & {"scenario", "seconds"}:
            raise InvalidConfig(option, "belongs to the scenario, which all controllers share")
        per_car = isinstance(getattr(agent, "action_space", None), gym.spaces.MultiDiscrete)
        self.view = validated(View, view or ("dispatch" if per_car else "decision"), "view")
        self.agent, self.wrappers, self.options = agent, wrappers, options
        self.name = name or str(getattr(agent, "__name__", type(agent).__name__))
        self.observe = options.get("observe", "full")

    def play(self, scenario: Scenario, seed: Seed, prepare: Prepare | None = None) -> Simulation:
        if self.options.get("control") not in (None, scenario.control):
            raise InvalidConfig("control", f"{scenario.name} has {scenario.control} rules")
        env = gym.make(env_id(self.view), scenario=scenario, **self.options)
        inner = env.unwrapped
        assert isinstance(inner, ElevatorEnv)
        for wrap in self.wrappers:
            env = wrap(env)
        if prepare:
            prepare(inner.sim)
        if isinstance(seed, np.random.Generator):
            inner.np_random = seed
        observation, _ = env.reset(seed=None if isinstance(seed, np.random.Generator) else seed)
        act, masks, done = self._fresh_actor(), env.get_wrapper_attr("action_masks"), False
        while not done:
            observation, _, terminated, truncated, _ = env.step(act(observation, masks()))
            done = terminated or truncated
        env.close()
        if not episode_is_over(inner.sim, scenario):
            reason = f"ended {self.name}'s episode early, so it did not meet the same riders"
            raise InvalidConfig("wrappers", reason)
        return inner.sim

    def _fresh_actor(self) -> Callable[[Any, Any], Any]:
        agent = self.agent
        if hasattr(agent, "reset"):
            agent.reset()
        if not hasattr(agent, "predict"):
            return (
                agent if accepts(agent, None, None) else lambda observation, _: agent(observation)
            )
        takes = inspect.signature(agent.predict).parameters
        takes_all = any(one.kind is one.VAR_KEYWORD for one in takes.values())
        memory = {"state": None, "episode_start": np.ones(1, bool), "deterministic": True}

        def predict(observation: Any, mask: Any) -> Any:
            offered = (memory | {"action_masks": mask}).items()
            keywords = {key: value for key, value in offered if takes_all or key in takes}
            action, state = agent.predict(observation, **keywords)
            memory.update(state=state, episode_start=np.zeros(1, bool))
            return action

        return predict
