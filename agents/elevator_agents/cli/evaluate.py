"""`elevator-env evaluate`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from elevator_agents.cli.options import (
    STRATEGY_HELP,
    Dates,
    Json,
    Part,
    Passengers,
    ScenariosArgument,
    Window,
    keep_inputs,
    load,
    print_json,
)


def evaluate(
    scenario: ScenariosArgument,
    policy: Annotated[
        list[str] | None,
        typer.Option("--policy", "-p", metavar="FOLDER", help="What `train` wrote. Repeatable."),
    ] = None,
    strategy: Annotated[
        list[str] | None,
        typer.Option("--strategy", "-s", metavar="NAME", help=f"{STRATEGY_HELP} Repeatable."),
    ] = None,
    episodes: Annotated[
        int, typer.Option("--episodes", "-n", min=1, help="Of each scenario with random traffic.")
    ] = 20,
    seed: Annotated[int, typer.Option(min=0, help="Start this far into the evaluation seeds.")] = 0,
    baseline: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Compare with this one, not with the best built-in."),
    ] = None,
    control: Annotated[
        Literal["collective", "free"] | None, typer.Option(help="Replace the scenario's rules.")
    ] = None,
    passengers: Passengers = None,
    window: Window = None,
    part: Part = None,
    dates: Dates = None,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", dir_okay=False, help="Write a row per episode.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", dir_okay=False, help="Write an HTML report.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Compare policies and strategies on the same riders.

    Yours are compared with every quick built-in strategy and the pretrained policy, unless
    --strategy names some of those.

    Example: elevator-env evaluate office --policy runs/office
    """
    from elevator_agents import evaluation
    from elevator_agents.controllers import default_controllers, is_known_name
    from elevator_agents.terminal import show

    keep_inputs([*scenario, passengers], csv, report)
    source = load(scenario, passengers, window, dates, part)
    scenarios = list(source.scenarios)
    if control and not scenarios:
        raise typer.BadParameter("random buildings keep their own rules", param_hint="--control")
    if control:
        scenarios = [one.replace(control=control) for one in scenarios]
    policies = [
        one if is_known_name(one) and not Path(one).exists() else Path(one) for one in policy or ()
    ]
    controllers: list[Any] = [*policies, *(strategy or ())]
    named = {str(one).lower().replace("-", "_") for one in controllers if isinstance(one, str)}
    if not any(map(is_known_name, strategy or ())):
        controllers += [one for one in default_controllers(scenarios) if one.name not in named]
    result = evaluation.evaluate(
        scenarios or source, controllers, episodes, seed=seed, baseline=baseline, progress=True
    )
    if as_json:
        print_json(result.as_json())
    else:
        show(*evaluation.comparison(result))
    if csv:
        result.write_csv(csv)
    if report:
        from elevator_agents.report import write_report

        write_report(result, report, progress=True)
