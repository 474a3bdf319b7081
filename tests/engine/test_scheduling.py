import math

import numpy as np
import pytest

from elevator_engine import (
    ElevatorConfig,
    GroupConfig,
    InvalidConfig,
    LineConfig,
    NoRoute,
    RiderSpawned,
    SimConfig,
    Simulation,
    StopNotFound,
)
from tests.sites import bank, crowd, floors, of_type, outcome


def banks(*serves):
    lines = [LineConfig(n, stops, [ElevatorConfig()]) for n, stops in enumerate(serves)]
    groups = [GroupConfig(line.id, [line.id]) for line in lines]
    return Simulation(SimConfig(stops=floors(4), lines=lines, groups=groups))


def test_scheduling_is_spawning_before_the_tick():
    rng = np.random.default_rng(0)
    trips = [(int(rng.integers(500)), *rng.permutation(6)[:2].tolist(), 70.0) for _ in range(60)]
    scheduled, spawned = bank(), bank()
    scheduled.schedule_riders(*zip(*trips, strict=True))
    for tick, *trip in sorted(trips, key=lambda trip: trip[0]):
        spawned.run(tick - spawned.current_tick)
        spawned.spawn_rider_by_stop_id(*trip)
    assert outcome(scheduled, 3000) == outcome(spawned, 3000 - spawned.current_tick)


def test_later_calls_merge_with_riders_still_to_come():
    sim = bank()
    sim.schedule_riders([1, 9, 5], [1, 2, 3], 0)
    sim.run(3)
    sim.schedule_riders([5, 3], [4, 5], 0)
    sim.schedule_riders([], [], [])
    assert (sim.scheduled_count, sim.is_quiet) == (4, False)
    sim.run(10)
    spawns = [(e.tick, e.origin.number) for e in of_type(sim.drain_events(), RiderSpawned)]
    assert spawns == [(1, 1), (3, 5), (5, 3), (5, 4), (9, 2)]


def test_a_crowd_larger_than_the_tables_appears_on_one_tick():
    sim = bank()
    sim.schedule_riders(np.zeros(30_000, int), 1, 0)
    sim.step()
    assert sim.metrics.total_spawned == 30_000


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"ticks": [5, 2]}, InvalidConfig, r"ticks\[1\]"),
        ({"ticks": [5, 5.5]}, InvalidConfig, "whole number"),
        ({"ticks": [[5, 6]]}, InvalidConfig, "shape"),
        ({"origins": [0, 1, 2]}, InvalidConfig, "origins: expected 2 values"),
        ({"origins": [0, [1, 2]]}, InvalidConfig, "origins"),
        ({"origins": ["0", "1"]}, InvalidConfig, "expected numbers"),
        ({"origins": [0, 2**31]}, StopNotFound, r"origins\[1\]"),
        ({"destinations": [3, 1]}, InvalidConfig, r"destinations\[1\]: is the same"),
        ({"weights": [70, math.nan]}, InvalidConfig, r"weights\[1\]"),
        ({"weights": 0}, InvalidConfig, "weights"),
        ({"patience": math.inf}, InvalidConfig, "patience"),
        ({"transfer_ticks": -1}, InvalidConfig, "transfer_ticks"),
    ],
)
def test_a_bad_table_is_named_and_schedules_nobody(changes, error, message):
    sim = bank()
    sim.run(3)
    with pytest.raises(error, match=message):
        sim.schedule_riders(**{"ticks": [5, 6], "origins": [0, 1], "destinations": 3} | changes)
    assert sim.scheduled_count == 0


def test_a_trip_needs_a_route():
    with pytest.raises(NoRoute, match="rider 1: no route from 'Floor 0' to 'Floor 3'"):
        banks([0, 1], [2, 3]).schedule_riders([0, 0], 0, [1, 3])


def test_an_express_is_preferred_and_equal_banks_take_turns():
    for sim, expected in (
        (banks([0, 1, 2, 3], [0, 3]), [1, 1, 1, 1]),
        (banks([0, 3], [0, 3]), [0, 1, 0, 1]),
    ):
        sim.schedule_riders([0] * 4, 0, 3)
        sim.step()
        assert [rider.route.legs[0].group for rider in sim.world.riders] == expected


def test_memory_stays_flat_while_finished_riders_are_despawned():
    sim, sizes = bank("etd", starts=(0, 2, 5)), []
    sim.tag_entity(sim.stops[0], "lobby")
    for _ in range(60):
        crowd(sim, riders=60).run(4000)
        sim.drain_events()
        for rider in sim.world.riders:
            sim.world.insert_ext(rider.id, "seen", "note")
            sim.despawn_rider(rider.id)
        sizes.append((sim.state.memory.nbytes, len(sim.snapshot().to_bytes())))
    (memory, saved), (final_memory, finally_saved) = sizes[20], sizes[-1]
    assert final_memory == memory
    assert finally_saved < 1.2 * saved
    assert sim.world.query_ext("note") == {}
