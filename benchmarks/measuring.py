"""Figures, and the clocks behind them."""

import multiprocessing
import resource
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

LONG_SECONDS = 3.0


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    unit: str
    """"s" and "/s" are shown with a fitting prefix."""
    building: str = ""
    at_least: float | None = None
    at_most: float | None = None

    @property
    def met(self) -> bool | None:
        """None if there is no target."""
        if self.at_least is not None:
            return self.value >= self.at_least
        return None if self.at_most is None else self.value <= self.at_most


class NoWorkDone(AssertionError):
    """A timed run did not do what it was timed for."""


def require(done: object, what: str) -> None:
    if not done:
        raise NoWorkDone(what)


@dataclass(frozen=True)
class Timer:
    """Other programs only ever add time, so every timing is the least of several."""

    quick: bool = False
    peers: tuple[str, ...] = (sys.executable,)
    """Interpreters in which to look for other simulators."""

    def least(
        self,
        work: Callable[..., Any],
        prepare: Callable[[], Any] | None = None,
        check: Callable[[Any], object] = bool,
        budget: float = 0.15,
    ) -> float:
        """The CPU seconds of `work(prepare())`, whose result must pass `check`.

        It is repeated for about `budget` seconds, and at least once unless it is long.
        """
        budget *= 0.2 if self.quick else 1.0
        times, began = [], time.process_time()
        while time.process_time() - began < (budget if len(times) > 1 else LONG_SECONDS):
            arguments = [prepare()] if prepare else []
            start = time.process_time()
            result = work(*arguments)
            times.append(time.process_time() - start)
            require(check(result), f"{work!r} gave {result!r}")
        return min(times)

    def each(self, call: Callable[[], Any], check: Callable[[Any], object] = bool) -> float:
        """The CPU seconds of one short call, from batches of about two milliseconds."""
        count = max(int(0.002 / max(self.least(call, check=check, budget=0.002), 1e-6)), 1)

        def batch() -> Any:
            for _ in range(count - 1):
                call()
            return call()

        return self.least(batch, check=check, budget=0.05) / count


def in_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    """A forked server's child starts with its own record of peak memory; a spawned one does not."""
    with multiprocessing.get_context("forkserver").Pool(1) as pool:
        return pool.apply(function, arguments)


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
