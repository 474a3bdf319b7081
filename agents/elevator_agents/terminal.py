"""Tables and progress bars. Users' text is never read as markup or as terminal codes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import StringIO
from typing import Any

from rich import box
from rich.console import Console, RenderableType
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table
from rich.text import Text

_LITERAL: dict[str, Any] = {"markup": False, "highlight": False, "emoji": False}


def printable(value: object) -> str:
    """The value on one line, without control characters."""
    return "".join(letter if letter.isprintable() else " " for letter in str(value))


def plain(value: object, style: str = "") -> Text:
    return Text(printable(value), style)


def new_table(title: str, *headers: str, left: int = 1) -> Table:
    """A table whose first `left` columns hold text, and the others numbers."""
    table = Table(
        title=plain(title, "bold") if title else None,
        title_justify="left",
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        padding=(0, 1, 0, 0),
    )
    for index, header in enumerate(headers):
        lines = Text("\n").join(map(plain, header.split("\n")))
        table.add_column(lines, justify="left" if index < left else "right", overflow="fold")
    return table


def as_text(*items: RenderableType) -> str:
    """Without colours, and with no width that tables must fit."""
    console = Console(file=(text := StringIO()), width=240, color_system=None, **_LITERAL)
    for item in items:
        console.print(item)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def show(*items: RenderableType) -> None:
    """Print on standard output. A table too wide for the terminal keeps every digit."""
    console = Console(**_LITERAL)
    if not console.is_terminal:
        print(as_text(*items))
        return
    width, console.width = console.width, 240
    for item in items:
        if isinstance(item, Table) and console.measure(item).maximum > width:
            item.padding = (0, 0, 0, 0)
        console.print(item)


@contextmanager
def progress_bar(what: str, total: int, shown: bool = True) -> Iterator[Callable[[int], None]]:
    """Yields a function that advances a bar on standard error, if that is a terminal."""
    console = Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    disable = not (shown and console.is_terminal)
    with Progress(
        *columns, console=console, transient=True, disable=disable, redirect_stdout=False
    ) as bar:
        task = bar.add_task(what, total=total)
        yield lambda steps: bar.advance(task, steps)
