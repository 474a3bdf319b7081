import math
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from elevator_engine import (
    ElevatorConfig,
    EnergyProfile,
    GroupConfig,
    GroupNotFound,
    InvalidConfig,
    LineConfig,
    SimConfig,
    Simulation,
    SimulationBuilder,
    StopConfig,
    StopNotFound,
    WrongIdType,
)
from tests.sites import bank, floors

GOOD = SimConfig(stops=floors(3), elevators=[ElevatorConfig()])
LINE = LineConfig(0, [0, 1, 2], [ElevatorConfig()])
NOT_POSITIVE = [0, -1.0, math.nan, math.inf, "2", None]

PHYSICS = """
    max_speed acceleration deceleration weight_capacity door_open_ticks door_transition_ticks
    transfer_ticks
"""


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"stops": []}, "stops: .*at least one stop"),
        ({"stops": [*floors(2), StopConfig(1, "Again", 9.0)]}, "duplicate stop id 1"),
        ({"stops": [*floors(2), StopConfig(2, "Same", 4.0)]}, "share the position 4"),
        ({"stops": [StopConfig(0, "Lost", math.nan)]}, r"stops\[0\].position"),
        ({"elevators": []}, "at least one elevator"),
        ({"elevators": [ElevatorConfig(starting_stop=7)]}, r"elevators\[0\].starting_stop"),
        ({"elevators": [ElevatorConfig(restricted_stops=[7])]}, "restricted_stops"),
        ({"elevators": [ElevatorConfig(service_mode="asleep")]}, "service_mode"),
        ({"elevators": [ElevatorConfig(energy_profile=EnergyProfile(0, 0, 0, 2))]}, "regen_factor"),
        ({"lobby": 9}, "lobby"),
        ({"lines": [LINE]}, "lists its elevators in them"),
        ({"elevators": [], "lines": [replace(LINE, serves=[0, 5])]}, r"lines\[0\].serves"),
        ({"elevators": [], "lines": [LINE], "groups": [GroupConfig(0, [3])]}, "no line has"),
        *(({"ticks_per_second": bad}, "ticks_per_second") for bad in NOT_POSITIVE),
    ],
)
def test_an_invalid_config_is_named(changes, message):
    with pytest.raises(InvalidConfig, match=message):
        Simulation(replace(GOOD, **changes))


@pytest.mark.parametrize("bad", NOT_POSITIVE)
@pytest.mark.parametrize(
    "name",
    PHYSICS.split(),
)
def test_physics_must_be_positive(name, bad):
    with pytest.raises(InvalidConfig, match=rf"elevators\[0\]\.{name}"):
        bank(**{name: bad})


def test_numpy_numbers_are_accepted():
    sim = bank(max_speed=np.float32(1.5), door_open_ticks=np.int64(4))
    sim.spawn_rider_by_stop_id(np.int32(0), np.int64(1), np.float32(70))
    sim.run(np.int64(200))
    assert sim.metrics.total_delivered == 1


def test_an_unknown_strategy_gets_a_hint():
    with pytest.raises(InvalidConfig, match="did you mean 'nearest_car'"):
        Simulation(GOOD, "nearest")


def test_the_builder_sets_each_group_apart():
    builder = SimulationBuilder().ticks_per_second(4).control("collective").dispatch("look")
    for stop in floors(3):
        builder.stop(stop.id, stop.name, stop.position)
    for n in range(2):
        builder.line(replace(LINE, id=n)).group(GroupConfig(n, [n]))
    sim = builder.dispatch("etd", group=1).reposition("adaptive", group=0).build()
    assert [sim.strategy_id(n) for n in range(3)] == ["look", "etd", None]
    assert [sim.reposition_id(n) for n in range(2)] == ["adaptive", None]
    assert (sim.control(1), sim.dt, sim.phase_context()) == ("collective", 0.25, (0, 0.25))
    assert sim.time.ticks_to_duration(6) == timedelta(seconds=1.5)
    assert sim.time.seconds_to_ticks(1.5) == 6


def test_config_ids_and_entity_ids_cannot_be_mixed_up():
    sim = bank()
    stop, car, before = sim.stops[0], sim.elevators[0], sim.snapshot()
    for call in (
        lambda: sim.spawn_rider(0, 1, 75.0),
        lambda: sim.spawn_rider_by_stop_id(stop, 1, 75.0),
        lambda: sim.stop_entity(stop),
        lambda: sim.stop_entity(1.0),
        lambda: sim.push_destination(car, 1),
        lambda: sim.push_destination(int(car), stop),
        lambda: sim.set_dispatch(car, "etd"),
        lambda: sim.manifest().waiting_count_at(0),
        lambda: sim.schedule_riders([0], [stop], [1]),
        lambda: sim.tag_entity(0, "lobby"),
    ):
        with pytest.raises(WrongIdType):
            call()
    with pytest.raises(StopNotFound):
        sim.spawn_rider_by_stop_id(0, 99, 75.0)
    with pytest.raises(GroupNotFound):
        sim.set_dispatch(99, "etd")
    assert sim.snapshot() == before
