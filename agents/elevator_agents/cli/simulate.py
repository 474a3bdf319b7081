"""`elevator-env simulate`."""

from pathlib import Path
from typing import Annotated

import typer

from elevator_agents.cli.options import (
    STRATEGY_HELP,
    Dates,
    Json,
    Part,
    Passengers,
    ScenarioArgument,
    Window,
    keep_inputs,
    load,
    print_json,
)


def simulate(
    scenario: ScenarioArgument,
    strategy: Annotated[
        str, typer.Option("--strategy", "-s", "--policy", "-p", metavar="NAME", help=STRATEGY_HELP)
    ] = "etd",
    episodes: Annotated[
        int, typer.Option("--episodes", "-n", min=1, help="Pool this many, if traffic is random.")
    ] = 1,
    seed: Annotated[int, typer.Option(min=0, help="Other seeds bring other riders.")] = 0,
    passengers: Passengers = None,
    window: Window = None,
    part: Part = None,
    dates: Dates = None,
    riders: Annotated[
        Path | None,
        typer.Option(metavar="FILE", dir_okay=False, help="Write each rider's times as CSV."),
    ] = None,
    events: Annotated[
        Path | None,
        typer.Option(metavar="FILE", dir_okay=False, help="Write every event as JSON Lines."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Run a building, and print its waiting, transit and journey times.

    Example: elevator-env simulate office-lunch --strategy look --riders times.csv
    """
    from elevator_agents import study
    from elevator_agents.terminal import show

    keep_inputs([scenario, passengers], riders, events)
    source = load(scenario, passengers, window, dates, part)
    result = study.simulate(
        source, strategy, episodes, seed=seed, riders=riders, events=events, progress=True
    )
    if as_json:
        print_json(result.as_json())
    else:
        show(*study.overview(result))
