"""`elevator-env train`."""

import json
import shlex
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from elevator_agents.cli.options import Dates, Json, Part, Passengers, Window, print_json

_SCENARIOS = (
    "Built-in names (small, office and tower mean their four patterns), scenario files, passenger"
    " lists, or random for the training split of the random buildings."
)


def _option(help: str, metavar: str | None = None, *names: str) -> Any:
    return typer.Option(*names, help=help, metavar=metavar)


def train(
    scenarios: Annotated[
        list[str] | None, typer.Argument(metavar="SCENARIO...", help=_SCENARIOS)
    ] = None,
    out: Annotated[
        Path | None, _option("An empty or new folder; by default one under runs/.", "FOLDER")
    ] = None,
    steps: Annotated[int | None, _option("The budget in steps; by default a few million.")] = None,
    minutes: Annotated[float | None, _option("The budget in minutes of training.")] = None,
    seed: Annotated[int | None, _option("With --steps, the same seed gives the same run.")] = None,
    method: Annotated[
        Literal["ppo", "rollouts"] | None,
        _option("ppo (the default), or rollouts, which learns where route_etd can be bettered."),
    ] = None,
    view: Annotated[
        Literal["decision", "dispatch"] | None,
        _option("decision (the default) asks one car at a time; dispatch is the per-tick view."),
    ] = None,
    ticks_per_step: Annotated[
        int | None, _option("For the per-tick view; by default one second's worth.")
    ] = None,
    observe: Annotated[
        Literal["full", "buttons"] | None, _option("What the policy sees; by default everything.")
    ] = None,
    control: Annotated[
        Literal["collective", "free"] | None, _option("The rules; by default the scenarios' own.")
    ] = None,
    device: Annotated[str | None, _option("A torch device, such as cuda; by default cpu.")] = None,
    setting: Annotated[
        list[str] | None,
        _option(
            "Any other field of TrainSettings, as JSON: hidden=[64,32].", "NAME=VALUE", "--set"
        ),
    ] = None,
    resume: Annotated[
        Path | None, _option("Continue an interrupted run, with its own settings.", "FOLDER")
    ] = None,
    passengers: Passengers = None,
    window: Window = None,
    part: Part = None,
    dates: Dates = None,
    as_json: Json = False,
) -> None:
    """Train a dispatcher, and keep the best policy found."""
    named: dict[str, Any] = {"steps": steps, "minutes": minutes, "seed": seed, "view": view}
    named |= {"method": method, "observe": observe}
    named |= {"ticks_per_step": ticks_per_step, "control": control, "device": device}
    settings = _given(named) | dict(map(_parsed, setting or ()))
    reading = _given({"passengers": passengers, "window": window, "part": part, "dates": dates})
    if resume and (settings or reading or out):
        raise typer.BadParameter(
            "a run keeps the settings that it began with", param_hint="--resume"
        )
    if not (resume or scenarios):
        raise typer.BadParameter("name a scenario, such as office", param_hint="SCENARIO")

    from elevator_agents import training
    from elevator_agents.policy import Policy

    try:
        if resume:
            folder = training.resume(resume, scenarios or None)
        else:
            folder = training.train(scenarios or [], out, reading=reading, **settings)
    except KeyboardInterrupt:
        print("Stopped. To go on: elevator-env train --resume FOLDER", file=sys.stderr)
        raise
    if as_json:
        print_json({"policy": str(folder), **Policy.load(folder).description.training})
    else:
        again = ["elevator-env", "evaluate", *(scenarios or ["SCENARIO"]), "--policy", str(folder)]
        print(f"The policy is in {folder}. To compare it: {shlex.join(again)}")


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _parsed(setting: str) -> tuple[str, Any]:
    name, _, value = setting.partition("=")
    try:
        return name.replace("-", "_"), json.loads(value)
    except ValueError:
        reason = f"expected NAME=VALUE with the value in JSON (got {setting!r})"
        raise typer.BadParameter(reason, param_hint="--set") from None
