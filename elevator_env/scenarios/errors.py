"""What loading a scenario raises, and the wording that its readers share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import TextIO

from elevator_engine.errors import InvalidConfig, SimError


class ScenarioError(SimError, ValueError):
    """A scenario is unknown, or its description is malformed."""


def unknown(kind: str, name: object, choices: Iterable[str]) -> ScenarioError:
    """An error that suggests the closest choice, or lists the choices if none is close."""
    known = {choice.casefold(): choice for choice in choices}
    text = str(name)[:80]
    if close := get_close_matches(text.casefold(), known, n=1):
        return ScenarioError(f"unknown {kind} {text!r}; did you mean {known[close[0]]!r}?")
    names = list(known.values())
    listed = names if len(names) <= 30 else [*names[:10], "...", *names[-3:]]
    return ScenarioError(f"unknown {kind} {text!r}; choose from {', '.join(listed)}")


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put a file, line or field in front of the message of an error about it."""
    try:
        yield
    except (ScenarioError, InvalidConfig) as error:
        # `validated` ends with the value at fault, which is no help when that is a whole table.
        raise ScenarioError(f"{place}: {error}".partition(" (got {")[0]) from None


@contextmanager
def opened(path: Path, max_bytes: int) -> Iterator[TextIO]:
    """A text file, with the reasons why it cannot be read as `ScenarioError`s."""
    try:
        if path.stat().st_size > max_bytes:
            raise ScenarioError(f"is larger than the limit of {max_bytes // 2**20:,} MiB")
        with path.open(encoding="utf-8-sig") as file:
            yield file
    except OSError as error:
        raise ScenarioError(error.strerror) from None
    except UnicodeDecodeError:
        raise ScenarioError("is not UTF-8 text; save it with that encoding") from None
