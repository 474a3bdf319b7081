"""Everything that users call on a `Simulation`."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.buildings import BUILDINGS, busy, lunch, timed_ticks
from benchmarks.measuring import Figure, Timer
from elevator_engine import (
    DispatchStrategy,
    ElevatorConfig,
    RankContext,
    Simulation,
    World,
    WorldSnapshot,
)
from elevator_engine.strategies.builtin import DISPATCH_STRATEGIES

Timings = Iterator[tuple[str, float]]
RIDERS = 1000


class Nearest(DispatchStrategy):
    def rank(self, ctx: RankContext) -> float:
        return abs(ctx.car_position - ctx.stop_position)


def do_nothing(world: World) -> None:
    pass


def run(ticks: int, sim: Simulation) -> int:
    """Returns how many riders have been delivered, like `step_and_drain`."""
    sim.run(ticks)
    return sim.metrics.total_delivered


def step_and_drain(ticks: int, sim: Simulation) -> int:
    for _ in range(ticks):
        sim.step()
        sim.drain_events()
    return sim.metrics.total_delivered


def _tick_seconds(timer: Timer, building: str, strategy: str | DispatchStrategy) -> float:
    ticks, sim = timed_ticks(building), lunch(building).simulation(strategy, seed=0)
    return timer.least(partial(run, ticks), sim.clone) / ticks


def figures(timer: Timer) -> Iterator[Figure]:
    for building in BUILDINGS:
        for subject in (_ticking, _spawning, _queries, _edits, _saving):
            for what, seconds in subject(timer, building):
                yield Figure(what, seconds, "s", building)


def _ticking(timer: Timer, building: str) -> Timings:
    for name in DISPATCH_STRATEGIES:
        if name != "lookahead" or building in BUILDINGS[:2]:  # it would take minutes
            yield f"A tick of `run()`, `{name}`", _tick_seconds(timer, building, name)
    yield "A tick of `run()`, a Python `rank()`", _tick_seconds(timer, building, Nearest())
    ticks, sim = timed_ticks(building), lunch(building).simulation("etd", seed=0)
    stepping = timer.least(partial(step_and_drain, ticks), sim.clone)
    yield "`step()` and `drain_events()`", stepping / ticks
    ran = sim.clone()
    ran.run(ticks)
    events = len(ran.clone().drain_events())
    yield "Draining one event of many", timer.least(Simulation.drain_events, ran.clone) / events
    sim.add_after_hook("loading", do_nothing)
    yield "A tick of `run()`, an empty hook", timer.least(partial(run, ticks), sim.clone) / ticks


def _spawning(timer: Timer, building: str) -> Timings:
    empty = lunch(building).empty_simulation()
    origins = np.arange(RIDERS) % (len(empty.stops) - 1)

    def one_by_one(sim: Simulation) -> bool:
        for origin in origins.tolist():
            sim.spawn_rider_by_stop_id(origin, origin + 1, 75.0)
        return sim.waiting_count_at(sim.stops[0]) > 0

    def in_bulk(sim: Simulation) -> bool:
        sim.schedule_riders(np.arange(RIDERS), origins, origins + 1)
        return sim.scheduled_count == RIDERS

    yield "`spawn_rider_by_stop_id()`", timer.least(one_by_one, empty.clone) / RIDERS
    yield "`schedule_riders()`, for each of 1,000", timer.least(in_bulk, empty.clone) / RIDERS


def _queries(timer: Timer, building: str) -> Timings:
    sim = busy(building)
    car, (lobby, *_, top) = sim.elevators[0], sim.stops
    sim.push_destination(car, top)
    queries = {
        "`waiting_count_at()`": lambda: sim.waiting_count_at(lobby),
        "`riders_on()`": lambda: sim.riders_on(car),
        "`world.elevator(car).position`": lambda: sim.world.elevator(car).position,
        "`eta()`": lambda: sim.eta(car, top),
        "`shortest_route()`": lambda: sim.shortest_route(lobby, top),
        "`metrics.avg_wait_time`": lambda: sim.metrics.avg_wait_time,
        "`metrics.p95_wait_time`": lambda: sim.metrics.p95_wait_time,
    }
    for what, query in queries.items():
        yield what, timer.each(query, lambda answer: answer is not None)


def _edits(timer: Timer, building: str) -> Timings:
    before = busy(building)
    car, stop, line = before.elevators[0], before.stops[2], before.all_lines()[0]
    edits = {
        "`add_stop()`": lambda sim: sim.add_stop("Cellar", -4.0, line),
        "`remove_stop()`": lambda sim: sim.remove_stop(stop),
        "`add_elevator()`": lambda sim: sim.add_elevator(ElevatorConfig(), line, 0.0),
        "`disable()` a car": lambda sim: sim.disable(car),
    }
    for what, edit in edits.items():
        seconds = timer.least(
            lambda sim, edit=edit: (edit(sim), sim)[1], before.clone, Simulation.drain_events, 0.05
        )
        yield what, seconds


def _saving(timer: Timer, building: str) -> Timings:
    sim = busy(building)
    snapshot = sim.snapshot()
    data = snapshot.to_bytes()
    yield "`clone()`", timer.each(sim.clone, lambda twin: twin.current_tick)
    yield "`snapshot()`", timer.each(sim.snapshot, lambda saved: saved.tick)
    yield "`restore()`", timer.each(snapshot.restore, lambda twin: twin.current_tick)
    yield "A snapshot to bytes", timer.least(WorldSnapshot.to_bytes, sim.snapshot, budget=0.05)
    reading = partial(WorldSnapshot.from_bytes, data)
    yield "A snapshot from bytes, checked", timer.each(reading, lambda saved: saved.tick)
    yield "Building a `Simulation`", timer.each(lunch(building).empty_simulation)
