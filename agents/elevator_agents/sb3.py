"""The vector environments as a Stable-Baselines3 `VecEnv`."""

from typing import Any

import numpy as np
from gymnasium import Wrapper
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from elevator_engine.config import validated
from elevator_env import ElevatorDecisionVectorEnv, ElevatorDispatchVectorEnv
from elevator_env.layout import View
from elevator_env.scenarios import ScenarioLike


class ElevatorVecEnv(VecEnv):
    """Takes the options of `gym.make_vec`.

    A dict for every world would cost more than the step, so `infos` are filled in only where an
    episode ends. `batch_info` has the last step's info as arrays.
    """

    def __init__(
        self,
        view: View = "decision",
        num_envs: int = 1,
        scenario: ScenarioLike = "office-lunch",
        **options: Any,
    ) -> None:
        decides = validated(View, view, "view") == "decision"
        kind = ElevatorDecisionVectorEnv if decides else ElevatorDispatchVectorEnv
        self.native = kind(num_envs, scenario, autoreset_mode=AutoresetMode.SAME_STEP, **options)
        self.batch_info: dict[str, Any] = {}
        spaces = self.native.single_observation_space, self.native.single_action_space
        super().__init__(num_envs, *spaces)
        self.metadata = self.native.metadata

    def reset(self) -> NDArray[np.float32]:
        scenarios = [options.get("scenario") for options in self._options]
        chosen = {"scenario": scenarios} if all(scenarios) else None
        observations, self.batch_info = self.native.reset(seed=self._seeds, options=chosen)
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, info = self.native.step(self._actions)
        self.batch_info, done = info, terminated | truncated
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for world in np.flatnonzero(done):
            metrics = info["final_info"]["metrics"]
            infos[world] = {
                "terminal_observation": info["final_obs"][world],
                "TimeLimit.truncated": bool(truncated[world]),
                "metrics": {k: v[world].item() for k, v in metrics.items() if k[0] != "_"},
            }
        return observations, rewards.astype(np.float32), done, infos

    def close(self) -> None:
        self.native.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """`sim` and `scenario` are each world's own; all else is shared."""
        worlds = self._get_indices(indices)
        if attr_name in ("sim", "scenario"):
            values = getattr(self.native, f"{attr_name}s")
            return [values[world] for world in worlds]
        return [getattr(self.native, attr_name) for _ in worlds]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if len(set(self._get_indices(indices))) != self.num_envs:
            raise ValueError(f"{attr_name!r} is shared, so it cannot be set for only some worlds")
        setattr(self.native, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        """Call a method that answers for every world: `action_masks`, `action_of` or `render`."""
        if method_name not in ("action_masks", "action_of", "render"):
            raise AttributeError(f"the worlds have no method {method_name!r} of their own")
        answers = getattr(self.native, method_name)(*args, **kwargs)
        return (
            list(answers) if indices is None else [answers[w] for w in self._get_indices(indices)]
        )

    def env_is_wrapped(
        self, wrapper_class: type[Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def get_images(self) -> list[Any]:
        return self.env_method("render")
