"""Each field on its own: counts within their tables, and values within their ranges."""

import math
from functools import cache
from typing import Any, get_args

import numpy as np

from elevator_engine.building import TABLE_OF
from elevator_engine.columns import KEPT, LOGS, Array, column, fields_of, rows_in_use
from elevator_engine.config import MAX_CARS, MAX_GROUPS, MAX_MAGNITUDE, MAX_STOPS, MAX_TICKS
from elevator_engine.errors import SnapshotFormat
from elevator_engine.ids import KIND_SHIFT, SLOT_BITS, SLOT_MASK
from elevator_engine.state import codes
from elevator_engine.state.codes import NEVER, NONE
from elevator_engine.state.memory import State

_POSITIVE = (1e-6, MAX_MAGNITUDE)
_NON_NEGATIVE = (0, MAX_MAGNITUDE)
_ANY = (-math.inf, math.inf)
_LAST_TICK = 2**53
_DEFAULTS = {"b": (0, 1), "i": (NONE, NEVER), "f": (-1e100, 1e100)}
"""By NumPy's kind of type. Such reals can be squared and scaled without overflow."""
_RANGES: dict[tuple[float, float], str] = {
    _POSITIVE: """cars.max_speed cars.acceleration cars.deceleration cars.weight_capacity
        riders.weight traffic.weight""",
    _NON_NEGATIVE: """cars.load cars.idle_cost_per_tick cars.move_cost_per_tick cars.weight_factor
        cars.regen_factor groups.tuning""",
    _ANY: """cars.clear_above cars.clear_below cars.highest_button cars.lowest_button
        cars.id stops.id lines.id riders.id events""",
    (0, math.inf): "riders.max_crowding",
    (-MAX_MAGNITUDE, MAX_MAGNITUDE): "stops.position cars.velocity",
    (1e-6, 1): "cars.inspection_speed_factor",
    (1e-6, 1e6): "clock.ticks_per_second",
    (0, _LAST_TICK): """clock.tick riders.started riders.since riders.waited traffic.tick
        recent.tick""",
    (0, 1 << KIND_SHIFT - SLOT_BITS): "counts.rider_serial",
    (1, MAX_TICKS): "cars.door_open_ticks cars.door_transition_ticks cars.transfer_ticks",
    (0, MAX_TICKS): """cars.door_timer cars.transfer_timer cars.turn_timer cars.turn_ticks
        cars.queued riders.transfer_ticks traffic.transfer_ticks groups.poll_ticks
        groups.ack_latency_ticks""",
    (-(2**31), 2**31): "groups.id",
    (-1, 1): "cars.heading cars.sweep",
    (codes.UP, codes.DOWN): "riders.direction",
}
_RANGE_OF = {name: limits for limits, names in _RANGES.items() for name in names.split()} | {
    name: (min(members), max(members))
    for name, members in {
        "cars.phase": codes.ElevatorPhase,
        "cars.mode": codes.ServiceMode,
        "riders.phase": codes.RiderPhase,
        "groups.dispatcher": codes.Dispatcher,
        "groups.parking": codes.Parking,
        "events.kind": codes.EventKind,
    }.items()
}


def require(fine: Any, name: str, reason: str) -> None:
    """`fine` is a truth value, or an array of them."""
    if not (fine.all() if isinstance(fine, np.ndarray) else fine):
        raise SnapshotFormat(f"{name}: {reason}")


class Rows:
    """The rows of a state that mean something: those in use, and for entities those alive."""

    def __init__(self, state: State) -> None:
        self.state = state
        self.tables = {name: rows_in_use(state, name) for name in KEPT}
        self.slots = {name: np.flatnonzero(state.array(name)["id"]) for name in TABLE_OF.values()}
        for name, slots in self.slots.items():
            self.tables[name] = state.array(name).take(slots)

    def __getitem__(self, table: str) -> Array:
        return self.tables[table]

    def alive(self, table: str, slots: Array, *, or_none: bool = False) -> Array:
        """Which of these slots, each NONE or in range, hold an entity."""
        living: Array = np.append(self.state.array(table)["id"] != 0, or_none)[slots]
        return living

    def require_alive(self, table: str, slots: Array, name: str, *, or_none: bool = False) -> None:
        require(self.alive(table, slots, or_none=or_none), name, f"names none of the {table}")


def check_sizes(state: State) -> None:
    sizes, counts = state.sizes, state.counts
    for name, most in (("groups", MAX_GROUPS), ("cars", MAX_CARS), ("stops", MAX_STOPS)):
        require(1 <= sizes[name] <= most, name, f"the table must have from 1 to {most} rows")
    require(sizes["queue"] >= 1, "queues", "have no room for a stop")
    for table, (start, end) in LOGS.items():
        first = getattr(counts, start) if start else 0
        require(0 <= first <= getattr(counts, end) <= sizes[table], f"counts.{end}", "out of range")
    require(0 <= counts.events_ready <= counts.events, "counts.events_ready", "out of range")


def check_fields(rows: Rows) -> None:
    state = rows.state
    sizes = state.sizes | {name: getattr(state.counts, end) for name, (_, end) in LOGS.items()}
    for table in KEPT:
        for name, (low, high, dimension) in _limits(table).items() if rows[table].size else ():
            values = column(rows[table], name)
            values = values.view(np.uint8) if values.dtype == bool else values
            high = sizes[dimension] - 1 if dimension else high
            least, most = values.min(), values.max()
            if not (low <= least and most <= high):
                found = most if low <= least else least
                raise SnapshotFormat(f"{name}: {found} is not from {low} to {high}")
    for kind, table in TABLE_OF.items():
        ids = rows[table]["id"]
        placed = (ids >> KIND_SHIFT == kind) & (ids & SLOT_MASK == rows.slots[table])
        require(placed, f"{table}.id", "is not the id of this row")
    own_slots = rows.slots | {"groups": np.arange(state.sizes["groups"])}
    for table in ("cars", "riders", "groups"):
        require(rows[table]["slot"] == own_slots[table], f"{table}.slot", "is not its own")
    for table in ("legs", "tag_links"):
        backwards = rows[table]["next"] < np.arange(len(rows[table]))
        require(backwards, f"{table}.next", "must lead to an earlier row")
    require(rows["tag_links"]["tag"] != NONE, "tag_links.tag", "names no tag")


@cache
def _limits(table: str) -> dict[str, tuple[float, float, str | None]]:
    """Each column's lowest and highest value, and the table that it refers to, if any."""
    limits = {}
    for name, annotation in fields_of(table).items():
        _, c_type, *dimension = get_args(annotation)
        default = _RANGE_OF.get(name.rpartition(".")[0], _DEFAULTS[np.dtype(c_type).kind])
        low, high = _RANGE_OF.get(name, default)
        limits[name] = (low, high, dimension[0] if dimension else None)
    return limits
