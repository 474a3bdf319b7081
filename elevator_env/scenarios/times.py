"""The numbers and times in a passenger list, as people and spreadsheets write them."""

import re
from array import array
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache
from typing import Literal

import numpy as np

from elevator_env.scenarios.errors import ScenarioError
from elevator_env.scenarios.traffic import Floats

DateOrder = Literal["day-first", "month-first"]
DAY = 86_400

_CLOCK = re.compile(
    r"(\d+):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))? ?(?:([ap])\.?m\.?)?"
    r" ?(z|utc|[+-]\d\d(?::?\d\d)?)?",
    re.IGNORECASE,
)
_HOURS = re.compile(r"\d\d?:")
_DATE_SEPARATORS = re.compile(r"[\s/.,-]+")
_UNAMBIGUOUS = ["%Y %m %d"] + [
    f"{weekday}{day_and_month} {year}"
    for weekday in ("", "%a ", "%A ")
    for day_and_month in ("%d %b", "%d %B", "%b %d", "%B %d")
    for year in ("%Y", "%y")
]
_WEEK = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_ORDERS: dict[DateOrder, str] = {"day-first": "%d %m", "month-first": "%m %d"}


def number(text: str, decimal_comma: bool) -> float:
    """A number from zero up. `decimal_comma` says that a comma never separates thousands."""
    if "," in text and not decimal_comma and re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise ScenarioError(f"the comma in {text!r} is ambiguous; drop it or write a point")
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        raise ScenarioError(f"{text[:40]!r} is not a number") from None
    if not 0 <= value < 1e15:
        raise ScenarioError(f"{text[:40]!r} is negative or out of range")
    return value


def _clock(text: str) -> tuple[float, int | None]:
    """Seconds since midnight, and the zone's offset from UTC if one is written."""
    match = _CLOCK.fullmatch(" ".join(text.split())) if len(text) < 50 else None
    if not match or (match[4] and not 1 <= int(match[1]) <= 12):
        raise ScenarioError(f"{text[:40]!r} is not a time of day such as 08:30:15")
    hours, minutes, seconds, half, zone = match.groups()
    hour = int(hours) % 12 + 12 * (half in "pP") if half else int(hours)
    since_midnight = 3600 * hour + 60 * int(minutes) + float((seconds or "0").replace(",", "."))
    if zone is None:
        return since_midnight, None
    digits = zone[1:].replace(":", "") if zone[0] in "+-" else "00"
    offset = 3600 * int(digits[:2]) + 60 * int(digits[2:] or 0)
    return since_midnight, -offset if zone[0] == "-" else offset


def _day(text: str, layouts: list[str]) -> int | None:
    for layout in layouts:
        with suppress(ValueError):
            return datetime.strptime(text, layout).toordinal()
    return None


def _day_of_survey(text: str) -> int | None:
    """A day such as "3" or "Wed" that is in no calendar, counted from 1."""
    if re.fullmatch(r"\d{1,3}", text):
        return int(text) + 1
    weekdays = [n for n, name in enumerate(_WEEK, 1) if text.casefold() in (name, name[:3])]
    return weekdays[0] if weekdays else None


def _readings(text: str) -> dict[DateOrder, int]:
    """The day that the text means under each order that can read it."""
    plain = _DATE_SEPARATORS.sub(" ", text).strip()
    if day := _day_of_survey(plain) or _day(plain, _UNAMBIGUOUS):
        return dict.fromkeys(_ORDERS, day)
    days = {order: _day(plain, [f"{at} %Y", f"{at} %y"]) for order, at in _ORDERS.items()}
    if "." in text:
        days["month-first"] = days["day-first"]  # Dates with dots put the day first everywhere.
    if not any(days.values()):
        raise ScenarioError(f"{text[:40]!r} is not a date such as 2024-03-15")
    return {order: day for order, day in days.items() if day}


class TimeColumn:
    """Collects times of one kind: numbers, clock times, or dates with times."""

    def __init__(self, unit: float | None, decimal_comma: bool, order: DateOrder | None) -> None:
        self.kind = ""
        self._unit = unit
        self._decimal_comma = decimal_comma
        self._orders = {order} if order else set(_ORDERS)
        self._clock = lru_cache(2 * DAY)(_clock)
        self._first_offset: int | None = None
        self._seconds = array("d")
        # Whether 03/04 is in March may show only in a later row, so dates are settled last.
        self._date_of_row = array("q")
        self._dates: dict[str, int] = {}
        self._readings: list[dict[DateOrder, int]] = []

    def add(self, text: str) -> None:
        hours = _HOURS.search(text)
        if hours is None:
            kind = "a number of seconds"
            seconds = number(text, self._decimal_comma) * (self._unit or 1.0)
        else:
            day = text[: hours.start()].removesuffix("T").rstrip(", ")
            seconds, offset = self._clock(text[hours.start() :])
            kind = "a date and time" if day else "a clock time"
            if offset is not None:
                kind += " with a zone"
                if self._first_offset is None:
                    self._first_offset = offset
                seconds -= offset - self._first_offset
            if day:
                self._date_of_row.append(self._dates.get(day) or self._date(day))
        if kind != self.kind:
            if self.kind:
                raise ScenarioError(f"{text[:40]!r} is {kind}, but the first row has {self.kind}")
            self.kind = kind
        self._seconds.append(seconds)

    def _date(self, text: str) -> int:
        """Note a new date, and give its number, from 1."""
        readings = _readings(text)
        if not self._orders & readings.keys():
            raise ScenarioError(f"{text!r} is not {min(self._orders)}, as the other dates are")
        self._orders &= readings.keys()
        self._readings.append(readings)
        self._dates[text] = len(self._readings)
        return len(self._readings)

    def finish(self) -> tuple[Floats, date | None]:
        """Every time in seconds, and the date from whose start they count, if they have one."""
        seconds = np.array(self._seconds)
        if not self._dates:
            if self._unit is None and self.kind == "a number of seconds":
                _refuse_day_numbers(seconds)
            return seconds, None
        for text, readings in zip(self._dates, self._readings, strict=True):
            if len({readings[order] for order in self._orders}) > 1:
                raise ScenarioError(
                    f"the date {text!r} could be day-first or month-first; write dates as "
                    '2024-03-15, or set dates = "day-first" or "month-first"'
                )
        days = np.array([readings[min(self._orders)] for readings in self._readings])
        midnights = (days - days.min()) * DAY
        first_day = date.fromordinal(days.min()) if days.min() > 1000 else None
        return seconds + midnights[np.array(self._date_of_row) - 1], first_day


def _refuse_day_numbers(values: Floats) -> None:
    """A spreadsheet's unformatted time counts days, from 1900 or from midnight."""
    this_century = values.min() > 36_525 and values.max() < 73_050 and np.ptp(values) < 400
    if (this_century or values.max() < 1) and (values != values.round(3)).any():
        raise ScenarioError(
            f"times such as {values[0]} look like a spreadsheet's day numbers; format them as "
            "times, or call the column 'seconds' if that is what they are"
        )
