"""Puts the report together. Users' text passes through `_text` or Matplotlib's own escaping."""

from collections.abc import Iterator
from html import escape
from importlib.metadata import version
from importlib.resources import files
from os import PathLike
from string import Template

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from elevator_agents.evaluation import Evaluation, comparison
from elevator_agents.files import writing
from elevator_agents.report import charts
from elevator_agents.report.details import Details, chapters, details, featured
from elevator_agents.terminal import printable, progress_bar

MOST_CHAPTERS = 24


def write_report(result: Evaluation, path: str | PathLike[str], progress: bool = False) -> None:
    """Write the comparison and charts of each scenario, with no script and no outside file."""
    colours = dict(zip(featured(result), charts.PALETTE, strict=False))
    controllers = {name: result.controllers[name] for name in colours}
    wanted = chapters(result)
    shown = list(wanted)[:MOST_CHAPTERS]
    body = [_contents(shown, len(wanted)), *_comparison(result, colours)]
    with progress_bar("Drawing the report", len(shown), progress) as advance:
        for number, name in enumerate(shown):
            body.append(f'<h2 id="scenario-{number}">{_text(name)}</h2>')
            body += _chapter(details(wanted[name], controllers), colours)
            advance(1)
    subject = shown[0] if len(shown) == 1 else f"{len(result.scenarios):,} scenarios"
    page = Template((files(__package__) / "page.html").read_text("utf-8")).substitute(
        title=_text(f"Controllers on {subject}"),
        body="\n".join(body),
        version=version("elevator-env"),
    )
    with writing(path) as file:
        file.write(page)


def _text(value: object) -> str:
    return escape(printable(value))


def _contents(shown: list[str], total: int) -> str:
    links = [f'<a href="#scenario-{n}">{_text(name)}</a>' for n, name in enumerate(shown)]
    more = f"(charts for the first {len(shown)} of {total:,})" * (total > len(shown))
    return f"<nav>{' '.join(links)} {more}</nav>" if total > 1 else ""


def _figure(svg: str, caption: str, key: str = "") -> str:
    return f"<figure>{key}{svg}<figcaption>{caption}</figcaption></figure>"


def _comparison(result: Evaluation, colours: charts.Colours) -> Iterator[str]:
    yield "<h2>Comparison</h2>"
    caption = "Means with 95% intervals, where there are several episodes. Further left is better."
    yield _figure(charts.intervals(result, colours), caption)
    yield from map(_element, comparison(result))


def _element(part: RenderableType) -> str:
    """One of the terminal's tables or lines, so that both always say the same."""
    if not isinstance(part, Table):
        return _cell("p", part) if part else ""
    heads = [_cell("th", column.header, column.justify) for column in part.columns]
    columns = ([_cell("td", cell, one.justify) for cell in one.cells] for one in part.columns)
    rows = [
        f'<tr class="{row.style or ""}">{"".join(cells)}</tr>'
        for row, cells in zip(part.rows, zip(*columns, strict=True), strict=True)
    ]
    return (
        f'<div class="table"><table><caption>{_text(part.title or "")}</caption>'
        f"<tr>{''.join(heads)}</tr>{''.join(rows)}</table></div>"
    )


def _cell(tag: str, content: object, side: str = "") -> str:
    style = content.style if isinstance(content, Text) else ""
    return f'<{tag} class="{side} {style}">{_text(content)}</{tag}>'


def _chapter(chapter: Details, colours: charts.Colours) -> Iterator[str]:
    key = " ".join(
        f'<span class="key"><i style="background: {colour}"></i>{_text(name)}</span>'
        for name, colour in colours.items()
    )
    riders = len(next(iter(chapter.riders.values())).wait)
    if not riders:
        yield "<p>Nobody arrived.</p>"
        return
    episodes = "one episode" if chapter.episodes == 1 else f"the first {chapter.episodes} episodes"
    yield "<h3>Wait and journey distributions</h3>"
    yield _figure(
        charts.distributions(chapter, colours),
        f"The {riders:,} riders of {episodes}, up to the 99th percentile. A wait ends at boarding"
        " and a journey on leaving the last car. Whoever is unserved or gave up is charged until"
        " the episode's cap.",
        key,
    )
    floors = "" if chapter.is_one_building else " Floors count from each building's lowest."
    yield "<h3>Waits by floor and by five minutes</h3>"
    yield _figure(
        charts.waits(chapter, colours),
        f"The same riders, with all episodes laid over one another.{floors}",
        key,
    )
    yield "<h3>Space–time diagram</h3>"
    yield _figure(
        charts.space_time(chapter),
        "The first episode's busiest five minutes. Each line is a car, thick"
        " while it carries someone.",
    )
