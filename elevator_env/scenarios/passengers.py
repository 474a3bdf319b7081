"""Passenger lists in CSV, and the episodes that they are cut into."""

import csv
import re
from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache
from itertools import islice
from math import inf
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np

from elevator_env.scenarios.errors import ScenarioError, located, opened, unknown
from elevator_env.scenarios.scenario import MAX_SECONDS, Scenario
from elevator_env.scenarios.times import DAY, DateOrder, TimeColumn, number
from elevator_env.scenarios.traffic import MAX_RIDERS, PassengerList

MAX_BYTES = 2 * 2**30
MAX_TITLE_LINES = 50
MAX_EPISODES = 20_000

_NAMES = {
    "time": "time arrivaltime timestamp datetime dateandtime calltime timeofday arrival t",
    "date": "date day",
    "origin": "origin from source start arrivalfloor",
    "destination": "destination to dest target end",
    "weight": "weight mass",
    "patience": "patience",
}
"""The headings of each column, the preferred first. Most may be followed by "floor" or a unit."""
_SECONDS = {
    **dict.fromkeys(["s", "sec", "secs", "seconds"], 1.0),
    **dict.fromkeys(["min", "mins", "minutes"], 60.0),
    **dict.fromkeys(["h", "hours"], 3600.0),
    "ms": 1e-3,
}
_KILOGRAMS = {"kg": 1.0, "kilograms": 1.0, "lb": 0.45359237, "lbs": 0.45359237}
_UNITS = {"time": _SECONDS, "patience": _SECONDS, "weight": _KILOGRAMS}
_FILLER = {"floor", "stop", "level", "in", "passenger", "rider", "hh", "mm", "ss", "utc"}
_REQUIRED = ("time", "origin", "destination")


class _Column(NamedTuple):
    place: int
    unit: float | None


def _words(heading: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).casefold())


def _columns(row: list[str]) -> dict[str, list[_Column]]:
    """For each column that the row has a heading for, the cells with the best such heading."""
    headings = [_words(cell) for cell in row]
    headings = [["time", *words] if words == ["seconds"] else words for words in headings]
    found: dict[str, list[_Column]] = {}
    for column, names in _NAMES.items():
        units, matches = _UNITS.get(column, {}), dict[str, list[_Column]]()
        for place, words in enumerate(headings):
            unit = units.get(words[-1]) if words else None
            words = words[:-1] if unit else words
            short = "".join(word for word in words if word not in _FILLER)
            name = "arrivalfloor" if words == ["arrival", "floor"] else short
            name = name if name in names.split() else name.removesuffix("floor")
            if name != "arrival" or "floor" not in "".join(words):
                matches.setdefault(name, []).append(_Column(place, unit))
        if best := next((name for name in names.split() if name in matches), None):
            found[column] = matches[best]
    return found


class _Header(NamedTuple):
    line: int
    separator: str
    width: int
    columns: dict[str, _Column]


def _find_header(file: TextIO) -> _Header:
    """Read up to the first line that names the required columns."""
    missing = list(_REQUIRED)
    for line, text in enumerate(islice(file, MAX_TITLE_LINES), 1):
        for separator in ",;\t|":
            row = next(csv.reader([text[:65_536]], delimiter=separator, skipinitialspace=True))
            found = _columns(row)
            if "time" not in found and "date" in found:
                found["time"] = found.pop("date")
            absent = [column for column in _REQUIRED if column not in found]
            missing = min(missing, absent, key=len)
            if absent:
                continue
            for column, cells in found.items():
                if len(cells) > 1:
                    raise ScenarioError(f"line {line}: there are several {column} columns")
            for words in filter(None, map(_words, row)):
                if words[0] in _UNITS and words[0] not in found:
                    with located(f"line {line}: {words[0]}"):
                        raise unknown("unit", " ".join(words[1:]), _UNITS[words[0]])
            return _Header(line, separator, len(row), {c: cells[0] for c, cells in found.items()})
    raise ScenarioError(
        f"found no column for {', '.join(missing)}; the header needs time, origin and destination"
    )


