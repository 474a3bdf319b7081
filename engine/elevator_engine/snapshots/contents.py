"""What a snapshot holds, with everything left out that depends on how the run was driven."""

from typing import NamedTuple

import numpy as np

from elevator_engine.catalog import Catalog
from elevator_engine.columns import KEPT, LOGS, rows_in_use
from elevator_engine.extensions import Saved
from elevator_engine.kernels.tick import HOOKS
from elevator_engine.metrics import fold_samples
from elevator_engine.snapshots.strategies import SavedStrategy
from elevator_engine.state.codes import NONE
from elevator_engine.state.memory import TABLES, State


class Contents(NamedTuple):
    state: State
    catalog: Catalog
    strategies: list[SavedStrategy]
    extensions: Saved


def canonical(state: State, catalog: Catalog, spilled: bytes) -> tuple[State, Catalog]:
    """Copies with no spare rows and no working notes. `spilled` events go ahead of the table's."""
    tables = {name: rows_in_use(state, name) for name in KEPT}
    earlier = np.frombuffer(spilled, TABLES["events"].dtype)
    tables["events"] = np.concatenate([earlier, tables["events"]])
    tables["tags"] = tables["tags"][: len(catalog.tags)]
    queued = tables["cars"]["queued"]
    width = int(queued.max(initial=1))
    tables["queues"] = np.where(np.arange(width) < queued[:, None], tables["queues"][:, :width], 0)
    lengths = {name: len(tables[name]) for name in (*LOGS, "tags")}
    twin, catalog = State(**state.sizes | lengths | {"queue": width}), catalog.copy()
    for name, rows in tables.items():
        # As bytes, because NumPy copies records one field at a time.
        twin.memory[twin.layout.spans[name]] = rows.ravel().view(np.uint8)
    for name, (start, end) in LOGS.items():
        setattr(twin.counts, end, lengths[name])
        if start:
            setattr(twin.counts, start, 0)
    paused = twin.clock.todo != 0
    twin.counts.events_ready = len(earlier) + (twin.counts.events_ready if paused else 0)
    _drop_working_notes(twin)
    fold_samples(twin, catalog)
    twin.resize(samples=0)
    return twin, catalog


def _drop_working_notes(state: State) -> None:
    clock, counts = state.clock, state.counts
    clock.plan, clock.todo, clock.hook = clock.plan & ~HOOKS, clock.todo & ~HOOKS, 0
    clock.substepped = NONE
    clock.answered = clock.answered and clock.asking != NONE
    if not clock.todo:
        counts.events_ready = counts.events
    clock.survey = clock.revision = counts.pairs = counts.open_calls = 0
    state.array("halls")["claim"] = state.array("riders")["claim"] = 0
    state.array("landings")["busy_below"] = 0
