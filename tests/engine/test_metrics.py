import math

import numpy as np
import pytest

from elevator_engine import (
    EnergyConsumed,
    EnergyProfile,
    InvalidConfig,
    RiderAbandoned,
    RiderBoarded,
    RiderExited,
    RiderSpawned,
)
from tests.sites import bank, crowd, of_type, sky_lobby


@pytest.fixture(scope="module")
def day():
    """A run with more boardings than the table of samples holds, and each rider's ticks."""
    sim = bank("etd", starts=(0, 2, 5))
    for seed in range(12):
        crowd(sim, seed=seed).run(2000)
    events = sim.drain_events()
    kinds = RiderSpawned, RiderBoarded, RiderExited, RiderAbandoned
    return sim, *({e.rider: e.tick for e in of_type(events, kind)} for kind in kinds)


def test_totals_agree_with_the_events(day):
    sim, spawned, boarded, exited, abandoned = day
    metrics, waits = sim.metrics, [tick - spawned[rider] for rider, tick in boarded.items()]
    assert (metrics.total_spawned, metrics.total_delivered) == (len(spawned), len(exited))
    assert metrics.abandonment_rate == len(abandoned) / len(spawned) > 0
    assert (metrics.avg_wait_time, metrics.max_wait_time) == (np.mean(waits), max(waits))
    assert metrics.avg_ride_time == np.mean([t - boarded[r] for r, t in exited.items()])
    assert metrics.avg_journey_time == np.mean([t - spawned[r] for r, t in exited.items()])
    assert metrics.throughput == sum(t >= sim.current_tick - 3600 for t in exited.values()) > 0


@pytest.mark.parametrize("percent", [0, 0.01, 7, 50, 90, 95, 99.9, 100])
def test_percentiles_are_exact(day, percent):
    sim, spawned, boarded, *_ = day
    waits = [tick - spawned[rider] for rider, tick in boarded.items()]
    expected = np.percentile(waits, percent, method="inverted_cdf")
    assert sim.metrics.wait_percentile(percent) == expected


@pytest.mark.parametrize("percent", [-1, 101, math.nan])
def test_a_percentile_is_from_0_to_100(percent):
    with pytest.raises(InvalidConfig, match="percent"):
        bank().metrics.wait_percentile(percent)


def test_everything_starts_at_zero_and_reset_returns_there():
    sim = bank()
    zero = sim.metrics.as_dict()
    assert [value for value in zero.values() if value] == [{0: 0.0}]
    sim.tag_entity(sim.stops[0], "lobby")
    crowd(sim).run(9000)
    sim.metrics.reset()
    sim.step()
    assert sim.metrics.as_dict() == zero
    assert not any(sim.metrics_for_tag("lobby"))


def test_a_transfer_is_two_boardings_and_one_delivery():
    sim = sky_lobby()
    sim.schedule_riders([0], 1, 7)
    sim.run(1000)
    events = sim.drain_events()
    (on, on_again), (off, end) = (
        [e.tick for e in of_type(events, k)] for k in (RiderBoarded, RiderExited)
    )
    metrics = sim.metrics
    assert (metrics.total_boarded, metrics.total_delivered) == (2, 1)
    assert metrics.avg_wait_time == (on + on_again - (off + 1)) / 2
    assert (metrics.avg_ride_time, metrics.avg_journey_time) == (end - on_again, end)


def test_distance_moves_and_utilization():
    sim = bank(starts=(0, 0))
    sim.spawn_rider_by_stop_id(5, 2)
    sim.run(10)
    assert sim.metrics.utilization_by_group == {0: 0.5}
    sim.run(500)
    assert sim.metrics.total_distance == pytest.approx(20.0 + 12.0)
    assert (sim.metrics.total_moves, sim.metrics.utilization_by_group) == (5 + 3, {0: 0.0})


def test_energy_follows_the_profile():
    sim = bank(energy_profile=EnergyProfile(0.5, 2.0, 0.01, 0.25))
    sim.spawn_rider_by_stop_id(3, 0, 100.0)
    car, velocities = sim.world.elevators[0], []
    for _ in range(400):
        sim.step()
        velocities.append(car.velocity)
    still, up, down = (np.count_nonzero(np.sign(velocities) == sign) for sign in (0, 1, -1))
    consumed, regenerated = 0.5 * still + 2.0 * up + 3.0 * down, 0.25 * 3.0 * down
    assert sim.metrics.total_energy_consumed == consumed
    assert sim.metrics.net_energy == consumed - regenerated < consumed
    assert sum(e.regenerated for e in of_type(sim.drain_events(), EnergyConsumed)) == regenerated
