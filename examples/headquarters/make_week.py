"""Writes week.csv beside this file: five made-up working days, as a turnstile log might hold."""

import csv
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

MONDAY = datetime(2025, 3, 3)
OFFICES = [str(floor) for floor in range(1, 32) if floor != 16]
DESKS_PER_FLOOR = 45
ATTENDANCE = [0.8, 0.9, 0.9, 0.85, 0.6]


def day_of_one_person(rng, desk):
    """Yields the hour, origin and destination of each trip."""
    entrance = rng.choice(["Lobby", "B1", "B2"], p=[0.8, 0.12, 0.08])
    arrives, lunch, leaves = rng.normal([8.7, 12.4, 17.4], [0.45, 0.4, 0.6])
    yield arrives, entrance, desk
    if rng.random() < 0.75:
        table = rng.choice(["Restaurant", "Lobby"], p=[0.6, 0.4])
        yield lunch, desk, table
        yield lunch + rng.uniform(0.4, 0.9), table, desk
    if rng.random() < 0.4 and (room := rng.choice(OFFICES)) != desk:
        meeting = rng.choice([10, 11, 14, 15]) + rng.normal(0, 0.08)
        yield meeting, desk, room
        yield meeting + rng.uniform(0.4, 0.9), room, desk
    yield leaves, desk, entrance


def week(rng):
    for day, share in enumerate(ATTENDANCE):
        for desk in OFFICES:
            for _ in range(rng.binomial(DESKS_PER_FLOOR, share)):
                weight = round(rng.uniform(55, 100))
                for hour, origin, destination in day_of_one_person(rng, desk):
                    time = MONDAY + timedelta(days=day, seconds=round(3600 * hour))
                    yield time, origin, destination, weight


if __name__ == "__main__":
    trips = sorted(week(np.random.default_rng(0)))
    path = Path(__file__).with_name("week.csv")
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("time", "origin", "destination", "weight"), *trips])
    print(f"Wrote {len(trips):,} trips to {path}")
