"""Scheduled riders."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from elevator_engine.config import MAX_MAGNITUDE, MAX_TICKS
from elevator_engine.errors import InvalidConfig, NoRoute, StopNotFound, WrongIdType
from elevator_engine.ids import KIND_SHIFT, SLOT_MASK
from elevator_engine.planner import Hop
from elevator_engine.simulation.rerouting import Rerouting
from elevator_engine.state.codes import NEVER, NONE
from elevator_engine.state.memory import TABLES

MAX_SCHEDULED = 50_000_000
_ROOM_AHEAD = 20_000
"""Riders to make room for at once. More get theirs as they come, since some may have left."""


class Traffic(Rerouting):
    def schedule_riders(
        self,
        ticks: ArrayLike,
        origins: ArrayLike,
        destinations: ArrayLike,
        weights: ArrayLike = 75.0,
        patience: ArrayLike | None = None,
        transfer_ticks: ArrayLike | None = None,
    ) -> None:
        """Have riders appear before phase 1 of their ticks, in the order given.

        Stops are config ids. A negative `patience` is endless, and a `transfer_ticks` of 0 is the
        car's own. Each rider takes the best route; among equally good ones they take turns.
        """
        now, count = self.state.clock.tick, _array("ticks", ticks).size
        if count > MAX_SCHEDULED:
            raise InvalidConfig("ticks", f"at most {MAX_SCHEDULED:,} riders (got {count:,})")
        rows = np.zeros(count, TABLES["traffic"].dtype)
        rows["tick"] = _column("ticks", ticks, count, now, 2**53)
        rows["weight"] = _column("weights", weights, count, 1e-6, MAX_MAGNITUDE, whole=False)
        rows["origin"] = self._stop_column("origins", origins, count)
        rows["destination"] = self._stop_column("destinations", destinations, count)
        rows["patience"] = NONE
        if patience is not None:
            patience = _column("patience", patience, count, -MAX_TICKS, MAX_TICKS)
            rows["patience"] = np.maximum(patience, NONE)
        if transfer_ticks is not None:
            rows["transfer_ticks"] = _column("transfer_ticks", transfer_ticks, count, 0, MAX_TICKS)
        if (same := rows["origin"] == rows["destination"]).any():
            raise InvalidConfig(f"destinations[{same.argmax()}]", "is the same as the origin")
        if count:
            self._route_rows(rows, strict=True)
            self._add_rows(rows)

    @property
    def scheduled_count(self) -> int:
        """Riders still to appear."""
        return self.state.counts.traffic - self.state.counts.traffic_spawned

    def _stop_column(self, name: str, values: ArrayLike, count: int) -> NDArray[np.int64]:
        wanted = _column(name, values, count, -(2**63), 2**63)
        entities = self.catalog.stop_entities
        ids = np.array([*sorted(entities), 2**31])
        places = np.searchsorted(ids[:-1], wanted)
        if (unknown := (ids[places] != wanted) | (places == len(entities))).any():
            first = int(unknown.argmax())
            bad = int(wanted.flat[first])
            if bad >> KIND_SHIFT > 0:
                raise WrongIdType(f"{name}[{first}] is an entity id; expected a config stop id")
            raise StopNotFound(f"{name}[{first}]: no stop has the config id {bad}")
        return np.array([entities[i] & SLOT_MASK for i in ids[:-1].tolist()], np.int64)[places]

    def _route_rows(self, rows: NDArray[Any], strict: bool) -> None:
        """Plan as if nothing were disabled: a rider whose route fails is reviewed on appearing."""
        state, legs = self.state, rows["first_leg"]
        serves = list(self.catalog.serves.values())
        if len(state.groups) == 1 and any(len(line) == state.counts.stops for line in serves):
            legs["to"], legs["line"], legs["next"] = rows["destination"], NONE, NONE
            return
        width = len(state.stops)
        keys = rows["origin"].astype(np.int64) * width + rows["destination"]
        trips, first, trip_of, riders = np.unique(keys, True, True, True)
        options = [self.blueprint.paths(*divmod(trip, width)) for trip in trips.tolist()]
        for row, paths in zip(first.tolist(), options, strict=True):
            if not paths and strict:
                ends = (self.stop_id(rows[end][row]) for end in ("origin", "destination"))
                origin, destination = (self.catalog.names[end] for end in ends)
                raise NoRoute(f"rider {row}: no route from {origin!r} to {destination!r}")
        options = [
            paths or [(Hop(trip % width, 0),)]
            for trip, paths in zip(trips.tolist(), options, strict=True)
        ]
        heads = b"".join(bytes(self._first_leg(p)) for paths in options for p in paths)  # type: ignore[call-overload]
        choices = np.array([len(paths) for paths in options])
        # Each trip's riders take turns, starting from an option that varies with the trip.
        turn = np.empty(len(rows), np.int64)
        turn[np.argsort(trip_of, kind="stable")] = np.arange(len(rows)) - np.repeat(
            np.cumsum(riders) - riders - first, riders
        )
        chosen = (np.cumsum(choices) - choices)[trip_of] + turn % choices[trip_of]
        legs[:] = np.frombuffer(heads, legs.dtype)[chosen]

    def _reschedule_without(self, stop: int, position: float) -> None:
        """Move the scheduled riders of a removed stop to the nearest other, and route round it."""
        state = self.state
        counts = state.counts
        rows = state.array("traffic")[counts.traffic_spawned : counts.traffic].copy()
        living = state.shaft[: counts.stops]
        counts.traffic = counts.traffic_spawned
        if len(living) < 2:
            self._add_rows(rows[:0])
            return
        nearest = self._nearest(position, living)
        second = self._nearest(position, set(living) - {nearest})
        legs = [n for n in range(counts.legs) if any(h.to == stop for h in self._path_from(n))]
        affected = (rows["origin"] == stop) | (rows["first_leg"]["to"] == stop)
        affected |= np.isin(rows["first_leg"]["next"], legs)
        moved = rows[affected]
        for end, other in ("origin", "destination"), ("destination", "origin"):
            instead = np.where(moved[other] == nearest, second, nearest)
            moved[end] = np.where(moved[end] == stop, instead, moved[end])
        if len(moved):
            self._route_rows(moved, strict=False)
            rows[affected] = moved
        self._add_rows(rows)

    def _add_rows(self, rows: NDArray[Any]) -> None:
        self.count_edit()
        state = self.state
        counts = state.counts
        if counts.traffic > counts.traffic_spawned:
            pending = state.array("traffic")[counts.traffic_spawned : counts.traffic]
            rows = np.concatenate([pending, rows], dtype=rows.dtype)
        if (np.diff(rows["tick"]) < 0).any():
            rows = rows[np.argsort(rows["tick"], kind="stable")]
        # Round sizes recur, so episodes share their layouts and views.
        room = -(-len(rows) // 128) * 128
        ahead = min(room, _ROOM_AHEAD)
        logs = ahead + counts.travelling + 256
        state.reserve(
            traffic=room,
            riders=counts.riders + ahead if counts.free_rider == NONE else 0,
            recent=logs,
            samples=logs + ahead,
        )
        start = state.layout.spans["traffic"].start
        state.memory[start : start + rows.nbytes] = rows.view(np.uint8)
        state.counts.traffic, state.counts.traffic_spawned = len(rows), 0
        state.clock.next_arrival = int(rows["tick"][0]) if len(rows) else NEVER


def _array(name: str, values: ArrayLike) -> NDArray[Any]:
    try:
        return np.asarray(values)
    except ValueError:
        raise InvalidConfig(name, "expected a flat list of numbers") from None


def _column(
    name: str, values: ArrayLike, count: int, low: float, high: float, whole: bool = True
) -> NDArray[Any]:
    """One number for all riders, or one each, within bounds."""
    column = _array(name, values)
    if column.dtype.kind not in "iuf":
        raise InvalidConfig(name, f"expected numbers (got {column.dtype})")
    if column.shape not in ((), (count,)):
        raise InvalidConfig(name, f"expected {count} values (got shape {column.shape})")
    fine = (column >= low) & (column <= high)
    if whole and column.dtype.kind == "f":
        fine &= column == np.floor(column)
    if not fine.all():
        first, kind = int(fine.argmin()), "a whole number" if whole else "a number"
        reason = f"expected {kind} from {low:g} to {high:g} (got {column.flat[first]})"
        raise InvalidConfig(f"{name}[{first}]", reason)
    return column
