"""Writes results. A file appears whole or not at all."""

import csv
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import TextIOWrapper
from os import PathLike
from pathlib import Path
from typing import Any, TextIO

from elevator_engine.files import replacing


@contextmanager
def writing(path: str | PathLike[str]) -> Iterator[TextIO]:
    """A text file that takes the place of `path` once it is complete."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        text = TextIOWrapper(file, encoding="utf-8", newline="")
        try:
            yield text
        finally:
            text.detach()


def as_cell(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    if not isinstance(value, str) or not value.lstrip().startswith(("=", "+", "-", "@")):
        return value
    return value if value.removeprefix("-").isdecimal() else f"'{value}"


def write_csv(
    path: str | PathLike[str], columns: Sequence[str], rows: Iterable[Mapping[str, object]]
) -> None:
    with writing(path) as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows([as_cell(row.get(column)) for column in columns] for row in rows)


def write_json(path: str | PathLike[str], data: Any) -> None:
    with writing(path) as file:
        json.dump(data, file, indent=1, allow_nan=False)
        file.write("\n")
