"""`elevator-env render`."""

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
    load,
    print_json,
)


def render(
    scenario: ScenarioArgument,
    strategy: Annotated[
        list[str] | None,
        typer.Option(
            "--strategy",
            "-s",
            "--policy",
            "-p",
            metavar="NAME",
            help=f"{STRATEGY_HELP} Give two to four, or one to see it beside etd.",
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            "--out", "-o", metavar="FILE", dir_okay=False, help="By default SCENARIO.gif, if new."
        ),
    ] = None,
    start: Annotated[
        float | None,
        typer.Option(help="Seconds into the episode; by default where most riders arrive."),
    ] = None,
    seconds: Annotated[float, typer.Option(help="How much simulated time to show.")] = 180.0,
    speed: Annotated[float, typer.Option(help="Simulated seconds per second.")] = 8.0,
    seed: Annotated[int, typer.Option(min=0, help="Other seeds bring other riders.")] = 0,
    passengers: Passengers = None,
    window: Window = None,
    part: Part = None,
    dates: Dates = None,
    as_json: Json = False,
) -> None:
    """Write a GIF of controllers side by side on the same riders.

    By default they are etd and the pretrained policy.

    Example: elevator-env render office-lunch -s look -s runs/office -o lunch.gif
    """
    from elevator_agents import animation
    from elevator_agents.terminal import printable

    found = load(scenario, passengers, window, dates, part).scenarios
    if len(found) > 1:
        reason = f"it has {len(found):,} parts, the first being {found[0].name}; pick one"
        raise typer.BadParameter(f"{reason}, as in --part 1", param_hint="SCENARIO")
    if strategy and len(strategy) == 1 and strategy != ["etd"]:
        strategy = ["etd", *strategy]
    film = animation.render(
        found[0],
        out or _unused_name(Path(scenario).stem),
        strategy or None,
        start=start,
        seconds=seconds,
        speed=speed,
        seed=seed,
        progress=True,
    )
    if as_json:
        print_json(film._asdict())
    else:
        shown = f"{' | '.join(film.controllers)}, {film.seconds:g} s from {film.start:g} s"
        print(printable(f"{film.path}: {shown}, at {film.speed:.3g}x, {film.bytes / 1e3:,.0f} kB"))


def _unused_name(stem: str) -> Path:
    """A file that the user did not name is never overwritten."""
    path, number = Path(f"{stem}.gif"), 1
    while path.exists():
        number += 1
        path = Path(f"{stem}-{number}.gif")
    return path
