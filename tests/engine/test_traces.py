import pytest

from elevator_engine import EntityId, Simulation
from tests.recorded import TRACES, config_of, load

RECORDED = {
    "ElevatorArrived",
    "ElevatorRepositioned",
    "DoorOpened",
    "DoorClosed",
    "RiderBoarded",
    "RiderExited",
    "RiderAbandoned",
    "RiderEjected",
}


def as_recorded(event):
    fields = {name: getattr(event, name) for name in event.__match_args__}
    ids = {name: value.number for name, value in fields.items() if isinstance(value, EntityId)}
    return [event.tick, type(event).__name__, ids]


@pytest.mark.parametrize("name", TRACES)
def test_trace_matches_tick_for_tick(name):
    trace = load("traces", name)
    sim = Simulation(config_of(trace), trace["dispatch"], reposition=trace["reposition"])
    for tick, origin, destination, weight, *extra in trace["riders"]:
        patience = extra[0].get("patience") if extra else None
        sim.schedule_riders([tick], origin, destination, weight, patience)
    for tick, command, car, *stop in trace["commands"]:
        sim.run(tick - sim.current_tick)
        getattr(sim, command)(sim.elevators[car], *map(sim.stop_entity, stop))
    sim.run(trace["ticks"] - sim.current_tick)
    events = [as_recorded(e) for e in sim.drain_events() if type(e).__name__ in RECORDED]
    assert events == trace["events"]
