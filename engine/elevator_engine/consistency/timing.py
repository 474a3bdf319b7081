"""The clock, what is due, and the events not yet drained."""

from dataclasses import fields
from enum import EnumType

import numpy as np

from elevator_engine.catalog import Catalog
from elevator_engine.consistency.fields import Rows, require
from elevator_engine.event_bus import EVENT_CLASSES
from elevator_engine.kernels.tick import BY_HAND, DISPATCH, END, HOOKS, REPOSITION, WHOLE_TICK
from elevator_engine.state.codes import NEVER, NONE, Parking


def check_clock(rows: Rows, catalog: Catalog) -> None:
    clock, groups = rows.state.clock, rows.state.groups
    require(clock.dt == 1.0 / clock.ticks_per_second, "clock.dt", "does not match the tick rate")
    require(clock.plan & ~HOOKS == WHOLE_TICK, "clock.plan", "is not the eight phases")
    ends = clock.todo == 0 or clock.todo & (END | BY_HAND)
    require(0 <= clock.todo < 2 * BY_HAND and ends, "clock.todo", "is not the rest of a tick")
    stage = clock.todo & -clock.todo
    last = len(groups) - 1 if stage in (DISPATCH, REPOSITION) else 0
    require(0 <= clock.cursor <= last, "clock.cursor", "is out of range")
    if clock.asking != NONE:
        parking = stage == REPOSITION and groups[clock.asking].parking == Parking.CALLER
        paused = clock.asking == clock.cursor and (stage == DISPATCH or parking)
        require(paused, "clock.asking", "is not where the tick has paused")
    arrivals = rows["traffic"]["tick"]
    require(np.diff(arrivals, prepend=clock.next_arrival) >= 0, "traffic.tick", "is out of order")
    changes = [change.tick for change in catalog.service_changes]
    require(changes == sorted(changes), "service_changes", "are out of order")
    due = clock.next_service_change == min(changes, default=NEVER)
    require(due, "clock.next_service_change", "is not the tick of the next change")
    require(0 <= catalog.stranded_ticks <= 2**53, "stranded_ticks", "is out of range")
    require(all(count > 0 for count in catalog.waits.values()), "waits", "must be counts")


def check_events(rows: Rows) -> None:
    events = rows["events"]
    for kind in np.unique(events["kind"]).tolist():
        for name, field in zip("abc", fields(EVENT_CLASSES[kind])[1:], strict=False):
            if isinstance(field.type, EnumType):
                codes = events[name][events["kind"] == kind]
                known: list[int] = list(field.type.__members__.values())
                require(np.isin(codes, known), f"events.{name}", "is not a known code")
