"""The native vector environments: many worlds, one compiled call per thread."""

from collections.abc import Sequence, Sized
from typing import Annotated, Any, ClassVar

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.utils.seeding import np_random
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray
from pydantic import Field

from elevator_engine import DispatchStrategy, InvalidConfig, Simulation
from elevator_engine.config import PositiveTicks, validated
from elevator_env.actions import checked_actions
from elevator_env.layout import View
from elevator_env.rendering import RENDER_MODES, Renderer
from elevator_env.scenarios import Scenario, ScenarioLike
from elevator_env.threads import available_cores
from elevator_env.worlds import REPORT_ROWS, Outputs, Worlds

MAX_ENVS = 1 << 20
_WORK_PER_THREAD = 60_000
"""Observed numbers per step that make a thread worth waking."""

Values = NDArray[np.float32]
Flags = NDArray[np.bool_]
Info = dict[str, Any]


class ElevatorVectorEnv(VectorEnv[Values, Any, NDArray[Any]]):
    """What the two views share. World `i` plays exactly as a single environment seeded `seed + i`.

    With several scenarios, each episode draws its own. By default large batches use every core.
    """

    view: ClassVar[View]
    metadata: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": 10}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int = 1,
        scenario: ScenarioLike = "office-lunch",
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int | None = None,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self.num_envs = validated(
            Annotated[PositiveTicks, Field(le=MAX_ENVS)], num_envs, "num_envs"
        )
        self.autoreset_mode = validated(AutoresetMode, autoreset_mode, "autoreset_mode")
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self.max_episode_steps = validated(
            PositiveTicks | None, max_episode_steps, "max_episode_steps"
        )
        self.worlds = Worlds(self.view, self.num_envs, scenario, **options)
        self.layout = layout = self.worlds.layout
        self.threads = self._thread_count(validated(PositiveTicks | None, threads, "threads"))
        self.render_mode, self.renderer = render_mode, Renderer(self.worlds, render_mode)
        self.metadata = self.metadata | {"render_fps": self.renderer.fps}
        self.single_observation_space = layout.observation_space()
        self.single_action_space = layout.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._rngs: list[np.random.Generator | None] = [None] * self.num_envs
        self._ended: Sequence[int] = ()
        self._masks: Flags | None = None
        self._steps = np.zeros(self.num_envs, np.int64)
        """Of each episode; counted only under `max_episode_steps`."""

    def _thread_count(self, asked_for: int | None) -> int:
        if asked_for is None:
            work = self.num_envs * self.layout.size * (1 if self.layout.features else 0.2)
            asked_for = min(available_cores(), max(int(work / _WORK_PER_THREAD), 1))
        return min(asked_for, self.num_envs)

    @property
    def sims(self) -> Sequence[Simulation]:
        """Each world's simulation, paused at its question."""
        return tuple(self.worlds.sims)

    @property
    def scenarios(self) -> Sequence[Scenario]:
        """Each world's present scenario."""
        return tuple(self.worlds.scenarios)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Values, Info]:
        """`options` may hold a `reset_mask`, and a `scenario` for all worlds or one for each."""
        options = options or {}
        seeds, scenarios = self._seeds(seed), self._chosen(options.get("scenario"))
        mask = self._reset_mask(options.get("reset_mask"))
        rngs = {w: np_random(one)[0] for w, one in enumerate(seeds) if mask[w] and one is not None}
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
        outputs = self.worlds.outputs()
        for world in range(self.num_envs):
            if mask[world]:
                self._rngs[world] = rngs.get(world, self._rngs[world])
                self._reset_world(world, scenarios[world])
                self.worlds.step_one(world, outputs)
            else:
                self.worlds.look(world, outputs)
        self._ended = [world for world in self._ended if not mask[world]]
        info = self._info(outputs)
        return outputs[0], info | {key: mask.copy() for key in info if key.startswith("_")}

    def _seeds(self, seed: int | Sequence[int | None] | None) -> list[int | None]:
        if seed is None or isinstance(seed, int | np.integer):
            return [None if seed is None else int(seed) + n for n in range(self.num_envs)]
        if not isinstance(seed, Sized) or len(seed) != self.num_envs:
            raise InvalidConfig("seed", f"expected an integer or {self.num_envs} seeds")
        return [int(one) if isinstance(one, np.integer) else one for one in seed]

    def _chosen(self, scenario: Any) -> Sequence[Scenario | None]:
        if not isinstance(scenario, list | tuple):
            return [self.worlds.chosen(scenario)] * self.num_envs
        if len(scenario) != self.num_envs:
            raise InvalidConfig("scenario", f"expected {self.num_envs} (got {len(scenario)})")
        return [self.worlds.chosen(one) for one in scenario]

    def _reset_mask(self, mask: Any) -> Flags:
        if mask is None:
            return np.ones(self.num_envs, bool)
        flags = np.asarray(mask)
        if flags.dtype != bool or flags.shape != (self.num_envs,) or not flags.any():
            raise InvalidConfig("reset_mask", f"expected {self.num_envs} booleans, some true")
        if self._masks is None and not flags.all():
            raise ResetNeeded("the first reset() must reset every world")
        return flags

    def _reset_world(self, world: int, scenario: Scenario | None = None) -> None:
        rng = self._rngs[world] = self._rngs[world] or np_random()[0]
        self.worlds.reset(world, rng, scenario)
        self._steps[world] = 0

    def step(self, actions: Any) -> tuple[Values, NDArray[np.float64], Flags, Flags, Info]:
        worlds = self.worlds
        if self._masks is None or (self._ended and self.autoreset_mode is AutoresetMode.DISABLED):
            raise ResetNeeded("call reset() before step(), and for each world that has ended")
        actions = checked_actions(actions, self.action_space.shape or (), self.layout.choices)
        worlds.actions[:] = actions.reshape(worlds.actions.shape)
        if self.max_episode_steps:
            self._steps += 1
        for world in self._ended:
            self._reset_world(world)
        outputs, self._ended = worlds.outputs(), ()
        ended = worlds.step(outputs, self.threads)
        rewards, info = outputs[2][0], self._info(outputs)
        terminated, truncated = np.zeros((2, self.num_envs), bool)
        for world in ended:
            (terminated if worlds.terminated(world) else truncated)[world] = True
        if self.max_episode_steps:
            truncated |= self._steps >= self.max_episode_steps
        if ended or (self.max_episode_steps and truncated.any()):
            done = terminated | truncated
            self._ended = np.flatnonzero(done).tolist()
            info |= {"metrics": self._metrics(done), "_metrics": done}
            if self.autoreset_mode is AutoresetMode.SAME_STEP:
                rewards, info = rewards.copy(), self._reset_at_once(outputs, info, done)
        return outputs[0], rewards, terminated, truncated, info

    def _info(self, outputs: Outputs) -> Info:
        _, self._masks, report = outputs
        present = np.ones((len(REPORT_ROWS), self.num_envs), bool)
        info: Info = {"action_mask": self._masks.copy(), "_action_mask": present[0]}
        for row, (key, flag) in enumerate(_INFO_KEYS, 1):
            info[key], info[flag] = report[row], present[row]
        info["elapsed_ticks"], info["illegal_actions"] = report[1:3].astype(np.int64)
        return info

    def _metrics(self, done: Flags) -> Info:
        rows = [self.worlds.metrics(world) for world in self._ended]
        columns: Info = {}
        for key, example in rows[0].items():
            columns[key], columns[f"_{key}"] = np.zeros(self.num_envs, type(example)), done.copy()
            columns[key][done] = [row[key] for row in rows]
        return columns

    def _reset_at_once(self, outputs: Outputs, info: Info, done: Flags) -> Info:
        """Move the ended worlds' results to `final_obs` and `final_info`, and reset them."""
        final_info = {
            key: done.copy() if key.startswith("_") else value.copy() for key, value in info.items()
        }
        final_obs = np.full(self.num_envs, None, object)
        for world in self._ended:
            final_obs[world] = outputs[0][world].copy()
            self._reset_world(world)
            self.worlds.step_one(world, outputs)
        self._ended = ()
        final = {"final_obs": final_obs, "final_info": final_info}
        return self._info(outputs) | final | {f"_{key}": done.copy() for key in final}

    def action_masks(self) -> Flags:
        """The legal actions, a row for each world."""
        return self._last_masks().copy()

    def _last_masks(self) -> Flags:
        if self._masks is None:
            raise ResetNeeded("call reset() first")
        return self._masks

    def action_of(self, strategy: str | DispatchStrategy) -> NDArray[np.int64]:
        """The actions that a strategy would take now."""
        worlds = range(len(self._last_masks()))
        return np.array([self.worlds.action_of(world, strategy) for world in worlds])

    def render(self) -> tuple[Any, ...] | None:
        return self.renderer.frames()

    def close_extras(self, **kwargs: Any) -> None:
        self.renderer.close()


_INFO_KEYS = [(key, f"_{key}") for key in REPORT_ROWS[1:]]


class ElevatorDispatchVectorEnv(ElevatorVectorEnv):
    """Many of `ElevatorDispatchEnv`."""

    view = "dispatch"


class ElevatorDecisionVectorEnv(ElevatorVectorEnv):
    """Many of `ElevatorDecisionEnv`."""

    view = "decision"
