"""The report's charts, each as an SVG element."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from io import StringIO
from math import ceil
from typing import ParamSpec

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MultipleLocator, PercentFormatter
from numpy.typing import NDArray

from elevator_agents.evaluation import Evaluation
from elevator_agents.report.details import Details, Floats, Paths
from elevator_agents.terminal import printable
from elevator_env.rendering.scene import clock_time

P = ParamSpec("P")
Colours = Mapping[str, str]

PALETTE = "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9"
"""Okabe and Ito's, which colour-blind readers can tell apart."""
_CAR_COLOURS = matplotlib.color_sequences["Dark2"]
_GREY = "#64748b"
_WIDTH = 10.0
_PERIOD = 300
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "elevator-env",
    "text.parse_math": False,
    "font.size": 9.5,
    "lines.linewidth": 1.3,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#94a3b8",
    "axes.grid": True,
    "axes.titlelocation": "left",
    "axes.titlesize": 10.5,
    "axes.titleweight": "bold",
    "grid.color": "#e8ecf2",
    "figure.constrained_layout.use": True,
}


def _chart(draw: Callable[P, Figure]) -> Callable[P, str]:
    @wraps(draw)
    def as_svg(*args: P.args, **keywords: P.kwargs) -> str:
        with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
            # The browser sets the text, in fonts of its own.
            warnings.filterwarnings("ignore", "Glyph .* missing")
            unsigned = dict.fromkeys(["Creator", "Date", "Format", "Type"])
            draw(*args, **keywords).savefig(file := StringIO(), format="svg", metadata=unsigned)
        return "<svg" + file.getvalue().partition("<svg")[2]

    return as_svg


def _short(name: str) -> str:
    return printable(name if len(name) <= 32 else f"{name[:31]}…")


def _label_floors(axes: Axes, labels: Sequence[str], most: int) -> None:
    every = ceil(len(labels) / most)
    axes.set_yticks(range(0, len(labels), every), map(_short, labels[::every]))
    axes.set_ylim(-0.6, len(labels) - 0.4)


def _label_times(axes: Axes, span: float, most: int) -> None:
    steps = (minutes * 60 for minutes in (1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720))
    step = next((step for step in steps if span <= most * step), ceil(span / most / 86400) * 86400)
    axes.xaxis.set_major_locator(MultipleLocator(step))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda t, _: clock_time(t).removesuffix(":00")))
    axes.set_xlabel("hours:minutes")


@_chart
def intervals(result: Evaluation, colours: Colours) -> Figure:
    """Differences from the baseline; a lone controller's own means."""
    names, compared = result.ranking(), len(result.controllers) > 1
    figure = Figure((_WIDTH, 1.0 + 0.28 * len(names)))
    panels = figure.subplots(1, 2, sharey=True)
    metrics = {"journey_time": "Journey time", "wait_time": "Wait"}
    for axes, (metric, title) in zip(panels, metrics.items(), strict=True):
        for row, name in enumerate(names):
            mean, margin = (result.difference if compared else result.mean)(name, metric)
            axes.errorbar(mean, row, xerr=margin, fmt="o", capsize=3, c=colours.get(name, _GREY))
        axes.axvline(0, color=_GREY, linewidth=0.8, zorder=1.8)
        against = f" more than {_short(result.baseline)}" * compared
        axes.set(title=title, xlabel=f"seconds per rider{against}")
    panels[0].set_yticks(range(len(names)), map(_short, names))
    panels[0].set_ylim(len(names) - 0.5, -0.5)
    return figure


@_chart
def distributions(details: Details, colours: Colours) -> Figure:
    figure, shares = Figure((_WIDTH, 3.2)), np.linspace(0, 1, 501)
    panels = figure.subplots(1, 2, sharey=True)
    for axes, field in zip(panels, ("wait", "journey"), strict=True):
        ends = [1.0]
        for name, riders in details.riders.items():
            times = np.quantile(getattr(riders, field), shares)
            axes.plot(times, shares, color=colours[name])
            ends.append(times[-6])
        axes.set(title=f"Riders whose {field} is at most", xlabel="seconds")
        axes.set(xlim=(0, 1.05 * max(ends)), ylim=(0, 1.01))
    panels[0].yaxis.set_major_formatter(PercentFormatter(1))
    return figure


def _means(bins: NDArray[np.intp], values: Floats) -> Floats:
    """NaN for an empty bin, which leaves a gap in its line."""
    counts = np.bincount(bins)
    return np.where(counts, np.bincount(bins, values) / np.maximum(counts, 1), np.nan)


@_chart
def waits(details: Details, colours: Colours) -> Figure:
    """By floor, and by five minutes above the arrivals in them."""
    anyone = next(iter(details.riders.values()))
    labels: Sequence[str] = details.building.labels
    if not details.is_one_building:
        labels = [str(floor) for floor in range(anyone.floor.max() + 1)]
    figure = Figure((_WIDTH, min(max(0.16 * len(labels), 3.8), 6.5)))
    panels = figure.subplot_mosaic("FW;FA", width_ratios=(2, 3), height_ratios=(3, 1))
    by_floor, by_time, arrivals = (panels[key] for key in "FWA")
    first = int(anyone.time.min() // _PERIOD)
    periods = (anyone.time // _PERIOD).astype(np.intp) - first
    edges = (first + np.arange(periods.max() + 2)) * _PERIOD
    for name, riders in details.riders.items():
        means = _means(riders.floor, riders.wait)
        by_floor.plot(means, range(len(means)), ".-", color=colours[name])
        by_time.plot(
            edges[:-1] + _PERIOD / 2, _means(periods, riders.wait), ".-", color=colours[name]
        )
    arrivals.stairs(np.bincount(periods), edges, fill=True, color="#cbd5e1")
    by_floor.set(title="Mean wait by floor of arrival", xlabel="seconds", xlim=(0, None))
    by_time.set(title="Mean wait by five minutes of arrival", ylabel="seconds", ylim=(0, None))
    arrivals.set(ylabel="arrivals", axisbelow=True, xlim=edges[[0, -1]])
    by_time.sharex(arrivals)
    by_time.tick_params(labelbottom=False)
    _label_floors(by_floor, labels, 34)
    _label_times(arrivals, edges[-1] - edges[0], 8)
    return figure


@_chart
def space_time(details: Details) -> Figure:
    labels, count = details.building.labels, len(details.paths)
    figure = Figure((_WIDTH, 0.4 + count * min(max(0.11 * len(labels), 1.9), 4.0)))
    panels = figure.subplots(count, sharex=True, squeeze=False)[:, 0]
    for axes, (name, paths) in zip(panels, details.paths.items(), strict=True):
        _draw_paths(axes, paths)
        axes.set_title(_short(name))
        axes.margins(x=0)
        _label_floors(axes, labels, 12 if len(labels) < 24 else 16)
    _label_times(panels[-1], np.ptp(paths.time), 12)
    return figure


def _draw_paths(axes: Axes, paths: Paths) -> None:
    for car, (level, loaded) in enumerate(zip(paths.level.T, paths.loaded.T, strict=True)):
        colour = _CAR_COLOURS[car % len(_CAR_COLOURS)]
        axes.plot(paths.time, level, color=colour, linewidth=0.6, alpha=0.7)
        axes.plot(paths.time, np.where(loaded, level, np.nan), color=colour, linewidth=1.7)
