"""The render modes. Pillow and the rest are imported only when something is drawn."""

from __future__ import annotations

import time
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from elevator_engine import InvalidConfig, Phase, Simulation
from elevator_engine.config import validated
from elevator_engine.world import World
from elevator_env.rendering.scene import Scene, scene_of

if TYPE_CHECKING:
    from elevator_env.rendering.picture import Size
    from elevator_env.rendering.screen import Screen
    from elevator_env.worlds import Worlds

RENDER_MODES = ["human", "rgb_array", "ansi"]
Pixels = NDArray[np.uint8]
Side = Annotated[int, Field(ge=200, le=8192)]

_DECISIONS_PER_SECOND = 1.0
"""Roughly how often a busy building asks for a choice."""
_WINDOW_FPS = 30
_WORLDS_SHOWN = 4


def render_image(
    sim: Simulation, size: tuple[int, int] | None = None, title: str | None = None
) -> Pixels:
    """The simulation as RGB rows. `size` is width and height; by default it suits the building."""
    from elevator_env.rendering.picture import as_picture

    size = validated(tuple[Side, Side] | None, size, "size")
    return np.array(as_picture(scene_of(sim, title), size))


def render_text(sim: Simulation, title: str | None = None) -> str:
    """The simulation as text, one line per floor."""
    from elevator_env.rendering.text import as_text

    return as_text(scene_of(sim, title))


class Renderer:
    """Draws the worlds of one environment."""

    speed = 5.0
    """Simulated seconds per second, in the `human` mode."""

    def __init__(self, worlds: Worlds, mode: str | None) -> None:
        if mode is not None and mode not in RENDER_MODES:
            choices = ", ".join(RENDER_MODES)
            raise InvalidConfig("render_mode", f"choose from {choices} (got {mode!r})")
        self.worlds, self.mode = worlds, mode
        self._screen: Screen | None = None
        self._due = self._drawn = 0.0
        if mode == "human":
            # A step may span many ticks, so only a hook can show them at an even pace.
            worlds.sims[0].add_after_hook(Phase.METRICS, self._keep_pace)

    @property
    def fps(self) -> float:
        """The rate at which one frame per step plays in real time."""
        if self.worlds.layout.view == "decision":
            return _DECISIONS_PER_SECOND
        return self.worlds.scenarios[0].ticks_per_second / self.worlds.options.ticks_per_step

    @cached_property
    def size(self) -> Size:
        """Of every frame: room for the largest building that an episode may have."""
        from elevator_env.rendering.picture import natural_size

        layout, scenarios = self.worlds.layout, self.worlds.source.scenarios
        sizes = [natural_size(layout.max_stops, layout.max_cars)]
        for config in (scenario.config for scenario in scenarios):
            cars = sum(len(line.elevators) for line in config.all_lines)
            sizes.append(natural_size(len(config.stops), cars, len(config.all_groups)))
        return max(width for width, _ in sizes), max(height for _, height in sizes)

    def frames(self) -> tuple[Any, ...] | None:
        """One for each world; None if the mode has none to return."""
        episodes = zip(self.worlds.sims, self.worlds.scenarios, strict=True)
        match self.mode:
            case "rgb_array":
                return tuple(render_image(sim, self.size, one.name) for sim, one in episodes)
            case "ansi":
                return tuple(render_text(sim, one.name) for sim, one in episodes)
            case "human":
                self._show()
        return None

    def _scenes(self) -> list[Scene]:
        episodes = zip(self.worlds.sims[:_WORLDS_SHOWN], self.worlds.scenarios, strict=False)
        return [scene_of(sim, scenario.name) for sim, scenario in episodes]

    def _show(self) -> None:
        from elevator_env.rendering.screen import open_screen

        self._screen = self._screen or open_screen()
        self._screen.show(self._scenes(), self.size)
        self._drawn = time.monotonic()

    def _keep_pace(self, world: World) -> None:
        """Wait for the wall clock, except while the building is empty."""
        if world.sim is not self.worlds.sims[0]:
            return  # Clones share their original's hooks.
        now = time.monotonic()
        if self._screen and self._screen.watched and world.sim.state.counts.travelling:
            self._due = max(self._due, now - 1 / _WINDOW_FPS) + world.sim.dt / self.speed
            time.sleep(max(self._due - now, 0.0))
        if time.monotonic() - self._drawn >= 1 / _WINDOW_FPS:
            self._show()

    def close(self) -> None:
        if self._screen:
            self._screen.close()
        self._screen = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_screen": None, "_due": 0.0, "_drawn": 0.0}
