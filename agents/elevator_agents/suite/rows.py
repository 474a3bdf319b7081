"""Reads runs: those of finished jobs, and those that users bring from their own algorithms."""

import csv
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, replace
from os import PathLike
from pathlib import Path
from statistics import fmean
from typing import Any

from elevator_agents.suite.jobs import Job
from elevator_agents.suite.protocol import FORMAT_VERSION, Run, current_version, suite_name
from elevator_engine.config import validated
from elevator_env.scenarios.errors import ScenarioError, located, opened
from elevator_env.scenarios.times import number

MAX_BYTES = 256 * 2**20
_FIELDS = {field.name for field in fields(Run)}
_REQUIRED = ("algorithm", "scenario", "journey_time")
_TEXT = {"algorithm", "scenario", "observe"}


def read_runs(sources: Iterable[Run | Mapping[str, Any] | str | PathLike[str]]) -> list[Run]:
    runs = []
    for index, source in enumerate(sources):
        if not isinstance(source, str | PathLike):
            with located(f"rows[{index}]"):
                runs.append(_checked(vars(source) if isinstance(source, Run) else source))
            continue
        path = Path(source)
        with located(path), opened(path, MAX_BYTES) as file:
            read = _json_rows if path.suffix.lower() == ".json" else _csv_rows
            for place, row in read(file.read()):
                with located(place):
                    runs.append(_checked(row))
    return runs


def check_distinct(runs: Iterable[Run | Job]) -> None:
    seen = set()
    for run in runs:
        if (key := (run.algorithm, run.scenario, run.seed)) in seen:
            seed = "no seed" if run.seed is None else f"seed {run.seed}"
            raise ScenarioError(f"rows: {run.algorithm} comes twice on {run.scenario} with {seed}")
        seen.add(key)


def _checked(row: Any) -> Run:
    row = validated(dict[str, Any], row, "row")
    if row.get("format_version", FORMAT_VERSION) != FORMAT_VERSION:
        raise ScenarioError(f"this release reads version {FORMAT_VERSION} of the format")
    for name in _REQUIRED:
        if name not in row:
            raise ScenarioError(f"{name} is missing")
    run = validated(Run, Run(**{name: row[name] for name in row.keys() & _FIELDS}))
    scenario = suite_name(run.scenario)
    version = current_version(scenario)
    if run.scenario_version not in (None, version):
        raise ScenarioError(f"{scenario} is at version {version}, not {run.scenario_version}")
    if run.journey_times and not math.isclose(fmean(run.journey_times), run.journey_time):
        raise ScenarioError("journey_time is not the mean of journey_times")
    return replace(run, scenario=scenario, scenario_version=version)


def _json_rows(text: str) -> Iterator[tuple[str, Any]]:
    """From a list of rows, or from results as this package writes them."""
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ScenarioError(f"not valid JSON: {error}") from None
    whole: Any = data if isinstance(data, dict) else {"runs": data}
    shared = {"format_version": whole.get("format_version", FORMAT_VERSION)}
    for index, row in enumerate(validated(list[dict[str, Any]], whole.get("runs"), "runs")):
        yield f"runs[{index}]", shared | row


def _heading(cell: str) -> str:
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell).casefold())
    return "_".join(words).removesuffix("_s")


def _csv_rows(text: str) -> Iterator[tuple[str, Any]]:
    spellings: dict[str, Any] = {}
    lines = text.splitlines(keepends=True)
    try:
        for separator in ",;\t|":
            reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
            headings = ([_heading(cell) for cell in row] for row in reader)
            if header := next((row for row in headings if set(row) >= set(_REQUIRED)), None):
                break
        else:
            raise ScenarioError(f"found no header with {', '.join(_REQUIRED)}")
        known = _FIELDS | {"format_version"}
        for name in (name for name in known if header.count(name) > 1):
            raise ScenarioError(f"there are several {name} columns")
        for cells in reader:
            place = f"line {reader.line_num}"
            with located(place):
                if "".join(cells[len(header) :]).strip():
                    raise ScenarioError(f"{len(cells)} cells under {len(header)} headings")
                row = {
                    name: _value(name, cell.strip(), separator == ";")
                    for name, cell in zip(header, cells, strict=False)
                    if name in known and cell.strip()
                }
            if typed := row.get("algorithm"):
                row["algorithm"] = spellings.setdefault(str(typed).casefold(), typed)
            if "".join(cells).strip():
                yield place, row
    except csv.Error as error:
        raise ScenarioError(str(error)) from None


def _value(name: str, cell: str, decimal_comma: bool) -> str | float:
    if name in _TEXT:
        return cell if name == "algorithm" else cell.lower()
    with located(name):
        value = number(cell, decimal_comma)
    return int(value) if value.is_integer() else value
