"""The per-tick view as a PettingZoo parallel environment."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from elevator_env.actions import InvalidAction, checked_actions
from elevator_env.scenarios import ScenarioLike
from elevator_env.single import ElevatorDispatchEnv

try:
    from pettingzoo import ParallelEnv  # type: ignore[import-untyped]
except ModuleNotFoundError as error:
    advice = 'this needs pettingzoo; in the project\'s folder, run: pip install ".[pettingzoo]"'
    raise ModuleNotFoundError(advice, name=error.name) from None

Values = NDArray[np.float32]
Infos = dict[str, dict[str, Any]]


class ElevatorParallelEnv(ParallelEnv[str, Values, Any]):  # type: ignore[misc]
    """One agent per car, `car_0` and up, with the options of `ElevatorDispatchEnv`.

    A car observes the manifest and all cars, then a one-hot of its own number, then its own context
    and feature rows. Its action is a stop or `layout.no_assignment`, and `info["action_mask"]`
    gives the legal ones. All cars get the same reward, and `state()` is the whole observation.
    """

    def __init__(
        self,
        scenario: ScenarioLike = "office-lunch",
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self.env = ElevatorDispatchEnv(scenario, render_mode, **{"features": True} | options)
        self.layout = layout = self.env.layout
        self.metadata = self.env.metadata | {"name": "elevator_parallel_v0"}
        self.render_mode = render_mode
        self.possible_agents = [f"car_{car}" for car in range(layout.max_cars)]
        self.agents: list[str] = []
        self.state_space = layout.observation_space()
        self._state: Values | None = None
        self._identities = np.eye(layout.max_cars, dtype=np.float32)
        size = len(self._by_car(np.zeros(layout.size, np.float32))[0])
        largest = float(np.finfo(np.float32).max)
        self.observation_spaces = {
            agent: spaces.Box(-largest, largest, (size,), np.float32)
            for agent in self.possible_agents
        }
        self.action_spaces = {
            agent: spaces.Discrete(layout.choices) for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Values], Infos]:
        state, info = self.env.reset(seed=seed, options=options)
        self.agents = self.possible_agents[: self.env.scenario.agent_cars]
        return self._share(state, info)

    def step(
        self, actions: dict[str, Any]
    ) -> tuple[dict[str, Values], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """A car that is left out of `actions` gets no new assignment."""
        layout, agents = self.layout, self.agents
        for stranger in actions.keys() - agents if agents else ():
            raise InvalidAction(f"there is no agent {stranger!r}; the agents are {agents}")
        joint = [
            checked_actions(actions.get(agent, layout.no_assignment), (), layout.choices)
            for agent in self.possible_agents
        ]
        state, reward, terminated, truncated, info = self.env.step(np.array(joint))
        observations, infos = self._share(state, info)
        if terminated or truncated:
            self.agents = []
        return (
            observations,
            dict.fromkeys(agents, reward),
            dict.fromkeys(agents, terminated),
            dict.fromkeys(agents, truncated),
            infos,
        )

    def _by_car(self, state: Values) -> Values:
        cars, blocks = self.layout.max_cars, self.layout.blocks
        common = np.tile(state[: blocks["context"].start], (cars, 1))
        own = [state[blocks[name]].reshape(cars, -1) for name in ("context", "features")]
        return np.hstack([common, self._identities, *own])

    def _share(self, state: Values, info: dict[str, Any]) -> tuple[dict[str, Values], Infos]:
        self._state = state
        masks = info["action_mask"].reshape(self.layout.max_cars, -1).astype(np.int8)
        infos = {agent: info | {"action_mask": masks[car]} for car, agent in enumerate(self.agents)}
        return dict(zip(self.agents, self._by_car(state), strict=False)), infos

    def state(self) -> Values:
        if self._state is None:
            raise ResetNeeded("call reset() before state()")
        return self._state.copy()

    def render(self) -> Any:
        return self.env.render()

    def close(self) -> None:
        self.env.close()


parallel_env = ElevatorParallelEnv
"""The name that PettingZoo's environments go by."""
