"""What there is to draw, read from a simulation at one moment."""

from itertools import takewhile
from typing import NamedTuple

import numpy as np

from elevator_engine import ElevatorPhase, EntityId, Simulation
from elevator_engine.kernels.basics import in_service, riders_in
from elevator_engine.state import records
from elevator_engine.state.codes import DOWN, NONE, UP

LONG_WAIT_SECONDS = 60.0
_MOST_COUNTED = 50
"""No picture shows more of one queue's riders."""


class Shaft(NamedTuple):
    """Floors are counted from 0 at the bottom, here and below."""

    floors: tuple[int, ...]
    """Those at which its car may stop."""
    in_service: bool


class Bank(NamedTuple):
    name: str
    floors: tuple[int, ...]
    shafts: tuple[Shaft, ...]


class Building(NamedTuple):
    """The part of a scene that seldom changes."""

    labels: tuple[str, ...]
    banks: tuple[Bank, ...]


class Car(NamedTuple):
    level: float
    """A fraction between floors."""
    riders: int
    load: float
    """As a share of its capacity."""
    doors: float
    """From 0, shut, to 1, open."""
    lamps: tuple[bool, bool]
    """Up and down."""
    target: int | None
    buttons: list[int]
    in_service: bool


class Queue(NamedTuple):
    floor: int
    direction: int
    riders: int
    overdue: int
    """How many of the first have waited longer than `LONG_WAIT_SECONDS`."""
    lit: bool


class Scene(NamedTuple):
    building: Building
    cars: list[list[Car]]
    """By bank, like `queues`."""
    queues: list[list[Queue]]
    title: str
    clock: str
    figures: dict[str, str]


def clock_time(seconds: float) -> str:
    """Such as 1:05:09."""
    minutes, second = divmod(int(round(seconds, 6)), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{second:02}"


def printable(name: str) -> str:
    """A user's name on one line, with nothing that a terminal would obey."""
    return name if name.isprintable() else "".join(c if c.isprintable() else " " for c in name)


def stop_slots(sim: Simulation) -> list[int]:
    """From the bottom up."""
    return sim.state.shaft[: sim.state.counts.stops]


def levels(sim: Simulation, positions: np.ndarray) -> np.ndarray:
    """Heights in metres as floors, so that pictures can space the floors evenly."""
    heights = sim.state.array("stops")["position"][stop_slots(sim)]
    if not len(heights):
        return np.zeros_like(positions)
    return np.asarray(np.interp(positions, heights, np.arange(len(heights))))


def scene_of(sim: Simulation, title: str | None = None, clock_start: float = 0.0) -> Scene:
    state, slots = sim.state, stop_slots(sim)
    floor_of = {slot: floor for floor, slot in enumerate(slots)}
    links = state.array("links")[:, slots]
    served, pressed = links["served"], links["pressed"]
    heights = levels(sim, state.array("cars")["position"]).tolist()
    fleet = sorted((car for car in state.cars if car.id), key=lambda car: car.id)
    banks, cars, queues = [], [], []
    for group in state.groups:
        own = [car for car in fleet if car.group == group.slot]
        floors = tuple(floor_of[slot] for slot in state.floors[group.slot][: group.stops])
        shafts = tuple(Shaft(tuple(_where(served[car.slot])), in_service(car)) for car in own)
        banks.append(Bank(printable(sim.catalog.group_names[group.id]), floors, shafts))
        cars.append(
            [_car(car, heights[car.slot], floor_of, _where(pressed[car.slot])) for car in own]
        )
        queues.append(_queues(sim, group.slot, slots))
    labels = tuple(printable(sim.catalog.names[EntityId(state.stops[s].id)]) for s in slots)
    title = printable(sim.catalog.name if title is None else title)
    clock = clock_time(clock_start + sim.current_tick * sim.dt)
    return Scene(Building(labels, tuple(banks)), cars, queues, title, clock, _figures(sim))


def _where(flags: np.ndarray) -> list[int]:
    found: list[int] = flags.nonzero()[0].tolist()
    return found


def _car(car: records.Car, level: float, floor_of: dict[int, int], buttons: list[int]) -> Car:
    left = min(car.door_timer / max(car.door_transition_ticks, 1), 1.0)
    doors = {
        ElevatorPhase.DOOR_OPENING.value: 1.0 - left,
        ElevatorPhase.LOADING.value: 1.0,
        ElevatorPhase.DOOR_CLOSING.value: left,
    }
    return Car(
        level=level,
        riders=car.riders.count,
        load=min(car.load / car.weight_capacity, 1.0),
        doors=doors.get(car.phase, 0.0),
        lamps=(car.going_up, car.going_down),
        target=None if car.target in (NONE, car.stop) else floor_of.get(car.target),
        buttons=buttons,
        in_service=in_service(car),
    )


def _queues(sim: Simulation, group: int, slots: list[int]) -> list[Queue]:
    state = sim.state
    halls = state.array("halls")[group]
    busy = (halls["lit"] | (halls["riders"]["count"] > 0))[slots]
    long_ago = sim.current_tick - LONG_WAIT_SECONDS / sim.dt
    queues = []
    for direction in (UP, DOWN):
        for floor in _where(busy[:, direction]):
            hall = state.halls[group][slots[floor]][direction]
            first = zip(range(_MOST_COUNTED), riders_in(state, hall.riders), strict=False)
            overdue = len(list(takewhile(lambda pair: pair[1].since < long_ago, first)))
            queues.append(Queue(floor, direction, hall.riders.count, overdue, hall.lit))
    return queues


def _figures(sim: Simulation) -> dict[str, str]:
    """The means count everyone who has arrived, for the time that they have spent so far."""
    counts, tally = sim.state.counts, sim.state.tally
    seconds_each = sim.dt / max(tally.spawned, 1)
    return {
        "waiting": f"{counts.waiting:,}",
        "delivered": f"{tally.delivered:,}",
        "mean wait": f"{tally.waiting_ticks * seconds_each:.1f} s",
        "mean journey": f"{tally.travelling_ticks * seconds_each:.1f} s",
    }
