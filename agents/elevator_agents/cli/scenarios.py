"""`elevator-env scenarios`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from elevator_agents.cli.options import Dates, Json, Part, Passengers, Window, load, print_json

if TYPE_CHECKING:
    from elevator_env import Scenario


def scenarios(
    name: Annotated[
        str | None,
        typer.Argument(metavar="NAME", help="A built-in scenario to print, or a file to check."),
    ] = None,
    passengers: Passengers = None,
    window: Window = None,
    part: Part = None,
    dates: Dates = None,
    as_json: Json = False,
) -> None:
    """List the built-in scenarios, print one, or check your own.

    To start a building of your own: elevator-env scenarios office-lunch > mine.toml
    """
    import tomllib

    from elevator_agents.terminal import new_table, plain, show
    from elevator_env.scenarios import scenario_names, scenario_text

    found = load(name or scenario_names(), passengers, window, dates, part).scenarios
    if not found:
        raise typer.BadParameter(f"{name} draws another building for each episode")
    if name and len(found) == 1 and not passengers and "." not in name and not part:
        text = scenario_text(found[0].name)
        print_json(tomllib.loads(text)) if as_json else print(text, end="")
        return
    rows = [_facts(scenario) for scenario in found]
    if as_json:
        print_json(rows)
        return
    table = new_table("", *(column.capitalize() for column in rows[0]))
    for row in rows:
        table.add_row(*(plain(v if isinstance(v, str) else f"{v:,}") for v in row.values()))
    show(table)


def _facts(scenario: "Scenario") -> dict[str, Any]:
    from elevator_env.scenarios import PoissonTraffic

    config, traffic = scenario.config, scenario.traffic
    if isinstance(traffic, PoissonTraffic):
        riders = round(traffic.expected_riders(scenario.seconds))
    else:
        riders = len(traffic.trips()[0])
    return {
        "name": scenario.name,
        "floors": len(config.stops),
        "cars": sum(len(line.elevators) for line in config.all_lines),
        "banks": len(config.all_groups),
        "minutes": round(scenario.seconds / 60),
        "riders": riders,
        "control": scenario.control,
    }
