"""Each rider's times, by the doors and by their own feet."""

from array import array
from collections.abc import Iterable
from math import nan
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elevator_agents.evaluation.episode import distinct
from elevator_engine import EntityId, Simulation
from elevator_engine.events import (
    ElevatorArrived,
    Event,
    RiderAbandoned,
    RiderBoarded,
    RiderEjected,
    RiderExited,
    RiderSpawned,
)
from elevator_env import journeys

Seconds = NDArray[np.float64]
Names = NDArray[np.object_]


class RiderTimes(NamedTuple):
    """One entry per rider, in order of arrival. What has not happened is NaN, or empty text.

    Waits add up over a journey's rides. They also end when a rider gives up or the run does.
    """

    episode: NDArray[np.int64]
    rider: NDArray[np.int64]
    origin: Names
    destination: Names
    outcome: Names
    """One of delivered, gave up and unfinished."""
    car: Names
    """The first that they boarded."""
    time: Seconds
    """When they reached the landing; on the clock of their passenger list, if they have one."""
    boarding_time: Seconds
    exit_time: Seconds
    wait_to_doors: Seconds
    """Until the doors of the car that they board begin to open; 0 if those already have."""
    transit: Seconds
    time_to_destination: Seconds
    """Until the doors begin to open there: `wait_to_doors` plus `transit`."""
    wait_to_boarding: Seconds
    journey: Seconds
    """Until they have left the last car."""


def entity_names(sim: Simulation) -> dict[EntityId, str]:
    """Of stops, cars and lines. Namesakes of one kind are told apart by a number."""
    names = sim.catalog.names
    found: dict[EntityId, str] = {}
    for kind in {entity.kind for entity in names}:
        alike = sorted(entity for entity in names if entity.kind == kind)
        found.update(zip(alike, distinct(names[entity] for entity in alike), strict=True))
    return found


class Stopwatch:
    """Notes what riders' own records leave out, above all when the doors began to open."""

    READS = ElevatorArrived, RiderSpawned, RiderBoarded, RiderExited, RiderEjected, RiderAbandoned

    def __init__(self) -> None:
        self._opening: dict[EntityId, int] = {}
        # By rider number, in ticks.
        self._since, self._gave_up, self._at_open_doors = array("d"), array("d"), array("d")
        self._boarded, self._reached = array("d"), array("d")
        self._first_car: list[EntityId | None] = []

    def read(self, events: Iterable[Event]) -> None:
        for event in events:
            match event:
                case ElevatorArrived():
                    self._opening[event.elevator] = event.tick
                case RiderSpawned():
                    self._spawn(event.tick)
                case RiderBoarded():
                    self._board(event.rider.number, event.elevator, event.tick)
                case RiderExited() | RiderEjected():
                    rider = event.rider.number
                    self._reached[rider] = self._opening.get(event.elevator, event.tick)
                    self._since[rider] = event.tick + 1
                case RiderAbandoned():
                    self._gave_up[event.rider.number] = event.tick

    def _spawn(self, tick: int) -> None:
        self._since.append(tick)
        self._at_open_doors.append(0)
        self._boarded.append(nan)
        self._reached.append(nan)
        self._gave_up.append(nan)
        self._first_car.append(None)

    def _board(self, rider: int, car: EntityId, tick: int) -> None:
        self._at_open_doors[rider] += max(tick - max(self._opening[car], self._since[rider]), 0)
        if self._first_car[rider] is None:
            self._first_car[rider], self._boarded[rider] = car, tick

    def times(self, sim: Simulation, episode: int, clock_start: float) -> RiderTimes:
        trips, names, dt = journeys(sim), entity_names(sim), sim.dt
        stops = np.array([names.get(EntityId(stop.id), "") for stop in sim.state.stops], object)
        # `journeys` charges those who gave up until now, as the score does.
        since_giving_up = np.nan_to_num(sim.current_tick - np.array(self._gave_up)) * dt
        to_boarding = trips.wait - since_giving_up
        to_doors = to_boarding - np.array(self._at_open_doors) * dt
        journey = np.where(trips.delivered, trips.journey, nan)
        to_destination = np.where(trips.delivered, np.array(self._reached) * dt - trips.start, nan)
        outcomes = np.array(["unfinished", "delivered", "gave up"], object)
        seconds = (
            clock_start + trips.start,
            clock_start + np.array(self._boarded) * dt,
            clock_start + trips.start + journey,
            to_doors,
            to_destination - to_doors,
            to_destination,
            to_boarding,
            journey,
        )
        return RiderTimes(
            np.full(len(journey), episode),
            trips.rider,
            stops[trips.origin],
            stops[trips.destination],
            outcomes[trips.delivered + 2 * trips.gave_up],
            np.array([names.get(car, "") if car else "" for car in self._first_car], object),
            # Rounding keeps a wait of exactly a minute from counting as longer.
            *(np.abs(column.round(6)) for column in seconds),
        )
