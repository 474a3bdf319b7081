"""A car, as hooks and strategies see it."""

from dataclasses import asdict, fields
from typing import Any, get_type_hints

from elevator_engine.config import ElevatorParams, EnergyProfile, validated
from elevator_engine.errors import InvalidState
from elevator_engine.ids import EntityId, Kind
from elevator_engine.kernels.basics import emit_measured, is_moving
from elevator_engine.state.codes import NONE, ElevatorPhase, EventKind, ServiceMode
from elevator_engine.state.records import Car
from elevator_engine.views.base import NamedView, Reading, Setting

_ALLOWED = get_type_hints(ElevatorParams, include_extras=True)


class Elevator(NamedView[Car]):
    """New door and transfer times count from the next time that they are needed."""

    __slots__ = ()
    kind = Kind.ELEVATOR

    position = Reading(float)
    velocity = Reading(float)
    phase = Reading(ElevatorPhase)
    service_mode = Reading(ServiceMode, "mode")
    current_load = Reading(float, "load")
    going_up = Reading(bool)
    going_down = Reading(bool)
    move_count = Reading(int, "moves")

    max_speed = Setting(float, _ALLOWED["max_speed"])
    acceleration = Setting(float, _ALLOWED["acceleration"])
    deceleration = Setting(float, _ALLOWED["deceleration"])
    weight_capacity = Setting(float, _ALLOWED["weight_capacity"])
    door_open_ticks = Setting(int, _ALLOWED["door_open_ticks"])
    door_transition_ticks = Setting(int, _ALLOWED["door_transition_ticks"])
    transfer_ticks = Setting(int, _ALLOWED["transfer_ticks"])
    turn_ticks = Setting(int, _ALLOWED["turn_ticks"])
    inspection_speed_factor = Setting(float, _ALLOWED["inspection_speed_factor"])

    @property
    def current_stop(self) -> EntityId | None:
        return self._stop(self._row.stop)

    @property
    def target_stop(self) -> EntityId | None:
        return self._stop(self._row.target)

    @property
    def riders(self) -> list[EntityId]:
        """In the order that they boarded."""
        return self._sim.riders_on(EntityId(self._row.id))

    @property
    def line(self) -> EntityId | None:
        """None, like `group`, once its line has been removed."""
        return self._sim.line_for_elevator(EntityId(self._row.id))

    @property
    def group(self) -> int | None:
        slot = self._row.group
        return None if slot == NONE else self._sim.state.groups[slot].id

    @property
    def restricted_stops(self) -> frozenset[EntityId]:
        links = enumerate(self._sim.state.links[self._row.slot])
        return frozenset(self._sim.stop_id(stop) for stop, link in links if link.restricted)

    @property
    def energy_profile(self) -> EnergyProfile | None:
        car = self._row
        values = (getattr(car, field.name) for field in fields(EnergyProfile))
        return EnergyProfile(*values) if car.has_energy else None

    @energy_profile.setter
    def energy_profile(self, profile: EnergyProfile | None) -> None:
        profile = validated(EnergyProfile | None, profile, "energy_profile")
        for field, value in asdict(profile or EnergyProfile(0, 0, 0, 0)).items():
            setattr(self._row, field, value)
        self._write("has_energy", profile is not None)

    def _write(self, field: str, value: Any) -> None:
        sim, car = self._sim, self._row
        if getattr(car, field) == value:
            return
        if field == "weight_capacity" and value < car.load:
            raise InvalidState(f"{self.id!r} holds {car.load:g} kg, more than {value:g} kg")
        if field == "deceleration" and value < car.deceleration and _would_overrun(car, value):
            raise InvalidState(f"{self.id!r} could not brake for its stop at {value:g} m/s²")
        sim.begin_edit()
        car = self._row
        setattr(car, field, value)
        if field == "weight_capacity":
            car.refused = False
            emit_measured(sim.state, EventKind.CAPACITY_CHANGED, car.id, 0, 0, car.load, value, 0.0)
            sim._repair()
        else:
            sim.reindex()


def _would_overrun(car: Car, deceleration: float) -> bool:
    return is_moving(car) and car.velocity**2 / (2.0 * deceleration) > abs(car.goal - car.position)
