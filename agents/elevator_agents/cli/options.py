"""The arguments and options that commands share."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

if TYPE_CHECKING:
    from elevator_env.scenarios import ScenarioSource

_SCENARIO = (
    "A built-in name (see `scenarios`), a scenario file (TOML, JSON or RON) or a passenger list"
    " (CSV)."
)
STRATEGY_HELP = (
    "A built-in strategy such as etd, pretrained, a policy's folder, your own as module:Class, or"
    " one for each bank as low=etd,high=look."
)

ScenarioArgument = Annotated[str, typer.Argument(metavar="SCENARIO", help=_SCENARIO)]
ScenariosArgument = Annotated[
    list[str],
    typer.Argument(
        metavar="SCENARIO",
        help=f"{_SCENARIO} small, office and tower mean their four patterns, and random-test"
        " means held-out random buildings.",
    ),
]
Passengers = Annotated[
    Path | None,
    typer.Option(metavar="CSV", help="A passenger list to use as the building's traffic."),
]
Window = Annotated[
    str | None,
    typer.Option(
        metavar="LENGTH",
        help="Cut a passenger list into episodes: day (the default), all, or a length like 2h.",
    ),
]
Part = Annotated[
    str | None,
    typer.Option(
        metavar="RANGE",
        help="Use only these days or windows, counted from 1: 3, 1..5 to train or 6.. to test.",
    ),
]
Dates = Annotated[
    Literal["day-first", "month-first"] | None,
    typer.Option(help="How to read a date such as 03/04/2024, if the list leaves it open."),
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def load(
    scenario: str | list[str],
    passengers: Path | None = None,
    window: str | None = None,
    dates: Literal["day-first", "month-first"] | None = None,
    part: str | None = None,
) -> "ScenarioSource":
    """The scenarios that the shared options describe."""
    from elevator_env import load_scenarios

    return load_scenarios(scenario, passengers=passengers, window=window, dates=dates, part=part)


def keep_inputs(inputs: Iterable[str | Path | None], *outputs: Path | None) -> None:
    """Refuse to write over a file that the command reads."""
    read = [file for file in inputs if file and Path(file).exists()]
    for file in outputs:
        if file and file.exists() and any(map(file.samefile, read)):
            raise typer.BadParameter(f"{file} is an input, and would be overwritten")


def print_json(data: Any) -> None:
    print(json.dumps(data, indent=1, allow_nan=False))
