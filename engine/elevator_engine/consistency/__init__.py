"""Whether a state is one that the engine could have reached.

Kernels have no bounds checks, so a loaded file passes through here before any of them sees it.
"""

from elevator_engine.catalog import Catalog
from elevator_engine.consistency.building import check_cars, check_catalog, check_derived
from elevator_engine.consistency.fields import Rows, check_fields, check_sizes
from elevator_engine.consistency.riders import check_chains, check_riders, check_routes
from elevator_engine.consistency.sums import check_loads, check_recent, check_waiting
from elevator_engine.consistency.timing import check_clock, check_events
from elevator_engine.state.memory import State


def check(state: State, catalog: Catalog) -> None:
    """Raise `SnapshotFormat`, naming the first field that is out of range or at odds with others.

    It changes nothing, and may be called between any two phases.
    """
    # Each step indexes with what the steps before it have checked.
    check_sizes(state)
    rows = Rows(state)
    check_fields(rows)
    check_catalog(rows, catalog)
    check_cars(rows)
    check_derived(rows, catalog)
    check_riders(rows)
    check_routes(rows)
    check_chains(rows)
    check_waiting(rows)
    check_loads(rows)
    check_recent(rows)
    check_clock(rows, catalog)
    check_events(rows)
