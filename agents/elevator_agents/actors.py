"""Turns each kind of policy into one function, and works out which environment it expects."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from elevator_agents.policy import Policy
from elevator_engine import InvalidConfig
from elevator_engine.config import Control, Observe, Positive, PositiveTicks, Settings, validated
from elevator_env.layout import Layout, View

Actor = Callable[[NDArray[np.float32], NDArray[np.bool_], Layout], Any]
_EVERY_TICK = 1e-6


@dataclass(frozen=True, kw_only=True)
class Interface(Settings):
    """The environment that a policy expects. Without sizes, it fits the group that it drives."""

    view: View = "decision"
    max_stops: PositiveTicks | None = None
    max_cars: PositiveTicks | None = None
    features: bool | None = None
    control: Control = "collective"
    observe: Observe = "full"
    advice: bool = False
    step_seconds: Positive | None = None
    """For the per-tick view; by default one tick."""

    def layout(self, stops: int, cars: int) -> Layout:
        features = self.view == "decision" if self.features is None else self.features
        return Layout(self.view, self.max_stops or stops, self.max_cars or cars, features)


def as_actor(policy: Any, env: Any, given: dict[str, Any]) -> tuple[Actor, Interface]:
    for name in given.keys() - {field.name for field in fields(Interface)}:
        raise InvalidConfig(name, "is not an option of PolicyDispatch")
    act: Actor
    if isinstance(policy, Policy):
        act, known = partial(_score, policy), _of_policy(policy)
    elif hasattr(policy, "predict"):
        masked = "action_masks" in inspect.signature(policy.predict).parameters
        act, known = partial(_predict, policy, masked), _of_model(policy, env)
    elif callable(policy):
        act, known = partial(_call, policy), {} if env is None else _of_env(env)
    else:
        reason = f"expected a Policy, an SB3 model or a function (got {policy!r})"
        raise InvalidConfig("policy", reason + "; PolicyDispatch.load() reads a folder")
    for name in given.keys() & known.keys():
        if given[name] != known[name]:
            raise InvalidConfig(name, f"the policy needs {known[name]!r} (got {given[name]!r})")
    interface: Interface = validated(Interface, Interface(**given | known))
    if interface.view == "decision" and interface.step_seconds:
        raise InvalidConfig("step_seconds", "applies only to the per-tick view")
    if interface.view == "dispatch" and not interface.step_seconds:
        interface = replace(interface, step_seconds=_EVERY_TICK)
    return act, interface


def _score(policy: Policy, observation: Any, mask: Any, layout: Layout) -> Any:
    return policy.act(observation, layout)


def _predict(model: Any, masked: bool, observation: Any, mask: Any, layout: Layout) -> Any:
    masks = {"action_masks": mask} if masked else {}
    return model.predict(observation, deterministic=True, **masks)[0]


def _call(function: Callable[..., Any], observation: Any, mask: Any, layout: Layout) -> Any:
    return function(observation, mask)


def _of_policy(policy: Policy) -> dict[str, Any]:
    needs = vars(policy.description)
    names = "view", "control", "observe", "advice", "step_seconds"
    return {name: needs[name] for name in names} | {"features": True}


def _worlds_of(env: Any) -> Any:
    """The `Worlds` behind one of our environments, however it is wrapped; else None."""
    env = env.unwrapped
    if hasattr(env, "envs"):
        env = env.envs[0].unwrapped
    return getattr(getattr(env, "native", env), "worlds", None)


def _of_env(env: Any) -> dict[str, Any]:
    worlds = _worlds_of(env) if hasattr(env, "unwrapped") else None
    if worlds is None:
        raise InvalidConfig("env", f"expected an elevator environment (got {env!r})")
    layout, scenario = worlds.layout, worlds.scenarios[0]
    step = worlds.options.ticks_per_step / scenario.ticks_per_second
    sizes = {name: getattr(layout, name) for name in ("view", "max_stops", "max_cars", "features")}
    return sizes | {
        "control": scenario.control,
        "observe": worlds.options.observe,
        "advice": worlds.options.advice,
        "step_seconds": step if layout.view == "dispatch" else None,
    }


def _of_model(model: Any, env: Any) -> dict[str, Any]:
    """From the model's environment if it still has one, or else from its spaces."""
    own = getattr(model, "env", None)
    if env is None and own is not None and _worlds_of(own) is not None:
        env = own
    if getattr(getattr(model, "_vec_normalize_env", None), "norm_obs", False):
        reason = "it expects normalised observations; pass a function that normalises and predicts"
        raise InvalidConfig("policy", reason)
    if not hasattr(model, "observation_space"):
        return {} if env is None else _of_env(env)
    known = _of_spaces(model.observation_space, model.action_space)
    if env is not None and not known.items() <= _of_env(env).items():
        raise InvalidConfig("env", "its spaces are not the model's")
    return known if env is None else _of_env(env)


def _of_spaces(observations: spaces.Space[Any], actions: spaces.Space[Any]) -> dict[str, Any]:
    layouts: list[Layout] = []
    if isinstance(actions, spaces.MultiDiscrete):
        stops, cars = int(actions.nvec[0]) - 1, len(actions.nvec)
        layouts = [Layout("dispatch", stops, cars, features) for features in (False, True)]
    elif isinstance(actions, spaces.Discrete) and observations.shape:
        # Each car adds the same number of values.
        for features in (True, False):
            one, two = (Layout("decision", int(actions.n), cars, features) for cars in (1, 2))
            more = (observations.shape[0] - one.size) // (two.size - one.size)
            layouts += [replace(one, max_cars=1 + more)] if more >= 0 else []
    for layout in layouts:
        if observations.shape == (layout.size,):
            return {field.name: getattr(layout, field.name) for field in fields(layout)}
    raise InvalidConfig(
        "policy", f"no elevator environment has the spaces {observations}, {actions}"
    )
