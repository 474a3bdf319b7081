"""Controllers side by side on the same riders, as a GIF."""

from collections.abc import Iterator, Sequence
from io import BytesIO
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from PIL import Image
from pydantic import Field

from elevator_agents.controllers import Controller, StrategyController, default_controllers
from elevator_agents.evaluation.episode import Episode, plan_episodes
from elevator_agents.evaluation.running import named_controllers
from elevator_agents.seeds import evaluation_seeds
from elevator_agents.terminal import progress_bar
from elevator_agents.watching import busiest_tick, clock_start, watch
from elevator_engine import InvalidConfig
from elevator_engine.config import NonNegative, Positive, Ticks, validated
from elevator_engine.files import write_atomically
from elevator_env import Scenario, load_scenario, load_scenarios
from elevator_env.rendering import picture
from elevator_env.rendering.scene import Scene, scene_of
from elevator_env.scenarios import ScenarioLike

MAX_CONTROLLERS = 4
MAX_PIXELS = 2_000_000_000
"""Over all frames. Pillow holds a byte for each until the file is written."""
_FRAME_SECONDS = 0.1
Speed = Annotated[float, Field(ge=0.1, le=10_000)]


class Animation(NamedTuple):
    """What `render` wrote. Times are simulated seconds from the start of the episode."""

    path: str
    scenario: str
    controllers: list[str]
    start: float
    seconds: float
    speed: float
    """As played: a frame is a whole number of ticks, and of hundredths of a second."""
    frames: int
    width: int
    height: int
    bytes: int


def render(
    scenario: ScenarioLike,
    path: str | PathLike[str],
    controllers: Any = None,
    *,
    start: float | None = None,
    seconds: float = 180.0,
    speed: float = 8.0,
    seed: int = 0,
    progress: bool = False,
) -> Animation:
    """Write a GIF of controllers that meet the same riders, at an even simulated pace.

    Args:
        controllers: Up to four, as `evaluate` takes them; by default etd and the pretrained policy.
        start: In seconds from the start of the episode; by default where most riders arrive.
        seconds: How much simulated time to show.
        speed: Simulated seconds per second of the GIF.
        seed: As in `evaluate`, which meets the same riders with the same seed.
    """
    path, chosen = Path(path), load_scenario(scenario)
    if path.suffix.lower() != ".gif":
        raise InvalidConfig("path", f"expected a name that ends in .gif (got {path.name!r})")
    entrants = named_controllers(_usual_pair(chosen) if controllers is None else controllers)
    if len(entrants) > MAX_CONTROLLERS:
        raise InvalidConfig("controllers", f"at most {MAX_CONTROLLERS} fit side by side")
    episode = _episode(chosen, validated(Ticks, seed, "seed"), list(entrants.values()))
    speed, rate = validated(Speed, speed, "speed"), chosen.ticks_per_second
    ticks = _frame_ticks(episode, start, seconds, max(round(speed * _FRAME_SECONDS * rate), 1))
    hundredths = round(100 * ticks.step / rate / speed)
    width, height = picture.size_for(scene_of(chosen.empty_simulation()).building)
    if len(ticks) * len(entrants) * width * height > MAX_PIXELS:
        most = MAX_PIXELS // (len(entrants) * width * height)
        reason = f"needs {len(ticks):,} frames, but at most {most:,} fit; raise the speed"
        raise InvalidConfig("seconds", reason)
    path.parent.mkdir(parents=True, exist_ok=True)

    with progress_bar("Drawing", len(ticks), progress) as advance:
        films = [_film(name, one, episode, ticks) for name, one in entrants.items()]

        def frames() -> Iterator[Image.Image]:
            for scenes in zip(*films, strict=True):
                yield picture.side_by_side([picture.as_picture(s, (width, height)) for s in scenes])
                advance(1)

        data = _gif(frames(), hundredths)
    write_atomically(path, data)
    return Animation(
        path=str(path),
        scenario=chosen.name,
        controllers=list(entrants),
        start=ticks.start / rate,
        seconds=len(ticks) * ticks.step / rate,
        speed=100 * ticks.step / rate / hundredths,
        frames=len(ticks),
        width=width * len(entrants),
        height=height,
        bytes=len(data),
    )


def _usual_pair(scenario: Scenario) -> list[str]:
    """The pretrained policy does not run under free rules."""
    suitable = {one.name for one in default_controllers([scenario])}
    return ["etd", "pretrained" if "pretrained" in suitable else "look"]


def _episode(scenario: Scenario, seed: int, controllers: Sequence[Controller]) -> Episode:
    as_in_env = not all(isinstance(one, StrategyController) for one in controllers)
    return plan_episodes(load_scenarios(scenario), evaluation_seeds(1, seed), as_in_env)[0]


def _frame_ticks(episode: Episode, start: float | None, seconds: float, step: int) -> range:
    scenario, _ = episode.begin()
    rate = scenario.ticks_per_second
    length = max(
        round(min(validated(Positive, seconds, "seconds"), scenario.cap_seconds) * rate), 1
    )
    if start is None:
        first = busiest_tick(episode, length)
    elif (first := round(validated(NonNegative, start, "start") * rate)) >= scenario.cap_ticks:
        raise InvalidConfig("start", f"{scenario.name} is over after {scenario.cap_seconds:g} s")
    return range(first, min(first + length, scenario.cap_ticks), step)


def _film(name: str, controller: Controller, episode: Episode, ticks: range) -> list[Scene]:
    clock = clock_start(episode.begin()[0]) % 86_400
    return watch(controller, episode, ticks, lambda sim: scene_of(sim, name, clock))


def _palette() -> Image.Image:
    """One for all frames, so that nothing flickers and only what moves is stored."""
    blends = [
        tuple(round(share * a + (1 - share) * b) for a, b in zip(ink, ground, strict=True))
        for (ink, ground), share in product(picture.OVERLAYS, (0.25, 0.5, 0.75))
    ]
    palette = Image.new("P", (1, 1))
    palette.putpalette([channel for colour in (*picture.COLOURS, *blends) for channel in colour])
    return palette


def _gif(frames: Iterator[Image.Image], hundredths: int) -> bytes:
    palette, file = _palette(), BytesIO()
    indexed = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    next(indexed).save(
        file, "GIF", save_all=True, append_images=indexed, duration=10 * hundredths, loop=0
    )
    return file.getvalue()
