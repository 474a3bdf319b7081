"""Imagined futures: one group as its controller knows it, with riders like those seen lately."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from elevator_engine.kernels.basics import append, cars_of, riders_in
from elevator_engine.kernels.boarding import NOMINAL_WEIGHT
from elevator_engine.kernels.calls import RECENT_SECONDS
from elevator_engine.kernels.entries import ADVANCE, engine
from elevator_engine.kernels.strategies.appraisal import appraise
from elevator_engine.kernels.tick import DISPATCH, WHOLE_TICK
from elevator_engine.state.codes import NEVER, NONE, Dispatcher, ElevatorPhase, Parking
from elevator_engine.state.memory import TABLES, State
from elevator_engine.state.records import Chain

_PRIVATE = {"traffic", "riders", "recent", "samples", "events", "legs", "tags", "tag_links"}
"""The tables that a model leaves out or fills for itself."""
_SHARED = [name for name, table in TABLES.items() if name not in _PRIVATE and not table.scratch]
_SHORTEST_WINDOW_SECONDS = 30.0
_SHARE_REDRAWN = 0.7
_PRIOR_ARRIVALS = 3


def sample_futures(
    state: State, slot: int, count: int, ticks: int, rng: np.random.Generator
) -> NDArray[Any]:
    """`count` traffic tables for the next `ticks`, padded with riders who never come."""
    now, trips = state.clock.tick, _recent_trips(state, slot)
    window = min(max(now * state.clock.dt, _SHORTEST_WINDOW_SECONDS), RECENT_SECONDS)
    sizes = rng.poisson(len(trips) * ticks * state.clock.dt / window, count)
    shape = count, max(int(sizes.max()), 1)
    futures = np.zeros(shape, TABLES["traffic"].dtype)
    comes = np.arange(shape[1]) < sizes[:, None]
    futures["tick"] = np.sort(np.where(comes, now + rng.integers(ticks, size=shape) + 1, NEVER))
    if len(trips):
        drawn = _vary(state, slot, trips[rng.integers(len(trips), size=shape)], rng)
        futures["origin"], futures["destination"] = drawn[..., 0], drawn[..., 1]
    futures["weight"], futures["patience"] = NOMINAL_WEIGHT, NONE
    leg = futures["first_leg"]
    leg["to"], leg["group"], leg["line"], leg["next"] = futures["destination"], slot, NONE, NONE
    return futures


def _recent_trips(state: State, slot: int) -> NDArray[np.int32]:
    rows = state.array("recent")[state.counts.recent_expired : state.counts.recent]
    trips = np.column_stack([rows["origin"], rows["destination"]])[rows["group"] == slot]
    known = (trips != NONE) & (state.array("landings")["index"][slot][trips] != NONE)
    kept: NDArray[np.int32] = trips[known.all(axis=1)]
    return kept


def _vary(
    state: State, slot: int, trips: NDArray[np.int32], rng: np.random.Generator
) -> NDArray[np.int32]:
    """Five minutes of trips show the pattern but miss floors, so some ends are drawn afresh."""
    group = state.groups[slot]
    floors = state.array("floors")[slot, : group.stops]
    arrivals = state.array("landings")["arrivals"][slot, floors] + _PRIOR_ARRIVALS
    weights = np.cumsum(arrivals * (floors != group.lobby))
    fresh = floors[np.searchsorted(weights, rng.integers(weights[-1], size=trips.shape), "right")]
    varied = np.where(
        (trips != group.lobby) & (rng.random(trips.shape) < _SHARE_REDRAWN), fresh, trips
    )
    return np.where(varied[..., :1] == varied[..., 1:], trips, varied)


def model_of(state: State, slot: int, newcomers: int) -> State:
    """A small copy in which `route_etd` runs this group alone, paused at its question.

    It holds no traffic to come, no service changes and nothing that riders keep to themselves.
    """
    present = sum(chain.count for chain in _chains(state, slot))
    # Round sizes let models share their layouts.
    riders = 1 << (present + newcomers + 2 * len(state.cars)).bit_length()
    sizes = {"traffic": 1 << newcomers.bit_length(), "riders": riders}
    sizes |= {"recent": 2 * riders, "samples": 4 * riders}
    model = State(**state.sizes | dict.fromkeys(_PRIVATE, 0) | sizes)
    for name in _SHARED:
        model.memory[model.layout.spans[name]] = state.memory[state.layout.spans[name]]
    _pause_at_question(model, slot)
    _stop_other_groups(model, slot)
    _copy_riders(state, model, slot)
    return model


def _pause_at_question(model: State, slot: int) -> None:
    clock, group = model.clock, model.groups[slot]
    clock.plan, clock.todo = WHOLE_TICK, WHOLE_TICK & -DISPATCH
    clock.cursor, clock.asking, clock.answered = slot, slot, True
    clock.next_arrival, clock.next_service_change, clock.next_expiry = 0, NEVER, NEVER
    clock.logs_events, clock.any_energy, clock.revision = False, False, 0
    group.dispatcher, group.poll_ticks, group.poll_at = Dispatcher.ROUTE_ETD, 0, NEVER
    if group.parking == Parking.CALLER:
        group.parking = Parking.NEAREST_IDLE


def _stop_other_groups(model: State, slot: int) -> None:
    for group in model.groups:
        if group.slot != slot:
            group.ask_at = group.poll_at = NEVER
            group.parking = Parking.NOBODY
            model.array("halls")[group.slot] = 0
    for car in model.cars:
        if car.group != slot:
            car.phase, car.queued, car.riders = ElevatorPhase.IDLE, 0, Chain()


def _chains(state: State, slot: int) -> list[Chain]:
    """Of those riding in the group or waiting for it."""
    group = state.groups[slot]
    chains = [car.riders for car in cars_of(state, group)]
    # Someone may be stranded at a stop that the group has ceased to serve.
    chains += [hall.riders for landing in state.halls[slot] for hall in landing]
    return [chain for chain in chains if chain.count]


def _copy_riders(state: State, model: State, slot: int) -> None:
    """Their journeys end with this leg, and their patience does not."""
    counts = model.counts
    counts.riders = counts.traffic = counts.traffic_spawned = 0
    counts.recent = counts.recent_expired = counts.samples = counts.events = 0
    counts.free_rider, counts.in_transit = NONE, Chain()
    for chain in _chains(model, slot):
        originals, chain.count = list(riders_in(state, chain)), 0
        for original in originals:
            model.riders[counts.riders] = original
            rider = model.riders[counts.riders]
            rider.slot, rider.next_leg = counts.riders, NONE
            rider.deadline, rider.transfer_ticks, rider.abandons_on_full = NEVER, 0, False
            append(model, chain, rider)
            counts.riders += 1
    counts.travelling = counts.riders


class Rollouts:
    """Runs variants of one model through the same futures."""

    def __init__(self, model: State, slot: int, futures: NDArray[Any], ticks: int) -> None:
        self._world, self._slot, self._until = model.copy(), slot, model.clock.tick + ticks
        self._length = futures.shape[1]
        self._futures = futures.view(np.uint8)
        self._kept = self._world.memory[: model.layout.kept_bytes]
        self._traffic = self._world.array("traffic")[: self._length].view(np.uint8)

    def costs(self, model: State, futures: range) -> list[float]:
        """The seconds that riders spend in each of these futures, up to a constant."""
        world, start, costs = self._world, model.memory[: len(self._kept)], []
        for future in futures:
            self._kept[:], self._traffic[:] = start, self._futures[future]
            world.counts.traffic = self._length
            # The tables have room, so the only pause is for a rider whom no car can take.
            while engine.compiled(world, ADVANCE, self._until, 0) and world.clock.in_doubt != NONE:
                world.clock.in_doubt = NONE
            costs.append(appraise.compiled(world, self._slot))
        return costs
