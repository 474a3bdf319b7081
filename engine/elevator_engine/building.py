"""Writes stops, lines, groups and cars into a state, and derives the tables that index them.

Nothing here validates or emits events. After any change to the topology, call `reindex`.
"""

import math
from dataclasses import asdict
from typing import Any

import numpy as np

from elevator_engine.catalog import Catalog
from elevator_engine.config import ElevatorParams, SimConfig, member
from elevator_engine.ids import KIND_SHIFT, SLOT_BITS, SLOT_MASK, EntityId, Kind
from elevator_engine.kernels.basics import note_change
from elevator_engine.kernels.tick import WHOLE_TICK
from elevator_engine.state.codes import NEVER, NONE, ServiceMode
from elevator_engine.state.memory import State
from elevator_engine.state.records import Car

TABLE_OF = {Kind.STOP: "stops", Kind.ELEVATOR: "cars", Kind.LINE: "lines", Kind.RIDER: "riders"}
_EVENTS_PER_CAR = 32
"""More than a car emits in one tick, not counting the floors that it passes."""


def build(config: SimConfig) -> tuple[State, Catalog]:
    """The state of a checked config, at tick 0."""
    lines, groups = config.all_lines, config.all_groups
    cars = sum(len(line.elevators) for line in lines)
    state = State(groups=len(groups), lines=len(lines), stops=len(config.stops), cars=cars, queue=2)
    clock = state.clock
    clock.ticks_per_second, clock.dt = config.ticks_per_second, 1.0 / config.ticks_per_second
    clock.next_arrival = clock.next_deadline = clock.next_expiry = NEVER
    clock.next_service_change = NEVER
    clock.asking = clock.in_doubt = clock.substepped = state.counts.free_rider = NONE
    clock.plan = WHOLE_TICK
    catalog = Catalog(config.name, round(config.stranded_seconds * config.ticks_per_second))
    stops = catalog.stop_entities
    for slot, stop in enumerate(config.stops):
        stops[stop.id] = add_stop(state, catalog, slot, stop.name, stop.position)
    catalog.lobby = stops[config.stops[0].id if config.lobby is None else config.lobby]
    for slot, group in enumerate(groups):
        add_group(state, catalog, slot, group.id, group.name)
        state.groups[slot].ack_latency_ticks = group.ack_latency_ticks
    group_of = {line: slot for slot, group in enumerate(groups) for line in group.lines}
    car_slots = iter(range(cars))
    for slot, line in enumerate(lines):
        line_id = add_line(state, catalog, slot, line.name, group_of[line.id])
        catalog.serves[line_id] = tuple(stops[stop] for stop in line.serves)
        for settings, car_slot in zip(line.elevators, car_slots, strict=False):
            start = line.serves[0] if settings.starting_stop is None else settings.starting_stop
            add_car(state, catalog, car_slot, settings, slot)
            car = state.cars[car_slot]
            car.stop = stops[start] & SLOT_MASK
            car.position = car.goal = state.stops[car.stop].position
            for restricted in settings.restricted_stops:
                state.links[car_slot][stops[restricted] & SLOT_MASK].restricted = True
    reindex(state, catalog)
    return state, catalog


def free_slot(state: State, table: str) -> int:
    """An unused row of `stops`, `cars` or `lines`; the table grows by one if it has none."""
    free = np.flatnonzero(state.array(table)["id"] == 0)
    if len(free):
        return int(free[0])
    slot = state.sizes[table]
    state.resize(**{table: slot + 1})
    return slot


def _register(state: State, catalog: Catalog, kind: Kind, slot: int, name: str) -> Any:
    """Wipe a row, and give it a new id."""
    number = catalog.created.get(kind, 0)
    catalog.created[kind] = number + 1
    entity = EntityId(kind << KIND_SHIFT | number << SLOT_BITS | slot)
    catalog.names[entity] = name or f"{kind.name.title()} {number}"
    table = getattr(state, TABLE_OF[kind])
    table[slot] = type(table[slot])(id=entity, tags=NONE)
    return table[slot]


def add_stop(state: State, catalog: Catalog, slot: int, name: str, position: float) -> EntityId:
    stop = _register(state, catalog, Kind.STOP, slot, name)
    stop.position = position
    return EntityId(stop.id)


def add_line(state: State, catalog: Catalog, slot: int, name: str, group: int) -> EntityId:
    line = _register(state, catalog, Kind.LINE, slot, name)
    line.group = group
    catalog.serves[EntityId(line.id)] = ()
    return EntityId(line.id)


def add_group(state: State, catalog: Catalog, slot: int, group_id: int, name: str) -> None:
    group = state.groups[slot]
    group.slot, group.id, group.home, group.poll_at = slot, group_id, NONE, NEVER
    catalog.group_slots[group_id] = slot
    catalog.group_names[group_id] = name or f"Group {group_id}"


def add_car(
    state: State, catalog: Catalog, slot: int, params: ElevatorParams, line: int
) -> EntityId:
    """The caller then sets its `position`, `goal` and `stop`."""
    car: Car = _register(state, catalog, Kind.ELEVATOR, slot, params.name)
    mode = member(ServiceMode, params.service_mode, "service_mode")
    car.slot, car.line, car.sweep, car.mode = slot, line, 1, mode
    car.stop = car.target = car.choice = car.drop_off = car.mover = car.answered_at = NONE
    car.going_up = car.going_down = True
    car.highest_button, car.lowest_button = -math.inf, math.inf
    car.max_speed, car.weight_capacity = params.max_speed, params.weight_capacity
    car.acceleration, car.deceleration = params.acceleration, params.deceleration
    car.door_open_ticks = params.door_open_ticks
    car.door_transition_ticks = params.door_transition_ticks
    car.transfer_ticks, car.turn_ticks = params.transfer_ticks, params.turn_ticks
    car.inspection_speed_factor = params.inspection_speed_factor
    if params.energy_profile is not None:
        car.has_energy = True
        for name, value in asdict(params.energy_profile).items():
            setattr(car, name, value)
    return EntityId(car.id)


