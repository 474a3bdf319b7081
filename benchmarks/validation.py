"""Compares the simulator with a closed form and with published results."""

import argparse
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from elevator_engine import (
    DispatchStrategy,
    ElevatorConfig,
    ElevatorDeparted,
    RankContext,
    SimConfig,
    Simulation,
    StopConfig,
)
from elevator_env.results import journeys
from elevator_env.scenarios import load_scenario

MIXES = {
    "Down only": "crites-barto",
    "Plus 2 up per minute": "crites-barto-up2",
    "Plus 4 up per minute": "crites-barto-up4",
}
PUBLISHED = {
    "SECTOR": [(21.4, 674, 47.7), (27.3, 1252, 54.8), (30.3, 1643, 59.5)],
    "LQF": [(19.1, 534, 46.6), (21.9, 732, 50.7), (23.5, 877, 53.5)],
    "BASIC HUFF": [(19.9, 580, 47.2), (22.0, 756, 51.1), (23.2, 875, 54.7)],
    "ESA": [(15.1, 338, 47.1), (18.0, 524, 50.0), (20.1, 667, 52.3)],
    "RLd": [(14.7, 313, 41.7), (16.9, 468, 42.7), (18.8, 593, 45.4)],
}
"""Mean wait, mean squared wait and mean journey in each mix, from Crites and Barto (1996)."""
FIRST_SEED = 1000


class UpPeak(NamedTuple):
    """A building whose lobby never empties, and whose cars reach full speed within one floor."""

    floors: int
    """Above the lobby."""
    riders: int
    """To a car."""
    cars: int
    floor_seconds: float
    ramp_seconds: float
    """To reach full speed, which is also what braking and starting add to a stop."""
    door_seconds: float
    """To open, and again to close."""
    transfer_seconds: float
    ticks_per_second: int

    def closed_form(self) -> float:
        """The classic round-trip time, in seconds."""
        floors, riders = self.floors, self.riders
        stops = floors * (1 - (1 - 1 / floors) ** riders)
        highest = floors - sum((floor / floors) ** riders for floor in range(1, floors))
        return (
            2 * highest * self.floor_seconds
            + (stops + 1) * (self.ramp_seconds + 2 * self.door_seconds)
            + 2 * riders * self.transfer_seconds
        )

    def simulated(self, trips: int = 400) -> float:
        """The mean time between a car's departures from the lobby, in seconds."""
        rate, speed = self.ticks_per_second, 4.0 / self.floor_seconds
        car = ElevatorConfig(
            max_speed=speed,
            acceleration=speed / self.ramp_seconds,
            deceleration=speed / self.ramp_seconds,
            weight_capacity=75.0 * self.riders,
            door_open_ticks=1,
            door_transition_ticks=round(self.door_seconds * rate),
            transfer_ticks=round(self.transfer_seconds * rate),
        )
        stops = [StopConfig(n, str(n), 4.0 * n) for n in range(self.floors + 1)]
        config = SimConfig(stops=stops, elevators=[car] * self.cars, ticks_per_second=rate)
        sim = Simulation(config, "conventional")
        goals = np.random.default_rng(FIRST_SEED).integers(self.floors, size=trips * self.riders)
        sim.schedule_riders(np.zeros_like(goals), 0, goals + 1, 75.0)
        while sim.metrics.total_boarded < len(goals) - 2 * self.cars * self.riders:
            sim.run(10 * rate)
        departures: dict[int, list[int]] = {}
        lobby = sim.stop_entity(0)
        for event in sim.drain_events():
            if isinstance(event, ElevatorDeparted) and event.from_stop == lobby:
                departures.setdefault(event.elevator, []).append(event.tick)
        return float(
            np.concatenate([np.diff(ticks) for ticks in departures.values()]).mean() / rate
        )


UP_PEAKS = [
    UpPeak(9, 16, 4, 1.45, 1.39, 2.9, 1.0, 20),
    UpPeak(5, 6, 1, 4.0, 1.25, 2.0, 1.2, 10),
    UpPeak(20, 20, 6, 2.0, 2.0, 2.5, 0.8, 10),
]


class PriorityDispatch(DispatchStrategy):
    """Empty cars take the unanswered calls of highest priority, and loaded cars those they pass."""

    control = "collective"
    observe = "buttons"

    def priority(self, ctx: RankContext) -> float:
        raise NotImplementedError

    def rank(self, ctx: RankContext) -> float:
        distance = abs(ctx.stop_position - ctx.car_position)
        if ctx.world.elevator(ctx.car).current_load > 0.0:
            return distance
        # Dearer than any loaded car. Distance only decides which empty car takes which call.
        return 1e6 - self.priority(ctx) + 1e-3 * distance


class LongestQueueFirst(PriorityDispatch):
    def priority(self, ctx: RankContext) -> float:
        return ctx.manifest.longest_wait_at(ctx.stop)


class HighestUnansweredFloorFirst(PriorityDispatch):
    def priority(self, ctx: RankContext) -> float:
        return ctx.stop_position


def crites_barto(
    mix: str, make: Callable[[], str | DispatchStrategy], hours: int
) -> tuple[float, float, float]:
    """Mean wait, mean squared wait and mean journey, over the riders of all the hours."""
    scenario, trips = load_scenario(mix), []
    for seed in range(FIRST_SEED, FIRST_SEED + hours):
        sim = scenario.simulation(make(), seed=seed, log_events=False)
        sim.run(scenario.cap_ticks)
        trips.append(journeys(sim, scenario.cap_ticks))
    waits = np.concatenate([hour.wait for hour in trips])
    totals = np.concatenate([hour.journey for hour in trips])
    return float(waits.mean()), float(np.mean(waits**2)), float(totals.mean())


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*titles: str) -> None:
    print_row(*titles)
    print("|---" * len(titles) + "|")


def print_scores(name: str, scores: list[tuple[float, float, float]]) -> None:
    print_row(name, *("{:.1f} / {:.0f} / {:.1f}".format(*score) for score in scores))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--policy", metavar="PATH", help="add a row for this trained policy")
    parser.add_argument("--hours", type=int, default=30, help="of each mix (default: 30)")
    options = parser.parse_args()
    if options.hours < 1:
        parser.error("--hours must be at least 1")
    controllers: dict[str, Callable[[], str | DispatchStrategy]] = {
        "LQF": LongestQueueFirst,
        "BASIC HUFF": HighestUnansweredFloorFirst,
        "`conventional`": lambda: "conventional",
        "`route_etd` (sees queues)": lambda: "route_etd",
    }
    if options.policy:
        from elevator_agents import PolicyDispatch

        sees = "" if PolicyDispatch.load(options.policy).observe == "buttons" else " (sees queues)"
        controllers[f"Trained policy{sees}"] = lambda: PolicyDispatch.load(options.policy)

    print_header("Floors", "Riders", "Cars", "Closed form, s", "Simulated, s", "Difference")
    for case in UP_PEAKS:
        expected, found = case.closed_form(), case.simulated()
        print_row(*case[:3], f"{expected:.2f}", f"{found:.2f}", f"{found / expected - 1:+.1%}")
    print()
    print_header("Controller", *MIXES)
    for name, scores in PUBLISHED.items():
        print_scores(f"{name}, published", scores)
    for name, make in controllers.items():
        print_scores(name, [crites_barto(mix, make, options.hours) for mix in MIXES.values()])


if __name__ == "__main__":
    main()
