"""The agent's place in a simulation, and other strategies' answers in its terms."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from elevator_engine import DispatchContext, DispatchStrategy, Simulation
from elevator_engine.config import Observe
from elevator_engine.ids import SLOT_MASK
from elevator_engine.kernels.basics import cars_of, is_moving, stops_of
from elevator_engine.state.codes import NONE
from elevator_engine.state.records import Group
from elevator_engine.strategies.builtin import RouteEtdDispatch
from elevator_engine.strategies.dispatch import Assignments
from elevator_engine.strategies.saving import register_strategy
from elevator_env.layout import Layout


class Advisable(DispatchStrategy):
    """With `advice`, the group keeps route_etd's allocation of calls, for the features to show."""

    advice: bool = False

    def install(self, group: Group) -> None:
        if self.advice:
            RouteEtdDispatch().install(group)
        super().install(group)
        group.advised = self.advice


@dataclass(frozen=True)
class Agent(Advisable):
    """Holds the group that an environment drives. Run outside it, the group assigns nothing."""

    observe: Observe = "full"
    poll_seconds: float | None = None
    advice: bool = False

    def assign(self, ctx: DispatchContext) -> Assignments:
        return {}


register_strategy("agent", Agent)


def as_action(
    sim: Simulation, group: int, layout: Layout, assignments: Assignments, deciding: int
) -> Any:
    """The action that makes these assignments. `group` and `deciding` are slots."""
    state = sim.state
    landings = state.landings[group]
    chosen = {
        sim.car_slot(car): landings[sim.stop_slot(stop)].index
        for car, stop in assignments.items()
        if stop is not None and landings[stop & SLOT_MASK].index != NONE
    }
    if layout.view == "dispatch":
        action = np.full(layout.max_cars, layout.no_assignment)
        for index, car in enumerate(cars_of(state, state.groups[group])):
            action[index] = chosen.get(car.slot, layout.no_assignment)
        return action
    if deciding == NONE or deciding in chosen:
        return np.int64(chosen.get(deciding, 0))
    # This view has no action for "nothing new", so name the stop that the car would make anyway.
    car = state.cars[deciding]
    place = state.stops[car.drop_off].position if car.buttons else car.position
    place = car.goal if is_moving(car) else place
    stops = stops_of(state, state.groups[group])
    return np.argmin([abs(state.stops[stop].position - place) for stop in stops])
