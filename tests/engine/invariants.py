"""What must hold after any call and on any tick, worked out without the engine's own logic."""

import copy

import numpy as np

from elevator_engine import ElevatorPhase, RiderPhase, ServiceMode
from elevator_engine.consistency import check
from elevator_engine.ids import SLOT_MASK

OPEN = (ElevatorPhase.DOOR_OPENING, ElevatorPhase.LOADING)
SLACK = 1e-9


def everything(sim):
    """A value that changes if anything in the simulation does."""
    kept = sim.state.memory[: sim.state.layout.kept_bytes].tobytes()
    controllers = dict(sim.dispatchers), [sim.reposition_id(group.id) for group in sim.groups]
    return kept, sim.catalog.copy(), controllers, copy.copy(sim.past_journeys)


def usable_stops(sim, car):
    """Where a car would take a new rider from or to."""
    line = sim.line_for_elevator(car.id)
    if car.is_disabled or car.service_mode != ServiceMode.NORMAL or sim.is_disabled(line):
        return set()
    stops = set(sim.stops_served_by_line(line)) - car.restricted_stops
    return {stop for stop in stops if not sim.is_disabled(stop)}


def check_all(sim):
    check(sim.state, sim.catalog)
    check_cars(sim)
    check_waiting(sim)
    if sim.limits:
        (group,) = [group for group in sim.groups if group.id == sim.limits.group]
        assert len(group.stops) <= sim.limits.stops
        assert len(group.elevators) <= sim.limits.cars


def check_cars(sim):
    """No car is bound for a stop that is disabled or off its line."""
    links = sim.state.array("links")
    for car in sim.world.elevators:
        line = sim.line_for_elevator(car.id)
        idle = car.is_disabled or sim.is_disabled(line)
        stops = [] if idle else sim.stops_served_by_line(line)
        buttons = map(sim.stop_id, np.flatnonzero(links["pressed"][car.id & SLOT_MASK]))
        for stop in {car.target_stop, *sim.destination_queue(car.id), *buttons} - {None}:
            assert stop in stops
            assert not sim.is_disabled(stop)
        assert not car.is_disabled or (car.phase, car.riders) == (ElevatorPhase.IDLE, [])


def check_waiting(sim):
    """A waiting rider has a lit button, and either a car that would take them or a time limit."""
    cars = [(car, usable_stops(sim, car)) for car in sim.world.elevators]
    for stop in sim.stops:
        for rider in map(sim.world.rider, sim.waiting_at(stop)):
            assert (rider.phase, rider.current_stop) == (RiderPhase.WAITING, stop)
            leg, row = rider.route.legs[0], sim.state.riders[rider.id & SLOT_MASK]
            group = sim.state.groups[row.group].id
            takers = [
                car.id
                for car, stops in cars
                if {stop, leg.destination} <= stops
                and (car.line == leg.line if leg.line else car.group == leg.group)
                and car.weight_capacity >= rider.weight
                and leg.destination in (rider.allowed_stops or stops)
                and not sim.is_disabled(rider.id)
            ]
            assert row.stranded == (not takers)
            assert rider.assigned_car in (None, *takers)
            if row.stranded and not sim.is_disabled(rider.id):
                assert row.deadline <= sim.current_tick + sim.catalog.stranded_ticks
            loading = any(
                car.phase in OPEN and (car.current_stop, car.group) == (stop, group)
                for car, _ in cars
            )
            hall = sim.state.halls[row.group][row.stop][row.direction]
            assert hall.lit or loading
            assert sim.state.riders[hall.riders.first].since <= row.since


def step_watching(sim, ticks):
    """Step, checking each car's motion. Only arrival may cut speed faster than the brakes."""
    fields = ("position", "velocity", "phase", "load", "goal")
    columns = []
    for tick in range(ticks + 1):
        if tick:
            sim.step()
        cars = sim.state.array("cars")
        columns.append([cars[field].astype(float) for field in fields])
    position, velocity, phase, load, goal = np.array(columns).transpose(1, 0, 2)
    dt, up, down = sim.dt, cars["acceleration"], cars["deceleration"]
    before, after, moved = abs(velocity[:-1]), abs(velocity[1:]), np.diff(position, axis=0)
    arrived = (after == 0.0) & (position[1:] == goal[1:])
    assert (load <= cars["weight_capacity"]).all()
    assert (moved[phase[:-1] >= ElevatorPhase.DOOR_OPENING] == 0.0).all()
    assert (velocity[:-1] * velocity[1:] >= 0.0).all()
    assert (after <= before + up * dt + SLACK).all()
    assert (after <= np.maximum(cars["max_speed"], before - down * dt) + SLACK).all()
    assert (arrived | (after >= before - down * dt - SLACK)).all()
    assert (arrived | (abs(moved - velocity[1:] * dt) <= SLACK)).all()
    assert (abs(moved) <= (before + up * dt) * dt + 2 * SLACK).all()
