"""`elevator-env benchmark`."""

from pathlib import Path
from typing import Annotated

import typer

from elevator_agents.cli.options import Json, print_json


def benchmark(
    scenario: Annotated[
        list[str] | None,
        typer.Argument(metavar="SCENARIO", help="Built-in scenarios; by default all."),
    ] = None,
    algorithm: Annotated[
        list[str] | None,
        typer.Option(
            "--algorithm",
            "-a",
            metavar="NAME",
            help="To train: train (this package's), ppo, a2c or dqn. To score as they are: a"
            " built-in strategy, pretrained, a policy's folder or module:Class. `defaults`, the"
            " default, is the quick built-ins and the pretrained policy. Repeatable.",
        ),
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, help="Training runs on each scenario.")] = 3,
    steps: Annotated[
        int | None,
        typer.Option(min=1, help="The budget of each run; without either budget, 100,000."),
    ] = None,
    minutes: Annotated[float | None, typer.Option(help="A budget in time.")] = None,
    rows: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Your own algorithms' results, as CSV or JSON."),
    ] = None,
    out: Annotated[
        Path, typer.Option("--out", "-o", metavar="FOLDER", file_okay=False, help="For results.")
    ] = Path("runs/benchmark"),
    workers: Annotated[
        int | None, typer.Option(min=1, help="Training processes; by default one for each core.")
    ] = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run the jobs on this Dask scheduler.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Train and score algorithms on the suite's fixed protocol.

    Run it again and it skips the jobs that are finished.

    Example: elevator-env benchmark office -a defaults -a ppo --minutes 2
    """
    from elevator_agents import suite
    from elevator_agents.terminal import plain, show

    results = suite.benchmark(
        scenario,
        algorithm or None,
        seeds,
        out=out,
        steps=steps,
        minutes=minutes,
        rows=rows or (),
        workers=workers,
        cluster=cluster,
        progress=True,
    )
    if as_json:
        print_json(results.as_json())
    else:
        show(*results.tables(), plain(f"Every run is in {out / 'results.csv'} and .json.", "dim"))
