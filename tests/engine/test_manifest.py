import pytest

from elevator_engine import Direction, RiderPhase, TrafficMode
from tests.sites import bank, crowd, sky_lobby, step_until


def test_the_manifest_of_a_known_crowd():
    sim = bank(stops=20)
    sim.schedule_riders([0, 3, 5], 10, [12, 0, 15], [60.0, 70.0, 80.0])
    sim.run(10)
    manifest, stops = sim.manifest(), sim.stops
    here, riders = stops[10], [rider.id for rider in sim.world.riders]
    assert [manifest.waiting_count_at(here, way) for way in ("up", "down", "either")] == [2, 1, 3]
    assert manifest.total_weight_at(here, Direction.UP) == 140.0
    assert (manifest.longest_wait_at(here), manifest.total_wait_at(here)) == (10, 10 + 7 + 5)
    assert manifest.waiting_at_stop == {
        here: [
            (riders[0], stops[12], 60.0, 10),
            (riders[1], stops[0], 70.0, 7),
            (riders[2], stops[15], 80.0, 5),
        ]
    }
    assert manifest.hall_calls == [(here, Direction.UP, 0), (here, Direction.DOWN, 3)]
    assert [stop for stop in stops if manifest.has_demand(stop)] == [here]
    step_until(sim, lambda: sim.metrics.total_boarded == 3)
    assert [call.floor for call in manifest.car_calls] == [stops[0], stops[12], stops[15]]
    assert manifest.riding_to_stop.keys() == {stops[0], stops[12], stops[15]}
    assert (manifest.hall_calls, manifest.arrivals_at(here)) == ([], 3)
    sim.run(3000)
    assert manifest.arrivals_at(here) == 0


def test_each_group_sees_its_own_riders():
    sim = crowd(sky_lobby())
    for _ in range(20):
        sim.run(97)
        for group in sim.groups:
            manifest = sim.manifest(group.id)
            ours = [r for r in sim.world.riders if r.route and r.route.legs[0].group == group.id]
            aboard = [r for r in ours if r.phase in (RiderPhase.BOARDING, RiderPhase.RIDING)]
            for stop in group.stops:
                here = [r for r in ours if r.phase == RiderPhase.WAITING and r.current_stop == stop]
                bound = [r for r in aboard if r.route.legs[0].destination == stop]
                assert manifest.waiting_count_at(stop) == len(here)
                assert manifest.total_weight_at(stop) == pytest.approx(sum(r.weight for r in here))
                assert manifest.riding_count_to(stop) == len(bound)


@pytest.mark.parametrize(
    ("origin", "destination", "riders", "mode"),
    [
        (0, 3, 20, TrafficMode.UP_PEAK),
        (3, 0, 20, TrafficMode.DOWN_PEAK),
        (2, 3, 20, TrafficMode.INTERFLOOR),
        (0, 3, 1, TrafficMode.IDLE),
    ],
)
def test_traffic_mode(origin, destination, riders, mode):
    sim = bank()
    sim.schedule_riders(range(riders), origin, destination)
    sim.run(600)
    assert sim.manifest().traffic_mode == mode
