"""An episode's outcome, in seconds, from its riders' own records."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from elevator_engine import RiderPhase, Simulation
from elevator_engine.ids import KIND_SHIFT, SLOT_BITS
from elevator_engine.state.codes import NEVER


class Journeys(NamedTuple):
    """One entry per rider. Whoever is unserved or gave up is charged until the cap."""

    rider: NDArray[np.int64]
    """Counted in order of appearance."""
    origin: NDArray[np.int32]
    """The slot of the stop in `sim.state.stops`, like `destination`."""
    destination: NDArray[np.int32]
    start: NDArray[np.float64]
    wait: NDArray[np.float64]
    """Until boarding, summed over the journey's rides."""
    journey: NDArray[np.float64]
    """From reaching the first landing to leaving the last car."""
    delivered: NDArray[np.bool_]
    gave_up: NDArray[np.bool_]


def journeys(sim: Simulation, cap_ticks: int | None = None) -> Journeys:
    """The journeys so far, charged up to `cap_ticks`, or else up to now."""
    state = sim.state
    cap = max(state.clock.tick, cap_ticks or 0)
    riders: NDArray[Any] = state.array("riders")[: state.counts.riders]
    if sim.past_journeys or state.counts.rider_serial != len(riders) or not riders["id"].all():
        past = np.frombuffer(b"".join(sim.past_journeys or ()), riders.dtype)
        riders = np.concatenate([past, riders[riders["id"] != 0]], dtype=riders.dtype)
        riders = riders[np.argsort(riders["id"], kind="stable")]
    started, finished, gave_up = riders["started"], riders["finished"], riders["gave_up"].copy()
    delivered = (finished != NEVER) & ~gave_up
    waiting = riders["phase"] == RiderPhase.WAITING.value
    left_waiting = np.where(gave_up, cap - finished, np.where(waiting, cap - riders["since"], 0))
    dt = state.clock.dt
    return Journeys(
        rider=(riders["id"] & (1 << KIND_SHIFT) - 1) >> SLOT_BITS,
        origin=riders["origin"].copy(),
        destination=riders["destination"].copy(),
        start=started * dt,
        wait=(riders["waited"] + left_waiting) * dt,
        journey=(np.where(delivered, finished, cap) - started) * dt,
        delivered=delivered,
        gave_up=gave_up,
    )


def episode_metrics(sim: Simulation, cap_ticks: int | None = None) -> dict[str, float]:
    """The score, `journey_time`, and what stands beside it. Means over nobody are 0."""
    trips, tally = journeys(sim, cap_ticks), sim.state.tally
    count, delivered = len(trips.wait), int(trips.delivered.sum())
    waits = np.sort(trips.wait) if count else np.zeros(1)
    return {
        "journey_time": float(trips.journey.sum()) / max(count, 1),
        "wait_time": float(waits.sum()) / len(waits),
        "p95_wait_time": float(waits[math.ceil(95 * len(waits) / 100) - 1]),
        "max_wait_time": float(waits[-1]),
        "squared_wait_time": float((waits * waits).sum()) / len(waits),
        "riders": count,
        "delivered": delivered,
        "unserved": count - delivered,
        "gave_up": int(trips.gave_up.sum()),
        "distance": tally.distance,
        "net_energy": tally.energy_consumed - tally.energy_regenerated,
        "seconds": sim.current_tick * sim.dt,
    }
