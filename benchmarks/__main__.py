"""`python -m benchmarks`, from the repository's root: times everything that users call."""

import json
import sys
import time
from dataclasses import asdict
from enum import StrEnum
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.markdown import Markdown

from benchmarks.measuring import Timer
from benchmarks.tables import as_markdown, write_into

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
TITLES = {
    "core": "Against elevator-core",
    "engine": "The engine",
    "environments": "Environments",
    "peers": "Other elevator environments",
    "agents": "Policies, training and evaluation",
    "files": "Files and pictures",
    "scaling": "Scaling",
}
"""By module."""
Subject = StrEnum("Subject", list(TITLES))


def main(
    only: Annotated[list[Subject] | None, typer.Option(help="A subject; may be repeated.")] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Fewer repeats and sizes.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not tables.")] = False,
    write: Annotated[bool, typer.Option("--write", help="Update docs/performance.md.")] = False,
    peers: Annotated[
        list[Path] | None,
        typer.Option(exists=True, help="A Python with metagym or pyRDDLGym; may be repeated."),
    ] = None,
) -> None:
    """Time everything that users call, and compare the headline figures with their targets."""
    if write and (only or quick):
        raise typer.BadParameter("the page is written only from a full run", param_hint="--write")
    timer, subjects = Timer(quick, tuple(map(str, peers or [sys.executable]))), {}
    for name in only or TITLES:
        began = time.perf_counter()
        subjects[name] = list(import_module(f"benchmarks.{name}").figures(timer))
        print(f"{name}: {time.perf_counter() - began:.0f} s", file=sys.stderr)
    markdown = as_markdown({TITLES[name]: figures for name, figures in subjects.items()})
    if write:
        write_into(PAGE, markdown)
    if as_json:
        rows = [
            {"subject": name, **asdict(figure), "met": figure.met}
            for name, figures in subjects.items()
            for figure in figures
        ]
        print(json.dumps({"version": 1, "figures": rows}, indent=1))
    else:
        console = Console()
        console.print(Markdown(markdown)) if console.is_terminal else print(markdown)


if __name__ == "__main__":
    typer.run(main)