def _rows(file: TextIO, header: _Header) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold anything, each with its line, filled up to one cell past the header."""
    reader = csv.reader(file, delimiter=header.separator, skipinitialspace=True, strict=True)
    width, line = header.width, header.line + 1
    try:
        for row in reader:
            if len(row) != width:
                if "".join(row[width:]).strip():
                    raise ScenarioError(f"line {line}: {len(row)} cells under {width} headings")
                row = row[:width] + [""] * (width - len(row))
            if "".join(row).strip():
                row.append("")
                yield line, row
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        raise ScenarioError(f"line {line}: check the quotes ({error})") from None


def _cell_reader(column: str, parse: Callable[[str], float]) -> Callable[[str], float]:
    """Floors and weights repeat, so each spelling is parsed once."""

    @lru_cache(65_536)
    def read(text: str) -> float:
        try:
            return parse(text.strip())
        except ScenarioError as error:
            raise ScenarioError(f"{column}: {error}") from None

    return read


@dataclass(frozen=True)
class PassengerFile:
    """A passenger list on disk, and how to read it."""

    path: Path
    window: str | float | None = None
    dates: DateOrder | None = None
    weight: float = 75.0
    """Of a rider whose row gives none, as is `patience`."""
    patience: float = inf

    def read(self, stop_id: Callable[[str], int]) -> "Recording":
        """Every row, with `stop_id` turning what a row calls a floor into a config stop id."""
        with located(self.path), opened(self.path, MAX_BYTES) as file:
            return self._read(file, _find_header(file), stop_id)

    def _read(self, file: TextIO, header: _Header, stop_id: Callable[[str], int]) -> "Recording":
        # An absent column reads from the empty cell that ends each row.
        columns = dict.fromkeys(_NAMES, _Column(-1, None)) | header.columns
        decimal_comma = header.separator == ";"

        def amount(column: str, default: float, most: float) -> Callable[[str], float]:
            def parse(text: str) -> float:
                if not text or (text.casefold() == "inf" and column == "patience"):
                    return default if not text else inf
                value = number(text, decimal_comma) * (columns[column].unit or 1.0)
                if not 0 < value <= most:
                    raise ScenarioError(f"{text!r} must be above 0 and at most {most:,.0f}")
                return value

            return _cell_reader(column, parse)

        times = TimeColumn(columns["time"].unit, decimal_comma, self.dates)
        origin_of = _cell_reader("origin", stop_id)
        destination_of = _cell_reader("destination", stop_id)
        weight_of = amount("weight", self.weight, 1e6)
        patience_of = amount("patience", self.patience, MAX_SECONDS)
        time, day, origin, destination, weight, patience = (c.place for c in columns.values())
        values = array("d")
        for count, (line, row) in enumerate(_rows(file, header)):
            try:
                if count == MAX_RIDERS:
                    raise ScenarioError(f"a list holds at most {MAX_RIDERS:,} riders")
                try:
                    times.add(_with_date(row[time].strip(), row[day]))
                except ScenarioError as error:
                    raise ScenarioError(f"time: {error}") from None
                start, end = origin_of(row[origin]), destination_of(row[destination])
                if start == end:
                    raise ScenarioError(f"origin and destination are both {row[origin]!r}")
                values.extend((start, end, weight_of(row[weight]), patience_of(row[patience])))
            except ScenarioError as error:
                raise ScenarioError(f"line {line}: {error}") from None
        if not values:
            raise ScenarioError("has no passengers below its header")
        seconds, first_day = times.finish()
        order = seconds.argsort(kind="stable")
        table = np.frombuffer(values).reshape(-1, 4)[order]
        origins, destinations = table[:, :2].T.astype(np.int64)
        riders = PassengerList(seconds[order], origins, destinations, table[:, 2], table[:, 3])
        return Recording(self, riders, first_day, times.kind == "a number of seconds")


def _with_date(time: str, day: str) -> str:
    """The time with the cell of a date column in front, unless it has a date of its own."""
    if not day:
        return time
    if ":" not in time:
        raise ScenarioError(f"beside a date, {time[:40]!r} must be a time of day such as 08:30:15")
    return f"{day} {time}" if time.index(":") <= 2 else time


def _window_seconds(window: str | float) -> float:
    match = re.fullmatch(r"([\d.]*) ?([a-z]*)", str(window).strip().casefold())
    units = _SECONDS | {"": 1.0, "m": 60.0, "hour": 3600.0, "d": DAY, "day": DAY, "days": DAY}
    if match and match[2] in units and any(match.groups()):
        seconds = number(match[1] or "1", False) * units[match[2]]
        if 1 <= seconds <= MAX_SECONDS:
            return seconds
    raise ScenarioError(f'expected "day", "all" or a length such as "2h" or 900, not {window!r}')


@dataclass(frozen=True)
class Recording:
    """The riders of a passenger file."""

    file: PassengerFile
    riders: PassengerList
    first_day: date | None
    is_elapsed: bool
    """Whether the times were plain numbers rather than times of day."""

    def episodes(self, building: Scenario) -> list[Scenario]:
        """One scenario for each window in which somebody arrives."""
        times, window = self.riders.times, self.file.window
        if window is None:
            # A night shift stays in one piece, though it crosses midnight.
            longest = DAY if self.is_elapsed else DAY / 2
            window = "all" if times[-1] - times[0] < longest else "day"
        with located("window"):
            width = inf if window == "all" else _window_seconds(window)
            numbers, firsts = np.unique(times // width, return_index=True)
            if len(numbers) > MAX_EPISODES:
                raise ScenarioError(f"gives {len(numbers):,} episodes; at most {MAX_EPISODES:,}")
        episodes = []
        for count, first, after in zip(numbers, firsts, [*firsts[1:], len(times)], strict=True):
            if width < DAY:
                start, end = count * width, (count + 1) * width
            else:
                # The empty night before and after a day's traffic is not worth simulating.
                from_zero = self.is_elapsed and times[first] < 3600
                start = 0.0 if from_zero else times[first] // 300 * 300
                end = times[after - 1] // 1 + 1
            name = building.name + (self._label(start, width) if len(numbers) > 1 else "")
            riders = self.riders.part(slice(first, after), float(start))
            episodes.append(building.replace(name=name, traffic=riders, seconds=float(end - start)))
        return episodes

    def _label(self, start: float, width: float) -> str:
        days, seconds = divmod(int(start), DAY)
        day = f"day-{days + 1}" if self.first_day is None else self.first_day + timedelta(days)
        clock = f"{seconds // 3600:02}{seconds // 60 % 60:02}{seconds % 60:02}"
        return f"-{day}" if width >= DAY else f"-{day}-{clock.removesuffix('00')}"
