"""The `elevator-env` command.

Each command is a thin call of a public function, which it imports only when it runs: that keeps
`--help` quick. Commands simply raise, and `main` turns the error into one line.
"""

import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from elevator_agents.cli.benchmark import benchmark
from elevator_agents.cli.errors import describe
from elevator_agents.cli.evaluate import evaluate
from elevator_agents.cli.render import render
from elevator_agents.cli.scenarios import scenarios
from elevator_agents.cli.simulate import simulate
from elevator_agents.cli.train import train

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for command in (train, evaluate, simulate, render, scenarios, benchmark):
    app.command()(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"elevator-env {version('elevator-env')}")
        raise typer.Exit


@app.callback(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
def _options(
    context: typer.Context,
    traceback: Annotated[
        bool, typer.Option("--traceback", help="Show where an error came from.")
    ] = False,
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    """Simulate elevators, train dispatchers and compare them.

    To begin: elevator-env evaluate office
    """
    context.obj["traceback"] = traceback


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    arguments = sys.argv[1:] if arguments is None else arguments
    flags = {"traceback": False}
    try:
        return app(arguments or ["--help"], "elevator-env", standalone_mode=False, obj=flags) or 0
    except Exception as error:
        if flags["traceback"]:
            raise
        print(f"error: {describe(error)}", file=sys.stderr)
        return error.exit_code if isinstance(error, typer.TyperException) else 1
