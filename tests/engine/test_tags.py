import pytest

from elevator_engine import (
    EntityId,
    EntityNotFound,
    InvalidConfig,
    RiderAbandoned,
    RiderBoarded,
    RiderSpawned,
)
from tests.sites import bank, crowd, of_type, sky_lobby


def test_riders_inherit_the_tags_of_their_origin():
    sim = crowd(bank(starts=(0, 5)))
    sim.tag_entity(sim.stops[0], "lobby")
    sim.run(6000)
    events = sim.drain_events()
    spawned = {e.rider: e.tick for e in of_type(events, RiderSpawned) if e.origin == sim.stops[0]}
    waits = [e.tick - spawned[e.rider] for e in of_type(events, RiderBoarded) if e.rider in spawned]
    gave_up = [e for e in of_type(events, RiderAbandoned) if e.rider in spawned]
    counts = len(spawned), len(waits), len(waits), len(gave_up)
    assert sim.metrics_for_tag("lobby") == (*counts, sum(waits) / len(waits), max(waits))
    assert gave_up


def test_a_line_counts_its_boardings_once_even_if_its_car_has_the_tag_too():
    sim = crowd(sky_lobby())
    high = sim.groups[1]
    for entity in (*high.lines, high.elevators[0]):
        sim.tag_entity(entity, "high")
    sim.run(6000)
    boardings = [
        e for e in of_type(sim.drain_events(), RiderBoarded) if e.elevator in high.elevators
    ]
    assert sim.metrics_for_tag("high").total_boarded == len(boardings) > 0


def test_untagging_affects_only_that_entity():
    sim = bank()
    for tag in ("b", "a", "b"):
        sim.tag_entity(sim.stops[0], tag)
    early = sim.spawn_rider_by_stop_id(0, 1)
    sim.untag_entity(sim.stops[0], "b")
    sim.untag_entity(sim.stops[0], "never used")
    late = sim.spawn_rider_by_stop_id(0, 1)
    sim.run(200)
    assert (sim.tags_of(early), sim.tags_of(late), sim.all_tags()) == (
        ["a", "b"],
        ["a"],
        ["a", "b"],
    )
    assert [sim.metrics_for_tag(tag).total_delivered for tag in "ab"] == [2, 1]
    assert sim.metrics_for_tag("never used") is None


def test_tagging_again_and_again_takes_no_more_memory():
    sim, sizes = bank(), []
    for _ in range(200):
        for change in (sim.tag_entity, sim.untag_entity):
            for tag in "xyz":
                change(sim.stops[0], tag)
        sizes.append(sim.state.counts.tag_links)
    assert sizes[0] == sizes[-1]


def test_a_failed_tagging_registers_nothing():
    sim = bank()
    with pytest.raises(EntityNotFound):
        sim.tag_entity(EntityId(0), "ghost")
    with pytest.raises(InvalidConfig):
        sim.tag_entity(sim.stops[0], 7)
    assert sim.all_tags() == []
