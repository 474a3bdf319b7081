from dataclasses import fields

import pytest

import elevator_engine
from elevator_engine import (
    DoorOpened,
    EntityId,
    Event,
    InvalidConfig,
    PassingFloor,
    RejectionReason,
    RiderExited,
    RiderRejected,
    RiderSpawned,
    SimulationBuilder,
)
from elevator_engine.event_bus import EVENT_CLASSES
from tests.sites import bank, crowd, of_type


def test_events_work_in_match():
    sim = bank()
    rider, story = sim.spawn_rider_by_stop_id(0, 3), []
    sim.run(300)
    for event in sim.drain_events():
        match event:
            case RiderSpawned(0, who, origin, _):
                story.append((who, origin))
            case PassingFloor(stop=stop, moving_up=True):
                story.append(stop)
            case RiderExited(rider=who, stop=stop):
                story.append((who, stop))
    stops = sim.stops
    assert story == [(rider, stops[0]), stops[1], stops[2], (rider, stops[3])]
    assert sim.drain_events() == []


def test_a_rejection_carries_its_context():
    sim = bank(weight_capacity=100.0)
    sim.schedule_riders([0, 0], 0, 1, [60.0, 70.0])
    sim.run(20)
    event = of_type(sim.drain_events(), RiderRejected)[0]
    assert (event.reason, event.context) == (RejectionReason.OVER_CAPACITY, (70.0, 60.0, 100.0))


def test_peeking_and_selective_draining_keep_the_rest_in_order():
    sim, twin = crowd(bank()), crowd(bank())
    twin.run(2000)
    everything = twin.drain_events()
    sim.run(1000)
    assert sim.pending_events() == [event for event in everything if event.tick < 1000]
    with pytest.raises(ZeroDivisionError):
        sim.drain_events_where(lambda event: 1 / (event.tick < 500))
    sim.run(1000)
    doors = sim.drain_events_where(lambda event: isinstance(event, DoorOpened))
    assert doors == of_type(everything, DoorOpened)
    assert sim.drain_events() == [e for e in everything if not isinstance(e, DoorOpened)]


def test_users_can_emit_events():
    sim = bank()
    sim.spawn_rider_by_stop_id(0, 1)
    sim.events.emit(Event(0))
    with pytest.raises(InvalidConfig):
        sim.events.emit("fire")
    assert sim.drain_events()[-1] == Event(0)


@pytest.mark.parametrize("cls", EVENT_CLASSES.values())
def test_every_event_is_public_and_survives_a_snapshot(cls):
    assert getattr(elevator_engine, cls.__name__) is cls
    kinds = [EntityId if f.type == EntityId | None else f.type for f in fields(cls)]
    event = cls(*(kind(n + 0.5 if kind is float else 1 + n % 2) for n, kind in enumerate(kinds)))
    sim = bank()
    sim.events.emit(event)
    assert repr(sim.snapshot().restore().drain_events()) == repr([event])


def test_edits_are_logged_even_when_nothing_is_left_of_the_building():
    sim = SimulationBuilder.demo().build()
    (line,) = sim.all_lines()
    sim.remove_elevator(sim.elevators[0])
    for stop in sim.stops:
        sim.remove_stop(stop)
    sim.drain_events()
    for _ in range(3000):
        sim.enable(line)
    assert len(sim.drain_events()) == 3000
