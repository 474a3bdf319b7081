import numpy as np
import pytest

from elevator_engine import SnapshotFormat
from elevator_engine.columns import KEPT, column, fields_of, rows_in_use
from elevator_engine.consistency import check
from tests.sites import crowd, sky_lobby

INTERLOCKED = """
    cars.load cars.buttons cars.riders.count cars.booked_weight cars.group cars.next
    cars.speed_limit cars.id cars.slot riders.next riders.previous riders.since riders.weight
    riders.leg_to riders.direction halls.since halls.weight halls.riders.first halls.riders.last
    links.riders links.booked landings.bound landings.index landings.recent stops.waiting
    groups.calls groups.stops groups.fleet.count counts.travelling counts.waiting counts.stops
    counts.free_rider floors shaft legs.next tag_links.next clock.dt clock.plan clock.cursor
    clock.next_service_change
"""


def busy(dispatch="destination", ticks=600, **options):
    sim = crowd(sky_lobby(dispatch, reposition="predictive", **options))
    sim.tag_entity(sim.stops[0], "lobby")
    sim.run(ticks)
    return sim


@pytest.mark.parametrize("control", ["free", "collective"])
def test_the_state_is_consistent_after_every_phase(control):
    sim = busy(control=control)
    for phase in range(8):
        sim.add_after_hook(phase, lambda world: check(world.sim.state, world.sim.catalog))
    twin = sim.clone()
    twin.hooks.clear()
    sim.run(12)
    twin.run(12)
    assert sim.snapshot() == twin.snapshot()


@pytest.mark.parametrize(
    "name",
    INTERLOCKED.split(),
)
def test_a_field_that_is_off_by_one_is_noticed(name):
    sim = busy()
    column(rows_in_use(sim.state, name.partition(".")[0]), name)[...] += 1
    with pytest.raises(SnapshotFormat):
        check(sim.state, sim.catalog)


def spoil(sim, rng):
    """Overwrite one value, anywhere in the state."""
    name = rng.choice([name for table in KEPT for name in fields_of(table)])
    values = column(rows_in_use(sim.state, name.partition(".")[0]), name)
    if values.size:
        place = tuple(rng.integers(length) for length in values.shape)
        choices = {
            "b": [not values[place]],
            "i": [-2, -1, 0, 1, 2, 3, 5, 8, 100, 2**31 - 1, 2**62],
            "f": [np.nan, np.inf, -np.inf, -1.0, 0.0, 1e-300, 7.0, 1e11, 1e300],
        }[values.dtype.kind]
        values[place] = np.array(rng.choice(choices)).astype(values.dtype)
    return name


def test_whatever_passes_can_be_run():
    rng, passed = np.random.default_rng(0), 0
    originals = [busy(), busy("route_etd", 650, control="collective"), busy("scan", 700)]
    for trial in range(600):
        sim = originals[trial % 3].clone()
        spoil(sim, rng)
        try:
            check(sim.state, sim.catalog)
        except SnapshotFormat:
            continue
        end = sim.current_tick + 300
        sim.run(300)
        passed += sim.current_tick == end
    assert 150 < passed < 400
