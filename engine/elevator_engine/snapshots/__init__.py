"""Snapshots: a simulation, frozen, in memory or in a file."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from elevator_engine.errors import InvalidConfig, SnapshotFormat
from elevator_engine.files import write_atomically
from elevator_engine.snapshots.contents import Contents
from elevator_engine.snapshots.encoding import MAX_BYTES, decode, encode
from elevator_engine.snapshots.strategies import Supplied

if TYPE_CHECKING:
    from elevator_engine.simulation import Simulation


@dataclass(frozen=True, eq=False, repr=False)
class WorldSnapshot:
    """All that a simulation needs to continue, except its hooks. It can be restored many times."""

    _contents: Contents

    @property
    def tick(self) -> int:
        return self._contents.state.clock.tick

    def restore(self, strategies: Supplied | None = None) -> "Simulation":
        """A new simulation that continues tick for tick.

        `strategies` stands in for `register_strategy`: under a saved name, give the class or an
        object of it, and the saved state is loaded. Under a group id, give that group another.
        """
        from elevator_engine.simulation import Simulation

        if not isinstance(strategies, Mapping | None):
            raise InvalidConfig(
                "strategies", f"expected a dict by name or group (got {strategies!r})"
            )
        return Simulation._restored(self._contents, strategies or {})

    @cached_property
    def _bytes(self) -> bytes:
        return encode(self._contents)

    def to_bytes(self) -> bytes:
        """Equal simulations give equal bytes."""
        return self._bytes

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Raises `SnapshotFormat` unless the data is whole and consistent."""
        return cls(decode(data))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file. Whatever was there stays until the new one is complete."""
        write_atomically(path, self.to_bytes())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        path = Path(path)
        if path.stat().st_size > MAX_BYTES:
            raise SnapshotFormat(f"{path}: a snapshot holds at most {MAX_BYTES:,} bytes")
        try:
            return cls.from_bytes(path.read_bytes())
        except SnapshotFormat as error:
            raise type(error)(f"{path}: {error}") from None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, WorldSnapshot) and self.to_bytes() == other.to_bytes()

    def __hash__(self) -> int:
        return hash(self.to_bytes())

    def __repr__(self) -> str:
        return f"<WorldSnapshot at tick {self.tick}>"
