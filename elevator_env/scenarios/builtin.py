"""The built-in scenarios. Each is a scenario file, put together from the pieces in `data/`."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from elevator_env.scenarios.errors import unknown
from elevator_env.scenarios.files import from_tables
from elevator_env.scenarios.scenario import Scenario
from elevator_env.scenarios.schema import VERSION
from elevator_env.scenarios.traffic import PATTERNS

RIDERS_PER_HOUR = {"small": 250, "office": 900, "tower": 1500}
"""The buildings that come in every pattern."""


class _Recipe(NamedTuple):
    pieces: list[str]
    ending: str = ""


def _steady(pattern: str, per_hour: int) -> str:
    return f'[traffic]\npattern = "{pattern}"\nper_hour = {per_hour}\nweight = [50, 100]\n'


def _going_up(per_minute: int) -> str:
    return (
        "[[traffic.schedule]]\nstart = 0\nseconds = 3600\n"
        f"mix = {{ incoming = 1 }}\nper_hour = {60 * per_minute}\n"
    )


_RECIPES = {
    **{
        f"{building}-{pattern}": _Recipe([building], _steady(pattern, per_hour))
        for building, per_hour in RIDERS_PER_HOUR.items()
        for pattern in PATTERNS
    },
    "office-day": _Recipe(["office", "day"]),
    "office-outage": _Recipe(["office", "outage"]),
    "sky-lobby": _Recipe(["sky-lobby"]),
    "crites-barto": _Recipe(["crites-barto"]),
    "crites-barto-up2": _Recipe(["crites-barto"], _going_up(2)),
    "crites-barto-up4": _Recipe(["crites-barto"], _going_up(4)),
}


def scenario_names() -> list[str]:
    """The names of the built-in scenarios."""
    return list(_RECIPES)


def scenario_text(name: str) -> str:
    """A built-in scenario as a TOML file to start from."""
    if name not in _RECIPES:
        raise unknown("scenario", name, _RECIPES)
    pieces, ending = _RECIPES[name]
    data = files(__package__) / "data"
    texts = [(data / f"{piece}.toml").read_text("utf-8") for piece in pieces]
    header = f'# Metres, seconds and kilograms.\nversion = {VERSION}\nname = "{name}"\n'
    return "\n".join(filter(None, [header, *texts, ending]))


@cache
def builtin_scenario(name: str) -> Scenario:
    return from_tables(tomllib.loads(scenario_text(name)))[0]