def remove_stop(state: State, catalog: Catalog, stop: EntityId) -> None:
    """Wipe every trace of a stop that no car or traveller needs, so that its slot can be reused."""
    slot, counts = stop & SLOT_MASK, state.counts
    recent = state.array("recent")[: counts.recent]
    live = recent[counts.recent_expired :]
    for row in live[live["origin"] == slot]:
        state.groups[row["group"]].recent -= 1
        state.groups[row["group"]].recent_to_lobby -= int(row["to_lobby"])
    kept = live[live["origin"] != slot]
    recent[: len(kept)] = kept
    counts.recent, counts.recent_expired = len(kept), 0
    _drop_references(state, "recent", slot, "destination")
    _drop_references(state, "riders", slot, "origin", "destination", "stop", "leg_to")
    _drop_references(state, "cars", slot, "stop")
    _drop_references(state, "groups", slot, "home")
    for table in ("links", "landings", "halls"):
        state.array(table)[:, slot] = 0
    state.array("stops")[slot] = 0
    del catalog.names[stop]
    catalog.stop_entities = {key: s for key, s in catalog.stop_entities.items() if s != stop}
    for line, served in catalog.serves.items():
        catalog.serves[line] = tuple(s for s in served if s != stop)
    if catalog.lobby == stop:
        catalog.lobby = None


def remove_car(state: State, catalog: Catalog, elevator: EntityId) -> None:
    """Free the slot of a disabled car. The row stays that of one, which every phase skips."""
    slot = elevator & SLOT_MASK
    state.cars[slot].id, state.cars[slot].stop, state.cars[slot].has_energy = 0, NONE, False
    state.array("links")[slot] = 0
    _drop_references(state, "riders", slot, "car")
    del catalog.names[elevator]


def remove_line(state: State, catalog: Catalog, line: EntityId) -> None:
    """Free the slot of a line that has no cars and that no later leg of a route names."""
    state.lines[line & SLOT_MASK].id = 0
    _drop_references(state, "riders", line & SLOT_MASK, "line")
    del catalog.names[line], catalog.serves[line]


def _drop_references(state: State, table: str, slot: int, *fields: str) -> None:
    for field in fields:
        column = state.array(table)[field]
        column[column == slot] = NONE


def reindex(state: State, catalog: Catalog) -> None:
    """Derive the stop order, each group's cars and stops, and which car serves which stop."""
    stops = state.array("stops")
    living = np.flatnonzero(stops["id"])
    shaft = living[np.lexsort((stops["id"][living], stops["position"][living]))]
    state.array("shaft")[: len(shaft)] = shaft
    state.counts.stops = len(shaft)
    on_line = np.zeros((state.sizes["lines"], len(stops)), bool)
    for line, served in catalog.serves.items():
        on_line[line & SLOT_MASK, np.array(served, np.int64) & SLOT_MASK] = True
    cars = sorted((car for car in state.cars if car.id), key=lambda car: car.id)
    links, enabled = state.array("links"), ~stops["disabled"]
    for car in cars:
        runs = car.line != NONE and not state.lines[car.line].disabled
        car.group = NONE if car.line == NONE else state.lines[car.line].group
        inspected = car.mode == ServiceMode.INSPECTION
        car.speed_limit = car.max_speed * (car.inspection_speed_factor if inspected else 1.0)
        car.clear_below = car.clear_above = car.position
        row = links[car.slot]
        row["on_line"] = on_line[car.line] & enabled & runs
        row["served"] = row["on_line"] & ~row["restricted"]
    for group in state.groups:
        fleet = [car for car in cars if car.group == group.slot]
        group.fleet.count = len(fleet)
        for car, after in zip(fleet, fleet[1:] + fleet[:1], strict=True):
            car.next, group.fleet.first, group.fleet.last = after.slot, after.slot, car.slot
        aboard = links["riders"][[car.slot for car in fleet if car.riders.count]]
        state.array("landings")["bound"][group.slot] = aboard.sum(axis=0)
        lines = [slot for slot, line in enumerate(state.lines) if line.group == group.slot]
        _index_floors(state, catalog, group.slot, shaft[on_line[lines][:, shaft].any(axis=0)])
        note_change(group)
    state.clock.any_energy = any(car.has_energy for car in cars)
    positions = stops["position"][shaft]
    stride = max((max(c.max_speed, abs(c.velocity)) for c in cars), default=0.0) * state.clock.dt
    passes = np.searchsorted(positions, positions + stride, "right") - np.arange(len(shaft))
    halls = 2 * len(shaft) * len(state.groups)
    state.counts.event_margin = len(cars) * (_EVENTS_PER_CAR + int(passes.max(initial=0))) + halls


def _index_floors(state: State, catalog: Catalog, slot: int, floors: Any) -> None:
    group = state.groups[slot]
    group.stops = len(floors)
    state.array("floors")[slot, : len(floors)] = floors
    index = state.array("landings")["index"][slot]
    index[:] = NONE
    index[floors] = np.arange(len(floors))
    # A group that does not reach the building's lobby is entered at its own lowest stop.
    group.lobby = floors[0] if len(floors) else NONE
    if catalog.lobby is not None and index[catalog.lobby & SLOT_MASK] != NONE:
        group.lobby = catalog.lobby & SLOT_MASK
