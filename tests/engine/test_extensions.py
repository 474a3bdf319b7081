import math
from dataclasses import dataclass, field

import pydantic
import pytest

from elevator_engine import EntityId, EntityNotFound, InvalidConfig, WorldSnapshot, WrongIdType
from elevator_engine.ids import Kind
from tests.sites import bank


@dataclass
class Vip:
    level: int
    escort: EntityId | None = None
    budget: float = math.inf
    visits: dict[EntityId, int] = field(default_factory=dict)


class Badge(pydantic.BaseModel):
    holder: str = pydantic.Field(alias="Holder")


def through_bytes(sim):
    return WorldSnapshot.from_bytes(sim.snapshot().to_bytes()).restore()


def test_insert_read_query_and_remove():
    sim = bank()
    world, stop, rider = sim.world, sim.stops[1], sim.spawn_rider_by_stop_id(0, 1)
    world.register_ext(Vip, "vip")
    assert world.ext(rider, Vip) is None
    world.insert_ext(rider, Vip(1))
    world.insert_ext(stop, Vip(5))
    world.ext(rider, "vip").level += 1
    assert list(world.query_ext(Vip).items()) == [(stop, Vip(5)), (rider, Vip(2))]
    assert world.query_ext("vip", Kind.RIDER) == {rider: Vip(2)}
    assert world.remove_ext(rider, Vip) == Vip(2)
    assert world.remove_ext(rider, Vip) is None


def test_mistakes_are_named():
    sim = bank()
    world, stop = sim.world, sim.stops[0]
    world.register_ext(Vip, "vip")
    with pytest.raises(InvalidConfig, match="already registered"):
        world.register_ext(Badge, "vip")
    with pytest.raises(InvalidConfig, match="not registered"):
        world.ext(stop, "vpi")
    with pytest.raises(InvalidConfig, match="expected"):
        world.insert_ext(stop, 3, "vip")
    with pytest.raises(EntityNotFound):
        world.insert_ext(EntityId(0), Vip(1))
    with pytest.raises(WrongIdType):
        world.ext(0, Vip)
    world.register_ext(Vip, "guest")
    with pytest.raises(InvalidConfig, match="several names"):
        world.ext(stop, Vip)


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        (Vip, Vip(3, EntityId(1 << 60), visits={EntityId(2 << 60): 4})),
        (Badge, Badge(Holder="Zoë")),
        (dict, {"a": [1, 2.5, None]}),
        (list[tuple[int, str]], [(1, "x")]),
        (float, 0.1),
    ],
)
def test_components_come_back_from_a_file(kind, value):
    sim = bank()
    sim.world.register_ext(kind, "note")
    sim.world.insert_ext(sim.stops[2], value, "note")
    # The middle simulation never registers the type, and still hands the data on.
    restored = through_bytes(through_bytes(sim))
    restored.world.register_ext(kind, "note")
    restored.load_extensions()
    assert repr(restored.world.query_ext("note")) == repr({sim.stops[2]: value})
    assert restored.snapshot() == sim.snapshot()


def test_saved_data_of_another_type_is_refused_and_kept():
    sim = bank()
    sim.world.insert_ext(sim.stops[0], {"level": "high"}, "vip")
    restored = sim.snapshot().restore()
    restored.world.register_ext(Vip, "vip")
    with pytest.raises(InvalidConfig, match=r"vip\.level"):
        restored.load_extensions()
    assert restored.snapshot() == sim.snapshot()


@pytest.mark.parametrize("value", [object(), {1: "a"}, [(1, 2)], [EntityId(1 << 60)]])
def test_what_json_would_alter_is_not_saved(value):
    sim = bank()
    sim.world.insert_ext(sim.stops[0], value, "odd")
    with pytest.raises(InvalidConfig, match="odd"):
        sim.snapshot()


def test_clones_and_snapshots_have_their_own_components():
    sim = bank()
    stop = sim.stops[0]
    sim.world.insert_ext(stop, Vip(1), "vip")
    twin, snapshot = sim.clone(), sim.snapshot()
    sim.world.ext(stop, Vip).level = 9
    restored = snapshot.restore()
    restored.world.register_ext(Vip, "vip")
    assert twin.world.ext(stop, Vip) == restored.world.ext(stop, Vip) == Vip(1)
