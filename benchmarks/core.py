"""Against elevator-core, on the workloads that it was timed on."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.engine import Nearest, do_nothing, run, step_and_drain
from benchmarks.measuring import Figure, Timer, in_new_process, peak_megabytes, require
from elevator_engine import ElevatorConfig, SimConfig, Simulation, StopConfig
from tests.recorded import workload

RECORDED = json.loads(Path(__file__).with_name("elevator_core_speed.json").read_text())
STRATEGIES = ("scan", "nearest_car", "etd")
HOUR = 36_000
FASTER = "× elevator-core"


def figures(timer: Timer) -> Iterator[Figure]:
    loop = timer.least(lambda: sum(i * i for i in range(10_000_000)), budget=1.5)
    slowness = loop / RECORDED["python_calibration"]["cpu_s"]
    yield Figure("Calibration loop, against the machine that timed elevator-core", slowness, "×")

    def speed_up(record: dict[str, Any], work: Callable[..., Any], *rest: Any) -> float:
        return record["total_ms"] / 1000 * slowness / timer.least(work, *rest, budget=0.4)

    def hour(name: str, like: str, play: Callable[..., int], make: Callable[[], Any]) -> float:
        record = RECORDED["lunch"][name][like]
        return speed_up(record, partial(play, HOUR), make, lambda n: n > 0.95 * record["delivered"])

    for name in RECORDED["lunch"]:
        for strategy in STRATEGIES:
            ratio = hour(name, strategy, run, partial(workload, name, strategy))
            what = f"`run()`, {name.replace('_', ' ')} hour, `{strategy}`"
            yield Figure(what, ratio, FASTER, at_least=100)

    office = partial(workload, "office_lunch")
    for what, play, like, make, target in [
        ("`step()` and `drain_events()`", step_and_drain, "etd", partial(office, "etd"), 5),
        ("The same with a Python `rank()`", step_and_drain, "nearest_car", _ranked, 2),
        ("The same with an empty Python hook", step_and_drain, "etd", _hooked, 1),
    ]:
        ratio = hour("office_lunch", like, play, make)
        yield Figure(f"{what}, office lunch hour", ratio, FASTER, at_least=target)

    for case in (RECORDED["scaling_bench"][name] for name in ("realistic", "extreme")):
        size = "{cars} cars, {stops:,} stops, {riders:,} riders".format(**case)
        for strategy in STRATEGIES[: 1 if timer.quick else None]:
            work = partial(_start_moving, case["ticks"])
            ratio = speed_up(case[strategy], work, _crowded(case, strategy).clone)
            yield Figure(f"{size}, `{strategy}`", ratio, FASTER, at_least=10)
    yield Figure(f"{size}: peak memory", in_new_process(_peak, case), "MB", at_most=500)

    sim = office("etd")
    sim.run(HOUR // 2)
    sim.drain_events()
    theirs = RECORDED["snapshot_office"]["at_tick_18000"]["snapshot_plus_restore_us"] * 1e-6
    clone = timer.each(sim.clone, lambda twin: twin.current_tick == HOUR // 2)
    what = "`clone()` of the office in mid-hour, against its snapshot and restore"
    yield Figure(what, theirs * slowness / clone, FASTER, at_least=2)

    case = RECORDED["scaling_bench"]["spawn_pressure"]
    empty, riders = _crowded(case | {"riders": 0}, "scan").clone, case["spawns"]
    for what, spawn in ("`spawn_rider()`", _spawn_each), ("`schedule_riders()`", _spawn_all):
        ratio = speed_up(case, partial(spawn, riders), empty, lambda count: count == riders)
        yield Figure(f"{riders:,} riders by {what}", ratio, FASTER)


def _ranked() -> Simulation:
    return workload("office_lunch", Nearest())


def _hooked() -> Simulation:
    sim = workload("office_lunch", "etd")
    sim.add_after_hook("loading", do_nothing)
    return sim


def _crowded(case: dict[str, Any], strategy: str) -> Simulation:
    """elevator-core's scaling benchmark, with everyone already waiting."""
    given, stops = RECORDED["scaling_bench"]["parameters"], case["stops"]
    car = {name: value for name, value in given.items() if name in vars(ElevatorConfig())}
    config = SimConfig(
        stops=[StopConfig(n, f"Floor {n}", n * given["stop_spacing"]) for n in range(stops)],
        elevators=[
            ElevatorConfig(**car | {"starting_stop": n % stops}) for n in range(case["cars"])
        ],
        ticks_per_second=given["ticks_per_second"],
    )
    sim = Simulation(config, strategy)
    _spawn_each(case["riders"], sim)
    sim.drain_events()
    return sim


def _spawn_each(riders: int, sim: Simulation) -> int:
    stops = sim.stops
    for n in range(riders):
        sim.spawn_rider(stops[n % len(stops)], stops[(n + 1) % len(stops)], 75.0)
    return sum(map(sim.waiting_count_at, stops))


def _spawn_all(riders: int, sim: Simulation) -> int:
    origins = np.arange(riders) % len(stops := sim.stops)
    sim.schedule_riders(np.zeros(riders, int), origins, (origins + 1) % len(stops))
    sim.run_advance_transient()
    return sum(map(sim.waiting_count_at, stops))


def _start_moving(ticks: int, sim: Simulation) -> int:
    """Returns how many riders have boarded."""
    step_and_drain(ticks, sim)
    return sim.metrics.total_boarded


def _peak(case: dict[str, Any]) -> float:
    require(_start_moving(case["ticks"], _crowded(case, "etd")), "nobody boarded")
    return peak_megabytes()
