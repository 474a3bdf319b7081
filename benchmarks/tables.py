"""Figures as Markdown tables."""

import os
import platform
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

from benchmarks.buildings import BUILDINGS
from benchmarks.measuring import Figure

START, END = "<!-- figures -->", "<!-- end of figures -->"


def as_markdown(subjects: Mapping[str, Sequence[Figure]]) -> str:
    """The targets, then each subject's other figures."""
    rows = [
        [figure.what, _amount(figure.value, figure.unit), _target(figure), _yes_or_no(figure)]
        for figures in subjects.values()
        for figure in figures
        if figure.met is not None
    ]
    parts = [_machine()]
    if rows:
        parts += ["### Targets", _table(["What", "Measured", "Target", "Met"], rows)]
    for title, figures in subjects.items():
        others = [figure for figure in figures if figure.met is None]
        by_building: dict[str, dict[str, str]] = {}
        for figure in others:
            cells = by_building.setdefault(figure.what, {})
            cells[figure.building] = _amount(figure.value, figure.unit)
        parts += [f"### {title}"] if others else []
        for columns in [""], BUILDINGS:
            if rows := [
                [what, *(cells.get(column, "–") for column in columns)]
                for what, cells in by_building.items()
                if cells.keys() & columns
            ]:
                parts.append(_table(["What", *(name or "Measured" for name in columns)], rows))
    return "\n\n".join(parts)


def write_into(page: Path, markdown: str) -> None:
    """Replace what stands between the page's two markers."""
    before, rest = page.read_text("utf-8").split(START)
    page.write_text(f"{before}{START}\n\n{markdown}\n\n{rest[rest.index(END) :]}", "utf-8")


def _machine() -> str:
    listing = Path("/proc/cpuinfo")
    lines = listing.read_text().splitlines() if listing.exists() else []
    names = [line.partition(": ")[2] for line in lines if line.startswith("model name")]
    libraries = ", ".join(f"{name} {version(name)}" for name in ("Numba", "NumPy", "Gymnasium"))
    processor = names[0] if names else platform.machine()
    return (
        f"Measured on {os.cpu_count()} cores of an {processor} processor,"
        f" with Python {platform.python_version()}, {libraries}."
    )


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    rule = ["---", *["---:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def _amount(value: float, unit: str) -> str:
    if unit == "s":
        scales = (1.0, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")
        scale, unit = next((pair for pair in scales if value >= pair[0]), scales[-1])
        value /= scale
    rounded = float(f"{value:.3g}")
    number = f"{rounded:,.0f}" if abs(rounded) >= 100 else f"{rounded:g}"
    return f"{number}{'' if unit[0] in '×/%' else ' '}{unit}"


def _target(figure: Figure) -> str:
    unit = "×" if figure.unit.startswith("×") else figure.unit
    if figure.at_least is not None:
        return f"≥ {_amount(figure.at_least, unit)}"
    return f"≤ {_amount(figure.at_most or 0.0, unit)}"


def _yes_or_no(figure: Figure) -> str:
    return "yes" if figure.met else "**no**"
