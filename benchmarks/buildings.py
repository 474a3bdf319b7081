"""The buildings that everything is timed on."""

from functools import cache
from pathlib import Path

from elevator_engine import Simulation
from elevator_env import Scenario, load_scenario

BUILDINGS = ("small", "office", "tower", "tower × 10")
TENFOLD_FILE = Path(__file__).with_name("tenfold_tower.toml")


@cache
def lunch(building: str) -> Scenario:
    return load_scenario(TENFOLD_FILE if building == BUILDINGS[-1] else f"{building}-lunch")


def timed_ticks(building: str) -> int:
    """Ten minutes, or two of the largest building."""
    return 1200 if building == BUILDINGS[-1] else 6000


@cache
def _busy(building: str) -> Simulation:
    sim = lunch(building).simulation("etd", seed=0)
    sim.run(timed_ticks(building))
    sim.drain_events()
    return sim


def busy(building: str) -> Simulation:
    """A simulation with its traffic under way."""
    return _busy(building).clone()
