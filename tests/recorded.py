"""Simulations of elevator-core's recorded traces and workloads."""

import json
from pathlib import Path

from elevator_engine import (
    ElevatorConfig,
    GroupConfig,
    LineConfig,
    SimConfig,
    Simulation,
    StopConfig,
)

DATA = Path(__file__).parent / "data"
TRACES = sorted(path.stem for path in (DATA / "traces").glob("*.json"))
WORKLOADS = sorted(path.stem for path in (DATA / "traffic").glob("*.json"))


def load(folder, name):
    return json.loads((DATA / folder / f"{name}.json").read_text())


def config_of(recording):
    cars = [ElevatorConfig(**car) for car in recording["elevators"]]
    lines = [
        LineConfig(n, line["serves"], [cars[car] for car in line["elevators"]])
        for n, line in enumerate(recording.get("lines", ()))
    ]
    return SimConfig(
        stops=[StopConfig(n, f"Floor {n}", at) for n, at in enumerate(recording["stops"])],
        elevators=() if lines else cars,
        lines=lines,
        groups=[GroupConfig(n, g["lines"]) for n, g in enumerate(recording.get("groups", ()))],
        ticks_per_second=recording["ticks_per_second"],
    )


def workload(name, dispatch, **options):
    """A recorded hour of riders, scheduled in its building."""
    recording = load("traffic", name)
    sim = Simulation(config_of(recording), dispatch, **options)
    sim.schedule_riders(*zip(*recording["riders"], strict=True))
    return sim
