"""Before phase 1: scheduled riders appear, in table order."""

from elevator_engine.compiler import kernel
from elevator_engine.kernels.riders import create_rider, start_leg
from elevator_engine.kernels.room import needs_upkeep
from elevator_engine.state.codes import NEVER, NONE
from elevator_engine.state.memory import State


@kernel
def spawn_arrivals(state: State) -> bool:
    """Returns False if it has to wait for upkeep."""
    clock, counts = state.clock, state.counts
    for row in state.traffic[counts.traffic_spawned : counts.traffic]:
        clock.next_arrival = row.tick
        if row.tick > clock.tick:
            return True
        if counts.free_rider == NONE and counts.riders == len(state.riders):
            return False
        rider = create_rider(state, row.origin, row.destination, row.weight)
        rider.patience, rider.transfer_ticks = row.patience, row.transfer_ticks
        start_leg(state, rider, row.first_leg)
        counts.traffic_spawned += 1
        if needs_upkeep(state):
            return False
    clock.next_arrival = NEVER
    return True
