"""The two Gymnasium environments."""

from typing import Any, ClassVar

import gymnasium as gym
import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from elevator_engine import DispatchStrategy, Simulation
from elevator_env.actions import checked_actions
from elevator_env.layout import View
from elevator_env.rendering import RENDER_MODES, Renderer
from elevator_env.scenarios import Scenario, ScenarioLike
from elevator_env.worlds import Worlds

Values = NDArray[np.float32]


class ElevatorEnv(gym.Env[Values, Any]):
    """What the two views share. `Options` lists the keyword arguments."""

    view: ClassVar[View]
    metadata: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": 10}  # noqa: RUF012

    def __init__(
        self,
        scenario: ScenarioLike = "office-lunch",
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self.worlds = Worlds(self.view, 1, scenario, **options)
        self.layout = self.worlds.layout
        self.observation_space = self.layout.observation_space()
        self.action_space = self.layout.action_space()
        self.render_mode, self.renderer = render_mode, Renderer(self.worlds, render_mode)
        self.metadata = self.metadata | {"render_fps": self.renderer.fps}
        self._outputs = self.worlds.outputs()
        self._action_shape = self.action_space.shape or ()
        self._choices = self.layout.choices
        self._started = self._running = False

    @property
    def sim(self) -> Simulation:
        """The simulation, paused at the agent's question. Its hooks survive `reset`."""
        return self.worlds.sims[0]

    @property
    def scenario(self) -> Scenario:
        """That of the present episode."""
        return self.worlds.scenarios[0]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Values, dict[str, Any]]:
        """`options={"scenario": ...}` picks this episode's scenario."""
        chosen = self.worlds.chosen(options.get("scenario")) if options else None
        super().reset(seed=int(seed) if isinstance(seed, np.integer) else seed)
        self.worlds.reset(0, self.np_random, chosen)
        self._started = self._running = True
        observation, _, _, _, info = self._advance()
        return observation, info

    def _advance(self) -> tuple[Values, float, bool, bool, dict[str, Any]]:
        if not self._running:
            raise ResetNeeded("call reset() before step(), and again when an episode has ended")
        observations, masks, report = outputs = self._outputs
        ended = self.worlds.step(outputs)
        reward, ticks, illegal, waiting, riding, long_waits, energy, gave_up, spawned = (
            report.ravel().tolist()
        )
        info = {
            "action_mask": masks.flatten(),
            "elapsed_ticks": int(ticks),
            "illegal_actions": int(illegal),
            "waiting": waiting,
            "riding": riding,
            "long_waits": long_waits,
            "energy": energy,
            "gave_up": gave_up,
            "spawned": spawned,
        }
        if not ended:
            return observations.flatten(), reward, False, False, info
        self._running = False
        info["metrics"] = self.worlds.metrics(0)
        terminated = self.worlds.terminated(0)
        return observations.flatten(), reward, terminated, not terminated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal actions; in the per-tick view, each car's one after another."""
        self._require_reset()
        return self._outputs[1].flatten()

    def action_of(self, strategy: str | DispatchStrategy) -> Any:
        """The action that a strategy would take now."""
        self._require_reset()
        return self.worlds.action_of(0, strategy)

    def _require_reset(self) -> None:
        if not self._started:
            raise ResetNeeded("call reset() first")

    def render(self) -> Any:
        frames = self.renderer.frames()
        return frames[0] if frames else None

    def close(self) -> None:
        self.renderer.close()


class ElevatorDispatchEnv(ElevatorEnv):
    """One step per tick: the action gives each car a stop, or `layout.no_assignment`.

    The observation is the manifest and the cars. The reward is minus the number of people waiting
    and riding, over three per car. An episode terminates when its traffic is over and everyone is
    served, and is truncated at the scenario's cap.
    """

    view = "dispatch"

    def step(self, action: Any) -> tuple[Values, float, bool, bool, dict[str, Any]]:
        usual = type(action) is np.ndarray and action.dtype.kind == "i"
        if usual and action.shape == self._action_shape:
            stops = action.tolist()
            usual = min(stops) >= 0 and max(stops) < self._choices
        else:
            usual = False
        if not usual:
            action = checked_actions(action, self._action_shape, self._choices)
        self.worlds.actions[0] = action
        return self._advance()


class ElevatorDecisionEnv(ElevatorEnv):
    """One step per choice: the action is a stop for the car that is asked.

    The observation adds that car's feature rows. Time then runs on to the next real choice.
    Rewards and endings are those of `ElevatorDispatchEnv`.
    """

    view = "decision"

    def step(self, action: Any) -> tuple[Values, float, bool, bool, dict[str, Any]]:
        if type(action) not in (int, np.int64) or not 0 <= action < self._choices:
            action = checked_actions(action, (), self._choices)
        self.worlds.actions[0, 0] = action
        return self._advance()
