"""What a report shows beyond an evaluation's rows. Some episodes are played again to get it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elevator_agents.controllers import Controller
from elevator_agents.evaluation import Evaluation
from elevator_agents.evaluation.episode import Episode
from elevator_agents.watching import busiest_tick, clock_start, watch
from elevator_engine import Simulation
from elevator_env import journeys
from elevator_env.rendering.scene import Building, levels, scene_of, stop_slots

Floats = NDArray[np.float64]

MOST_CONTROLLERS = 6
_USUAL_CONTROLLERS = 4
_EPISODES, _WINDOWS = 5, 31
_DIAGRAM_SECONDS, _DIAGRAM_POINTS = 300, 600
_DAY = 86_400


class Riders(NamedTuple):
    """Those of one controller's episodes, pooled."""

    floor: NDArray[np.intp]
    """Of their origin, counted from the bottom."""
    time: Floats
    wait: Floats
    journey: Floats


class Paths(NamedTuple):
    """Where one controller's cars were."""

    time: Floats
    level: Floats
    """A row for each time and a column for each car, in floors."""
    loaded: NDArray[np.bool_]


class Details(NamedTuple):
    episodes: int
    building: Building
    """That of the first episode."""
    is_one_building: bool
    riders: dict[str, Riders]
    paths: dict[str, Paths]


def featured(result: Evaluation) -> list[str]:
    """The baseline and the user's own, then the best of the rest, while lines stay distinct."""
    ranking = result.ranking()
    own = [name for name in ranking if not result.controllers[name].is_builtin]
    wanted = list(dict.fromkeys([result.baseline, *own]))
    count = min(max(len(wanted), _USUAL_CONTROLLERS), MOST_CONTROLLERS)
    return sorted(list(dict.fromkeys(wanted + ranking))[:count], key=ranking.index)


def chapters(result: Evaluation) -> dict[str, list[Episode]]:
    """The episodes to play again for each scenario. One building's windows go together."""
    found: dict[object, list[Episode]] = {}
    for episode in result.episodes:
        key = repr(episode.begin()[0].config) if result.is_replay else episode.label
        found.setdefault(key, []).append(episode)
    kept = (episodes[: _WINDOWS if result.is_replay else _EPISODES] for episodes in found.values())
    return {" to ".join(dict.fromkeys([one[0].label, one[-1].label])): one for one in kept}


def details(episodes: list[Episode], controllers: dict[str, Controller]) -> Details:
    scenarios = [episode.begin()[0] for episode in episodes]
    buildings = [scene_of(scenario.empty_simulation()).building for scenario in scenarios]
    rate = scenarios[0].ticks_per_second
    length = min(round(_DIAGRAM_SECONDS * rate), scenarios[0].cap_ticks)
    first = busiest_tick(episodes[0], length)
    ticks = range(first, first + max(length, 1), max(length // _DIAGRAM_POINTS, 1))
    return Details(
        len(episodes),
        buildings[0],
        len({building.labels for building in buildings}) == 1,
        {name: _pooled(one, episodes) for name, one in controllers.items()},
        {name: _paths(one, episodes[0], ticks) for name, one in controllers.items()},
    )


def _pooled(controller: Controller, episodes: list[Episode]) -> Riders:
    parts = []
    for episode in episodes:
        scenario, sim = episode.play(controller)
        trips, slots = journeys(sim, scenario.cap_ticks), stop_slots(sim)
        floors = np.zeros(len(sim.state.stops), np.intp)
        floors[slots] = range(len(slots))
        time = trips.start + clock_start(scenario) % _DAY
        parts.append(Riders(floors[trips.origin], time, trips.wait, trips.journey))
    return Riders(*map(np.concatenate, zip(*parts, strict=True)))


def _paths(controller: Controller, episode: Episode, ticks: range) -> Paths:
    def look(sim: Simulation) -> tuple[Floats, NDArray[np.bool_]]:
        cars = sim.state.array("cars")[: len(fleet)]
        return levels(sim, cars["position"]), cars["riders"]["count"] > 0

    scenario, _ = episode.begin()
    fleet = [car for line in scenario.config.all_lines for car in line.elevators]
    level, loaded = map(np.array, zip(*watch(controller, episode, ticks, look), strict=True))
    time = np.array(ticks) / scenario.ticks_per_second + clock_start(scenario) % _DAY
    return Paths(time, level, loaded)
