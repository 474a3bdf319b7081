"""Before phase 1: scheduled riders appear, in table order."""

from elevator_engine.compiler import kernel
from elevator_engine.kernels.riders import create_rider, start_leg
from elevator_engine.kernels.room import logs_are_full, needs_upkeep, riders_are_full
from elevator_engine.state.codes import NEVER
from elevator_engine.state.memory import State
from elevator_engine.state.records import Arrival


@kernel
def spawn_arrivals(state: State) -> bool:
    """Returns False if it has to wait for upkeep."""
    clock, counts = state.clock, state.counts
    for row in state.traffic[counts.traffic_spawned : counts.traffic]:
        clock.next_arrival = row.tick
        if row.tick > clock.tick:
            return True
        if not spawn(state, row):
            return False
        counts.traffic_spawned += 1
        if needs_upkeep(state):
            return False
    clock.next_arrival = NEVER
    return True


@kernel
def spawn(state: State, row: Arrival) -> int:
    """Returns the new rider's id, or 0 if there is no room for them."""
    if riders_are_full(state) or logs_are_full(state):
        return 0
    rider = create_rider(state, row.origin, row.destination, row.weight)
    rider.patience, rider.transfer_ticks = row.patience, row.transfer_ticks
    start_leg(state, rider, row.first_leg)
    return rider.id
