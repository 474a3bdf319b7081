"""A study as people read it."""

from collections.abc import Sequence

from rich.console import RenderableType
from rich.table import Table

from elevator_agents.study.results import Figures, Study
from elevator_agents.terminal import new_table, plain
from elevator_env.rendering.scene import clock_time

_ROWS = {
    "wait_to_doors": ("Waiting time", "the doors begin to open"),
    "transit": ("Transit time", "they do at the destination"),
    "time_to_destination": ("Time to destination", "the same"),
    "wait_to_boarding": ("Wait until boarding", "the rider gets in"),
    "journey": ("Journey time", "the rider gets out"),
}
_BRIEF = "Mean\nwait", "Longest\nwait", "Waits\nover 60 s", "Mean\ntransit", "Time to\ndestination"
_MOST_EPISODES = 62


def overview(study: Study) -> list[RenderableType]:
    """Each five minutes, each episode if there are several, and last the whole."""
    figures, count = study.figures(), len(study.episodes)
    parts: list[RenderableType] = [_periods(study), ""] if figures["riders"] else []
    if 1 < count <= _MOST_EPISODES:
        parts += [_episodes(study), ""]
    names = list(dict.fromkeys(one["scenario"] for one in study.episodes))
    title = names[0] if len(names) == 1 else f"{len(names):,} scenarios"
    title += f" under {study.controller}" + f", {count:,} episodes" * (count > len(names))
    return [*parts, _whole(title, figures), "", *map(plain, _notes(figures))]


def _seconds(value: float | None) -> str:
    return "-" if value is None else f"{value:,.1f}"


def _share(value: float | None) -> str:
    return "-" if value is None else f"{value:.1%}"


def _brief(figures: Figures) -> Sequence[str]:
    wait = figures["wait_to_doors"]
    return (
        _seconds(wait["mean"]),
        _seconds(wait["max"]),
        _share(wait["share_over_60_s"]),
        _seconds(figures["transit"]["mean"]),
        _seconds(figures["time_to_destination"]["mean"]),
    )


def _periods(study: Study) -> Table:
    title = "Each five minutes" + ", all episodes together" * (len(study.episodes) > 1)
    table = new_table(title, "From", "Arrivals", "Deliveries", *_BRIEF)
    for period in study.periods():
        counts = f"{period['riders']:,}", f"{period['deliveries']:,}"
        table.add_row(clock_time(period["start"]).removesuffix(":00"), *counts, *_brief(period))
    return table


def _episodes(study: Study) -> Table:
    table = new_table("Each episode", "Scenario", "Riders", "Delivered", *_BRIEF)
    for number, episode in enumerate(study.episodes):
        figures = study.figures(number)
        counts = f"{figures['riders']:,}", f"{figures['delivered']:,}"
        table.add_row(plain(episode["scenario"]), *counts, *_brief(figures))
    return table


def _whole(title: str, figures: Figures) -> Table:
    table = new_table(title, "Seconds", "Mean", "p95", "Longest", "Over 60 s")
    table.add_column("Ends when")
    for name, (heading, end) in _ROWS.items():
        spread = figures[name]
        times = (_seconds(spread[statistic]) for statistic in ("mean", "p95", "max"))
        long = _share(spread["share_over_60_s"]) if "share_over_60_s" in spread else ""
        table.add_row(heading, *times, long, plain(end, "dim"))
    return table


def _notes(figures: Figures) -> list[str]:
    riders, delivered, gave_up, unfinished = (
        figures[name] for name in ("riders", "delivered", "gave_up", "unfinished")
    )
    notes = [f"Delivered: {delivered:,} of {riders:,}."]
    if gave_up:
        notes.append(f"Gave up: {gave_up:,}. Their waits count until they left.")
    if unfinished:
        notes.append(
            f"Still waiting or riding when time ran out: {unfinished:,}. The cars did not cope,"
            " and the true times are longer."
        )
    if delivered < riders:
        notes.append("Transit, destination and journey times cover only those delivered.")
    if riders:
        notes.append("In the other tables, a wait ends when the doors begin to open.")
    return notes
