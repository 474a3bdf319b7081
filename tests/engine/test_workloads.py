from itertools import pairwise
from statistics import geometric_mean

import pytest

from tests.recorded import WORKLOADS, load, workload
from tests.sites import bank, crowd


@pytest.mark.parametrize("dispatch", ["look", "nearest_car", "etd", "rsr", "destination"])
def test_everyone_is_delivered_about_as_fast_as_recorded(dispatch):
    ratios = []
    for name in WORKLOADS:
        recording, sim = load("traffic", name), workload(name, dispatch, log_events=False)
        sim.run(recording["ticks"])
        assert sim.metrics.total_delivered == len(recording["riders"])
        recorded = recording["results"][dispatch]["mean_journey_s"]
        ratios.append(sim.metrics.avg_journey_time * sim.dt / recorded)
    assert len(ratios) == 12
    assert geometric_mean(ratios) <= 1.03


def turning_points(sim, ticks):
    car, moves = sim.world.elevators[0], []
    for _ in range(ticks):
        before = car.position
        sim.step()
        if car.position != before:
            moves.append((before, car.position > before))
    return [at for (_, was_up), (at, up) in pairwise(moves) if up != was_up]


@pytest.mark.parametrize("control", ["free", "collective"])
def test_scan_turns_only_at_the_ends_of_its_line_and_look_at_its_last_call(control):
    for dispatch, turns in (("scan", [28.0]), ("look", [12.0])):
        sim = bank(dispatch, stops=8, control=control)
        sim.schedule_riders([0, 20], [0, 2], [3, 1])
        assert turning_points(sim, 1000) == turns
        assert sim.metrics.total_delivered == 2


def test_scan_keeps_sweeping_in_steady_traffic():
    busy = crowd(bank("scan", stops=8), riders=40, ticks=4000)
    assert set(turning_points(busy, 5000)) == {0.0, 28.0}
