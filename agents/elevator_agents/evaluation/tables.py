"""An evaluation as people read it."""

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from elevator_agents.evaluation.estimates import Estimate
from elevator_agents.evaluation.results import METRICS, Evaluation
from elevator_agents.terminal import new_table, plain

_MOST_WINDOWS = 31


def comparison(result: Evaluation) -> list[RenderableType]:
    """A table for each scenario and one over all of them, then what they come to."""
    scenarios, trials = result.scenarios, len(result.values(result.baseline))
    parts: list[RenderableType] = []
    if len(scenarios) == 1:
        title = f"{scenarios[0]}, {_counted(trials, 'episode')}"
    elif result.is_replay:
        title = f"All riders of {trials} windows"
        if trials <= _MOST_WINDOWS:
            parts += [_by_window(result), ""]
    else:
        title = f"Mean over {len(scenarios)} scenarios, {_counted(len(result.episodes), 'episode')}"
        for scenario in scenarios:
            parts += [_table(result, scenario, scenario), ""]
    return [*parts, _table(result, None, title), "", *_notes(result, trials)]


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _table(result: Evaluation, scenario: str | None, title: str) -> Table:
    table = new_table(title, "Controller", "Sees", left=2)
    times = [metric for metric in METRICS if metric != "unserved"]
    anyone_unserved = any(result.values(c, "unserved", scenario).any() for c in result.controllers)
    compared = [*times, "unserved"] if anyone_unserved else times
    if len(result.controllers) == 1:
        compared = []
    for metric, heading in METRICS.items():
        table.add_column(heading.replace(" ", "\n"), justify="right", no_wrap=True)
        if metric in compared:
            table.add_column("Δ", justify="right", no_wrap=True)
    for place, name in enumerate(result.ranking(scenario)):
        cells = [plain(name), plain(result.controllers[name].observe)]
        for metric in METRICS:
            mean = result.mean(name, metric, scenario)
            cells.append(Text(_number(mean.mean) if compared else _with_margin(mean)))
            if metric in compared:
                difference = result.difference(name, metric, scenario)
                cells.append(Text() if name == result.baseline else _change(difference))
        table.add_row(*cells, style="bold" if place == 0 else None)
    return table


def _by_window(result: Evaluation) -> Table:
    names = result.ranking()
    shown = list(dict.fromkeys([*names[:3], result.baseline]))
    shown += [n for n in names if n not in shown and not result.controllers[n].is_builtin]
    table = new_table("Journey time in each window", "Window", "Riders", *shown)
    for window in result.scenarios:
        times = [result.values(name, scenario=window)[0] for name in shown]
        riders = result.values(shown[0], "riders", window)[0]
        cells = (Text(_number(time), "bold" if time == min(times) else "") for time in times)
        table.add_row(plain(window), f"{riders:,.0f}", *cells)
    return table


def _number(value: float, sign: str = "") -> str:
    """Only zero itself is shown as 0, so that one unserved rider is never rounded away."""
    if value == 0:
        return "0"
    if value < 0.05 and not sign:
        return "<0.1"
    return f"{value:{sign}.{0 if abs(value) >= 100 else 1}f}"


def _with_margin(estimate: Estimate, sign: str = "") -> str:
    mean, margin = estimate
    return _number(mean, sign) + (f" ±{margin:.{0 if margin >= 100 else 1}f}" if margin else "")


def _change(difference: Estimate) -> Text:
    colour = "green" if difference.mean < 0 else "red"
    return Text(_with_margin(difference, "+"), colour if difference.is_clear_of_zero else "dim")


def _notes(result: Evaluation, trials: int) -> list[Text]:
    baseline, ranking = result.baseline, result.ranking()
    lines = ["Times are in seconds; a journey runs from reaching the landing to leaving the car."]
    if len(ranking) > 1:
        interval = (
            ", ± its paired 95% interval" if trials > 1 else "; one episode gives no interval"
        )
        lines.append(f"Δ: the difference from {baseline} on the same riders{interval}.")
    lines.append("Sees: full is every queue and destination; buttons is lit calls and car loads.")
    notes = [plain(line, "dim") for line in lines]
    for name in ranking:
        if overrides := sum(row["overrides"] for row in result if row["controller"] == name):
            notes.append(
                plain(f"{name} left {_counted(overrides, 'call')} to its fallback.", "dim")
            )
    own = [name for name in ranking if not result.controllers[name].is_builtin]
    verdicts = [plain(_verdict(result, name), "bold") for name in own if name != baseline]
    return [*notes, *([Text()] if verdicts else []), *verdicts]


def _verdict(result: Evaluation, name: str) -> str:
    change, theirs = result.difference(name), result.mean(result.baseline).mean
    if change.mean == 0 or (change.margin is not None and not change.is_clear_of_zero):
        return f"{name}: no clear difference in journey time from {result.baseline}."
    size = f"{abs(change.mean) / theirs:.1%} {'shorter' if change.mean < 0 else 'longer'}"
    return f"{name}: journeys are {size} than with {result.baseline}."
